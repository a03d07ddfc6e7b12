//! What the timekeeper and the outlets tell each other.

use symbiote_connect::Sink;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Location, Moment, Pace};

use super::{Outlets, Target};
use crate::horizon::origins;

/// For each outlet, whether it reads nothing but violations.
pub fn handlers(plan: &Plan) -> impl Iterator<Item = bool> {
    let tables: Vec<_> = plan.scanned().collect();
    let is_outlet =
        |at: usize| matches!(plan.nodes[at].op, Op::Write(_)) || at + 1 == plan.nodes.len();
    let ends = origins(plan).into_iter().enumerate().filter(move |(at, _)| is_outlet(*at));
    ends.map(move |(_, sources)| {
        sources.iter().all(|&it| tables[it].location == Location::Violations)
    })
}

impl Outlets<'_> {
    /// The rows that each has taken.
    pub fn taken(&self) -> impl Iterator<Item = u64> {
        self.outlets.iter().map(|outlet| outlet.rows)
    }

    /// The rows that count toward a minimum rate.
    pub fn results(&self) -> u64 {
        let is_result =
            |it: &&super::Outlet| !it.is_handler && !matches!(it.target, Target::Link(_));
        self.outlets.iter().filter(is_result).map(|outlet| outlet.rows).sum()
    }

    /// The slowest stage beyond an outlet, if it is a link.
    pub fn pace(&self, outlet: usize) -> Option<Pace> {
        match &self.outlets[outlet].target {
            Target::Link(sender) => sender.pace(),
            _ => None,
        }
    }

    pub(super) fn tell_arrival(&mut self, outlet: usize, arrived: Option<Moment>) {
        if let (Target::Link(sender), Some(arrived)) = (&mut self.outlets[outlet].target, arrived) {
            sender.arrived(arrived);
        }
    }
}
