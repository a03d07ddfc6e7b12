//! A table's rows, read from a file or a pipe.

mod ahead;
#[cfg(feature = "arrow")]
mod arrow;
mod bookmark;
mod csv;
mod decoder;
mod encoding;
mod fault;
mod feed;
mod input;
mod json;
mod jump;
mod line;
mod messages;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod value;

use std::sync::Arc;
use std::time::Duration;

use symbiote_crew::Crew;
use symbiote_model::{
    Column, Error, Format, Location, OnError, Result, RowBatch, Schema, Stored, Table,
};

use crate::Bell;
#[cfg(feature = "arrow")]
pub use arrow::{IpcDecoder, from_record_batch};
use bookmark::Bookmark;
pub use fault::Fault;
use input::Input;
pub use jump::JumpLimit;
pub use messages::Messages;
pub use survey::{Disorder, Remarked, Setting, Survey};
use text::TextReader;

/// Rows for which a new batch has room. A larger batch grows as it fills.
const RESERVED_ROWS: usize = 4096;

/// Reads a table in batches. It never waits for input, but in [`Source::wait_for_any`].
pub struct Source {
    table: Arc<Table>,
    schema: Schema,
    input: Input,
    reader: Box<dyn Reader>,
    jump_limit: Option<JumpLimit>,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
    has_failed: bool,
    bookmark: Bookmark,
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
    /// The line on which it starts, or on which its bad quote opens. In Arrow, the row's number.
    pub line: u64,
    /// What is wrong with it.
    pub fault: &'a Fault,
    /// The row, as it stands in the input.
    pub text: &'a [u8],
}

impl Malformed<'_> {
    /// Reports it, and fails unless its table skips such rows.
    pub fn reject(self, origin: &str, on_error: OnError, report: &mut Report<'_>) -> Result<()> {
        Judge { origin, on_error, report }.reject(self.line, self.fault, self.text)
    }
}

/// Hears of each malformed row.
pub type Report<'a> = dyn FnMut(Malformed<'_>) -> Result<()> + 'a;

/// What a source asks of a format.
trait Reader: Send {
    /// A batch that other threads have made, if one comes next.
    fn prepared(&mut self, _rows: usize) -> Option<RowBatch> {
        None
    }

    /// Fills a batch with up to `rows`, and says if the input has run dry or ended.
    fn fill(
        &mut self,
        batch: &mut RowBatch,
        rows: usize,
        judge: &mut Judge,
    ) -> Result<Option<Poll>>;

    /// Declared columns that no row so far has named, if there were rows.
    fn absent_columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// How far into its file it has come, from 0 to 1, if that can be known.
    fn share_read(&self) -> Option<f64>;

    /// Where it stands, and how many bytes of its file that rests on. There is no spot at the
    /// start, or on the way to one.
    fn spot(&mut self) -> Option<(Stored, u64)>;

    /// Makes a reader that has read nothing go on from a spot.
    fn resume(&mut self, spot: &Stored) -> Result<()>;
}

/// Decides what a fault in the input costs.
struct Judge<'a, 'report> {
    origin: &'a str,
    on_error: OnError,
    report: &'a mut Report<'report>,
}

impl Source {
    /// Opens a table's input. Nothing is read yet. A crew converts CSV and Arrow in advance.
    pub fn open(table: &Arc<Table>, crew: Option<&Crew>) -> Result<Self> {
        let input = Input::open(&table.location)?;
        let input = if table.reading.follows { input.followed(&table.location) } else { input };
        let reader: Box<dyn Reader> = match table.format {
            Format::Csv => Box::new(TextReader::new(csv::CsvDecoder::new(table), &input, crew)),
            Format::JsonLines => {
                Box::new(TextReader::new(json::JsonDecoder::new(table), &input, None))
            }
            #[cfg(feature = "arrow")]
            Format::Arrow | Format::Parquet => {
                Box::new(arrow::ArrowReader::new(table, &input, crew)?)
            }
            #[cfg(not(feature = "arrow"))]
            Format::Arrow | Format::Parquet => return Err(not_built(&input, table.format)),
        };
        Ok(Self {
            table: table.clone(),
            schema: table.scan_schema(),
            input,
            reader,
            jump_limit: JumpLimit::new(table),
            failure: None,
            has_failed: false,
            bookmark: Bookmark::default(),
        })
    }

    /// Whether rows arrive in their own time, as on a pipe or a terminal.
    pub fn is_live(&self) -> bool {
        self.input.is_live()
    }

