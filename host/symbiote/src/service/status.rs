//! What a service tells of its queries, its streams and a push.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use symbiote_model::Bound;
use symbiote_service as inner;

use crate::{LatencyStatistics, PaceStatistics, TimingStatistics};

/// Whether a query runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QueryState {
    /// It runs, and will again when the service is next opened.
    Running,
    /// It has been stopped, and can go on from its checkpoint.
    Stopped,
    /// It has given all its rows.
    Finished,
    /// It has failed, and can be tried again from its last checkpoint.
    Failed,
}

/// A query's state and figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryStatus {
    /// Its name.
    pub name: String,
    /// Whether it runs.
    pub state: QueryState,
    /// Why it failed.
    pub error: Option<String>,
    /// Its script, with credentials hidden.
    pub sql: String,
    /// Where each operator runs, and why. The text is for people, and its layout may change.
    pub plan: String,
    /// The name of its device.
    pub device: String,
    /// How that device failed, if the query has gone on in software.
    pub failover: Option<String>,
    /// Each table that it reads, by name.
    pub sources: BTreeMap<String, SourceStatus>,
    /// Rows of its results.
    pub rows_out: u64,
    /// How it has kept time since it last started, if it has a bound or a paced table.
    pub timing: Option<TimingStatistics>,
    /// Its latest warnings, oldest first.
    pub warnings: Vec<String>,
}

/// What a query has read from a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceStatus {
    /// Rows read, the late and the malformed among them.
    pub rows: u64,
    /// Rows dropped because they were behind the watermark.
    pub late: u64,
    /// Rows that could not be read.
    pub malformed: u64,
    /// Rows dropped to keep the deadline.
    pub shed: u64,
    /// Its watermark, in milliseconds since 1970, once it has one.
    pub watermark_ms: Option<i64>,
    /// The rows or messages that wait to be read, as far as is known.
    pub backlog: u64,
}

/// A stream's state and figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamStatus {
    /// Its name.
    pub name: String,
    /// Why it takes no rows, if it does not.
    pub error: Option<String>,
    /// The offsets of the rows that are kept. A row's offset is the number of rows before it.
    pub offsets: Range<u64>,
    /// The disk that they take.
    pub bytes: u64,
    /// The queries that read it, running or not.
    pub queries: Vec<String>,
}

/// What a stream has made durable of a push.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipt {
    /// The offset of its first row.
    pub offset: u64,
    /// Rows accepted.
    pub rows: u64,
    /// Rows skipped, as a value did not fit.
    pub malformed: u64,
    /// The first few of those: the index in the batch, and what is wrong.
    pub skipped: Vec<(usize, String)>,
}

impl QueryStatus {
    pub(super) fn new(details: inner::QueryDetails) -> Self {
        let inner::QueryDetails { status, sql, plan, warnings, .. } = details;
        let inner::QueryStatus { name, error, device, failover, rows_out, .. } = status;
        let state = match status.state {
            inner::QueryState::Running => QueryState::Running,
            inner::QueryState::Stopped => QueryState::Stopped,
            inner::QueryState::Finished => QueryState::Finished,
            inner::QueryState::Failed => QueryState::Failed,
        };
        let sources = status.sources.into_iter().map(source).collect();
        let timing = status.timing.map(timing);
        Self {
            name,
            state,
            error,
            sql,
            plan,
            device,
            failover,
            sources,
            rows_out,
            timing,
            warnings,
        }
    }
}

fn timing(status: inner::TimingStatus) -> TimingStatistics {
    let time =
        |milliseconds: f64| Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or_default();
    let count = |name| (name, status.violations.get(name).copied().unwrap_or_default());
    TimingStatistics {
        violations: Bound::ALL.map(Bound::name).map(count).into(),
        latency: status.latency.map(|it| {
            let [p50, p99, max] = [it.p50_ms, it.p99_ms, it.max_ms].map(time);
            LatencyStatistics { rows: it.rows, p50, p99, max }
        }),
        late_rows: status.late_rows,
        batch_rows: status.batch_rows as usize,
        pace: status
            .pace
            .map(|it| PaceStatistics { period: time(it.period_ms), bottleneck: it.bottleneck }),
    }
}

fn source(status: inner::SourceStatus) -> (String, SourceStatus) {
    let inner::SourceStatus { table, rows, late, malformed, shed, watermark_ms, backlog } = status;
    (table, SourceStatus { rows, late, malformed, shed, watermark_ms, backlog })
}

impl StreamStatus {
    pub(super) fn new(status: inner::StreamStatus) -> Self {
        let inner::StreamStatus { name, error, log, queries, .. } = status;
        let offsets = log.first_offset..log.committed_offset;
        Self { name, error, offsets, bytes: log.bytes, queries }
    }
}

impl Receipt {
    pub(super) fn new(receipt: inner::Receipt) -> Self {
        let inner::Receipt { offset, rows, malformed, skipped } = receipt;
        let skipped = skipped.into_iter().map(|row| (row.line as usize - 1, row.reason)).collect();
        Self { offset, rows, malformed, skipped }
    }
}
