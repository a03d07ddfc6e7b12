//! The server's side of its nodes.

use super::Service;
use crate::{NodeStatus, Probe, Reply, Report, Result};

impl Service {
    /// Takes a node's report, which registers it if it is new, and says what it is to run.
    pub fn hear(&self, report: Report) -> Result<Reply> {
        let _folder = self.0.folder()?;
        self.0.network.registry.hear(&report)?;
        Ok(Reply::default())
    }

    /// Keeps a measurement of a node's link.
    pub fn note_probe(&self, node: &str, probe: Probe) {
        self.0.network.registry.note_probe(node, probe);
    }

    /// Every node, in order of their names.
    pub fn nodes(&self) -> Vec<NodeStatus> {
        self.0.network.registry.all()
    }

    /// One node.
    pub fn node(&self, name: &str) -> Result<NodeStatus> {
        self.0.network.registry.status(name)
    }

    /// Forgets a node, so that another may take its name. If it reports again, it is new.
    pub fn forget_node(&self, name: &str) -> Result<()> {
        let (_folder, node) = (self.0.folder()?, self.node(name)?);
        self.0.network.registry.forget(&node.name)
    }
}
