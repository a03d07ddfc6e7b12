//! A query that is spread over sites: the ends of its links here, and what is heard of the rest.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use symbiote_fragment::Link;

use super::{Document, Life, Query};
use crate::graph::History;
use crate::link::{Channel, Meter, made_anew};
use crate::log::Log;
use crate::node::{Flow, FragmentReport, Order, Sending, node_of};
use crate::script::Script;
use crate::{
    Error, ErrorKind, FragmentStatus, Inbox, LinkReader, LinkTicket, Offload, QueryState, Result,
    Start, Tempo, lock,
};

const LINKS: &str = "links";

/// A sender takes a checkpoint once this share of its buffer is yet to be covered by one.
const UNCOVERED_SHARES: u64 = 8;

/// The warnings, and the rejected rows, that a fragment's report holds.
const REPORTED: usize = 8;

/// The longest time between a sender's checkpoints, as only those let its rows go on.
pub const SENDING_CADENCE: Duration = Duration::from_millis(250);

/// How long a prompt sender waits for its receivers before it reads, and how often it looks.
const RECEIVERS_TIME: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(5);

/// What is stored of such a query, at each of its sites.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spread {
    /// It tells the query from any other that has had its name.
    pub id: String,
    /// On a node, the id of the server that ordered it. No other has it dropped.
    #[serde(default)]
    pub server: String,
    /// This node, unless this is the server.
    pub node: Option<String>,
    pub pins: BTreeMap<String, String>,
    pub fingerprint: String,
    pub from: Start,
    /// That which was asked for, as each node has a usual one of its own.
    pub offload: Option<Offload>,
    /// How often the server has started it.
    pub attempt: u64,
    /// The latest of each site. This site's own is as it was when the query last ended.
    pub reports: BTreeMap<String, FragmentReport>,
    /// The offset up to which each channel could be read by then.
    pub committed: BTreeMap<u32, u64>,
}

/// The ends of links that are at this site, by the links' numbers.
#[derive(Default)]
pub struct Ends {
    pub channels: BTreeMap<u32, Arc<Channel>>,
    /// Those of the latest run.
    pub inboxes: Mutex<BTreeMap<u32, Inbox>>,
}

impl Spread {
    /// What is the same in the order of each node.
    pub fn order(&self, query: &str) -> Order {
        Order {
            query: query.into(),
            query_id: self.id.clone(),
            pins: self.pins.clone(),
            fingerprint: self.fingerprint.clone(),
            from: self.from,
            offload: self.offload,
            attempt: self.attempt,
            ..Order::default()
        }
    }
}

impl Ends {
    /// Makes the channels of a new query.
    pub fn create(folder: &Path, script: &Script) -> Result<()> {
        let create = |link: &Link| Log::create(&folder.join(LINKS).join(link.id.to_string()));
        script.sent().try_for_each(create)
    }

    pub fn open(folder: &Path, document: &Document, script: &Script, limit: u64) -> Result<Self> {
        let mut ends = Self::default();
        for Link { id, table, .. } in script.sent() {
            let (path, id) = (folder.join(LINKS).join(id.to_string()), *id as u32);
            let title = format!("link {id} of `{}`", document.name);
            let mut channel = Channel::open(&path, title, &table.schema, limit)?;
            if script.tempo() != Tempo::Checkpointed {
                channel = channel.prompt(Meter::new(table.name.clone()));
            }
            let committed = document.spread.as_ref().and_then(|it| it.committed.get(&id));
            channel.log.commit(committed.copied().unwrap_or(0));
            ends.channels.insert(id, Arc::new(channel));
        }
        Ok(ends)
    }

    /// A link whose buffer is full of what a receiver could take.
    pub fn full_link(&self) -> Option<u32> {
        let mut channels = self.channels.iter();
        channels.find(|(_, it)| it.buffered() >= it.log.limit).map(|(link, _)| *link)
    }

    pub fn wants_checkpoint(&self) -> bool {
        self.channels.values().any(|it| it.uncovered() > it.log.limit / UNCOVERED_SHARES)
    }
}

impl Query {
    /// Something of its [`Spread`], if it has one.
    pub fn spread<T>(&self, look: impl FnOnce(&mut Spread) -> T) -> Option<T> {
        lock(&self.life).document.spread.as_mut().map(look)
    }

    /// Whether it is the query of that id, or a fragment of it.
    pub fn has_id(&self, id: &str) -> bool {
        self.spread(|spread| spread.id == id) == Some(true)
    }

    /// Whether it is a fragment that a server has ordered.
    pub fn is_fragment(&self) -> bool {
        self.spread(|spread| spread.node.is_some()) == Some(true)
    }

    /// Whether it is a fragment that the server of this id has ordered.
    pub fn is_ordered_by(&self, server: &str) -> bool {
        !server.is_empty() && self.spread(|spread| spread.server == server) == Some(true)
    }

    /// Gives the receivers of its prompt links a moment to dial, lest its first rows be late.
    pub(super) fn await_receivers(&self, ends: &Ends) {
        let is_unheard = |it: &Arc<Channel>| it.meter().is_some_and(|meter| !meter.has_heard());
        let waits = || ends.channels.values().any(is_unheard) && !self.is_halting();
        let started = Instant::now();
        while waits() && started.elapsed() < RECEIVERS_TIME {
            std::thread::sleep(LOOK_EVERY);
        }
    }

