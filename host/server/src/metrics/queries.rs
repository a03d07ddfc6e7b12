//! The series of queries.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use prometheus_client::encoding::NoLabelSet;
use prometheus_client::metrics::MetricType;
use symbiote_service::{Latency, QueryState, QueryStatus};

use super::{Labelled, Page};

const STATES: [(&str, QueryState); 4] = [
    ("running", QueryState::Running),
    ("stopped", QueryState::Stopped),
    ("finished", QueryState::Finished),
    ("failed", QueryState::Failed),
];

pub fn write(page: &mut Page<'_>, queries: &[QueryStatus]) -> fmt::Result {
    let states =
        parts(queries, "state", |query| STATES.map(|(name, it)| (name, query.state == it)));
    page.gauge("query_state", "1 for the state that it is in", &states, |&it| Some(u64::from(it)))?;
    let sinks = parts(queries, "table", |query| query.sinks.iter().map(|it| (&*it.table, it.rows)));
    page.counter("sink_rows", "Rows written", &sinks, |&rows| rows)?;
    sources(page, queries)?;
    device_use(page, queries)?;
    timing(page, queries)?;

    let all: Vec<_> = queries.iter().map(|it| (vec![("query", &*it.name)], it)).collect();
    page.counter("query_rows_out", "Rows of results", &all, |it| it.rows_out)?;
    page.gauge("query_result_bytes", "Disk taken by results", &all, |it| Some(it.results.bytes))?;
    page.gauge("query_failed_over", "1 if its device has failed", &all, |it| {
        Some(u64::from(it.failover.is_some()))
    })?;
    page.counter("checkpoints", "Checkpoints taken", &all, |it| it.checkpoints.count)?;
    page.gauge("checkpoint_bytes", "Size of the last", &all, |it| Some(it.checkpoints.last_bytes))?;
    page.gauge("checkpoint_duration_seconds", "Time that the last took", &all, |it| {
        Some(it.checkpoints.last_seconds)
    })?;
    page.gauge("checkpoint_age_seconds", "Time since the last", &all, |it| {
        it.checkpoints.last_at_ms.map(seconds_since)
    })?;
    latency(page, &all)
}

fn sources(page: &mut Page<'_>, queries: &[QueryStatus]) -> fmt::Result {
    let all = parts(queries, "table", |query| query.sources.iter().map(|it| (&*it.table, it)));
    page.counter("source_rows", "Rows read", &all, |it| it.rows)?;
    page.counter("source_late_rows", "Rows dropped as late", &all, |it| it.late)?;
    page.counter("source_malformed_rows", "Rows that could not be read", &all, |it| it.malformed)?;
    page.counter("source_shed_rows", "Rows dropped to keep a deadline", &all, |it| it.shed)?;
    page.gauge("source_queue_depth", "Rows that wait to be read", &all, |it| Some(it.backlog))?;
    page.gauge("source_watermark_lag_seconds", "The clock less the watermark", &all, |it| {
        it.watermark_ms.map(seconds_since)
    })
}

fn device_use(page: &mut Page<'_>, queries: &[QueryStatus]) -> fmt::Result {
    let all = parts(queries, "device", |query| query.usage.iter().map(|it| (&*query.device, it)));
    page.counter("device_cycles", "Cycles in which the fabric had work", &all, |it| it.cycles)?;
    page.counter("device_bytes_in", "Bytes that the fabric took", &all, |it| it.bytes_in)?;
    page.counter("device_bytes_out", "Bytes that the fabric gave", &all, |it| it.bytes_out)?;
    page.counter("device_spilled_rows", "Rows whose work fell to the host", &all, |it| {
        it.operators.iter().map(|operator| operator.rows_spilled).sum::<u64>()
    })
}

/// Only a query that keeps time has these.
fn timing(page: &mut Page<'_>, queries: &[QueryStatus]) -> fmt::Result {
    let timed = queries.iter().filter_map(|it| Some((&*it.name, it.timing.as_ref()?)));
    let all: Vec<_> = timed.map(|(name, timing)| (vec![("query", name)], timing)).collect();
    page.counter("query_late_rows", "Rows that missed the deadline", &all, |it| it.late_rows)?;
    page.gauge("query_batch_rows", "The most rows of a batch", &all, |it| Some(it.batch_rows))?;
    let bounds = parts(queries, "kind", |query| {
        query.timing.iter().flat_map(|it| &it.violations).map(|(kind, count)| (&**kind, *count))
    });
    page.counter("query_violations", "Bounds that were not kept", &bounds, |&count| count)?;
    let times = parts(queries, "figure", |query| {
        let latency = query.timing.iter().filter_map(|it| it.latency);
        latency.flat_map(|it| [("p50", it.p50_ms), ("p99", it.p99_ms), ("max", it.max_ms)])
    });
    let help = "Time from a row's arrival at its source to its results";
    page.gauge("query_row_latency_seconds", help, &times, |time| Some(time / 1e3))?;
    let paces = parts(queries, "bottleneck", |query| {
        query.timing.iter().flat_map(|it| &it.pace).map(|pace| (&*pace.bottleneck, pace))
    });
    page.gauge("query_pace_seconds", "The bottleneck's time a row", &paces, |it| {
        Some(it.period_ms / 1e3)
    })?;
    page.gauge("query_rows_in_flight", "Rows not past it", &paces, |it| Some(it.in_flight))
}

fn latency(page: &mut Page<'_>, queries: &[Labelled<'_, &QueryStatus>]) -> fmt::Result {
    let (name, help) = ("query_latency_seconds", "Time from a batch's arrival until it is done");
    let mut family = page.0.encode_descriptor(name, help, None, MetricType::Histogram)?;
    for (labels, QueryStatus { latency, .. }) in queries {
        // The encoder adds up the buckets, and the service has done so already.
        let bounds = Latency::BOUNDS.into_iter().chain([f64::INFINITY]);
        let within = latency.buckets.into_iter().chain([latency.count]);
        let counts = within.scan(0, |below, count| Some(count - std::mem::replace(below, count)));
        let buckets: Vec<_> = bounds.zip(counts).collect();
        let mut series = family.encode_family(labels)?;
        series.encode_histogram::<NoLabelSet>(
            latency.sum_seconds,
            latency.count,
            &buckets,
            None,
        )?;
    }
    Ok(())
}

/// Each query's named parts, labelled with the query and with that name.
fn parts<'a, T, I: IntoIterator<Item = (&'a str, T)>>(
    queries: &'a [QueryStatus],
    label: &'static str,
    of: impl Fn(&'a QueryStatus) -> I,
) -> Vec<Labelled<'a, T>> {
    let labelled = |query: &'a QueryStatus| {
        let labels = move |name| vec![("query", &*query.name), (label, name)];
        of(query).into_iter().map(move |(name, part)| (labels(name), part))
    };
    queries.iter().flat_map(labelled).collect()
}

fn seconds_since(milliseconds: i64) -> f64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    now.as_secs_f64() - milliseconds as f64 / 1e3
}
