//! Opens a query's streams, its node's camera and its links for the engine.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc;
use std::time::SystemTime;

use symbiote_connect::{LiveSource, Sink};
use symbiote_engine::{Links, Streams};
use symbiote_fragment::Link;
use symbiote_model::{Error, Location, Moment, Result, Stored, Table};

use super::{Parts, Query};
use crate::camera::{CameraSource, Outset};
use crate::link::{PromptSender, Receiver, Route, Sender};
use crate::node::{is_camera, node_of};
use crate::script::stream_of;
use crate::stream::StreamSource;
use crate::violations::ViolationSource;
use crate::{LinkTicket, Tempo, lock, name};

pub struct Feeds<'a> {
    pub query: &'a Arc<Query>,
    pub parts: &'a Parts,
    pub starts: BTreeMap<String, u64>,
    pub outset: Option<Outset>,
    pub arrivals: mpsc::Sender<SystemTime>,
    /// The bytes that this run has read from streams.
    pub stream_bytes: Arc<AtomicU64>,
}

impl Feeds<'_> {
    fn link(&self, table: &Table) -> Result<&Link> {
        let mut links = self.parts.script.cut().into_iter().flat_map(|cut| &cut.links);
        let link = links.find(|link| table.location == Location::Link(link.id));
        link.ok_or_else(|| Error::Machine(format!("`{}` is no link of this query", table.name)))
    }
}

impl Streams for Feeds<'_> {
    fn open(&self, table: &Arc<Table>, bookmark: Option<&Stored>) -> Result<Box<dyn LiveSource>> {
        if is_camera(table) {
            let (camera, outset) =
                self.parts.camera.as_ref().zip(self.outset.as_ref()).ok_or_else(|| {
                    let help = "start the node with its `--camera` again, or drop the query";
                    Error::Input(format!(
                        "`{}` reads a camera that is gone\n  help: {help}",
                        table.name
                    ))
                })?;
            return Ok(Box::new(CameraSource::open(camera, table, outset, bookmark)?));
        }
        if table.location == Location::Violations {
            let since = Moment(lock(&self.query.life).document.violations_since);
            let source = ViolationSource::open(&self.parts.violations, table, since, bookmark)?;
            return Ok(Box::new(source));
        }
        let no_stream = || Error::Input(format!("`{}` is no stream of the service", table.name));
        let key = name::key(stream_of(table).ok_or_else(no_stream)?);
        let (stream, start) = (&self.parts.streams[&key], self.starts[&key]);
        let (arrivals, query) = (self.arrivals.clone(), self.query.clone());
        let source = StreamSource::open(stream, table, (start, bookmark), arrivals, Some(query))?;
        Ok(Box::new(source.counting_bytes(self.stream_bytes.clone())))
    }
}

impl Links for Feeds<'_> {
    fn receiver(
        &self,
        table: &Arc<Table>,
        bookmark: Option<&Stored>,
    ) -> Result<Box<dyn LiveSource>> {
        let (link, network) = (self.link(table)?, &self.parts.network);
        let ticket = LinkTicket {
            query: self.query.name.clone(),
            query_id: self.query.spread(|spread| spread.id.clone()).unwrap_or_default(),
            link: link.id as u32,
            offset: 0,
            channel: None,
        };
        let route = Route {
            ticket,
            sender: node_of(&link.from).map(String::from),
            schema: &table.schema,
            timeout: link.table.reading.timeout.is_none().then(|| network.timeout(&link.from)),
            tempo: self.parts.script.tempo(),
        };
        let receiver = Receiver::open(route, bookmark, network)?;
        lock(&self.parts.ends.inboxes).insert(link.id as u32, receiver.inbox().clone());
        Ok(Box::new(receiver))
    }

    fn sender(&self, table: &Arc<Table>) -> Result<Box<dyn Sink>> {
        let channel = self.parts.ends.channels[&(self.link(table)?.id as u32)].clone();
        Ok(match self.parts.script.tempo() {
            Tempo::Checkpointed => Box::new(Sender::new(channel)),
            _ => Box::new(PromptSender::new(channel, table.event_time.map(|time| time.column))),
        })
    }

    fn wants_checkpoint(&self) -> bool {
        self.parts.ends.wants_checkpoint()
    }
}
