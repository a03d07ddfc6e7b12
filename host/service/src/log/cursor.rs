//! A place in a log, from which to read a record at a time.

use std::sync::Arc;
use std::time::SystemTime;

use symbiote_model::RowBatch;

use super::{Log, Place, Segment, State};
use crate::{Result, lock};

/// Which of a query's results a subscriber sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// All, at once. After a crash, those since the last checkpoint come again.
    #[default]
    Immediate,
    /// Those that a checkpoint covers, so that resuming at an offset gives each row once.
    Committed,
}

pub struct Cursor {
    pub log: Arc<Log>,
    sees: Visibility,
    /// The offset of the next row to read.
    offset: u64,
    /// The segment of the last record that was read, and the place after that record.
    reading: Option<(Segment, Place)>,
    /// How many of the log's rewinds it has followed.
    rewinds: usize,
}

/// Rows that were stored together.
pub struct Record {
    pub batch: RowBatch,
    /// The offset of the batch's first row.
    pub offset: u64,
    /// How many of its rows come before the cursor.
    pub passed: usize,
    /// When its push arrived.
    pub arrived: SystemTime,
    /// Whether this is the last record of that.
    pub is_last: bool,
}

impl Cursor {
    pub fn new(log: Arc<Log>, offset: u64, sees: Visibility) -> Self {
        let rewinds = lock(&log.state).rewinds.len();
        Self { log, sees, offset, reading: None, rewinds }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Completes when [`Cursor::next`] or [`Cursor::ending`] has something to give.
    pub async fn ready(&self) {
        self.ready_as(self.sees).await;
    }

    /// The same, if it saw these rows.
    pub async fn ready_as(&self, sees: Visibility) {
        loop {
            let change = self.log.listen();
            if self.is_ready(sees) {
                return;
            }
            change.await;
        }
    }

    fn is_ready(&self, sees: Visibility) -> bool {
        let state = lock(&self.log.state);
        state.deletion.is_some()
            || state.ending.is_some()
            || state.rewinds.len() > self.rewinds
            || self.offset < state.visible(sees).max(state.first())
    }

    /// How the log has ended, if it has and no rows are left.
    pub fn ending(&self) -> Option<Result<()>> {
        let state = lock(&self.log.state);
        state.ending.clone().filter(|_| self.offset >= state.visible(self.sees))
    }

    /// The record that holds the next row, if that can be seen yet.
    pub fn next(&mut self) -> Result<Option<Record>> {
        let log = self.log.clone();
        loop {
            let Some(segment) = self.locate(&lock(&log.state))? else { return Ok(None) };
            let record = self.read(segment);
            // No lock was held, so the rows may have been deleted or taken back meanwhile.
            let state = lock(&log.state);
            if state.rewinds.len() == self.rewinds && state.deletion.is_none() {
                let record =
                    record.or_else(|error| log.check_kept(self.offset, &state).and(Err(error)))?;
                self.offset = record.offset + record.batch.len() as u64;
                return Ok(Some(record));
            }
        }
    }

    /// The segment that holds the next row. Rows that were taken back will be read again.
    fn locate(&mut self, state: &State) -> Result<Option<u64>> {
        state.deletion.clone().map_or(Ok(()), Err)?;
        if let Some(&earliest) = state.rewinds[self.rewinds..].iter().min() {
            self.offset = self.offset.min(earliest);
            (self.reading, self.rewinds) = (None, state.rewinds.len());
        }
        self.log.check_kept(self.offset, state)?;
        Ok((self.offset < state.visible(self.sees)).then(|| state.segment_of(self.offset)))
    }

    fn read(&mut self, first: u64) -> Result<Record> {
        let (segment, next) = match &mut self.reading {
            Some(open) if open.0.first == first => open,
            other => {
                let segment = Segment::open(&self.log.folder, first)?;
                let start = segment.start();
                other.insert((segment, start))
            }
        };
        let (place, header) = segment.find(self.offset, *next)?;
        let batch =
            segment.body(place, &header)?.and_then(|it| RowBatch::load(&self.log.schema, &it));
        let batch = batch.filter(|batch| batch.len() == header.rows as usize);
        let batch = batch.ok_or_else(|| segment.damaged_at(place))?;
        *next = place.after(&header);
        Ok(Record {
            batch,
            offset: place.offset,
            passed: (self.offset - place.offset) as usize,
            arrived: header.arrived(),
            is_last: header.is_last,
        })
    }
}
