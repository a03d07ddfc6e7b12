//! A node's side: it reports, and keeps the fragments that the reply lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Catalog, Service};
use crate::node::{Answer, FragmentReport, Order};
use crate::query::Query;
use crate::{
    Error, ErrorKind, FragmentStatus, LinkReader, LinkTicket, NodeConfig, NodeFacts, QueryState,
    Reply, Report, Restart, Result, Still, Transport, lock, name,
};

/// What a node has to tell, beside how its queries stand. The last reply bounds it.
#[derive(Default)]
pub struct Outbox {
    /// The fragments that could not be made, by their queries' ids.
    refusals: BTreeMap<String, FragmentReport>,
    answers: Vec<Answer>,
    /// The checksum of the notes that the server has of each fragment, by its query's name.
    notes: BTreeMap<String, u32>,
    /// The fragments of other servers, which it has warned of, by the keys of their names.
    foreign: BTreeSet<String>,
}

impl Service {
    /// Gives it a way to reach other sites. Until it has one, its links are down.
    pub fn attach(&self, transport: Arc<dyn Transport>) {
        self.0.network().attach(transport);
    }

    /// Reads what a fragment here sends. Only [`ErrorKind::Gone`] is for good.
    pub fn read_link(&self, ticket: &LinkTicket) -> Result<LinkReader> {
        let catalog = self.0.open_catalog()?;
        let query = catalog.query(&ticket.query).ok().filter(|it| it.has_id(&ticket.query_id));
        let absent = || Error::new(ErrorKind::NotFound, "the query has no fragment here yet");
        query.ok_or_else(absent)?.read_link(ticket)
    }

    /// A frame of this node's camera, with what was found in it.
    pub fn still(&self) -> Result<Still> {
        let camera = self.0.premises.camera.as_ref().ok_or_else(|| {
            let help = "only a node that is started with `--camera` has frames";
            Error::with_help(ErrorKind::NotFound, "there is no camera", help)
        })?;
        camera.still()
    }

    /// All that its server must know of this node.
    pub fn report(&self) -> Result<Report> {
        let (catalog, node) = (self.0.open_catalog()?, self.as_node()?);
        let fragments = catalog.queries.values().filter(|query| query.is_fragment());
        let outbox = lock(&self.0.outbox);
        Ok(Report {
            name: node.name.clone(),
            address: String::new(),
            probes: Vec::new(),
            id: self.0.id.clone(),
            facts: self.facts(node, &catalog)?,
            fragments: fragments
                .map(|it| it.report().abridged(outbox.notes.get(&it.name).copied()))
                .chain(outbox.refusals.values().cloned())
                .collect(),
            answers: outbox.answers.clone(),
            violations: self.0.premises.violations.untold(),
        })
    }

    /// Makes its fragments those of the server's reply. The next report tells of any that fails.
    pub fn obey(&self, reply: &Reply) -> Result<()> {
        let (catalog, _) = (self.0.open_catalog()?, self.as_node()?);
        reply.violations.iter().for_each(|place| self.0.premises.violations.told(*place));
        let foreign = self.drop_unlisted(reply, &catalog);
        self.0.network().learn(&reply.peers, !foreign.is_empty());
        let mut refusals = BTreeMap::new();
        for order in reply.orders.iter().map(|order| reply.complete(order)) {
            let query = catalog.query(&order.query).ok().filter(|it| it.has_id(&order.query_id));
            match query {
                Some(query) => note(&query.name, self.steer(query, &order)),
                None => refusals.extend(self.make(&order, &foreign).map(|it| (order.query_id, it))),
            }
        }
        let answer = |order: &Order| self.explain_fragment(&reply.complete(order));
        let answers = reply.inquiries.iter().map(answer).collect();
        let notes = reply.orders.iter().filter_map(|it| Some((it.query.clone(), it.notes?)));
        *lock(&self.0.outbox) = Outbox { refusals, answers, notes: notes.collect(), foreign };
        Ok(())
    }

