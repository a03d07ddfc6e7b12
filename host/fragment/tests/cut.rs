//! Where operators go, and what pins may ask.
//!
//! Each file of `tests/cuts` has a query over [`TABLES`], with its pins on a line `-- pins: …`,
//! and after a line `===` its explanation. `BLESS=1` writes that.

use std::fs;

use symbiote_fragment::{Cut, CutError, Explanation, Pin, Rates, SourceRate, cut};
use symbiote_model::nanoseconds::SECOND;
use symbiote_model::{Interval, Timing};

const TABLES: &str = "
    CREATE TABLE north WITH ('connector' = 'video', 'node' = 'north');
    CREATE TABLE south WITH ('connector' = 'video', 'node' = 'SOUTH');
    CREATE VIEW vehicles AS SELECT * FROM north UNION ALL SELECT * FROM south;
    CREATE TABLE tolls (size_class VARCHAR, toll DECIMAL(6, 2))
      WITH ('path' = 'tolls.csv', 'node' = 'booth');
    CREATE TABLE paid (t TIMESTAMP, id BIGINT, amount DECIMAL(6, 2), WATERMARK FOR t AS t)
      WITH ('connector' = 'stream', 'node' = 'booth', 'timeout' = '5 s', 'slack' = '3');
    CREATE TABLE local (x INT) WITH ('path' = 'x.csv', 'node' = 'Server');";

const FAST: &str = "SELECT id FROM north WHERE speed > 50";

fn pinned(query: &str, pins: &str) -> Result<Cut, CutError> {
    let plan = symbiote_sql::plan(&format!("{TABLES}{query}")).unwrap();
    let pins: Result<Vec<Pin>, _> = pins.split_whitespace().map(str::parse).collect();
    cut(&plan, &pins?)
}

fn site_of(cut: &Cut, kind: &str) -> String {
    let sites = cut.explain(&Rates::default()).sites;
    sites.into_iter().find(|it| it.operators.iter().any(|it| it.kind == kind)).unwrap().site
}

#[test]
fn every_file_is_explained_as_it_shows() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cuts")).unwrap();
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let (query, expected) = text.split_once("===\n").unwrap();
        let pins = query.lines().find_map(|line| line.strip_prefix("-- pins:")).unwrap_or_default();
        let explained = pinned(query, pins).unwrap().explain(&Rates::default()).to_string();
        match std::env::var_os("BLESS") {
            Some(_) => fs::write(file, format!("{query}===\n{explained}")).unwrap(),
            None => assert!(explained == expected, "{} is now:\n{explained}", file.display()),
        }
    }
}

#[test]
fn the_manual_shows_a_real_explanation() {
    let (_, explained) = include_str!("cuts/two_cameras.txt").split_once("===\n").unwrap();
    let page = include_str!("../../../docs/fragments.md");
    let shown = page.split("```text\n").nth(1).and_then(|it| it.split("```").next()).unwrap();
    assert!(shown.split("…\n").all(|part| explained.contains(part)), "{explained}");
}

#[test]
fn a_plan_with_no_node_stays_as_it_is() {
    let query = "SELECT x + 1 FROM local WHERE x > 0";
    let cut = pinned(query, "all=server").unwrap();
    assert!(cut.is_local() && cut.links.is_empty());
    assert_eq!(cut.fragments[0].plan, symbiote_sql::plan(&format!("{TABLES}{query}")).unwrap());
}

#[test]
fn a_node_needs_a_sound_name_and_is_not_for_standard_input() {
    for (options, part) in [
        ("'path' = 'x.csv', 'node' = 'a b'", "a node cannot have this name"),
        ("'connector' = 'stdin', 'node' = 'a'", "'node' means nothing for standard input"),
    ] {
        let script = format!("CREATE TABLE t (x INT) WITH ({options}); SELECT x FROM t");
        assert!(symbiote_sql::plan(&script).unwrap_err().to_string().contains(part));
    }
}

