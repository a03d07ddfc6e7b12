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

/// Gathers [`Latencies`], in a few kilobytes.
pub struct Histogram(hdrhistogram::Histogram<u64>);

impl Default for Histogram {
    fn default() -> Self {
        Self(hdrhistogram::Histogram::new(2).expect("two digits are within its range"))
    }
}

impl Histogram {
    /// Takes rows that each took so long.
    pub fn record(&mut self, latency: Duration, rows: u64) {
        let microseconds = latency.as_nanos().div_ceil(1000).min(1 << 50) as u64;
        if rows > 0 {
            self.0.record_n(microseconds, rows).expect("it grows to fit");
        }
    }

    /// What it has taken so far.
    pub fn read(&self) -> Latencies {
        let quantile = |share| Duration::from_micros(self.0.value_at_quantile(share));
        Latencies {
            rows: self.0.len(),
            p50: quantile(0.5),
            p99: quantile(0.99),
            max: quantile(1.0),
        }
    }
}
