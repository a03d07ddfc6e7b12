//! Nodes: services that run the fragments of another's queries.

mod protocol;
mod registry;
mod status;

pub use protocol::{Flow, FragmentReport, Order, Peer, Receiving, Reply, Report, Sending};
pub use registry::{Registry, check_name};
pub use status::{
    CameraStatus, FragmentStatus, LinkState, LinkStatus, NodeFacts, NodeState, NodeStatus, Probe,
};

/// What pins call the server, and so no node's name.
pub const SERVER: &str = "server";

/// What messages call a site.
pub fn site_title(node: Option<&str>) -> String {
    node.map_or("the server".into(), |name| format!("node `{name}`"))
}
