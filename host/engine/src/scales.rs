//! Weighs the operators' state, and stops a query that holds more than it may.
//!
//! Weighing walks the state, so an operator is weighed again only once it has taken a small share
//! of its weight in rows. That is also within a burst, such as the pairs of one batch of a join.

use symbiote_model::{Error, Operator, Result, RowBatch};
use symbiote_offload::{Site, Stage, describe};

use crate::Size;

/// State can grow by some tens of times the bytes that it takes, and this share allows for that.
const SHARE: usize = 128;
/// Less input than this is not worth a look, which spares a live row its cost.
const FEWEST_BYTES: usize = 4096;

pub struct Scales {
    limit: u64,
    /// For each stage.
    loads: Vec<Load>,
}

struct Load {
    /// What messages call the stage.
    name: String,
    held: usize,
    /// The bytes that it has taken since it was weighed.
    taken: usize,
}

impl Scales {
    pub fn new(limit: u64, stages: &[Stage]) -> Self {
        let load = |(stage, number): (&Stage, usize)| {
            let name = match &stage.site {
                Site::Host { node, .. } => format!("#{number}, {}", describe(node)),
                Site::Device(_) => format!("#{number}, the host's part of a superbox"),
            };
            Load { name, held: 0, taken: 0 }
        };
        Self { limit, loads: stages.iter().zip(1..).map(load).collect() }
    }

    /// Hears that a stage's operator has taken a batch.
    #[inline]
    pub fn took(&mut self, stage: usize, operator: &dyn Operator, batch: &RowBatch) -> Result<()> {
        let load = &mut self.loads[stage];
        load.taken += batch.used_bytes();
        if load.taken < FEWEST_BYTES.max(load.held / SHARE) {
            return Ok(());
        }
        (load.held, load.taken) = (operator.held_bytes(), 0);
        let all = self.loads.iter().map(|load| load.held as u64).sum::<u64>();
        match self.loads.iter().max_by_key(|load| load.held) {
            Some(heaviest) if all > self.limit => Err(Error::Limit(format!(
                "the query's state has grown past the limit of {}: {} of it is in {}\n  \
                 help: raise `--max-state`, or hold less: fewer keys, shorter windows or bounds",
                Size(self.limit),
                Size(heaviest.held as u64),
                heaviest.name
            ))),
            _ => Ok(()),
        }
    }
}
