//! A table's rows, read from a file or a pipe.

mod csv;
mod decoder;
mod encoding;
mod fault;
mod feed;
mod json;
mod line;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use symbiote_model::{Error, Format, OnError, Result, RowBatch, Schema, Table};

use decoder::{Decoder, Step};
pub use fault::Fault;
use feed::Feed;

/// Rows for which a new batch has room. A larger batch grows as it fills.
const RESERVED_ROWS: usize = 4096;

/// Reads a table in batches. It never waits, but in [`Source::wait_for_any`].
pub struct Source {
    table: Arc<Table>,
    schema: Schema,
    feed: Feed,
    decoder: Box<dyn Decoder>,
    /// The line on which the unread bytes start.
    line: u64,
    /// Whether the rest of this line belongs to a row that was already rejected.
    discarding: bool,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
}

/// What a source has to give.
#[derive(Debug)]
pub enum Poll {
    /// Rows, as [`Table::scan_schema`]. There are none if a batch's worth was skipped.
    Rows(RowBatch),
    /// A live source has nothing ready.
    Pending,
    /// The input has ended.
    End,
}

/// A row that cannot be read.
#[derive(Clone, Copy, Debug)]
pub struct Malformed<'a> {
    /// The line on which it starts, or on which its bad quote opens.
    pub line: u64,
    /// What is wrong with it.
    pub fault: &'a Fault,
    /// The row, as it stands in the input.
    pub text: &'a [u8],
}

type Report<'a> = dyn FnMut(Malformed<'_>) -> Result<()> + 'a;

impl Source {
    /// Opens a table's input. Nothing is read yet.
    pub fn open(table: &Arc<Table>) -> Result<Self> {
        let decoder: Box<dyn Decoder> = match table.format {
            Format::Csv => Box::new(csv::CsvDecoder::new(table)),
            Format::JsonLines => Box::new(json::JsonDecoder::new(table)),
        };
        Ok(Self {
            table: table.clone(),
            schema: table.scan_schema(),
            feed: Feed::open(&table.location)?,
            decoder,
            line: 1,
            discarding: false,
            failure: None,
        })
    }

    /// What messages call the input: its path, or `<stdin>`.
    pub fn origin(&self) -> &str {
        self.feed.origin()
    }

    /// Whether rows arrive in their own time, as on a pipe or a terminal.
    pub fn is_live(&self) -> bool {
        self.feed.is_live()
    }

    /// Declared columns that no row so far has named, if there were rows. They read as NULL.
    pub fn absent_columns(&self) -> Vec<&str> {
        self.decoder.absent_columns()
    }

    /// Reads the rows that are ready, up to `rows`, and reports each malformed one.
    ///
    /// An error comes only after all the rows before it.
    pub fn read(&mut self, rows: usize, report: &mut Report<'_>) -> Result<Poll> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let mut batch = RowBatch::with_capacity(&self.schema, rows.min(RESERVED_ROWS));
        match self.fill(&mut batch, rows, report) {
            Ok(Some(stop)) if batch.is_empty() => return Ok(stop),
            Err(failure) if batch.is_empty() => return Err(failure),
            Err(failure) => self.failure = Some(failure),
            Ok(_) => {}
        }
        Ok(Poll::Rows(batch))
    }

    /// Sleeps until one of these sources, all of them pending, has bytes or ends.
    ///
    /// Gives false if the timeout passes first.
    pub fn wait_for_any<'a>(
        sources: impl IntoIterator<Item = &'a Self>,
        timeout: Option<Duration>,
    ) -> Result<bool> {
        Feed::wait_for_any(sources.into_iter().map(|source| &source.feed), timeout)
    }

    /// Fills a batch, or says why it stopped short.
    fn fill(
        &mut self,
        batch: &mut RowBatch,
        rows: usize,
        report: &mut Report<'_>,
    ) -> Result<Option<Poll>> {
        // Skipped records count too, or an endless run of them would hold back the rows before.
        let mut records = 0;
        while records < rows && !batch.is_full(rows) {
            if self.next_record(batch, report)? {
                records += 1;
            } else if self.feed.has_ended() {
                let complete = self.decoder.finish();
                complete.map_err(|fault| self.error(self.line, &fault))?;
                return Ok(Some(Poll::End));
            } else if !self.feed.refill()? {
                return Ok(Some(Poll::Pending));
            }
        }
        Ok(None)
    }

    /// Takes one record, unless that needs more bytes.
    #[inline]
    fn next_record(&mut self, batch: &mut RowBatch, report: &mut Report<'_>) -> Result<bool> {
        let window = self.feed.window();
        if window.bytes.is_empty() {
            return Ok(false);
        }
        if self.discarding {
            return Ok(self.discard_line());
        }
        let mut row = batch.push();
        row.set_int(self.table.schema.width(), self.line as i64);
        let step = self.decoder.decode(window, &mut row);
        if !matches!(step, Step::Row(_)) {
            batch.truncate(batch.len() - 1);
        }
        let extent = match step {
            Step::Incomplete => return Ok(false),
            Step::Row(extent) | Step::NoRow(extent) => extent,
            Step::Fatal(fault) => return Err(self.error(self.line, &fault)),
            Step::Malformed(extent, fault) => {
                self.reject(&fault, &window.bytes[..extent.bytes], report)?;
                extent
            }
            Step::Broken(at, fault) => {
                self.line += line::count(&window.bytes[..at]);
                let end = at + line::first(&window.bytes[at..]).len();
                self.reject(&fault, &window.bytes[..end], report)?;
                self.feed.consume(at);
                self.discarding = true;
                return Ok(true);
            }
        };
        self.feed.consume(extent.bytes);
        self.line += extent.lines;
        Ok(true)
    }

    /// Drops bytes up to the end of the line, and says whether there were any to drop.
    fn discard_line(&mut self) -> bool {
        let window = self.feed.window();
        let bytes = match line::end(window, 0) {
            Some(end) => {
                self.discarding = false;
                self.line += 1;
                end
            }
            None => line::first(window.bytes).len(),
        };
        self.feed.consume(bytes);
        bytes > 0
    }

    #[cold]
    fn reject(&self, fault: &Fault, text: &[u8], report: &mut Report<'_>) -> Result<()> {
        report(Malformed { line: self.line, fault, text: line::without_ending(text) })?;
        match self.table.on_error {
            OnError::Skip => Ok(()),
            OnError::Fail => {
                let help = "fix the row, or set 'on-error' = 'skip' to count it and go on";
                Err(self.error(self.line, &fault.clone().help(help)))
            }
        }
    }

    fn error(&self, line: u64, fault: &Fault) -> Error {
        Error::Input(format!("{}:{line}: {fault}", self.origin()))
    }
}
