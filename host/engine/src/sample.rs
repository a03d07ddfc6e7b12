//! Some rows of each table, read once, on which a query can then run any number of times.

mod take;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Stored, Table};

pub use take::Sampler;

use crate::gate::Turn;
use crate::globs::bypassing;

/// The first rows of a table, as its scan gave them. Only the same release can read it back.
#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    /// How many rows it has.
    pub rows: u64,
    /// What has kept it from having all the rows that the table has now.
    pub cutoff: Option<Cutoff>,
    /// Those of the reading, such as of skipped rows.
    pub warnings: Vec<String>,
    /// Each is of one file or partition, so that the same rows are late as in the table.
    pub(crate) pieces: Vec<(Turn, Stored)>,
    /// What messages call each file or partition.
    pub(crate) origins: Vec<String>,
    /// Whether the scan has seen to the table's `'slack'`.
    is_past_slack: bool,
}

/// The limit that a sample has met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cutoff {
    /// That on its rows.
    Rows,
    /// That on its size.
    Bytes,
    /// It was told to stop.
    Time,
}

/// The samples that a run reads in place of their tables.
#[derive(Default)]
pub struct Samples(pub Vec<(Arc<Table>, Sample)>);

impl Samples {
    pub(crate) fn of(&self, table: &Table) -> Option<&Sample> {
        self.0.iter().find(|(sampled, _)| **sampled == *table).map(|(_, sample)| sample)
    }

    /// As [`fit_to_globs`](crate::fit_to_globs), but it looks at no file, for those may be on
    /// another machine.
    pub fn fit(&self, plan: &Plan) -> Plan {
        let is_past_slack = |node: usize| match &plan.nodes[node].op {
            Op::Scan(table) => self.of(table).is_some_and(|sample| sample.is_past_slack),
            _ => false,
        };
        bypassing(plan, |index| {
            let node = &plan.nodes[index];
            matches!(node.op, Op::BoundedSort(_)) && is_past_slack(node.inputs[0].node)
        })
    }
}
