//! Rows on their way into a stream.

use arrow_array::RecordBatch;
use serde::Serialize;
use symbiote_model::Schema;

use crate::Result;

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
pub struct Pusher(Schema);

/// A push that is written, and may not be durable yet.
#[must_use = "queries see the rows only once this, or a later push, is synced"]
pub struct Appended(());

impl Pusher {
    /// The stream's columns.
    pub fn schema(&self) -> &Schema {
        &self.0
    }

    /// Appends rows, and waits until they are durable.
    pub fn push(&self, push: Push<'_>) -> Result<Receipt> {
        self.append(push)?.sync()
    }

    /// Appends rows. If the stream is full, it waits for the queries that are behind.
    pub fn append(&self, _push: Push<'_>) -> Result<Appended> {
        todo!()
    }
}

impl Appended {
    /// Waits until the rows are durable. One sync of the disk serves all pushes appended by then.
    pub fn sync(self) -> Result<Receipt> {
        todo!()
    }
}
