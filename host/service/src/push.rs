//! Rows on their way into a stream.

use std::sync::Arc;
use std::time::SystemTime;

use arrow_array::{ArrayRef, RecordBatch};
use serde::Serialize;
use symbiote_connect::{Messages, Report, from_record_batch};
use symbiote_engine::Size;
use symbiote_model::{Format, RowBatch, Schema, Table};

use crate::log::Records;
use crate::stream::{Spoilt, Stream};
use crate::{Error, ErrorKind, Limits, Result};

/// The malformed rows that a receipt lists.
const LISTED: usize = 10;

/// What errors call a push.
const ORIGIN: &str = "push";

/// How the reader of record batches starts to say that one has outgrown its limit.
const OUTGROWN: &str = "push: a record batch is longer than the limit";

/// What a refusal calls the rows of a push.
const DECODED: &str = "the push, once decoded, is";

/// Rows for a stream, which takes all that can be read, or none.
#[derive(Clone, Copy)]
pub enum Push<'a> {
    /// Columns are matched by name.
    Arrow(&'a RecordBatch),
    /// One object a line.
    JsonLines(&'a [u8]),
    /// With a header.
    Csv(&'a [u8]),
}

/// What a stream has made durable of a push.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Receipt {
    /// The offset of its first row.
    pub offset: u64,
    /// Rows accepted.
    pub rows: u64,
    /// Rows skipped, as they could not be read.
    pub malformed: u64,
    /// The first few of those.
    pub skipped: Vec<SkippedRow>,
}

/// A pushed row that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SkippedRow {
    /// Its line in the push, or its number in a record batch, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub reason: String,
}

/// Pushes rows into one stream. Cheap to clone.
#[derive(Clone)]
pub struct Pusher {
    pub(crate) stream: Arc<Stream>,
    pub(crate) limits: Limits,
}

/// A push that is written, and may not be durable yet.
#[must_use = "queries see the rows only once this, or a later push, is synced"]
pub struct Appended {
    stream: Arc<Stream>,
    receipt: Receipt,
}

impl Pusher {
    /// The stream's columns.
    pub fn schema(&self) -> &Schema {
        &self.stream.table.schema
    }

    /// Appends rows, and waits until they are durable.
    pub fn push(&self, push: Push<'_>) -> Result<Receipt> {
        self.append(push)?.sync()
    }

    /// Appends rows. If the stream is full, it waits for the queries that are behind.
    pub fn append(&self, push: Push<'_>) -> Result<Appended> {
        let arrived = SystemTime::now();
        if push.bytes() > self.limits.push_bytes {
            return Err(too_large("the push is", self.limits.push_bytes));
        }
        let mut spoilt = Spoilt::default();
        let batch = self.decode(push, &mut |row| {
            spoilt.note(&self.stream.table.name, ORIGIN, row);
            Ok(())
        })?;
        let listed = spoilt.examples.iter().take(LISTED);
        let skipped = listed.map(|it| SkippedRow { line: it.line, reason: it.reason.clone() });
        let (malformed, skipped) = (spoilt.count, skipped.collect());
        self.check_decoded(batch.used_bytes())?;
        let (rows, records) = (batch.len() as u64, Records::new(self.schema(), &batch, arrived));
        drop(batch);
        let offset = self.stream.append(records, spoilt)?;
        let receipt = Receipt { offset, rows, malformed, skipped };
        Ok(Appended { stream: self.stream.clone(), receipt })
    }

    /// The rows, with their lines in a last column.
    fn decode(&self, push: Push<'_>, report: &mut Report<'_>) -> Result<RowBatch> {
        let (table, most): (&Table, _) = (&self.stream.table, self.limits.decoded_push_bytes());
        // A short row of a wide table is mostly NULLs, which take room only once they are decoded.
        let row_bytes = table.scan_schema().stride() * size_of::<u64>();
        self.check_decoded(push.most_rows().saturating_mul(row_bytes))?;
        let mut text = |body, format| Messages::new(table, format)?.body(body, ORIGIN, report);
        let decoded = match push {
            Push::JsonLines(body) => text(body, Format::JsonLines),
            Push::Csv(body) => text(body, Format::Csv),
            Push::Arrow(batch) => from_record_batch(table, batch, ORIGIN, most, report),
        };
        decoded.map_err(|error| match error.to_string() {
            message if message.starts_with(OUTGROWN) => too_large(DECODED, most),
            message => Error::new(ErrorKind::BadInput, message),
        })
    }

    fn check_decoded(&self, bytes: usize) -> Result<()> {
        let most = self.limits.decoded_push_bytes();
        if bytes > most { Err(too_large(DECODED, most)) } else { Ok(()) }
    }
}

impl Appended {
    /// Waits until the rows are durable. One sync of the disk serves all pushes appended by then.
    pub fn sync(self) -> Result<Receipt> {
        self.stream.commit(self.receipt.offset + self.receipt.rows)?;
        Ok(self.receipt)
    }
}

impl Push<'_> {
    fn bytes(self) -> usize {
        // A slice, or a column of a message, shares buffers of which it uses only a part.
        let used = |array: &ArrayRef| {
            array.to_data().get_slice_memory_size().unwrap_or(array.get_buffer_memory_size())
        };
        match self {
            Self::Arrow(batch) => batch.columns().iter().map(used).sum(),
            Self::JsonLines(body) | Self::Csv(body) => body.len(),
        }
    }

    fn most_rows(self) -> usize {
        match self {
            Self::Arrow(batch) => batch.num_rows(),
            Self::JsonLines(body) | Self::Csv(body) => {
                let count = |end| body.iter().filter(|&&byte| byte == end).count();
                count(b'\n').max(count(b'\r')) + 1
            }
        }
    }
}

fn too_large(subject: &str, limit: usize) -> Error {
    let what = format!("{subject} larger than the limit of {}", Size(limit as u64));
    Error::with_help(ErrorKind::TooLarge, what, "push fewer rows at a time")
}