#[test]
fn a_number_overrules_a_kind_and_a_kind_overrules_all() {
    let sites = |pins| ["filter", "map"].map(|kind| site_of(&pinned(FAST, pins).unwrap(), kind));
    assert_eq!(sites(""), ["north", "north"]);
    assert_eq!(sites("all=server filter=North"), ["north", "north"]);
    assert_eq!(sites("all=server")[0], "server");
    assert_eq!(sites("filter=server 2=east")[0], "east");
}

#[test]
fn a_pin_that_cannot_be_is_refused_with_its_cause() {
    let ranked = "SELECT id, ROW_NUMBER() OVER (ORDER BY t) FROM paid";
    for (query, pins, part) in [
        (FAST, "filter", "`filter` is no pin"),
        (FAST, "filter=a/b", "is no pin"),
        (FAST, "0=server", "has no operator `0`"),
        (FAST, "join=server", "from 1 to 3, or one of all, vision, filter, map"),
        (FAST, "vision=server", "vision never leaves its camera, which is on north"),
        (FAST, "2=a 2=b", "operator 2 runs on one site"),
        (ranked, "scan=north", "`paid` is read on booth"),
        (ranked, "slack=north", "`paid` is read on booth"),
        (ranked, "watermark=north", "the late rows of `paid` are found where it is read"),
        (ranked, "sort=a over=b", "must run on the same site"),
        ("INSERT INTO local SELECT lane FROM north", "write=north", "is written on server"),
    ] {
        let error = pinned(query, pins).unwrap_err().to_string();
        assert!(error.contains(part) && error.contains("help: "), "{error}");
    }
}

#[test]
fn the_fingerprint_follows_the_cut() {
    let of = |pins| pinned(FAST, pins).unwrap().fingerprint();
    assert_eq!(of(""), of("filter=north"));
    assert_ne!(of(""), of("filter=server"));
}

#[test]
fn a_link_inherits_its_tables_timeout_or_else_takes_the_default() {
    let query = "SELECT p.id FROM paid p JOIN north n ON p.t BETWEEN n.time AND n.time";
    let mut cut = pinned(query, "").unwrap();
    cut.default_timeout(|_| Some(Interval(30 * SECOND)));
    let received = cut.fragment("server").unwrap().plan.scanned();
    let timeouts: Vec<_> = received.map(|link| link.reading.timeout.unwrap().0 / SECOND).collect();
    assert_eq!(timeouts, [5, 30]);
}

#[test]
fn measured_rates_take_the_place_of_assumed_ones() {
    let rate = SourceRate { rows_per_second: Some(4.0), bytes_per_second: Some(1000.0) };
    let rates = Rates { tables: [("NORTH".into(), rate)].into() };
    let explanation = pinned(FAST, "").unwrap().explain(&rates);
    assert_eq!(explanation.links[0].saved_bytes_per_second, 1000.0 - 2.0 * 8.0);
    assert!(explanation.to_string().contains("`north` takes 1 kB/s (measured)"));
    let json = serde_json::to_string(&explanation).unwrap();
    assert_eq!(serde_json::from_str::<Explanation>(&json).unwrap(), explanation);
}

#[test]
fn a_shed_stays_with_its_source_whatever_the_pins() {
    let query = "SET 'deadline' = '1s'; SET 'shed' = 'random'; SELECT id FROM paid";
    assert_eq!(site_of(&pinned(query, "all=server").unwrap(), "shed"), "booth");
    let error = pinned(query, "shed=server").unwrap_err().to_string();
    assert!(error.contains("the rows of `paid` are shed where it is read"), "{error}");
}

#[test]
fn each_fragment_has_the_bounds_that_it_can_judge() {
    let bounds = "SET 'deadline' = '1s'; SET 'freshness' = '2s'; SET 'min-rate' = '3';";
    let cut = pinned(&format!("{bounds}{FAST}"), "filter=east").unwrap();
    let has = |site| {
        let Timing { deadline, freshness, min_rate } = cut.fragment(site).unwrap().plan.timing;
        [deadline.is_some(), freshness.is_some(), min_rate.is_some()]
    };
    assert_eq!(has("north"), [true, true, false]);
    assert_eq!(has("east"), [true, true, false]);
    assert_eq!(has("server"), [true, true, true]);
}
