//! What is told of how a query keeps time. These serialize to HTTP replies, so the names stay.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use symbiote_engine::Punctuality;
use symbiote_model::{Bound, Pace};
use symbiote_realtime::Latencies;

/// How a query, or a fragment, has kept time since it last started. All of it is measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimingStatus {
    /// How long the rows that were not shed took, if there is a deadline.
    pub latency: Option<LatencyStatus>,
    /// Those that missed the deadline.
    pub late_rows: u64,
    /// How often each bound was not kept, by the name that `SET` gives it.
    pub violations: BTreeMap<String, u64>,
    /// The most rows that the next batch may have.
    pub batch_rows: u64,
    /// The slowest stage that its rows meet, if a source is paced.
    pub pace: Option<PaceStatus>,
}

/// The stage that sets a source's pace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaceStatus {
    /// What it is called. The text is for people.
    pub bottleneck: String,
    /// Its time for each of the source's rows.
    pub period_ms: f64,
    /// The rows that it has yet to finish.
    pub in_flight: f64,
}

/// The time from a row's arrival at its source to the results that it released.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LatencyStatus {
    /// The rows that were timed.
    pub rows: u64,
    /// The median.
    pub p50_ms: f64,
    /// What 99 rows of 100 did not exceed.
    pub p99_ms: f64,
    /// The longest.
    pub max_ms: f64,
}

impl TimingStatus {
    pub(crate) fn new(punctuality: Punctuality) -> Self {
        let Punctuality { violations, late_rows, latencies, batch_rows, pace, .. } = punctuality;
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let latency = latencies.map(|Latencies { rows, p50, p99, max }| {
            let [p50_ms, p99_ms, max_ms] = [p50, p99, max].map(milliseconds);
            LatencyStatus { rows, p50_ms, p99_ms, max_ms }
        });
        let names = Bound::ALL.map(|bound| bound.name().to_owned());
        let violations = names.into_iter().zip(violations).collect();
        let pace = pace.filter(is_sound).map(|Pace { bottleneck, period, in_flight, .. }| {
            PaceStatus { bottleneck, period_ms: period * 1e3, in_flight }
        });
        Self { latency, late_rows, violations, batch_rows: batch_rows as u64, pace }
    }

    /// That of a whole query, from those of its fragments, each beside whether results leave there.
    ///
    /// A row that is late at one site is late at the next too, so only the last ones count rows.
    pub(crate) fn of_sites<'a>(sites: impl Iterator<Item = (&'a Self, bool)>) -> Option<Self> {
        let (mut all, p99) = (None, |it: Option<LatencyStatus>| it.map(|it| it.p99_ms));
        for (site, gives_results) in sites {
            let all: &mut Self = all.get_or_insert_default();
            for (bound, count) in &site.violations {
                let sum = all.violations.entry(bound.clone()).or_default();
                *sum = sum.saturating_add(*count);
            }
            all.batch_rows = all.batch_rows.max(site.batch_rows);
            let period = |it: &Self| it.pace.as_ref().map(|pace| pace.period_ms);
            if period(site) > period(all) {
                all.pace.clone_from(&site.pace);
            }
            if gives_results {
                all.late_rows = all.late_rows.saturating_add(site.late_rows);
                all.latency =
                    if p99(site.latency) > p99(all.latency) { site } else { &*all }.latency;
            }
        }
        all
    }
}

/// Whether its figures are such as a stage can have, and as JSON can hold.
pub fn is_sound(Pace { period, lead, in_flight, .. }: &Pace) -> bool {
    [period, lead, in_flight].iter().all(|it| it.is_finite() && **it >= 0.0)
}
