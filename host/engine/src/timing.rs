//! How a running query keeps time.

mod keeper;
mod pacing;
mod shedding;
mod timeline;
mod violations;

pub use keeper::Timekeeper;
pub use timeline::{Finished, Job, Lane, Timeline};
pub use violations::Violations;

use std::time::Duration;

use symbiote_model::{Moment, Pace, Timing, Violation};
use symbiote_realtime::Latencies;

/// Shares the cores among several queries, and hears of the bounds that each has not kept.
pub trait Scheduler {
    /// Waits until the query may push a batch, whose results are `due` by then if it has a deadline.
    fn take_turn(&self, due: Option<Moment>);

    /// The batch is through.
    fn end_turn(&self);

    /// How long a turn should take at most, if other queries have deadlines.
    fn longest_turn(&self) -> Option<Duration>;

    /// Takes a violation. There are at most ten a second for each bound and source.
    fn violated(&self, violation: &Violation);
}

/// How a query has kept time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Punctuality {
    /// What it was asked for.
    pub timing: Timing,
    /// For each source, the rows that were shed. These go on from a checkpoint, and the rest do not.
    pub shed: Vec<u64>,
    /// The violations of each of [`symbiote_model::Bound::ALL`].
    pub violations: [u64; 3],
    /// The rows that were not shed and missed the deadline.
    pub late_rows: u64,
    /// How long the rows that were not shed took, if there is a deadline.
    pub latencies: Option<Latencies>,
    /// The most rows that the next batch may have.
    pub batch_rows: usize,
    /// The bottleneck by which its sources are paced, if any is.
    pub pace: Option<Pace>,
}

/// The batch of a source that the rows in hand come from.
#[derive(Clone, Copy, Default)]
pub struct Cause {
    /// Its number, among those of all sources.
    pub batch: u64,
    pub source: usize,
    pub rows: usize,
    /// The source's rows in this run, up to its last.
    pub rows_so_far: u64,
    /// When its first row arrived, if there is a deadline.
    pub arrived: Option<Moment>,
}
