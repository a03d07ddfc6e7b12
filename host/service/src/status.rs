//! What the service tells of itself. These serialize to its HTTP replies, so the names stay.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use symbiote_model::{Column, Schema};
use symbiote_offload::Usage;

use crate::{FragmentStatus, Graph, Latency, LinkStatus, Offload, TimingStatus};

/// What a script has made.
#[derive(Clone, Debug, Serialize)]
pub struct Submitted {
    /// Its query, unless it only declares.
    pub query: Option<QueryStatus>,
    /// The streams that it declares, new or not.
    pub streams: Vec<StreamStatus>,
}

/// What a script would do.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The device on which it would run.
    pub device: String,
    /// The columns of its results.
    pub columns: Vec<ColumnStatus>,
    /// Where each operator would run, and why. The text is for people.
    pub plan: String,
    /// The same, for programs.
    pub graph: Graph,
    /// Its part at each site, if it uses a node.
    pub fragments: Vec<FragmentStatus>,
    /// The links between those.
    pub links: Vec<LinkStatus>,
}

/// Whether a query runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum QueryState {
    /// It runs, and will again when the service is next opened.
    #[default]
    Running,
    /// It has been stopped, and can go on from its checkpoint.
    Stopped,
    /// It has given all its rows.
    Finished,
    /// It has failed, and can be tried again from its last checkpoint.
    Failed,
}

/// A query's state and figures.
#[derive(Clone, Debug, Serialize)]
pub struct QueryStatus {
    /// Its name.
    pub name: String,
    /// Whether it runs.
    pub state: QueryState,
    /// Why it failed.
    pub error: Option<String>,
    /// The device that it was given.
    pub device: String,
    /// Which operators go to that device.
    pub offload: Offload,
    /// How that device failed, if the query has gone on in software.
    pub failover: Option<String>,
    /// The columns of its results. There are none if it only inserts.
    pub columns: Vec<ColumnStatus>,
    /// Each table that it reads.
    pub sources: Vec<SourceStatus>,
    /// Each table that it writes.
    pub sinks: Vec<SinkStatus>,
    /// Rows of its results.
    pub rows_out: u64,
    /// The results that are kept for subscribers.
    pub results: LogStatus,
    /// Its checkpoints since it last started.
    pub checkpoints: CheckpointStatus,
    /// What it has used of an FPGA since it last started, if it has a part on one.
    pub usage: Option<Usage>,
    /// How long its batches took, since the service was opened.
    pub latency: Latency,
    /// How it has kept time, if it has a bound or a paced table.
    pub timing: Option<TimingStatus>,
    /// Its part at each site, if it uses a node.
    pub fragments: Vec<FragmentStatus>,
    /// The links between those.
    pub links: Vec<LinkStatus>,
}

/// All that is known of a query.
#[derive(Clone, Debug, Serialize)]
pub struct QueryDetails {
    /// Its state and figures.
    #[serde(flatten)]
    pub status: QueryStatus,
    /// Its script, with credentials hidden.
    pub sql: String,
    /// Where each operator runs, or last ran, and why. The text is for people.
    pub plan: String,
    /// The same for programs, with each operator's counts.
    pub graph: Graph,
    /// Its pins, as they were submitted.
    pub pins: BTreeMap<String, String>,
    /// Its latest warnings, oldest first.
    pub warnings: Vec<String>,
    /// The latest rows that it left out, oldest first.
    pub rejects: Vec<RejectedRow>,
}

/// A column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnStatus {
    /// Its name.
    pub name: String,
    /// Its type, as SQL writes it.
    #[serde(rename = "type")]
    pub data_type: String,
}

impl ColumnStatus {
    pub(crate) fn all(schema: Option<&Schema>) -> Vec<Self> {
        let status =
            |it: &Column| Self { name: it.name.clone(), data_type: it.data_type.to_string() };
        schema.into_iter().flat_map(Schema::columns).map(status).collect()
    }
}

/// What a query has read from a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceStatus {
    /// The table's name.
    pub table: String,
    /// Rows read, the late and the malformed among them.
    pub rows: u64,
    /// Rows dropped because they were behind the watermark.
    pub late: u64,
    /// Rows that could not be read.
    pub malformed: u64,
    /// Rows dropped to keep the deadline.
    #[serde(default)]
    pub shed: u64,
    /// Its watermark, in milliseconds since 1970, once it has one.
    pub watermark_ms: Option<i64>,
    /// The rows or messages that wait to be read, as far as is known.
    pub backlog: u64,
}

/// What a query has written to a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SinkStatus {
    /// The table's name.
    pub table: String,
    /// Rows written.
    pub rows: u64,
}

/// A query's checkpoints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CheckpointStatus {
    /// How many it has taken.
    pub count: u64,
    /// The size of the last.
    pub last_bytes: u64,
    /// How long the last took.
    pub last_seconds: f64,
    /// When the last was taken, in milliseconds since 1970.
    pub last_at_ms: Option<i64>,
}

/// A row that a query left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RejectedRow {
    /// Its table.
    pub source: String,
    /// Its file, stream or topic.
    pub file: String,
    /// Its line or offset there.
    pub line: u64,
    /// `late` or `malformed`.
    pub kind: String,
    /// What is wrong with it.
    pub reason: String,
    /// The columns that the query reads of a late row, or the start of a malformed one's text.
    pub row: serde_json::Value,
}

/// The rows that are kept of a stream, or of a query's results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LogStatus {
    /// The offset of the oldest. A row's offset is the number of rows before it.
    pub first_offset: u64,
    /// The offset of the next to come.
    pub next_offset: u64,
    /// The offset before which no row is taken back by a crash.
    pub committed_offset: u64,
    /// The disk that they take.
    pub bytes: u64,
    /// The subscriptions that are open.
    pub subscribers: u64,
}

/// A stream's state and figures.
#[derive(Clone, Debug, Serialize)]
pub struct StreamStatus {
    /// Its name.
    pub name: String,
    /// Why it takes no rows, if it is damaged.
    pub error: Option<String>,
    /// Its `CREATE TABLE`, with credentials hidden. It is empty if that is damaged.
    pub sql: String,
    /// Its columns.
    pub columns: Vec<ColumnStatus>,
    /// The rows that are kept.
    #[serde(flatten)]
    pub log: LogStatus,
    /// Pushes that were accepted since the service was opened.
    pub pushes: u64,
    /// Rows of those that were skipped, as they could not be read.
    pub malformed: u64,
    /// How long pushes have waited for room since then, in all.
    pub waited_seconds: f64,
    /// The queries that read it, running or not.
    pub queries: Vec<String>,
}

/// A device's load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DeviceStatus {
    /// Its name.
    pub name: String,
    /// The queries that run on it.
    pub queries: u64,
}
