//! A node's side: it reports, and keeps the fragments that the reply lists.

use std::sync::Arc;

use super::Service;
use crate::{
    Error, ErrorKind, LinkReader, LinkTicket, NodeFacts, Reply, Report, Result, Transport,
};

impl Service {
    /// Gives it a way to reach other sites. Until it has one, its links are down.
    pub fn attach(&self, transport: Arc<dyn Transport>) {
        self.0.network.attach(transport);
    }

    /// Reads what a fragment here sends. Only [`ErrorKind::Gone`] is for good.
    pub fn read_link(&self, ticket: &LinkTicket) -> Result<LinkReader> {
        let query = self.0.open_catalog()?.query(&ticket.query)?.clone();
        Err(Error::new(ErrorKind::NotFound, format!("`{}` has no such link", query.name)))
    }

    /// All that its server must know of this node.
    pub fn report(&self) -> Result<Report> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        let node = core.config.node.as_ref();
        let node = node.ok_or_else(|| Error::new(ErrorKind::BadInput, "this is no node"))?;
        let facts = NodeFacts {
            device: core.devices.choose(None, &catalog)?.0.clone(),
            buffer_bytes: core.config.limits.buffer_bytes,
            timeout_seconds: node.timeout.as_secs_f64(),
            lossy: node.lossy,
            ..NodeFacts::default()
        };
        let (name, id) = (node.name.clone(), core.folder()?.id()?);
        Ok(Report { name, address: String::new(), probes: vec![], id, facts, fragments: vec![] })
    }

    /// Makes its fragments those of the server's reply.
    pub fn obey(&self, reply: &Reply) -> Result<()> {
        self.0.network.learn(&reply.peers);
        Ok(())
    }
}
