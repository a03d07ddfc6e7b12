//! Runs a placed plan.
//!
//! The engine reads a batch from the source that is furthest behind in event time, and pushes it
//! through the stages to the sinks by plain calls. On one thread there is no queue at all. With
//! more, parsing, printing and the partitions of keyed operators are shared, behind bounded rings.

mod engine;
mod gate;
mod globs;
mod graph;
mod ledger;
mod outlets;
mod partitioned;
mod scales;
mod scan;
mod schedule;
mod settings;
mod size;
mod watch;

pub use engine::{Engine, Outputs, Report};
pub use globs::fit_to_globs;
pub use graph::StageCounts;
pub use ledger::{Progress, SourceCounts};
pub use settings::{DEFAULT_BATCH_ROWS, DEFAULT_MAX_STATE_BYTES, Settings};
pub use size::Size;
pub use watch::Watch;
