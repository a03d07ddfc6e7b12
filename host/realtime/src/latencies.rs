//! How long rows took.

use std::time::Duration;

/// The time from each row's arrival to the results that it released, to within 1%.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Latencies {
    /// The rows that were timed.
    pub rows: u64,
    /// The median.
    pub p50: Duration,
    /// What 99 rows of 100 did not exceed.
    pub p99: Duration,
    /// The longest.
    pub max: Duration,
}
