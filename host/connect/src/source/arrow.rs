//! Arrow IPC, as a file or a stream, and Parquet. A row's number stands in for its line.

mod column;
mod contents;
mod converter;
mod fields;
mod guard;
mod ipc;
mod messages;
mod offsets;
#[cfg(feature = "parquet")]
mod parquet;
mod spelling;
mod stream;

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use symbiote_crew::{Crew, Ticket};
use symbiote_model::{Format, Location, Result, RowBatch, Schema, Stored, Table};

use super::decoder::{Lessons, MAX_RECORD_BYTES, Target};
use super::input::Input;
use super::{Judge, Poll, Reader, StoredColumn};
use crate::fingerprint::unresumable;
pub use converter::from_record_batch;
use converter::{Converter, STEP_ROWS, STEP_TEXT_BYTES, append, columns_of};
pub use ipc::IpcDecoder;
use stream::Stream;

/// The batches that may be converted ahead of the reader.
const BATCHES_AHEAD: usize = 8;

/// A format that decodes into Arrow's record batches.
trait RecordBatches: Send {
    /// The schema, once it has come.
    fn schema(&mut self) -> Result<Option<SchemaRef>>;

    /// How far it has come once these rows have been taken, from 0 to 1, if that can be known.
    fn share_read(&self, rows: u64) -> Option<f64>;

    /// The bytes of its file on which the batches so far rest.
    fn bytes_read(&self) -> Option<u64>;

    /// Leaves out up to so many of its first rows, if it can without decoding them, and says how
    /// many.
    fn skip(&mut self, _rows: u64) -> u64 {
        0
    }

    /// The next record batch. The schema drops those of `targets` that need no look at any value.
    fn next(&mut self, targets: &mut Vec<Target>) -> Result<Next>;
}

enum Next {
    /// It has a column for each target.
    Batch(RecordBatch),
    Pending,
    End,
}

fn open(input: &Input, location: &Location, format: Format) -> Result<Box<dyn RecordBatches>> {
    match (format, location) {
        (Format::Arrow, _) => Ok(Box::new(Stream::new(input)?)),
        #[cfg(feature = "parquet")]
        (Format::Parquet, location) => Ok(Box::new(parquet::Parquet::new(input, location)?)),
        _ => Err(super::not_built(input, format)),
    }
}

/// The columns of an input. It waits for a pipe.
pub fn columns(input: &Input, location: &Location, format: Format) -> Result<Vec<StoredColumn>> {
    let mut batches = open(input, location, format)?;
    loop {
        match batches.schema()? {
            Some(schema) => return Ok(fields::columns(&schema)),
            None => Input::wait_for_any([input], &[], None)?,
        };
    }
}

pub struct ArrowReader {
    schema: Schema,
    input: Input,
    batches: Box<dyn RecordBatches>,
    converter: Converter,
    /// A column for each of its targets, and the rows of it that have been taken.
    record_batch: Option<RecordBatch>,
    taken: usize,
    /// The rows before a bookmark that are yet to be passed over.
    unwanted: u64,
    crew: Option<Crew>,
    /// The batches that follow the taken rows. One is `None` if a value in it does not fit.
    ring: VecDeque<Ticket<Option<RowBatch>>>,
}

impl ArrowReader {
    pub fn new(table: &Arc<Table>, input: &Input, crew: Option<&Crew>) -> Result<Self> {
        Ok(Self {
            schema: table.scan_schema(),
            input: input.clone(),
            batches: open(input, &table.location, table.format)?,
            converter: Converter::new(table),
            record_batch: None,
            taken: 0,
            unwanted: 0,
            crew: crew.cloned(),
            ring: VecDeque::new(),
        })
    }