    /// Tells each end here what the other end has said.
    pub fn heed(&self, flows: &[Flow]) {
        let Ok(parts) = &self.parts else { return };
        for flow in flows {
            if let Some(inbox) = lock(&parts.ends.inboxes).get(&flow.link) {
                inbox.press(flow.is_pressed);
            }
            let channel = parts.ends.channels.get(&flow.link);
            let is_meant = |id| flow.is_abandoned || flow.channel.as_ref() == Some(id);
            if let Some(channel) = channel.filter(|it| is_meant(&it.log.id))
                && let Err(error) = channel.acknowledge(flow.acknowledged)
            {
                tracing::warn!(query = self.name, %error, "cannot free a link's buffer");
            }
        }
        self.ended.notify_all();
    }

    pub fn read_link(&self, ticket: &LinkTicket) -> Result<LinkReader> {
        let parts = self.parts()?;
        let channel = parts.ends.channels.get(&ticket.link).ok_or_else(|| {
            let what = format!("`{}` sends no link {} from here", self.name, ticket.link);
            Error::new(ErrorKind::NotFound, what)
        })?;
        let log = channel.log.status();
        let is_same = ticket.channel.as_ref().is_none_or(|id| *id == channel.log.id);
        if !is_same || ticket.offset > log.next_offset {
            return Err(Error::new(ErrorKind::Gone, made_anew(node_of(parts.script.site()))));
        }
        if ticket.offset < log.first_offset {
            let what = format!("the receiver of {} has lost what it had taken", channel.log.title);
            let help = "restore its folder, or drop the query and submit it anew";
            return Err(Error::with_help(ErrorKind::Gone, what, help));
        }
        Ok(channel.reader(ticket.offset))
    }

    /// How the fragment at this site stands, as its server is told.
    pub fn report(&self) -> FragmentReport {
        let mut life = lock(&self.life);
        let reading = self.sample(&mut life).and_then(History::reported);
        FragmentReport { operators: self.operators_here(&life), reading, ..self.report_of(&life) }
    }

    pub(super) fn report_of(&self, life @ Life { document, journal, .. }: &Life) -> FragmentReport {
        let Some(spread) = &document.spread else { return FragmentReport::default() };
        let stored = spread.reports.get(spread.node.as_deref().unwrap_or(symbiote_model::SERVER));
        let mut receiving = stored.map(|it| it.receiving.clone()).unwrap_or_default();
        let mut sending = BTreeMap::new();
        let mut source_bytes = document.source_bytes;
        if let Ok(parts) = &self.parts {
            let camera = parts.camera.as_ref().zip(document.outset.as_ref());
            source_bytes += camera.map_or(0, |(camera, outset)| camera.bytes_since(outset));
            let inboxes = lock(&parts.ends.inboxes);
            receiving.extend(inboxes.iter().map(|(link, inbox)| (*link, inbox.receiving())));
            for link in parts.script.sent() {
                let sink = document.sinks.iter().find(|sink| sink.table == link.table.name);
                let (id, rows) = (link.id as u32, sink.map_or(0, |sink| sink.rows));
                sending.insert(id, Sending::of(&parts.ends.channels[&id], rows));
            }
        }
        let status = FragmentStatus {
            node: spread.node.clone(),
            state: document.state,
            is_silent: false,
            error: document.error.clone(),
            device: document.device.clone(),
            plan: document.plan.clone(),
            sources: self.sources(life),
            sinks: document.sinks.clone(),
            warnings: latest(journal.warnings.iter().cloned().collect()),
            rejects: latest(journal.rejects()),
            timing: document.timing.clone(),
        };
        FragmentReport {
            query: self.name.clone(),
            query_id: spread.id.clone(),
            attempt: spread.attempt,
            is_refused: false,
            has_ended: life.has_ended_here || document.state == QueryState::Finished,
            omitted: None,
            source_bytes,
            status,
            sending,
            receiving,
            operators: Vec::new(),
            reading: None,
        }
    }

    /// Has the document hold what is otherwise known only while the query has a thread.
    pub(super) fn note_ends(&self, life: &mut Life) {
        let report = self.report_of(life);
        let (Ok(parts), Some(spread)) = (&self.parts, &mut life.document.spread) else { return };
        let channels = parts.ends.channels.iter();
        spread.committed =
            channels.map(|(link, it)| (*link, it.log.status().committed_offset)).collect();
        spread.reports.insert(parts.script.site().into(), report);
    }
}

impl Sending {
    fn of(channel: &Channel, rows: u64) -> Self {
        let (buffered_bytes, limit) = (channel.buffered(), channel.log.limit);
        let (is_pressed, is_full) = (buffered_bytes >= limit / 2, buffered_bytes >= limit);
        Self { rows, buffered_bytes, is_pressed, is_full }
    }
}

fn latest<T>(mut all: Vec<T>) -> Vec<T> {
    all.split_off(all.len().saturating_sub(REPORTED))
}
