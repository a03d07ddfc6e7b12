//! A histogram of how long rows wait for a query.

use std::time::Duration;

use serde::Serialize;

/// How long a query took over its batches: from a push's arrival until the query had processed it,
/// and for any other source, the time that it spent on a batch.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Latency {
    /// For each of [`Latency::BOUNDS`], the batches that took no longer.
    pub buckets: [u64; Self::BOUNDS.len()],
    /// All batches.
    pub count: u64,
    /// The time that they took in all.
    pub sum_seconds: f64,
}

impl Latency {
    /// The upper bound of each bucket, in seconds.
    pub const BOUNDS: [f64; 12] =
        [0.0001, 0.00025, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 10.0, 60.0];

    /// Counts a batch.
    pub fn observe(&mut self, time: Duration) {
        let seconds = time.as_secs_f64();
        for (bucket, bound) in self.buckets.iter_mut().zip(Self::BOUNDS) {
            *bucket += u64::from(seconds <= bound);
        }
        self.count += 1;
        self.sum_seconds += seconds;
    }
}
