//! Reads a topic. Its samples are numbered from 1 as they are read, and none can be read again.

use std::sync::{Arc, Mutex};

use symbiote_connect::{Bell, LiveSource, Malformed, Tidings};
use symbiote_model::broker::Topic;
use symbiote_model::dds::Dds;
use symbiote_model::{Error, LINE_BITS, Moment, OnError, Result, RowBatch, Schema, Stored, Table};

use super::cdr::Decoder;
use super::inbox::Inbox;
use super::member::{Member, unjoinable};
use super::payload::Payload;
use super::reader::Reader;
use crate::link::{Audience, Direction, Link};
use crate::worker::Worker;
use crate::{Resumption, lock};

pub struct Source {
    names: [String; 1],
    decoder: Decoder,
    schema: Schema,
    on_error: OnError,
    /// How many samples have been read, in every run.
    count: u64,
    arrival: Option<(Moment, Moment)>,
    /// How many were lost by the last warning of that.
    told_lost: u64,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
    inbox: Arc<Mutex<Inbox>>,
    bell: Bell,
    link: Arc<Link>,
    _reader: Worker,
}

impl Source {
    pub fn open(
        table: &Table,
        topic: &Topic,
        dds: &Dds,
        resumption: Option<Resumption>,
    ) -> Result<Self> {
        let count = resumption.and_then(|it| it.bookmark).map_or(Ok(0), Stored::read)?;
        let (inbox, bell) = (Arc::new(Mutex::new(Inbox::new(dds.history))), Bell::new()?);
        let link = Link::new(topic, Audience::Reader(bell.clone()));
        let mut member =
            Member::join(&topic.name, dds, Direction::Read).map_err(|it| link.error(&it))?;
        let reader = Reader::new(&member).map_err(|why| link.error(&unjoinable(why)))?;
        let shared = (inbox.clone(), bell.clone(), link.clone());
        Ok(Self {
            names: [topic.origin()],
            decoder: Decoder::new(table, &dds.fields),
            schema: table.scan_schema(),
            on_error: table.on_error,
            count,
            arrival: None,
            told_lost: 0,
            failure: None,
            _reader: Worker::spawn(&link, move |stop| reader.run(&mut member, shared, stop))?,
            inbox,
            bell,
            link,
        })
    }

    fn fill(&mut self, batch: &mut RowBatch, rows: usize, tidings: &mut dyn Tidings) -> Result<()> {
        self.arrival = None;
        for _ in 0..rows {
            let Some((at, payload)) = lock(&self.inbox).pop() else { break };
            self.arrival = Some((self.arrival.map_or(at, |(first, _)| first), at));
            self.add(&payload, batch, tidings)?;
            self.count += 1;
            if batch.is_full(rows) {
                break;
            }
        }
        Ok(())
    }

    fn add(&self, sample: &Payload, batch: &mut RowBatch, tidings: &mut dyn Tidings) -> Result<()> {
        let line = (self.count + 1) % (1 << LINE_BITS);
        let Err(fault) = self.decoder.decode(sample, line, batch) else { return Ok(()) };
        let digits = format!("{:x}", sample.bytes);
        let row = Malformed { line, fault: &fault, text: digits.as_bytes() };
        row.reject(&self.names[0], self.on_error, &mut |row| tidings.malformed(0, row))
    }

    /// Warns of the first loss, and again each time that the losses have grown tenfold.
    fn tell_of_losses(&mut self, tidings: &mut dyn Tidings) {
        let lost = lock(&self.inbox).lost;
        if lost > 0 && lost / 10 >= self.told_lost {
            self.told_lost = lost;
            tidings.warn(&format!(
                "{}: samples are lost, {lost} so far\n  \
                 help: have the writer be reliable and keep all, and the query keep up with it",
                self.names[0]
            ));
        }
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
        self.tell_of_losses(tidings);
        if self.backlog() == 0 {
            return self.link.check().map(|()| None);
        }
        let mut batch = RowBatch::new(&self.schema);
        self.failure = self.fill(&mut batch, rows, tidings).err();
        Ok(Some((0, batch)))
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.arrival
    }

    fn is_behind(&self, _partition: usize) -> bool {
        self.backlog() > 0
    }

    fn backlog(&self) -> u64 {
        lock(&self.inbox).unread() as u64
    }

    fn can_go_back(&self) -> bool {
        false
    }

    fn bookmark(&mut self) -> Stored {
        Stored::of(&self.count)
    }
}
