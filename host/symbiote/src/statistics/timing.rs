//! How a run has kept time. Every figure is measured.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};
use symbiote_engine::Punctuality;
use symbiote_model::{Bound, Pace, Timing};
use symbiote_realtime::Latencies;

/// How a run has kept its bounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TimingStatistics {
    /// How long the rows that were not shed took, if there is a deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<LatencyStatistics>,
    /// Those of them that missed it.
    pub late_rows: u64,
    /// The violations of `deadline`, `freshness` and `min-rate`.
    pub violations: BTreeMap<&'static str, u64>,
    /// The size to which batches had come.
    pub batch_rows: usize,
    /// The slowest stage that a paced source met last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pace: Option<PaceStatistics>,
}

/// The time from each row's arrival to the results that it released, to within 1%.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LatencyStatistics {
    /// The rows that were timed.
    pub rows: u64,
    /// The median.
    #[serde(rename = "p50_ms", serialize_with = "milliseconds")]
    pub p50: Duration,
    /// What 99 rows of 100 did not exceed.
    #[serde(rename = "p99_ms", serialize_with = "milliseconds")]
    pub p99: Duration,
    /// The longest.
    #[serde(rename = "max_ms", serialize_with = "milliseconds")]
    pub max: Duration,
}

/// The stage that sets a source's pace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PaceStatistics {
    /// What it is called. The text is for people.
    pub bottleneck: String,
    /// Its time for each of the source's rows.
    #[serde(rename = "period_ms", serialize_with = "milliseconds")]
    pub period: Duration,
}

impl TimingStatistics {
    pub(super) fn new(kept: Punctuality) -> Option<Self> {
        let latency = |Latencies { rows, p50, p99, max }| LatencyStatistics { rows, p50, p99, max };
        let pace = |Pace { bottleneck, period, .. }| PaceStatistics {
            bottleneck,
            period: Duration::try_from_secs_f64(period).unwrap_or_default(),
        };
        (kept.timing != Timing::default() || kept.pace.is_some()).then(|| Self {
            latency: kept.latencies.map(latency),
            late_rows: kept.late_rows,
            violations: Bound::ALL.map(Bound::name).into_iter().zip(kept.violations).collect(),
            batch_rows: kept.batch_rows,
            pace: kept.pace.map(pace),
        })
    }
}

fn milliseconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_nanos() as f64 / 1e6)
}
