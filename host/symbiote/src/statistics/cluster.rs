//! What each process of a cluster did.

use serde::Serialize;
use symbiote_engine::WorkerReport;

/// What one process of a cluster did in this run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProcessStatistics {
    /// Rows that it read from tables.
    pub rows_read: u64,
    /// Rows and partial aggregates that it sent to other processes.
    pub rows_sent: u64,
    /// Every byte that it sent them: rows, watermarks, its part of each checkpoint, and framing.
    pub bytes_sent: u64,
    /// Cycles in which its device had work of this query.
    pub device_cycles: u64,
}

pub fn process(WorkerReport { rows, usage, traffic }: &WorkerReport) -> ProcessStatistics {
    ProcessStatistics {
        rows_read: *rows,
        rows_sent: traffic.rows,
        bytes_sent: traffic.bytes,
        device_cycles: usage.cycles,
    }
}
