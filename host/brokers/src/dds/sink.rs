//! Writes each row as one sample, to the readers that have been found by then.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustdds::DataWriterStatus;
use rustdds::dds::WriteError;
use symbiote_connect::Overseer;
use symbiote_model::broker::Topic;
use symbiote_model::dds::Dds;
use symbiote_model::{Interval, Result, RowBatch, Stored};

use super::cdr::encode;
use super::member::{GLANCE, Member, unjoinable};
use super::payload::Payload;
use super::writer::{Writer, writer};
use crate::link::{Audience, Direction, Link, Refusal};

/// How long opening waits for a first reader.
const DISCOVERY: Duration = Duration::from_secs(3);
/// How long it then gives that reader to find the writer, and others to be found. So long it also
/// lingers at its end, for the samples of readers that acknowledge nothing.
const GRACE: Duration = Duration::from_millis(300);
const MOST_BYTES: usize = 64 << 10;

pub struct Sink {
    dds: Dds,
    timeout: Duration,
    has_met_reader: bool,
    has_written: bool,
    link: Arc<Link>,
    /// It is dropped before its participant.
    writer: Box<dyn Writer>,
    member: Member,
}

impl Sink {
    pub fn open(topic: &Topic, dds: &Dds, overseer: Option<Arc<dyn Overseer>>) -> Result<Self> {
        let link = Link::new(topic, Audience::Writer(overseer));
        let member =
            Member::join(&topic.name, dds, Direction::Write).map_err(|it| link.error(&it))?;
        let made =
            if dds.is_appendable { writer::<true>(&member) } else { writer::<false>(&member) };
        let writer = made.map_err(|why| link.error(&unjoinable(why)))?;
        let timeout = topic.delivery_timeout;
        let mut sink = Self {
            dds: dds.clone(),
            timeout,
            has_met_reader: false,
            has_written: false,
            link,
            writer,
            member,
        };
        sink.await_reader();
        Ok(sink)
    }

    fn await_reader(&mut self) {
        let start = Instant::now();
        while !self.has_met_reader && start.elapsed() < DISCOVERY && !self.link.is_given_up() {
            sleep(GLANCE);
            self.take_news();
        }
        match self.has_met_reader {
            true => sleep(GRACE),
            false if self.dds.is_durable => {}
            false => self.link.warn("no reader has been found, and rows are lost until one is"),
        }
        self.member.look_for_strangers(&self.link);
    }

    fn take_news(&mut self) {
        while let Some(status) = self.writer.status() {
            match status {
                DataWriterStatus::PublicationMatched { .. } => self.has_met_reader = true,
                DataWriterStatus::OfferedIncompatibleQos { last_policy_id, .. } => {
                    self.member.meet_misfit(last_policy_id, &self.link);
                }
                _ => {}
            }
        }
    }

    fn write(&self, bytes: Vec<u8>) -> Result<(), Refusal> {
        if bytes.len() > MOST_BYTES {
            let what = format!("a row takes {} bytes, and the most is {MOST_BYTES}", bytes.len());
            return Err(Refusal::new(what, "shorten its text with SUBSTRING"));
        }
        let (mut payload, start) = (Payload { bytes: bytes.into(), layout: None }, Instant::now());
        loop {
            match self.writer.offer(payload) {
                Ok(()) => return Ok(()),
                Err(WriteError::WouldBlock { data }) => payload = data,
                Err(why) => return Err(Refusal::new(why.to_string(), "start the query again")),
            }
            self.may_wait(start)?;
        }
    }

    fn drain(&self) -> Result<()> {
        let start = Instant::now();
        while !self.writer.is_acknowledged() {
            self.may_wait(start).map_err(|it| self.link.error(&it))?;
        }
        Ok(())
    }

    /// Fails if it has waited for its readers as long as it may.
    fn may_wait(&self, since: Instant) -> Result<(), Refusal> {
        let when = match Interval::saturating(self.timeout.as_nanos() as i128) {
            _ if self.link.is_given_up() => "before the query was stopped".into(),
            timeout if since.elapsed() > self.timeout => format!("in {timeout}"),
            _ => return Ok(()),
        };
        Err(Refusal::new(
            format!("a reader has not acknowledged its samples {when}"),
            "check that it runs and has this 'type-name', or raise 'delivery-timeout'",
        ))
    }
}

impl symbiote_connect::Sink for Sink {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.take_news();
        for row in batch.rows() {
            let written = encode(&self.dds, row).and_then(|bytes| self.write(bytes));
            written.map_err(|it| self.link.error(&it))?;
            // Cyclone DDS gives up on all that the first heartbeat names and that has yet to come.
            if !std::mem::replace(&mut self.has_written, true) {
                self.drain()?;
            }
        }
        Ok(())
    }

    fn secure(&mut self) -> Result<Stored> {
        self.drain().map(|()| Stored::default())
    }

    fn finish(&mut self) -> Result<()> {
        self.drain().map(|()| sleep(GRACE))
    }
}
