//! Nodes: services that run the fragments of another's queries.

mod account;
mod inquiries;
mod protocol;
mod registry;
mod status;

use symbiote_model::video::Video;
use symbiote_model::{SERVER, Table};

pub use account::{measured, planned};
pub use inquiries::Inquiries;
pub use protocol::{Answer, Flow, FragmentReport, Order, Peer, Receiving, Reply, Report, Sending};
pub use registry::{Registry, check_name, identity, server_identity};
pub use status::{
    CameraStatus, FragmentStatus, LinkState, LinkStatus, NodeFacts, NodeState, NodeStatus, Probe,
};

/// The node that a cut's site is, unless it is the server.
pub fn node_of(site: &str) -> Option<&str> {
    (site != SERVER).then_some(site)
}

/// Whether a table is a node's own camera.
pub fn is_camera(table: &Table) -> bool {
    matches!(table.location.video(), Some(Video { source: None, .. }))
}

/// What messages call a site.
pub fn site_title(node: Option<&str>) -> String {
    node.map_or("the server".into(), |name| format!("node `{name}`"))
}
