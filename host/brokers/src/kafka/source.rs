//! Reads the partitions of a topic, or a worker's share of them, from offsets that are kept in checkpoints.
//!
//! It joins no consumer group, so nothing is rebalanced. A row's number is its message's offset.

use std::sync::{Arc, Mutex};

use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::{BorrowedMessage, Message};
use rdkafka::{Offset, TopicPartitionList};
use symbiote_connect::{Bell, LiveSource, Malformed, Messages, Tidings};
use symbiote_model::broker::{Kafka, Topic};
use symbiote_model::{Error, LINE_BITS, Result, RowBatch, Schema, Share, Stored, Table};

use super::client::{self, Listener};
use super::consumer;
use super::partition::Partition;
use super::survey::{Notes, Survey};
use crate::link::{Audience, Direction, Link, Refusal};
use crate::worker::Worker;
use crate::{Resumption, lock};

/// One turn in so many goes to the partition that has waited longest, so that none starves.
const FAIR_TURNS: u64 = 16;
/// A query may resume from either of its last two checkpoints.
const CHECKPOINTS_KEPT: u8 = 2;

pub struct Source {
    topic: String,
    kafka: Kafka,
    /// Which partitions it reads. The others stay where they started.
    share: Share,
    decoder: Messages,
    schema: Schema,
    time_column: Option<usize>,
    names: Vec<String>,
    partitions: Vec<Partition>,
    turn: u64,
    /// Each partition's next offset in the last bookmark. It is empty until they are first known.
    marked: Vec<i64>,
    /// How many checkpoints have yet to hold a start at the end, which no later run could find.
    owed_checkpoints: u8,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
    notes: Arc<Mutex<Notes>>,
    bell: Bell,
    link: Arc<Link>,
    consumer: Arc<BaseConsumer<Listener>>,
    _relay: Worker,
    /// It is dropped last, so that closing the consumer, which can wait, falls to its thread.
    _surveyor: Worker,
}

impl Source {
    pub fn open(
        table: &Table,
        topic: &Topic,
        kafka: &Kafka,
        share: Share,
        resumption: Option<Resumption>,
    ) -> Result<Self> {
        let marked = resumption.and_then(|it| it.bookmark).map(Stored::read).transpose()?;
        let bell = Bell::new()?;
        let link = Link::new(topic, Audience::Reader(bell.clone()));
        let consumer = consumer::start(topic, kafka, &link).map_err(|it| link.error(&it))?;
        let (name, notes) = (topic.name.clone(), Arc::<Mutex<_>>::default());
        let survey = Survey {
            consumer: consumer.clone(),
            topic: name,
            notes: notes.clone(),
            bell: bell.clone(),
        };
        let relayed = consumer.clone();
        Ok(Self {
            topic: topic.name.clone(),
            kafka: kafka.clone(),
            share,
            decoder: Messages::new(table, table.format)?,
            schema: table.scan_schema(),
            time_column: table.time_column(),
            names: Vec::new(),
            partitions: Vec::new(),
            turn: 0,
            marked: marked.unwrap_or_default(),
            owed_checkpoints: 0,
            failure: None,
            _relay: Worker::spawn(&link, move |stop| consumer::relay_errors(&relayed, stop))?,
            _surveyor: Worker::spawn(&link, |stop| survey.run(stop))?,
            notes,
            bell,
            link,
            consumer,
        })
    }

    /// Takes the latest survey, and says whether it found new partitions.
    fn take_news(&mut self) -> Result<bool, Refusal> {
        let Some(extents) = lock(&self.notes).extents.take() else { return Ok(false) };
        let known = self.partitions.len();
        if known == 0 && extents.len() < self.marked.len() {
            let (now, then) = (extents.len(), self.marked.len());
            let what = format!("it has {now} partitions, but had {then} at the checkpoint");
            return Err(Refusal::new(what, "it is another topic now: start the query afresh"));
        }
        // All that is in a partition which was added later came after the query's start.
        let starts_at_end = self.kafka.starts_at_end && known == 0 && self.marked.is_empty();
        if starts_at_end {
            self.owed_checkpoints = CHECKPOINTS_KEPT;
        }
        for (number, extent) in extents.iter().enumerate().skip(known) {
            let start = if starts_at_end { extent.end } else { extent.first };
            self.add(number, self.marked.get(number).copied().unwrap_or(start))?;
        }
        self.partitions.iter_mut().zip(extents).for_each(|(it, extent)| it.end = extent.end);
        let added = self.offsets(self.partitions.iter().map(|it| it.next).enumerate().skip(known));
        if added.count() > 0 {
            self.consumer.incremental_assign(&added).map_err(client::misconfigured)?;
        }
        Ok(self.partitions.len() > known)
    }

