//! Runs a placed plan.
//!
//! The engine reads a batch from the source that is furthest behind in event time, and pushes it
//! through the stages to the sink by plain calls. On one thread there is no queue at all. With
//! more, parsing, printing and the partitions of keyed operators are shared, behind bounded rings.

mod engine;
mod gate;
mod graph;
mod ledger;
mod partitioned;
mod schedule;
mod watch;

pub use engine::{DEFAULT_BATCH_ROWS, Engine, Outputs, Report, Settings};
pub use graph::StageCounts;
pub use ledger::SourceCounts;
pub use watch::Watch;
