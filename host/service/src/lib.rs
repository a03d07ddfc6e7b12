//! Keeps streams and queries running, in one folder.
//!
//! This is the service without its network. A pushed row goes into its stream's log on disk. Each
//! query has a thread, reads the logs at its own pace, and writes its results to a log of its own,
//! from which subscribers read at theirs. So nobody waits in memory for anybody else.
//!
//! ```text
//! pushes ─▶ stream's log ─▶ query ─▶ results' log ─▶ subscribers
//!                             └─▶ checkpoints, files, topics
//! ```
//!
//! Every call may block on the disk, but for [`Subscription::ready`].

mod arrival;
mod binding;
mod camera;
mod check;
mod config;
mod cores;
mod device;
mod disk;
mod error;
mod folder;
mod graph;
mod latency;
mod link;
mod log;
mod name;
mod node;
mod policy;
mod profile;
mod push;
mod query;
mod request;
mod rows;
mod script;
mod service;
mod status;
mod stream;
mod subscription;
mod timing;
mod violations;

use symbiote_model::lock;

pub use binding::{BindingRequest, BindingStatus};
pub use check::Check;
pub use config::{Config, Limits, NodeConfig};
pub use cores::{Seat, Turns};
pub use device::{Device, Offload};
pub use error::{Error, ErrorKind, Result};
pub use graph::{Bottleneck, Counts, Graph, Operator, Place};
pub use latency::Latency;
pub use link::{Ear, Entry, Feedback, Inbox, LinkReader, LinkTicket, Meter, Tempo, Transport};
pub use log::Visibility;
pub use node::{
    CameraStatus, FragmentStatus, LinkState, LinkStatus, NodeFacts, NodeState, NodeStatus, Peer,
    Probe, Reply, Report,
};
pub use profile::{
    Comparison, Contest, ProfileRequest, Profiler, SampleOrder, SampleStatus, Workload,
};
pub use push::{Appended, Push, Pusher, Receipt, SkippedRow};
pub use request::{Restart, Start, Submission};
pub use service::Service;
pub use status::{
    CheckpointStatus, ColumnStatus, DeviceStatus, Explanation, LogStatus, QueryDetails, QueryState,
    QueryStatus, RejectedRow, SinkStatus, SourceStatus, StreamStatus, Submitted,
};
pub use subscription::{Next, Rows, Subscription};
pub use symbiote_video::Still;
pub use timing::{LatencyStatus, PaceStatus, TimingStatus};
