//! What is told of nodes, fragments and links. These serialize to HTTP replies, so the names stay.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ColumnStatus, QueryState, RejectedRow, SinkStatus, SourceStatus, TimingStatus};

/// A node that has reported to this server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeStatus {
    /// Its name.
    pub name: String,
    /// Whether it has been heard lately.
    pub state: NodeState,
    /// The URL at which it is reached.
    pub address: String,
    /// How long ago it was last heard, if it has been since the server started.
    pub heard_seconds_ago: Option<f64>,
    /// The queries that have a fragment on it.
    pub queries: Vec<String>,
    /// What can be bound: `camera`, `camera-events`, and `stream:NAME` for each of its streams.
    #[serde(default)]
    pub sources: Vec<String>,
    /// The latest measurement of its link to each other site.
    pub probes: Vec<Probe>,
    /// What it last said of itself.
    #[serde(flatten)]
    pub facts: NodeFacts,
}

/// Whether a node has been heard lately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeState {
    /// It has.
    Live,
    /// It has not. Its fragments may well be running.
    Silent,
}

/// What a node says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeFacts {
    /// The device on which its fragments run.
    pub device: String,
    /// What it has left, by name: `queries`, `disk_bytes`, and the slots of its device.
    pub free: BTreeMap<String, u64>,
    /// Its camera, if it has one.
    pub camera: Option<CameraStatus>,
    /// The streams that are declared on it.
    pub streams: Vec<String>,
    /// The folders that its fragments may read and write.
    pub folders: Vec<String>,
    /// What each link may buffer, before its fragment waits.
    pub buffer_bytes: u64,
    /// How long it holds windows open while it cannot be reached.
    pub timeout_seconds: f64,
    /// Whether it sends rows as datagrams, which may be lost.
    pub lossy: bool,
}

/// A node's camera.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CameraStatus {
    /// Its file, device or URL, with credentials hidden.
    pub source: String,
    /// Whether it runs. A clip finishes.
    pub state: QueryState,
    /// Why it failed.
    pub error: Option<String>,
    /// What finds its regions.
    pub detector: String,
    /// The width of the frames that the detector is given.
    pub width: u32,
    /// Their height.
    pub height: u32,
    /// How many of them there are in a second of video.
    pub frame_rate: f64,
    /// The frames that have been looked at.
    pub frames: u64,
    /// Those that were dropped, as the detector was behind.
    pub dropped_frames: u64,
    /// The bytes of video that have been read.
    pub bytes_read: u64,
    /// The vehicles that it has found.
    pub vehicles: u64,
    /// The events that it has raised.
    pub events: u64,
}

/// A measurement of the link between a node and another site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// The other node, unless it is the server.
    pub peer: Option<String>,
    /// The time there and back.
    pub latency_seconds: f64,
    /// The bandwidth.
    pub bytes_per_second: f64,
}

/// The part of a query that runs at one site.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FragmentStatus {
    /// Its node, unless it is on the server.
    pub node: Option<String>,
    /// Whether it ran when its site was last heard.
    pub state: QueryState,
    /// Whether its node is silent, so that all this may be out of date.
    pub is_silent: bool,
    /// Why it failed.
    pub error: Option<String>,
    /// Its device.
    pub device: String,
    /// Where each operator runs, and why. The text is for people.
    pub plan: String,
    /// Each table or link that it reads.
    pub sources: Vec<SourceStatus>,
    /// Each that it writes.
    pub sinks: Vec<SinkStatus>,
    /// Its latest warnings, oldest first.
    pub warnings: Vec<String>,
    /// The latest rows that it left out, oldest first.
    pub rejects: Vec<RejectedRow>,
    /// How it has kept time, if its query has a bound or a paced table.
    #[serde(default)]
    pub timing: Option<TimingStatus>,
}

/// A link between two fragments. Its counts are measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LinkStatus {
    /// Its number in the query.
    pub id: u32,
    /// The node that sends, unless the server does.
    pub from: Option<String>,
    /// The node that receives, unless the server does.
    pub to: Option<String>,
    /// `flight` or `udp`.
    pub transport: String,
    /// The columns that cross it.
    pub columns: Vec<ColumnStatus>,
    /// Whether entries can cross it.
    pub state: LinkState,
    /// The rows that the sender has given it.
    pub rows_sent: u64,
    /// Those that the receiver has read.
    pub rows_received: u64,
    /// The bytes that have crossed it.
    pub bytes_received: u64,
    /// The bytes that the sender's fragment has read of files, streams and video.
    pub source_bytes: u64,
    /// About how many bytes the sender keeps until they are acknowledged.
    pub buffered_bytes: u64,
    /// Whether those have reached the limit, so that the sender waits.
    pub is_full: bool,
    /// How often a lossy link has lost something.
    pub gaps: u64,
    /// The rows and watermarks in those gaps.
    pub lost: u64,
    /// The latest measurement between its two sites.
    pub probe: Option<Probe>,
}

/// Whether entries can cross a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkState {
    /// They can.
    Up,
    /// The receiver is not connected.
    #[default]
    Down,
    /// The node at one end is silent.
    Silent,
    /// All have crossed.
    Ended,
}

impl fmt::Display for NodeState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Live { "live" } else { "silent" })
    }
}

impl fmt::Display for LinkState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Silent => "silent",
            Self::Ended => "ended",
        })
    }
}
