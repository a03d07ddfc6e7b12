//! A query's results, as record batches.

use std::fmt;
use std::time::{Duration, Instant};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use symbiote_connect::{arrow_schema, to_record_batch};
use symbiote_service as inner;

use super::{Error, Result};

/// The batches of a query's results. They wait on disk, so a slow reader holds up nobody.
///
/// The iterator blocks, also while the query is stopped, and ends when the query has finished. Its
/// last item is an error if the query fails or is dropped, if the service closes, or if the next
/// rows are no longer kept.
pub struct Subscription {
    inner: inner::Subscription,
    has_failed: bool,
}

/// What a wait for results has given.
#[derive(Clone, Debug)]
pub enum Next {
    /// At least one row.
    Batch(RecordBatch),
    /// Nothing in that time.
    TimedOut,
    /// Nothing more, as the query has finished.
    End,
}

impl Subscription {
    pub(super) fn new(inner: inner::Subscription) -> Self {
        Self { inner, has_failed: false }
    }

    /// The schema of every batch. Times are nanoseconds in UTC.
    pub fn schema(&self) -> SchemaRef {
        arrow_schema(self.inner.schema())
    }

    /// The offset of the next row, at which another subscription can take over.
    pub fn offset(&self) -> u64 {
        self.inner.offset()
    }

    /// What its offsets belong to. It differs once the query has been dropped and submitted again.
    pub fn id(&self) -> &str {
        self.inner.id()
    }

    /// Waits for the next batch, but no longer than `timeout`.
    ///
    /// # Errors
    ///
    /// Those with which the iterator ends.
    pub fn next_within(&mut self, timeout: Duration) -> Result<Next> {
        self.wait(Instant::now().checked_add(timeout))
    }

    fn wait(&mut self, deadline: Option<Instant>) -> Result<Next> {
        Ok(match self.inner.wait(deadline).map_err(Error::new)? {
            inner::Next::Rows(rows) => Next::Batch(to_record_batch(&rows.batch)),
            inner::Next::Pending => Next::TimedOut,
            inner::Next::End => Next::End,
        })
    }
}

impl Iterator for Subscription {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        match self.wait(None).inspect_err(|_| self.has_failed = true) {
            Ok(Next::Batch(batch)) => Some(Ok(batch)),
            Ok(Next::TimedOut | Next::End) => None,
            Err(error) => Some(Err(error)),
        }
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("offset", &self.offset()).finish_non_exhaustive()
    }
}
