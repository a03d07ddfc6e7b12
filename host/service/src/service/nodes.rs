//! The server's side of its nodes.

use std::collections::BTreeSet;
use std::time::Duration;

use symbiote_model::{SERVER, Table};

use super::{Catalog, Core, Service};
use crate::error::Subject;
use crate::node::{is_camera, node_of, site_title};
use crate::query::Query;
use crate::script::Script;
use crate::violations::Notice;
use crate::{
    Error, ErrorKind, NodeStatus, Probe, QueryState, Reply, Report, Result, Start, lock, name,
};

/// How long a request waits for what a node that is heard has to say.
const NODE_PATIENCE: Duration = Duration::from_secs(10);

impl Service {
    /// Takes a node's report, which registers it if it is new, and says what it is to run.
    pub fn hear(&self, report: Report) -> Result<Reply> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        core.network().registry.hear(&report)?;
        let node = name::key(&report.name);
        let inquiries = core.inquiries.exchange(&node, report.answers);
        let (server, address) = (core.id.clone(), report.address);
        let is_ours = |notice: &Notice| {
            catalog.query(&notice.query).is_ok_and(|query| query.nodes().any(|it| it == node))
        };
        let violations =
            report.violations.map(|it| core.premises.violations.hear(&node, it, is_ours));
        let mut reply = Reply { server, address, inquiries, violations, ..Reply::default() };
        let mut senders = BTreeSet::new();
        for query in catalog.queries.values() {
            // Another server's fragment may have the same name.
            let mut named = report.fragments.iter().filter(|it| it.query == query.name);
            let heard = named.find(|it| query.has_id(&it.query_id));
            if let Some(order) = query.direct(&node, heard) {
                reply.orders.push(order);
                let links = query.cut().into_iter().flat_map(|cut| &cut.links);
                senders.extend(links.filter(|link| link.to == node).map(|link| &link.from));
            } else if query.parts.is_err() {
                reply.spared.push(query.name.clone());
            }
        }
        reply.peers = senders.into_iter().filter_map(|it| core.network().peer(it)).collect();
        // A query that the closing has suspended meanwhile must not seem stopped to its nodes.
        core.folder().map(|_| reply)
    }

    /// Keeps a measurement of a node's link.
    pub fn note_probe(&self, node: &str, probe: Probe) {
        self.0.network().registry.note_probe(node, probe);
    }

    /// Every node, in order of their names.
    pub fn nodes(&self) -> Vec<NodeStatus> {
        let (nodes, catalog) = (self.0.network().registry.all(), self.0.catalog());
        nodes.into_iter().map(|node| with_queries(node, &catalog)).collect()
    }

    /// One node.
    pub fn node(&self, name: &str) -> Result<NodeStatus> {
        self.0.network().registry.status(name).map(|node| with_queries(node, &self.0.catalog()))
    }

    /// Forgets a node that no running query uses, so that another may take its name. If it reports
    /// again, it is new.
    pub fn forget_node(&self, name: &str) -> Result<()> {
        let _changing = lock(&self.0.changing);
        let (catalog, mut node) = (self.0.open_catalog()?, self.node(name)?);
        let runs = |query: &Query| query.standing().0 == QueryState::Running;
        node.queries.retain(|name| catalog.query(name).is_ok_and(|query| runs(query)));
        if !node.queries.is_empty() {
            let what = format!("node `{}` is used by {}", node.name, node.queries.join(", "));
            let help = "stop or drop each query that uses it first";
            return Err(Error::with_help(ErrorKind::Conflict, what, help));
        }
        self.0.network().registry.forget(&node.name)?;
        self.0.premises.violations.forget_node(&name::key(&node.name));
        tracing::info!(node = node.name, "node forgotten");
        Ok(())
    }
}

impl Core {
    pub(super) fn node_patience(&self) -> Duration {
        self.config.patience.min(NODE_PATIENCE)
    }

    /// Has the error for an unknown stream say where it is, if a node has reported it.
    pub(super) fn or_on_a_node(&self, stream: &str) -> impl FnOnce(Error) -> Error {
        move |error| {
            let (key, mut nodes) = (name::key(stream), self.network().registry.all());
            nodes.retain(|node| node.facts.streams.contains(&key));
            if error.kind != ErrorKind::NotFound || nodes.is_empty() {
                return error;
            }
            let (sites, flags): (Vec<_>, Vec<_>) = (nodes.iter())
                .map(|it| (site_title(Some(&it.name)), format!("--server {}", it.address)))
                .unzip();
            let what = format!("stream `{stream}` is on {}", sites.join(" and "));
            Error::with_help(ErrorKind::NotFound, what, &format!("use {}", flags.join(" or ")))
        }
    }

    /// Refuses a script that needs a node, or a camera, which is not there.
    pub(super) fn check_nodes(&self, script: &Script, from: Start) -> Result<()> {
        if let Some(table) = script.inputs().find(|table| is_camera(table)) {
            let has_camera = self.config.node.as_ref().is_some_and(|it| it.camera.is_some());
            self.check_camera(table, has_camera, from).map_err(Error::about(table))?;
        }
        let cut = script.cut().filter(|_| script.site() == SERVER);
        for fragment in cut.iter().flat_map(|cut| &cut.fragments) {
            let Some(node) = node_of(&fragment.site) else { continue };
            let node = self.network().registry.status(node);
            let mut tables = fragment.plan.scanned().chain(fragment.plan.written());
            let subject = tables.find(|it| !it.is_link()).map(|it| Subject::Table(it.name.clone()));
            let node = node.map_err(|it| Error { kind: ErrorKind::BadQuery, subject, ..it })?;
            if let Some(table) = fragment.plan.scanned().find(|table| is_camera(table)) {
                let has_camera = node.facts.camera.is_some();
                self.check_camera(table, has_camera, from).map_err(Error::about(table))?;
            }
        }
        Ok(())
    }

    fn check_camera(&self, table: &Table, is_there: bool, from: Start) -> Result<()> {
        if !is_there {
            let nodes = self.network().registry.all().into_iter();
            let known: Vec<_> =
                nodes.filter(|it| it.facts.camera.is_some()).map(|it| it.name).collect();
            let help = match known.is_empty() {
                true => "start the node with `--camera`, or give the table a 'path'".into(),
                false => format!("choose from {}, or give the table a 'path'", known.join(", ")),
            };
            let site = site_title(table.node.as_deref());
            let what = format!("`{}` reads the camera of {site}, which has none", table.name);
            return Err(Error::with_help(ErrorKind::BadQuery, what, &help));
        }
        if matches!(from, Start::Offset(_)) {
            let what = format!("`{}` is a camera, whose rows have no offsets", table.name);
            return Err(Error::with_help(ErrorKind::BadInput, what, "start from oldest or now"));
        }
        Ok(())
    }
}

fn with_queries(node: NodeStatus, catalog: &Catalog) -> NodeStatus {
    let key = name::key(&node.name);
    let users = catalog.queries.values().filter(|query| query.nodes().any(|it| it == key));
    NodeStatus { queries: users.map(|query| query.name.clone()).collect(), ..node }
}
