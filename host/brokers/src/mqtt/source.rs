//! Reads a subscription. Its messages are numbered from 1 as they come.
//!
//! A broker cannot go back to an offset. It sends again what has not been acknowledged, so a query
//! that takes checkpoints acknowledges a message only once one holds it.

use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{Bell, LiveSource, Malformed, Messages, Tidings};
use symbiote_model::broker::{Mqtt, Topic};
use symbiote_model::{Error, LINE_BITS, Moment, Result, RowBatch, Schema, Stored, Table};

use super::inbox::{Inbox, Message, Receipt};
use super::options::{options, qos};
use super::session::Session;
use crate::Resumption;
use crate::link::{Audience, Link};

/// The most messages that the broker may send before one is acknowledged, and so the most in one
/// checkpoint. The other half of MQTT's 16-bit numbers is left for the messages that it queues.
const WINDOW: u16 = 1 << 15;
/// With so many unacknowledged, a checkpoint is wanted. The rest is room for what comes meanwhile.
const NEARLY_FULL: usize = WINDOW as usize / 4 * 3;
/// The session of a query that cannot resume need only outlast a broken connection.
const BRIEF_EXPIRY: Duration = Duration::from_secs(5 * 60);

pub struct Source {
    names: [String; 1],
    decoder: Messages,
    schema: Schema,
    /// How many messages have been read, in every run.
    count: u64,
    arrival: Option<(Moment, Moment)>,
    /// Those of the messages that no checkpoint holds yet, and how many are before the last
    /// bookmark.
    receipts: Vec<Receipt>,
    marked: usize,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
    bell: Bell,
    link: Arc<Link>,
    session: Session<Inbox>,
}

impl Source {
    pub fn open(
        table: &Table,
        topic: &Topic,
        mqtt: Mqtt,
        resumption: Option<Resumption>,
    ) -> Result<Self> {
        let count = resumption.and_then(|it| it.bookmark).map_or(Ok(0), Stored::read)?;
        let (decoder, bell) = (Messages::new(table, table.format)?, Bell::new()?);
        let link = Link::new(topic, Audience::Reader(bell.clone()));
        let name = resumption.map(|it| format!("{}\n{}", it.identity, table.name));
        let expiry = match resumption {
            _ if !mqtt.is_acknowledged => Duration::ZERO,
            Some(_) => mqtt.session_expiry,
            None => mqtt.session_expiry.min(BRIEF_EXPIRY),
        };
        let mut options = options(topic, name.as_deref()).map_err(|it| link.error(&it))?;
        options
            // A fresh id needs no clean start, and Mosquitto saves no session that had one.
            .set_clean_start(resumption.is_none() && topic.client_id.is_some())
            .set_session_expiry_interval(Some(expiry.as_secs().try_into().unwrap_or(u32::MAX)))
            .set_receive_maximum(Some(WINDOW));
        let inbox = Inbox::new(&topic.name, qos(mqtt), resumption.is_some(), &link, &bell);
        if count > 0 {
            inbox.expect_session();
        }
        Ok(Self {
            names: [topic.origin()],
            decoder,
            schema: table.scan_schema(),
            count,
            arrival: None,
            receipts: Vec::new(),
            marked: 0,
            failure: None,
            session: Session::start(options, &link, inbox)?,
            bell,
            link,
        })
    }

    fn fill(&mut self, batch: &mut RowBatch, rows: usize, tidings: &mut dyn Tidings) -> Result<()> {
        let mut report = |row: Malformed<'_>| tidings.malformed(0, row);
        let mut messages = 0;
        self.arrival = None;
        while messages < rows && !batch.is_full(rows) {
            let Some(Message { payload, receipt, arrival }) = self.session.party().pop() else {
                break;
            };
            messages += 1;
            let Some(payload) = payload else {
                // MQTT wants acknowledgements in order, so a stray's waits for those before it.
                match self.receipts.is_empty() {
                    true => receipt.into_iter().for_each(Receipt::send),
                    false => self.receipts.extend(receipt),
                }
                continue;
            };
            let (before, line) = (batch.len(), (self.count + 1) % (1 << LINE_BITS));
            let decoded =
                self.decoder.message(&payload, (&self.names[0], line), batch, &mut report);
            decoded.inspect_err(|_| batch.truncate(before))?;
            self.count += 1;
            self.arrival = Some((self.arrival.map_or(arrival, |(first, _)| first), arrival));
            self.receipts.extend(receipt);
        }
        Ok(())
    }
}

impl LiveSource for Source {
    fn partitions(&self) -> &[String] {
        &self.names
    }

    fn read(
        &mut self,
        rows: usize,
        tidings: &mut dyn Tidings,
    ) -> Result<Option<(usize, RowBatch)>> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.link.tell(tidings);
        if self.backlog() == 0 {
            return self.link.check().map(|()| None);
        }
        let (mut batch, before) = (RowBatch::new(&self.schema), self.count);
        self.failure = self.fill(&mut batch, rows, tidings).err();
        if self.count == before && self.failure.is_none() {
            // Strays end no silence, but more may wait behind them.
            self.bell.ring();
            return Ok(None);
        }
        Ok(Some((0, batch)))
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.arrival
    }

    fn is_behind(&self, _partition: usize) -> bool {
        !self.link.is_up() || self.backlog() > 0 || self.receipts.len() >= WINDOW.into()
    }

    fn backlog(&self) -> u64 {
        self.session.party().unread() as u64
    }

    fn wants_checkpoint(&self) -> bool {
        self.receipts.len() >= NEARLY_FULL
    }

    fn bookmark(&mut self) -> Stored {
        self.marked = self.receipts.len();
        Stored::of(&self.count)
    }

    fn checkpointed(&mut self) {
        self.receipts.drain(..std::mem::take(&mut self.marked)).for_each(Receipt::send);
    }
}