    /// How far into its file it has come, from 0 to 1, if that can be known.
    pub fn share_read(&self) -> Option<f64> {
        self.reader.share_read()
    }

    /// Declared columns that no row so far has named, if there were rows. They read as NULL.
    pub fn absent_columns(&self) -> Vec<&str> {
        self.reader.absent_columns()
    }

    /// Reads the rows that are ready, up to `rows`, and reports each malformed one.
    ///
    /// An error comes only after all the rows before it. With a crew, `rows` must not change.
    pub fn read(&mut self, rows: usize, report: &mut Report<'_>) -> Result<Poll> {
        let (known, mut reported) = (self.bookmark.reported, self.bookmark.reported);
        let mut poll = self.read_within_limit(rows, &mut |row| {
            reported = reported.max(row.line);
            if row.line > known { report(row) } else { Ok(()) }
        });
        self.bookmark.reported = reported;
        self.has_failed |= poll.is_err() || self.failure.is_some();
        if let Ok(Poll::Rows(batch)) = &mut poll {
            self.bookmark.give(batch);
        }
        poll
    }

    fn read_within_limit(&mut self, rows: usize, report: &mut Report<'_>) -> Result<Poll> {
        if self.jump_limit.is_none() {
            return self.decode(rows, report);
        }
        // A row that stops the query is reported only if no leap before it has stopped it already.
        let (on_error, mut last) = (self.table.on_error, None);
        let mut poll = self.decode(rows, &mut |row| match on_error {
            OnError::Skip => report(row),
            OnError::Fail => {
                last = Some((row.line, row.fault.clone(), row.text.to_vec()));
                Ok(())
            }
        });
        if let (Ok(Poll::Rows(batch)), Some(limit)) = (&mut poll, &mut self.jump_limit)
            && let Err(failure) = limit.enforce(batch, self.input.origin(), report)
        {
            self.failure = Some(failure);
        } else if let Some((line, fault, text)) = &last {
            report(Malformed { line: *line, fault, text })?;
        }
        poll
    }

    fn decode(&mut self, rows: usize, report: &mut Report<'_>) -> Result<Poll> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        if let Some(batch) = self.reader.prepared(rows) {
            return Ok(Poll::Rows(batch));
        }
        let mut batch = RowBatch::with_capacity(&self.schema, rows.min(RESERVED_ROWS));
        let mut judge =
            Judge { origin: self.input.origin(), on_error: self.table.on_error, report };
        match self.reader.fill(&mut batch, rows, &mut judge) {
            Ok(Some(stop)) if batch.is_empty() => return Ok(stop),
            Err(failure) if batch.is_empty() => return Err(failure),
            Err(failure) => self.failure = Some(failure),
            Ok(_) => {}
        }
        Ok(Poll::Rows(batch))
    }

    /// Sleeps until one of these sources, all of them pending, has bytes or ends, or a bell rings.
    ///
    /// Gives false if the timeout passes first.
    pub fn wait_for_any<'a>(
        sources: impl IntoIterator<Item = &'a Self>,
        bells: &[&Bell],
        timeout: Option<Duration>,
    ) -> Result<bool> {
        Input::wait_for_any(sources.into_iter().map(|source| &source.input), bells, timeout)
    }
}

/// A column that a table could declare, or else the name of a field and why it cannot be one.
type StoredColumn = Result<Column, String>;

/// The columns of Arrow IPC or Parquet. A struct's fields have dotted names.
fn stored_columns(location: &Location, format: Format) -> Result<Vec<StoredColumn>> {
    let input = Input::open(location)?;
    #[cfg(feature = "arrow")]
    return arrow::columns(&input, location, format);
    #[cfg(not(feature = "arrow"))]
    Err(not_built(&input, format))
}

fn not_built(input: &Input, format: Format) -> Error {
    input.error(&Fault::new(crate::lacks(format)))
}

impl Judge<'_, '_> {
    /// Reports a malformed row, and fails unless the table skips those.
    #[cold]
    fn reject(&mut self, line: u64, fault: &Fault, text: &[u8]) -> Result<()> {
        (self.report)(Malformed { line, fault, text })?;
        match self.on_error {
            OnError::Skip => Ok(()),
            OnError::Fail => {
                let help = "fix the row, or set 'on-error' = 'skip' to count it and go on";
                Err(self.error(line, &fault.clone().help(help)))
            }
        }
    }

    fn error(&self, line: u64, fault: &Fault) -> Error {
        Error::Input(format!("{}:{line}: {fault}", self.origin))
    }
}