    /// Goes on to the next record batch, or says why not.
    fn advance(&mut self) -> Result<Option<Poll>> {
        // Its memory is used again once nothing holds it.
        self.record_batch = None;
        match self.batches.next(&mut self.converter.targets)? {
            Next::Pending => return Ok(Some(Poll::Pending)),
            Next::End if self.unwanted > 0 => {
                return Err(unresumable(self.input.origin(), "is shorter than at the checkpoint"));
            }
            Next::End => return Ok(Some(Poll::End)),
            Next::Batch(record_batch) => {
                self.converter.measure(&record_batch);
                let passed = self.unwanted.min(record_batch.num_rows() as u64);
                self.unwanted -= passed;
                (self.record_batch, self.taken) = (Some(record_batch), passed as usize);
            }
        }
        Ok(None)
    }
}

impl Reader for ArrowReader {
    fn share_read(&self) -> Option<f64> {
        self.batches.share_read(self.converter.rows_read)
    }

    fn spot(&mut self) -> Option<(Stored, u64)> {
        let Converter { rows_read, targets, .. } = &self.converter;
        let bytes = self.batches.bytes_read().filter(|_| *rows_read > 0 && self.unwanted == 0)?;
        Some((Stored::of(&(rows_read, Lessons::of(targets))), bytes))
    }

    fn resume(&mut self, spot: &Stored) -> Result<()> {
        let (rows, lessons): (u64, Lessons) = spot.read()?;
        lessons.teach(&mut self.converter.targets);
        (self.converter.rows_read, self.unwanted) = (rows, rows - self.batches.skip(rows));
        Ok(())
    }

    fn prepared(&mut self, rows: usize) -> Option<RowBatch> {
        let (crew, at_hand) = self.crew.as_ref().zip(self.record_batch.as_ref())?;
        if self.converter.row_text_bytes > MAX_RECORD_BYTES.min(STEP_TEXT_BYTES / rows) {
            return None;
        }
        let firsts = (self.taken..at_hand.num_rows()).step_by(rows).take(BATCHES_AHEAD);
        for first in firsts.skip(self.ring.len()) {
            let (record_batch, targets) = (at_hand.clone(), self.converter.targets.clone());
            let (schema, end) = (self.schema.clone(), at_hand.num_rows().min(first + rows));
            self.ring.push_back(crew.chore(move || {
                let mut batch = RowBatch::with_capacity(&schema, end - first);
                for step in (first..end).step_by(STEP_ROWS).map(|at| at..end.min(at + STEP_ROWS)) {
                    let columns = columns_of(&record_batch, step.clone()).ok()?;
                    append(&mut batch, step.len(), &targets, &columns).then_some(())?;
                }
                Some(batch)
            }));
        }
        let Some(mut batch) = self.ring.pop_front()?.wait() else {
            self.ring.drain(..).for_each(|later| drop(later.wait()));
            return None;
        };
        batch.set_cells(self.schema.width() - 1, 0, (self.converter.rows_read + 1..).map(Some));
        self.taken += batch.len();
        self.converter.rows_read += batch.len() as u64;
        Some(batch)
    }

    fn fill(
        &mut self,
        batch: &mut RowBatch,
        rows: usize,
        judge: &mut Judge,
    ) -> Result<Option<Poll>> {
        // Skipped rows count too, or an endless run of them would hold back the rows before.
        let last = self.converter.rows_read + rows as u64;
        while self.converter.rows_read < last && !batch.is_full(rows) {
            let Some(at_hand) = self.record_batch.as_ref().filter(|it| self.taken < it.num_rows())
            else {
                match self.advance()? {
                    Some(stop) => return Ok(Some(stop)),
                    None if self.unwanted > 0 => break,
                    None => continue,
                }
            };
            let step = self.converter.step_rows().min(at_hand.num_rows() - self.taken);
            let step = step.min((last - self.converter.rows_read) as usize);
            let columns = columns_of(at_hand, self.taken..self.taken + step);
            let columns = columns.map_err(|error| self.input.error(&stream::corrupt(error)))?;
            self.taken += step;
            self.converter.convert(&columns, step, batch, judge)?;
        }
        Ok(None)
    }
}
