use super::*;
use crate::graph::Reading;

/// An operator, and its counts after two seconds. Times are in hundredths of those.
#[derive(Clone)]
struct Given(Operator, Tally);

fn op(node: &str, kind: &str, busy: u64) -> Given {
    let (id, kind, node) = (format!("{node}:{kind}"), kind.into(), Some(node.into()));
    let tally = Tally { busy: Some(busy * 20_000), ..Tally::default() };
    Given(Operator { id, kind, node, ..Operator::default() }, tally)
}

impl Given {
    fn queued(self, rows: u64) -> Self {
        Self(self.0, Tally { queued: Some(rows), ..self.1 })
    }

    fn waited(self, share: u64) -> Self {
        Self(self.0, Tally { waited: Some(share * 20_000), ..self.1 })
    }

    fn on_link(self, link: u32) -> Self {
        Self(Operator { link: Some(link), ..self.0 }, self.1)
    }

    fn in_superbox(self, cycles: Option<u64>) -> Self {
        let place = cycles.map_or(Place::Host, |_| Place::Fabric);
        Self(Operator { superbox: Some("1".into()), place, ..self.0 }, Tally { cycles, ..self.1 })
    }
}

/// Each queue was as long at the start of the stretch, unless that is the whole run.
fn verdict(sites: &[&[Given]], is_whole: bool) -> Option<String> {
    let readings = |site: &&[Given]| {
        let start = site.iter().map(|it| Tally { queued: it.1.queued, ..Tally::default() });
        let end = site.iter().map(|it| it.1).collect();
        [(0, start.collect()), (2_000_000, end)].map(|(micros, tallies)| Reading {
            micros,
            tallies,
            ..Reading::default()
        })
    };
    let readings: Vec<_> = sites.iter().map(readings).collect();
    let sites = sites.iter().zip(&readings).map(|(site, [from, to])| Site {
        stretch: Some(Stretch { from: (!is_whole).then_some(from), to }),
        ..Site::of(site.iter().map(|it| it.0.clone()).collect())
    });
    find(&sites.collect::<Vec<_>>()).map(|it| format!("{}: {}", it.operator, it.reason))
}

fn recent(sites: &[&[Given]]) -> String {
    verdict(sites, false).unwrap_or_default()
}

#[test]
fn nothing_is_named_while_nothing_is_near_its_limit() {
    assert_eq!(recent(&[&[op("a", "scan", 10).queued(999), op("a", "join", 65)]]), "");
    let waits_for_its_other_input = op("a", "split-choose", 5).in_superbox(None).queued(60_000);
    assert_eq!(recent(&[&[waits_for_its_other_input]]), "");
}

#[test]
fn the_busiest_operator_of_the_fullest_thread_is_named() {
    let full = [op("a", "scan", 10).queued(120_000), op("a", "join", 83)];
    assert_eq!(
        recent(&[&full, &[op("b", "map", 85)]]),
        "a:join: busy for 83% of the last 2 s, measured, and 120,000 rows wait"
    );
    assert_eq!(verdict(&[&full], true).unwrap(), "a:join: busy for 83% of its run, measured");
    assert_eq!(
        recent(&[&[op("a", "scan", 40), op("a", "filter", 20), op("a", "map", 30)]]),
        "a:scan: busy for 40% of the last 2 s, measured, the most of its site's 90%"
    );
}

#[test]
fn a_backlog_is_not_blamed_on_an_idle_operator() {
    let site = |busy| [op("a", "scan", 1).queued(5000), op("a", "join", busy)];
    assert!(recent(&[&site(55)]).starts_with("a:join: busy for 55%"));
    assert_eq!(
        recent(&[&site(4)]),
        "a:scan: 5,000 rows wait, though its site's operators took only 5% of the last 2 s, measured"
    );
}

#[test]
fn a_wait_for_the_fabric_is_laid_on_its_busiest_core() {
    let core = |kind, cycles| op("a", kind, 0).in_superbox(Some(cycles));
    let merge = op("a", "merge", 5).in_superbox(None).waited(90);
    let found = recent(&[&[core("filter", 10), core("join", 900), core("map", 20), merge]]);
    assert!(found.starts_with("a:join: the busiest core") && found.contains("90%"), "{found}");
}

#[test]
fn a_full_link_is_named_unless_its_receiver_is_why() {
    let sender = [op("a", "scan", 1), op("a", "send", 1).on_link(2).waited(98)];
    let receiver = |busy| [op("b", "receive", 1).on_link(2), op("b", "join", busy)];
    assert_eq!(
        recent(&[&sender, &receiver(10)]),
        "a:send: link 2 is full: its sender waited for room for 98% of the last 2 s, measured"
    );
    assert_eq!(
        recent(&[&sender, &receiver(85)]),
        "b:join: busy for 85% of the last 2 s, measured; link 2 is full"
    );
}

#[test]
fn a_circle_of_full_links_still_has_a_bottleneck() {
    let site = |node, from, to, waited| {
        [op(node, "receive", 0).on_link(from), op(node, "send", 0).on_link(to).waited(waited)]
    };
    assert!(recent(&[&site("a", 2, 1, 99), &site("b", 1, 2, 90)]).starts_with("a:send: link 1"));
}

#[test]
fn vision_that_drops_frames_is_named() {
    let mut vision = op("a", "vision", 0);
    vision.1.dropped = Some(12);
    assert_eq!(recent(&[&[vision]]), "a:vision: it dropped 12 of the frames of the last 2 s");
}