    fn add(&mut self, number: usize, next: i64) -> Result<(), Refusal> {
        let partition =
            Partition::new(&self.consumer, (&self.topic, number as i32), next, &self.bell);
        self.partitions.push(partition.ok_or_else(|| Refusal::of_topic("it has no queue"))?);
        self.names.push(format!("{}[{number}]", self.link.origin()));
        Ok(())
    }

    /// Those of its own partitions.
    fn offsets(&self, offsets: impl Iterator<Item = (usize, i64)>) -> TopicPartitionList {
        let own = offsets.filter(|&(partition, _)| self.share.reads(partition));
        own.map(|(it, next)| (self.topic.clone(), it as i32, Offset::Offset(next))).collect()
    }

    /// Moves past the markers of transactions that end a partition. A bookmark before one would
    /// show a lag for ever, and would be out of range once retention had removed it.
    fn pass_markers(&mut self) {
        let Ok(positions) = self.consumer.position() else { return };
        for position in positions.elements() {
            let partition = self.partitions.get_mut(position.partition() as usize);
            if let (Some(partition), Offset::Offset(next)) = (partition, position.offset())
                && !partition.is_behind()
            {
                partition.next = partition.next.max(next);
            }
        }
    }

    /// The partition furthest behind in event time goes first, so that few windows are open at
    /// once.
    fn choose(&mut self) -> Option<usize> {
        self.turn += 1;
        let by_time = !self.turn.is_multiple_of(FAIR_TURNS);
        let ready = self.partitions.iter_mut().enumerate().filter(|(_, it)| it.has_news());
        let (number, chosen) = ready.min_by_key(|(_, it)| (by_time.then_some(it.time), it.turn))?;
        chosen.turn = self.turn;
        Some(number)
    }

    /// Adds a partition's rows to a batch, and says whether it had any message.
    fn fill(
        &mut self,
        number: usize,
        (batch, rows): (&mut RowBatch, usize),
        tidings: &mut dyn Tidings,
    ) -> Result<bool> {
        let (name, partition) = (self.names[number].as_str(), &mut self.partitions[number]);
        let mut report = |row: Malformed<'_>| tidings.malformed(number, row);
        let mut messages = 0;
        while messages < rows && !batch.is_full(rows) {
            let decode = |message: &BorrowedMessage<'_>| {
                let (before, line) = (batch.len(), message.offset() as u64 % (1 << LINE_BITS));
                let payload = message.payload().unwrap_or_default();
                let decoded = self.decoder.message(payload, (name, line), batch, &mut report);
                decoded.inspect_err(|_| batch.truncate(before))
            };
            if !partition.take(decode, |refusal| refusal.error(Direction::Read, name))? {
                break;
            }
            messages += 1;
        }
        if let Some((last, column)) = batch.len().checked_sub(1).zip(self.time_column) {
            partition.time = batch.row(last).int(column);
        }
        Ok(messages > 0)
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
        self.link.check()?;
        let mut batch = RowBatch::new(&self.schema);
        if self.take_news().map_err(|refusal| self.link.error(&refusal))? {
            // Where they start is worth a checkpoint, even if no message ever comes.
            return Ok(Some((0, batch)));
        }
        while let Some(number) = self.choose() {
            let filled = self.fill(number, (&mut batch, rows), tidings);
            if !matches!(filled, Ok(false)) {
                self.failure = filled.err();
                return Ok(Some((number, batch)));
            }
        }
        Ok(None)
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn is_behind(&self, partition: usize) -> bool {
        let has_more = self.partitions.get(partition).is_none_or(Partition::is_behind);
        self.share.reads(partition) && (has_more || !self.link.is_up())
    }

    fn backlog(&self) -> u64 {
        let own =
            self.partitions.iter().enumerate().filter(|(number, _)| self.share.reads(*number));
        own.map(|(_, partition)| partition.backlog()).sum()
    }

    fn wants_checkpoint(&self) -> bool {
        self.owed_checkpoints > 0
    }

    fn bookmark(&mut self) -> Stored {
        if !self.partitions.is_empty() {
            self.pass_markers();
            self.marked = self.partitions.iter().map(|partition| partition.next).collect();
        }
        Stored::of(&self.marked)
    }

    fn checkpointed(&mut self) {
        self.owed_checkpoints = self.owed_checkpoints.saturating_sub(1);
        if self.kafka.group.is_some() && !self.marked.is_empty() {
            let offsets = self.offsets(self.marked.iter().copied().enumerate());
            lock(&self.notes).checkpointed = Some(offsets).filter(|it| it.count() > 0);
        }
    }
}
