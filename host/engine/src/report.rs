//! What a query has done so far.

use symbiote_offload::Usage;
use symbiote_video::Facts;

use crate::{CheckpointCounts, Punctuality, SourceCounts, Traffic};

/// What a query has done so far. Counts of rows go on from those of its checkpoint.
#[derive(Clone, Debug)]
pub struct Report {
    /// Each table's name, and what was read from it.
    pub sources: Vec<(String, SourceCounts)>,
    /// How far each of those has come.
    pub fronts: Vec<Front>,
    /// Rows of the result.
    pub rows_out: u64,
    /// Each table that is written, and its rows.
    pub sinks: Vec<(String, u64)>,
    /// What the superboxes used in this run.
    pub usage: Usage,
    /// The checkpoints of this run.
    pub checkpoints: CheckpointCounts,
    /// How the device failed, if the query has gone on in software.
    pub failover: Option<String>,
    /// How it has kept time.
    pub punctuality: Punctuality,
    /// On the leader of a cluster, what each worker has done.
    pub workers: Vec<WorkerReport>,
}

/// What one worker of a cluster has done in this run.
#[derive(Clone, Debug, Default)]
pub struct WorkerReport {
    /// The rows that it has read.
    pub rows: u64,
    /// What its superboxes had used by the last pause.
    pub usage: Usage,
    /// What it had sent by then.
    pub traffic: Traffic,
}

/// How far a source has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Front {
    /// In nanoseconds since 1970. There is none before its first rows, or if nothing waits on it.
    pub watermark: Option<i64>,
    /// The rows or messages that are known to wait for it.
    pub backlog: u64,
    /// Whether it has been silent for its `'timeout'`.
    pub has_timed_out: bool,
    /// What this run has read of its video, if it watches one itself.
    pub video: Option<Facts>,
}
