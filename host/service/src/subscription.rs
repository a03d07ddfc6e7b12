//! A reader of a query's results, or of a stream.

use std::time::Instant;

use symbiote_model::{RowBatch, Schema};

use crate::Result;

/// Which of a query's results a subscriber sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// All, at once. After a crash, those since the last checkpoint come again.
    #[default]
    Immediate,
    /// Those that a checkpoint covers, so that resuming at an offset gives each row once.
    Committed,
}

/// Reads rows from the disk at its own pace. While it is idle it holds none, and holds up nobody.
///
/// It waits through a stop, so that a query can move to another device under it. After the last
/// rows, it ends if the query has finished, and fails if the query has failed or been dropped, or
/// the service is closed.
pub struct Subscription(Schema);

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
    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.0
    }

    /// The offset of the next row that it will give.
    pub fn offset(&self) -> u64 {
        todo!()
    }

    /// What there is now. It reads at most one record from the disk, and waits for nothing else.
    pub fn poll(&mut self) -> Result<Next> {
        todo!()
    }

    /// Completes when [`poll`](Self::poll) has something to give. It needs no runtime, and may
    /// be cancelled.
    pub async fn ready(&self) {
        todo!()
    }

    /// Blocks until there is something to give, or until the deadline.
    pub fn wait(&mut self, _deadline: Option<Instant>) -> Result<Next> {
        todo!()
    }
}