    /// Drops the fragments that their own server no longer lists, and gives those of other servers.
    fn drop_unlisted(&self, reply: &Reply, catalog: &Catalog) -> BTreeSet<String> {
        let mut foreign = BTreeSet::new();
        for (key, query) in catalog.queries.iter().filter(|(_, query)| query.is_fragment()) {
            let is_ordered = reply.orders.iter().any(|order| query.has_id(&order.query_id));
            if is_ordered || reply.spared.contains(&query.name) {
                continue;
            }
            if query.is_ordered_by(&reply.server) {
                note(&query.name, self.drop_query(&query.name));
                continue;
            }
            if !lock(&self.0.outbox).foreign.contains(key) {
                tracing::warn!("{}", foreign_fragment(&query.name, &reply.address));
            }
            foreign.insert(key.clone());
        }
        foreign
    }

    /// Makes a new fragment, and gives its refusal if that fails. It tries once for each start.
    fn make(&self, order: &Order, foreign: &BTreeSet<String>) -> Option<FragmentReport> {
        let refusal = lock(&self.0.outbox).refusals.get(&order.query_id).cloned();
        let is_tried = refusal.as_ref().is_some_and(|it| it.attempt == order.attempt);
        if is_tried || !order.runs || order.sql.is_empty() {
            return refusal;
        }
        let error = match foreign.contains(&name::key(&order.query)) {
            true => foreign_fragment(&order.query, &order.address),
            false => self.take_order(order).err().filter(|_| !self.is_closed())?,
        };
        tracing::error!(query = order.query, %error, "fragment refused");
        let (state, error) = (QueryState::Failed, Some(error.message));
        Some(FragmentReport {
            query: order.query.clone(),
            query_id: order.query_id.clone(),
            attempt: order.attempt,
            is_refused: true,
            status: FragmentStatus { state, error, ..FragmentStatus::default() },
            ..FragmentReport::default()
        })
    }

    fn steer(&self, query: &Query, order: &Order) -> Result<()> {
        query.heed(&order.flows);
        // One that was stored with no server's id belongs to the server that knows its own.
        query.spread(|spread| spread.server.clone_from(&order.server));
        let last = query.spread(|spread| std::mem::replace(&mut spread.attempt, order.attempt));
        let restart = Restart { device: None, offload: order.offload };
        match (query.standing().0, order.runs) {
            (QueryState::Running, false) => self.stop(&query.name).map(drop),
            (QueryState::Failed, true) if last == Some(order.attempt) => Ok(()),
            (QueryState::Stopped | QueryState::Failed, true) => {
                self.start(&query.name, &restart).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn as_node(&self) -> Result<&NodeConfig> {
        let node = self.0.config.node.as_ref();
        node.ok_or_else(|| Error::new(ErrorKind::BadInput, "this service is no node"))
    }

    fn facts(&self, node: &NodeConfig, catalog: &Catalog) -> Result<NodeFacts> {
        let (config, folder) = (&self.0.config, self.0.folder()?);
        let (name, device) = self.0.devices.choose(None, catalog)?;
        let mut free = device.free();
        let queries = config.limits.queries.saturating_sub(catalog.queries.len());
        free.insert("queries".into(), queries as u64);
        let disk = rustix::fs::statvfs(folder.root()).ok();
        free.extend(disk.map(|it| ("disk_bytes".into(), it.f_bavail.saturating_mul(it.f_frsize))));
        Ok(NodeFacts {
            device: name.clone(),
            free,
            camera: self.0.premises.camera.as_ref().map(|camera| camera.status()),
            streams: catalog.streams.keys().cloned().collect(),
            folders: config.allowed_folders.iter().map(|it| it.display().to_string()).collect(),
            buffer_bytes: config.limits.buffer_bytes,
            timeout_seconds: node.timeout.as_secs_f64(),
            lossy: node.lossy,
        })
    }
}

fn foreign_fragment(query: &str, address: &str) -> Error {
    let what = format!("the fragment of `{query}` is kept for a server that has another folder");
    let help = format!(
        "start the server with its former --state, \
         or be rid of the fragment with `symbiote drop {query} --server {address}`"
    );
    Error::with_help(ErrorKind::Conflict, what, &help)
}

/// The next reply asks for the same again, so a failure needs only to be logged.
fn note(query: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!(query, %error, "cannot do as the server asks yet");
    }
}
