//! Runs a placed plan.
//!
//! The engine reads a batch from the source that is furthest behind in event time, and pushes it
//! through the stages to the sinks by plain calls. On one thread there is no queue at all. With
//! more, parsing, printing and the partitions of keyed operators are shared, behind bounded rings.
//! In a cluster each worker has an engine, and rows pass between them at the plan's exchanges.

mod checkpoint;
mod engine;
mod gate;
mod globs;
mod graph;
mod horizon;
mod inlet;
mod ledger;
mod links;
mod natives;
mod outlets;
mod partitioned;
mod peers;
mod pipeline;
mod report;
mod sample;
mod scales;
mod scan;
mod schedule;
mod settings;
mod size;
mod team;
mod timing;
mod watch;

pub use checkpoint::{CheckpointCounts, DEFAULT_CHECKPOINT_INTERVAL, Recovery};
pub use engine::{Engine, Outputs, Surroundings};
pub use globs::fit_to_globs;
pub use graph::StageCounts;
pub use inlet::Streams;
pub use ledger::{Progress, SourceCounts};
pub use links::Links;
pub use natives::{Native, Natives};
pub use outlets::Echo;
pub use peers::{Delivery, Peers, Traffic};
pub use report::{Front, Report, WorkerReport};
pub use sample::{Cutoff, Sample, Sampler, Samples};
pub use settings::{DEFAULT_BATCH_ROWS, DEFAULT_MAX_STATE_BYTES, Settings};
pub use size::{Size, grouped};
pub use team::Membership;
pub use timing::{Finished, Job, Lane, Punctuality, Scheduler, Timeline};
pub use watch::Watch;
