//! Arrow IPC, as a file or a stream, and Parquet. A row's number stands in for its line.
//!
//! Rows are converted a column at a time. If any value among them does not fit, they are taken
//! again singly and as text, so that the rules and the messages are those of CSV.

mod column;
mod contents;
mod fields;
mod messages;
mod offsets;
#[cfg(feature = "parquet")]
mod parquet;
mod spelling;
mod stream;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, SchemaRef};
use symbiote_crew::{Crew, Ticket};
use symbiote_model::{Format, Location, Result, RowBatch, RowWriter, Schema, Table};

use super::decoder::{MAX_RECORD_BYTES, Target};
use super::input::Input;
use super::{Fault, Judge, Poll, Reader, StoredColumn};
use stream::Stream;

/// The rows that are converted at once: few enough to stay in the cache from column to column.
const STEP_ROWS: usize = 1024;

/// The text that one step may bring.
const STEP_TEXT_BYTES: usize = 4 << 20;

/// The batches that may be converted ahead of the reader.
const BATCHES_AHEAD: usize = 8;

/// A format that decodes into Arrow's record batches.
trait RecordBatches: Send {
    /// The schema, once it has come.
    fn schema(&mut self) -> Result<Option<SchemaRef>>;

    /// How far it has come once these rows have been taken, from 0 to 1, if that can be known.
    fn share_read(&self, rows: u64) -> Option<f64>;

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
    /// The declared columns that the scan keeps, or whose values may not fit.
    targets: Vec<Target>,
    /// A column for each of those, and the rows of it that have been taken.
    record_batch: Option<RecordBatch>,
    taken: usize,
    /// The most bytes of text that one of its rows can have.
    row_text_bytes: usize,
    rows_read: u64,
    spelled: String,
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
            targets: Target::all(table),
            record_batch: None,
            taken: 0,
            row_text_bytes: 0,
            rows_read: 0,
            spelled: String::new(),
            crew: crew.cloned(),
            ring: VecDeque::new(),
        })
    }

    /// Goes on to the next record batch, or says why not.
    fn advance(&mut self) -> Result<Option<Poll>> {
        // Its memory is used again once nothing holds it.
        self.record_batch = None;
        match self.batches.next(&mut self.targets)? {
            Next::Pending => return Ok(Some(Poll::Pending)),
            Next::End => return Ok(Some(Poll::End)),
            Next::Batch(record_batch) => {
                self.row_text_bytes =
                    record_batch.columns().iter().map(spelling::longest_text).sum();
                (self.record_batch, self.taken) = (Some(record_batch), 0);
            }
        }
        Ok(None)
    }

    /// Takes the next rows of the record batch, of which these are the columns.
    fn convert(
        &mut self,
        columns: &[ArrayRef],
        rows: usize,
        batch: &mut RowBatch,
        judge: &mut Judge,
    ) -> Result<()> {
        let (first, line_column) = (batch.len(), batch.schema().width() - 1);
        let first_line = self.rows_read + 1;
        (self.taken, self.rows_read) = (self.taken + rows, self.rows_read + rows as u64);
        if self.row_text_bytes <= MAX_RECORD_BYTES && append(batch, rows, &self.targets, columns) {
            batch.set_cells(line_column, first, (first_line..).map(Some));
            return Ok(());
        }
        batch.truncate(first);
        for (index, line) in (0..rows).zip(first_line..) {
            let mut row = batch.push();
            row.set_int(line_column, line as i64);
            if let Err(fault) = self.convert_row(columns, index, &mut row) {
                batch.truncate(batch.len() - 1);
                judge.reject(line, &fault, self.spell_row(columns, index).as_bytes())?;
            }
        }
        Ok(())
    }

    fn convert_row(
        &mut self,
        columns: &[ArrayRef],
        index: usize,
        row: &mut RowWriter,
    ) -> Result<(), Fault> {
        let mut text_bytes = 0;
        for (target, array) in self.targets.iter_mut().zip(columns) {
            let value = spelling::of(array, index, target.column.data_type, &mut self.spelled);
            text_bytes += value.map_or(0, str::len);
            match value {
                _ if text_bytes > MAX_RECORD_BYTES => return Err(Fault::too_long()),
                Some(value) => column::parse(target, value, row)?,
                None => target.set_null(row)?,
            }
        }
        Ok(())
    }

    /// A malformed row, as the rejects file shows it.
    fn spell_row(&mut self, columns: &[ArrayRef], index: usize) -> String {
        let field = |(target, array): (&Target, &ArrayRef)| {
            let value = spelling::of(array, index, target.column.data_type, &mut self.spelled);
            format!("{}={}", target.column.name, value.unwrap_or("NULL"))
        };
        self.targets.iter().zip(columns).map(field).collect::<Vec<_>>().join(", ")
    }
}

/// Some rows of a record batch, with no dictionary.
fn columns_of(record_batch: &RecordBatch, rows: Range<usize>) -> Result<Vec<ArrayRef>, ArrowError> {
    let slice = |array: &ArrayRef| column::without_dictionary(array.slice(rows.start, rows.len()));
    record_batch.columns().iter().map(slice).collect()
}

/// Adds rows but for their lines, and says whether every value fits.
fn append(batch: &mut RowBatch, rows: usize, targets: &[Target], columns: &[ArrayRef]) -> bool {
    let first = batch.len();
    batch.grow(rows);
    targets.iter().zip(columns).all(|(target, array)| column::fill(batch, first, target, array))
}

impl Reader for ArrowReader {
    fn share_read(&self) -> Option<f64> {
        self.batches.share_read(self.rows_read)
    }

    fn prepared(&mut self, rows: usize) -> Option<RowBatch> {
        let (crew, at_hand) = self.crew.as_ref().zip(self.record_batch.as_ref())?;
        if self.row_text_bytes > MAX_RECORD_BYTES.min(STEP_TEXT_BYTES / rows) {
            return None;
        }
        let firsts = (self.taken..at_hand.num_rows()).step_by(rows).take(BATCHES_AHEAD);
        for first in firsts.skip(self.ring.len()) {
            let (record_batch, targets) = (at_hand.clone(), self.targets.clone());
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
        batch.set_cells(self.schema.width() - 1, 0, (self.rows_read + 1..).map(Some));
        (self.taken, self.rows_read) =
            (self.taken + batch.len(), self.rows_read + batch.len() as u64);
        Some(batch)
    }

    fn fill(
        &mut self,
        batch: &mut RowBatch,
        rows: usize,
        judge: &mut Judge,
    ) -> Result<Option<Poll>> {
        // Skipped rows count too, or an endless run of them would hold back the rows before.
        let last = self.rows_read + rows as u64;
        while self.rows_read < last && !batch.is_full(rows) {
            let Some(at_hand) = self.record_batch.as_ref().filter(|it| self.taken < it.num_rows())
            else {
                match self.advance()? {
                    Some(stop) => return Ok(Some(stop)),
                    None => continue,
                }
            };
            let step = (STEP_TEXT_BYTES / self.row_text_bytes.max(1)).clamp(1, STEP_ROWS);
            let step =
                step.min(at_hand.num_rows() - self.taken).min((last - self.rows_read) as usize);
            let columns = columns_of(at_hand, self.taken..self.taken + step);
            let columns = columns.map_err(|error| self.input.error(&stream::corrupt(error)))?;
            self.convert(&columns, step, batch, judge)?;
        }
        Ok(None)
    }
}
