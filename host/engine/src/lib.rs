//! Runs a placed plan.
//!
//! A query runs on one thread. The engine reads a batch from the source that is furthest behind in
//! event time, and pushes it through the stages to the sink before it reads another. There is no
//! queue between stages, so memory is what the operators themselves hold.

mod engine;
mod gate;
mod graph;
mod ledger;
mod schedule;

pub use engine::{DEFAULT_BATCH_ROWS, Engine, Outputs, Report};
pub use ledger::SourceCounts;
