//! A query's view of a stream.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use symbiote_connect::{Bell, LiveSource, Malformed, Messages, Overseer, Tidings};
use symbiote_engine::Size;
use symbiote_model::{Error, Format, Moment, Result, RowBatch, Schema, Stored, Table};

use super::{Hold, Stream};
use crate::arrival::Arrival;
use crate::log::{Cursor, Record};
use crate::{ErrorKind, Start, Visibility, rows};

pub struct StreamSource {
    table: Arc<Table>,
    schema: Schema,
    origin: [String; 1],
    /// It judges a row that has no event time, as it would that of any other source.
    judge: Messages,
    cursor: Cursor,
    /// The record of which some rows are yet to be given.
    record: Option<Record>,
    /// The offset of the next row to give.
    next: u64,
    bookmarked: u64,
    hold: Hold,
    bell: Bell,
    /// Takes the time at which each push arrived, as its last row is given.
    arrivals: Sender<SystemTime>,
    arrival: Arrival,
    /// Takes the bytes of each record, as its last row is given.
    bytes: Arc<AtomicU64>,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
}

impl StreamSource {
    /// Reads from a bookmark, or else from `start`.
    pub fn open(
        stream: &Stream,
        table: &Arc<Table>,
        (start, bookmark): (u64, Option<&Stored>),
        arrivals: Sender<SystemTime>,
        query: Option<Arc<dyn Overseer>>,
    ) -> Result<Self> {
        let (next, bell) = (bookmark.map_or(Ok(start), Stored::read)?, Bell::new()?);
        let log = stream.log.status();
        if next > log.committed_offset.max(start) {
            return Err(Error::Checkpoint(format!(
                "the query has read {next} rows of {}, which has had only {}\n  \
                 help: restore the service's folder as a whole, or drop the query",
                stream.log.title, log.committed_offset
            )));
        }
        // Where the older checkpoint stands is not known, so every row stays until the next.
        let checkpoints = [start.max(log.first_offset), next];
        let hold = stream.holds.add(checkpoints, query, Some(bell.clone()));
        let source = Self {
            table: table.clone(),
            schema: table.scan_schema(),
            origin: [table.location.origin()],
            judge: Messages::new(table, Format::JsonLines)?,
            cursor: Cursor::new(stream.log.clone(), next, Visibility::Committed),
            record: None,
            next,
            bookmarked: next,
            hold,
            bell,
            arrivals,
            arrival: Arrival::start(),
            bytes: Arc::default(),
            failure: None,
        };
        let kept = stream.log.offset(Start::Offset(next), Visibility::Committed);
        kept.map_err(|error| source.unreadable(error))?;
        Ok(source)
    }

    pub fn counting_bytes(self, bytes: Arc<AtomicU64>) -> Self {
        Self { bytes, ..self }
    }

    /// Goes through up to `rows` rows, and adds to the batch those that are sound.
    fn fill(&mut self, batch: &mut RowBatch, rows: usize, tidings: &mut dyn Tidings) -> Result<()> {
        let end = self.next.saturating_add(rows as u64);
        while self.next < end && !batch.is_full(rows) {
            let record = self.record.take().map_or_else(|| self.cursor.next(), |it| Ok(Some(it)));
            let Some(mut record) = record.map_err(|error| self.unreadable(error))? else { break };
            self.arrival.add(record.arrived.elapsed().unwrap_or_default());
            let last = record.batch.len().min((end - record.offset) as usize);
            let (first, mut picks) = (batch.len(), rows::picks(record.passed..last));
            let judged = self.drop_timeless(&record, &mut picks, tidings);
            rows::copy(batch, &record.batch, &picks, self.table.scanned.iter().copied());
            let offsets = picks.iter().map(|&row| Some(record.offset + u64::from(row)));
            batch.set_cells(self.table.scanned.len(), first, offsets);
            // A checkpoint must not pass over a row that is about to fail the query.
            record.passed = judged.as_ref().err().map_or(last, |(row, _)| *row);
            self.next = record.offset + record.passed as u64;
            judged.map_err(|(_, error)| error)?;
            if last < record.batch.len() {
                self.record = Some(record);
                continue;
            }
            self.bytes.fetch_add(record.batch.used_bytes() as u64, Relaxed);
            if record.is_last {
                let _ = self.arrivals.send(record.arrived);
            }
        }
        Ok(())
    }

    /// A query may have an event time of its own, which pushes were not checked for. An error
    /// comes beside its row.
    fn drop_timeless(
        &mut self,
        Record { batch, offset, .. }: &Record,
        picks: &mut Vec<u32>,
        tidings: &mut dyn Tidings,
    ) -> Result<(), (usize, Error)> {
        let Some(time) = self.table.event_time.map(|it| it.column) else { return Ok(()) };
        if batch.picked_cells(time, picks).all(|cell| cell.is_some()) {
            return Ok(());
        }
        let text = serde_json::json!({ &self.table.schema.columns()[time].name: null }).to_string();
        let mut report = |row: Malformed<'_>| tidings.malformed(0, row);
        let mut nowhere = RowBatch::new(&self.schema);
        for row in std::mem::take(picks) {
            if batch.row(row as usize).is_null(time) {
                let place = (&*self.origin[0], offset + u64::from(row));
                let judged = self.judge.message(text.as_bytes(), place, &mut nowhere, &mut report);
                judged.map_err(|error| (row as usize, error))?;
            } else {
                picks.push(row);
            }
        }
        Ok(())
    }

    fn unreadable(&self, error: crate::Error) -> Error {
        let log = &self.cursor.log;
        match error.kind {
            ErrorKind::Gone => Error::Input(format!(
                "the query has missed rows {} to {} of {}, which are no longer kept\n  \
                 help: drop it and submit it anew; a stream keeps its last {}",
                self.next,
                log.status().first_offset - 1,
                log.title,
                Size(log.limit)
            )),
            _ => error.into_input(),
        }
    }
}

impl LiveSource for StreamSource {
    fn partitions(&self) -> &[String] {
        &self.origin
    }

    fn read(
        &mut self,
        rows: usize,
        tidings: &mut dyn Tidings,
    ) -> Result<Option<(usize, RowBatch)>> {
        self.failure.take().map_or(Ok(()), Err)?;
        let (before, mut batch) = (self.next, RowBatch::new(&self.schema));
        self.arrival.clear();
        let filled = self.fill(&mut batch, rows, tidings);
        if self.next == before {
            return filled.map(|()| None);
        }
        self.failure = filled.err();
        self.hold.read_to(self.next);
        Ok(Some((0, batch)))
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.arrival.span()
    }

    fn is_behind(&self, _partition: usize) -> bool {
        self.backlog() > 0
    }

    fn backlog(&self) -> u64 {
        self.cursor.log.status().committed_offset.saturating_sub(self.next)
    }

    fn wants_checkpoint(&self) -> bool {
        self.hold.wants_checkpoint()
    }

    fn bookmark(&mut self) -> Stored {
        self.bookmarked = self.next;
        Stored::of(&self.next)
    }

    fn checkpointed(&mut self) {
        self.hold.checkpointed(self.bookmarked);
    }
}
