//! What the operator of a service decides.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::{Device, Profiler};

/// How many times the limit of a push its rows may take once they are decoded.
const EXPANSION: usize = 8;

/// So many of the largest pushes fit in a stream, at least.
const PUSHES_IN_A_STREAM: u64 = 4;

/// What the operator of a service decides.
#[derive(Clone)]
pub struct Config {
    /// Where all state is kept. It is made if it is not there.
    pub folder: PathBuf,
    /// The devices among which queries are spread. `cpu` is always there, but while there is
    /// another, a query runs on `cpu` only if it is listed here or the query asks for it.
    pub devices: Vec<Arc<dyn Device>>,
    /// What compares hardware with software, if anything does.
    pub profiler: Option<Arc<dyn Profiler>>,
    /// The folders whose files queries may read and write.
    pub allowed_folders: Vec<PathBuf>,
    /// Files that queries may neither read nor write even there, such as a token or a key.
    pub private_files: Vec<PathBuf>,
    /// The brokers that queries may reach, each as `host:port`.
    pub allowed_brokers: Vec<String>,
    /// The cameras that queries may watch, each as `host:port` for RTSP, or as `/dev/video0`.
    pub allowed_cameras: Vec<String>,
    /// How much it takes on.
    pub limits: Limits,
    /// The time between two checkpoints of a query that has read something.
    pub checkpoint_every: Duration,
    /// How long a query may take to start or to stop, before the caller is told so.
    pub patience: Duration,
    /// How long a push into a full stream waits for a query that is behind and does not move.
    pub stall: Duration,
    /// How long a node may go unheard before it is silent.
    pub silence: Duration,
    /// With this, the service is a node.
    pub node: Option<NodeConfig>,
}

/// What the operator of a node decides.
#[derive(Clone)]
pub struct NodeConfig {
    /// What tables call it in their `'node'`.
    pub name: String,
    /// The file, device or URL of its camera.
    pub camera: Option<String>,
    /// How its camera is watched: the options of a video table, each as `KEY=VALUE`.
    pub camera_options: Vec<String>,
    /// How long it holds windows open while it cannot be reached, unless a table says.
    pub timeout: Duration,
    /// Whether it sends rows as datagrams, which may be lost.
    pub lossy: bool,
}

impl NodeConfig {
    /// The timeout, unless another is chosen.
    pub const TIMEOUT: Duration = Duration::from_secs(30);

    /// A node with no camera, whose links lose nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            camera: None,
            camera_options: Vec::new(),
            timeout: Self::TIMEOUT,
            lossy: false,
        }
    }
}

impl Config {
    /// A service on the CPU alone, whose queries reach no file and no broker.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            devices: Vec::new(),
            profiler: None,
            allowed_folders: Vec::new(),
            private_files: Vec::new(),
            allowed_brokers: Vec::new(),
            allowed_cameras: Vec::new(),
            limits: Limits::default(),
            checkpoint_every: Duration::from_secs(1),
            patience: Duration::from_secs(20),
            stall: Duration::from_secs(5),
            silence: Duration::from_secs(3),
            node: None,
        }
    }

    /// Its name as plans write it, if it is a node.
    pub(crate) fn site(&self) -> Option<String> {
        self.node.as_ref().map(|node| crate::name::key(&node.name))
    }

    /// Adds to the [`private_files`](Self::private_files).
    pub fn protect_file(&mut self, file: impl Into<PathBuf>) {
        self.private_files.push(file.into());
    }
}

/// How much a service takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// Queries, running or not.
    pub queries: usize,
    /// Streams.
    pub streams: usize,
    /// Bindings.
    pub bindings: usize,
    /// The length of a script.
    pub sql_bytes: usize,
    /// The size of one push, as it arrives.
    pub push_bytes: usize,
    /// The memory that the state of one query may take.
    pub state_bytes: u64,
    /// The disk that one stream takes. Its oldest rows go to make room.
    pub stream_bytes: u64,
    /// The same for the results of one query.
    pub result_bytes: u64,
    /// What one link keeps until it is acknowledged. Past that, its sender waits.
    pub buffer_bytes: u64,
    /// Nodes, live or silent.
    pub nodes: usize,
}

impl Limits {
    /// The size of one push, once it is decoded.
    pub fn decoded_push_bytes(&self) -> usize {
        let share = (self.stream_bytes / PUSHES_IN_A_STREAM) as usize;
        self.push_bytes.saturating_mul(EXPANSION).min(share)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            queries: 100,
            streams: 100,
            bindings: 100,
            sql_bytes: 256 << 10,
            push_bytes: 16 << 20,
            state_bytes: 256 << 20,
            stream_bytes: 1 << 30,
            result_bytes: 64 << 20,
            buffer_bytes: 64 << 20,
            nodes: 100,
        }
    }
}
