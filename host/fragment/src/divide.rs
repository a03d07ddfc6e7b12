//! Divides a plan among the workers of a cluster, with an exchange wherever rows change hands.
//!
//! Every worker has every node. One that has a *home* works only there, and elsewhere just ends.

mod needs;
mod states;
mod streams;

use std::collections::BTreeMap;

use symbiote_model::plan::{Node, Op, Plan, Route};
use symbiote_model::{Location, Stored, Table, Timing};

/// What the operators of a plan have saved, by the index of each one's node.
pub type States = BTreeMap<usize, Stored>;

/// A plan as several workers run it. It depends on the plan alone, so each finds it for itself.
#[derive(Debug)]
pub struct Division {
    /// The plan as one process would run it.
    pub whole: Plan,
    /// The same, with exchanges. Its scans are in the same order.
    pub plan: Plan,
    workers: usize,
    /// One for each node of that.
    seats: Vec<Seat>,
}

#[derive(Debug)]
struct Seat {
    /// The one worker at which it has rows, unless it has some at each.
    home: Option<usize>,
    /// The node of the whole plan whose work it does, and how much of that.
    duty: Option<(usize, Duty)>,
}

#[derive(Debug)]
enum Duty {
    Whole,
    /// The work on the rows that these routes bring it, one for each input.
    Share(Vec<Route>),
    /// Summing up the worker's own rows, for an [`Op::Combine`].
    Partials,
}

/// Divides a plan that [`check_divisible`] has passed.
///
/// If it `is_live`, the leader reads each table that has one reader: only it has the pipes.
pub fn divide(plan: &Plan, workers: usize, is_live: bool) -> Division {
    let (nodes, seats) = streams::divided(plan, if is_live { 1 } else { workers });
    Division { whole: plan.clone(), plan: Plan { nodes, timing: plan.timing }, workers, seats }
}

/// Says why a plan can run only in one process, if that is so.
pub fn check_divisible(plan: &Plan) -> Result<(), String> {
    let is_timed = |table: &Table| table.reading.is_paced || table.location == Location::Violations;
    let is_rust = |node: &Node| match &node.op {
        Op::Scan(table) | Op::Write(table) => table.location == Location::Rust,
        op => matches!(op, Op::Block(_)),
    };
    if plan.timing != Timing::default() || plan.scanned().any(|table| is_timed(table)) {
        Err("a cluster cannot keep a deadline or another bound in time, nor pace a table".into())
    } else if plan.nodes.iter().any(is_rust) {
        Err("a cluster cannot run sources, sinks or blocks in Rust".into())
    } else {
        Ok(())
    }
}

impl Division {
    /// The plan for one worker. Its nodes have the same indices as those of [`Self::plan`].
    pub fn plan_of(&self, worker: usize) -> Plan {
        let mut plan = self.plan.clone();
        for (node, seat) in plan.nodes.iter_mut().zip(&self.seats) {
            let is_everywhere = matches!(node.op, Op::Scan(_) | Op::Watermark(_) | Op::Exchange(_));
            if !is_everywhere && !seat.is_at(worker) {
                // A sum of no rows would still give one, and a sink would be opened.
                node.op = Op::Limit { skip: 0, take: 0 };
            }
        }
        plan
    }

    /// For each source the one worker that reads it, unless they all share its files or partitions.
    pub fn readers(&self) -> impl Iterator<Item = Option<usize>> {
        let seats = self.plan.nodes.iter().zip(&self.seats);
        seats.filter(|(node, _)| matches!(node.op, Op::Scan(_))).map(|(_, seat)| seat.home)
    }
}

impl Seat {
    fn is_at(&self, worker: usize) -> bool {
        self.home.is_none_or(|home| home == worker)
    }
}
