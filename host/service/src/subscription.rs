//! A reader of a query's results, or of a stream.

use std::sync::Arc;
use std::time::Instant;

use event_listener::Listener;
use symbiote_model::{RowBatch, Schema};

use crate::log::{Cursor, Log, Record, Visibility};
use crate::{Error, ErrorKind, Result, Start, rows};

/// Reads rows from the disk at its own pace. While it is idle it holds none, and holds up nobody.
///
/// It waits through a stop, so that a query can move to another device under it. After the last
/// rows, it ends if the query has finished, and fails if the query has failed or been dropped, or
/// the service is closed.
pub struct Subscription(Cursor);

/// What a subscription has to give.
#[derive(Debug)]
pub enum Next {
    /// Some rows.
    Rows(Rows),
    /// Nothing yet.
    Pending,
    /// Nothing more, as the query has finished.
    End,
}

/// Rows that follow one another.
#[derive(Debug)]
pub struct Rows {
    /// The offset of the first.
    pub offset: u64,
    /// There is at least one.
    pub batch: RowBatch,
}

impl Subscription {
    pub(crate) fn new(log: &Arc<Log>, from: Start, sees: Visibility) -> Result<Self> {
        let (offset, end) = (log.offset(from, sees)?, log.status().next_offset);
        if matches!(from, Start::Offset(_)) && offset > end {
            let what =
                format!("offset {offset} is past the end of {}, which is at {end}", log.title);
            let help = "start at that end or before it, or from `oldest` or `now`";
            return Err(Error::with_help(ErrorKind::BadInput, what, help));
        }
        let cursor = Cursor::new(log.clone(), offset, sees);
        log.count_subscribers(1);
        Ok(Self(cursor))
    }

    /// What its offsets belong to. It outlasts a restart, and differs once the query or the stream
    /// has been dropped and made again.
    pub fn id(&self) -> &str {
        &self.0.log.id
    }

    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.0.log.schema
    }

    /// The offset of the next row that it will give.
    pub fn offset(&self) -> u64 {
        self.0.offset()
    }

    /// What there is now. It reads at most one record from the disk, and waits for nothing else.
    pub fn poll(&mut self) -> Result<Next> {
        let Some(Record { mut batch, offset, passed, .. }) = self.0.next()? else {
            return self.0.ending().map_or(Ok(Next::Pending), |ending| ending.map(|()| Next::End));
        };
        if passed > 0 {
            let whole = batch.take();
            batch.push_picked(&whole, &rows::picks(passed..whole.len()));
        }
        Ok(Next::Rows(Rows { offset: offset + passed as u64, batch }))
    }

    /// Completes when [`poll`](Self::poll) is likely to have something to give. It needs no
    /// runtime, and may be cancelled.
    pub async fn ready(&self) {
        self.0.ready().await;
    }

    /// Blocks until there is something to give, or until the deadline.
    pub fn wait(&mut self, deadline: Option<Instant>) -> Result<Next> {
        loop {
            let change = self.0.log.listen();
            match (self.poll()?, deadline) {
                (Next::Pending, None) => change.wait(),
                (Next::Pending, Some(at)) if Instant::now() < at => _ = change.wait_deadline(at),
                (next, _) => return Ok(next),
            }
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.log.count_subscribers(-1);
    }
}
