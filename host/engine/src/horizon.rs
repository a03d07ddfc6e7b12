//! What a plan asks of a silent source: whose watermark to follow, or else how far to go alone.

use std::collections::BTreeSet;

use symbiote_model::Window;
use symbiote_model::plan::{Measure, Node, Op, Plan};

/// The part of a plan that waits on one source's time.
pub struct Horizon {
    /// Each node, beside whether the source's rows reach it.
    nodes: Vec<(Node, bool)>,
    /// The other sources whose rows meet its own.
    pub peers: Vec<usize>,
}

/// What is known of a node's rows, if no source has had a row after some time.
#[derive(Clone, Copy)]
struct Reach {
    /// The greatest time that one of them can have.
    latest: i128,
    /// Its watermark less that of the sources.
    lead: i128,
}

/// For each node, the sources whose rows reach it. They are numbered in the order of their scans.
pub fn origins(plan: &Plan) -> Vec<BTreeSet<usize>> {
    let (mut origins, mut scans) = (Vec::<BTreeSet<usize>>::new(), 0..);
    for node in &plan.nodes {
        origins.push(match node.op {
            Op::Scan(_) => scans.next().into_iter().collect(),
            _ => node.inputs.iter().flat_map(|input| &origins[input.node]).copied().collect(),
        });
    }
    origins
}

impl Horizon {
    pub fn of(plan: &Plan, source: usize) -> Self {
        let origins = origins(plan);
        let is_reached = |origins: &BTreeSet<usize>| origins.contains(&source);
        let met: BTreeSet<_> = origins.iter().filter(|it| is_reached(it)).flatten().collect();
        Self {
            nodes: plan.nodes.iter().cloned().zip(origins.iter().map(is_reached)).collect(),
            peers: met.into_iter().copied().filter(|&peer| peer != source).collect(),
        }
    }

    /// The least watermark that lets out all that rows up to the time `latest` lead to.
    pub fn after(&self, latest: i64) -> i64 {
        let (mut reaches, mut horizon) = (Vec::<Option<Reach>>::new(), i128::from(latest));
        for (node, is_reached) in &self.nodes {
            let input =
                node.inputs.iter().filter_map(|input| reaches[input.node]).reduce(|one, other| {
                    Reach { latest: one.latest.max(other.latest), lead: one.lead.min(other.lead) }
                });
            if let Some(input) = input.filter(|_| *is_reached)
                && let Some(due) = due(&node.op, input.latest)
            {
                horizon = horizon.max(due - input.lead);
            }
            reaches.push(match node.op {
                Op::Watermark(_) => Some(Reach { latest: latest.into(), lead: 0 }),
                _ => input.map(|input| input.through(&node.op)),
            });
        }
        horizon.min(i64::MAX.into()) as i64
    }
}

impl Reach {
    fn through(self, op: &Op) -> Self {
        let Self { latest, lead } = self;
        let (latest, shift) = match op {
            Op::Aggregate(plan) => (last_end(plan.window, latest) - 1, 0),
            Op::Windows { window, .. } => (last_end(*window, latest) - 1, 0),
            Op::Sessions(plan) => (latest + i128::from(plan.gap.0) - 1, -1),
            Op::Join(join) => (latest, join.watermark_shift[0].min(join.watermark_shift[1]).0),
            Op::Shift(by) => (latest + i128::from(by.0), by.0),
            _ => (latest, 0),
        };
        Self { latest, lead: lead + i128::from(shift) }
    }
}

/// The watermark for which an operator waits, if it holds a row of this time.
fn due(op: &Op, time: i128) -> Option<i128> {
    let wait = match op {
        Op::Aggregate(plan) => return Some(last_end(plan.window, time)),
        Op::Sessions(plan) => plan.gap.0,
        Op::Order(order) if order.is_by_time => 0,
        Op::Over(over) if over.is_by_time && over.frame.measure == Measure::Range => {
            over.frame.to?.max(0)
        }
        Op::AsOf(join) => join.nearest.offset.0.saturating_abs(),
        Op::Join(join) => {
            let left = (join.outer[0] || join.marks).then_some(join.upper.0);
            left.max(join.outer[1].then_some(join.lower.0.saturating_neg()))?
        }
        _ => return None,
    };
    Some(time + i128::from(wait) + 1)
}

/// The end of the last window that starts by a time.
fn last_end(window: Window, time: i128) -> i128 {
    let mut start = window.first_start(time + window.lengths()[0] - i128::from(window.slide.0));
    while window.next_start(start) <= time {
        start = window.next_start(start);
    }
    window.end(start)
}

#[cfg(test)]
mod tests {
    use symbiote_model::nanoseconds::{MINUTE, SECOND};

    use super::*;

    fn horizon(query: &str) -> Horizon {
        let table = |name| {
            format!(
                "CREATE TABLE {name} (t TIMESTAMP, v INT, WATERMARK FOR t AS t) \
                 WITH ('connector' = 'stream');"
            )
        };
        Horizon::of(&symbiote_sql::plan(&(table("a") + &table("b") + query)).unwrap(), 0)
    }

    fn count(windows: &str) -> String {
        format!(
            "SELECT window_time AS t, COUNT(*) FROM {windows} GROUP BY window_start, window_end"
        )
    }

    #[test]
    fn it_is_the_end_of_the_last_window_that_holds_a_row() {
        let minutes = count("TUMBLE(TABLE a, DESCRIPTOR(t), INTERVAL '1' MINUTE)");
        assert_eq!([0, MINUTE - 1].map(|time| horizon(&minutes).after(time)), [MINUTE; 2]);
        let hops = count("HOP(TABLE a, DESCRIPTOR(t), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)");
        assert_eq!(horizon(&hops).after(90 * SECOND), 6 * MINUTE);
        let hours = count("TUMBLE(TABLE m, DESCRIPTOR(t), INTERVAL '1' HOUR)");
        let both = horizon(&format!("CREATE VIEW m AS {minutes}; {hours}"));
        assert_eq!(both.after(60 * MINUTE - 1), 60 * MINUTE);
    }

    #[test]
    fn only_an_outer_join_waits_and_its_other_input_is_a_peer() {
        let join = |kind| {
            horizon(&format!(
                "SELECT a.v FROM a {kind} JOIN b ON b.t BETWEEN a.t AND a.t + INTERVAL '9' SECOND"
            ))
        };
        assert_eq!((join("INNER").after(5), join("LEFT").after(5)), (5, 9 * SECOND + 6));
        assert_eq!(join("INNER").peers, [1]);
    }
}
