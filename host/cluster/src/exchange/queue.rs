//! The batches that wait at an exchange, from one sender.

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_model::{RowBatch, Watermark};

use crate::credit::cost;

#[derive(Default)]
pub struct Queue {
    batches: VecDeque<(Watermark, Arc<RowBatch>)>,
    /// The cost of those.
    cost: usize,
    /// The part of that for which the sender has been let off.
    forgiven: usize,
    /// The cost that is to be repaid.
    due: usize,
    /// The rows of the first batch that a merge has taken.
    pub merged: usize,
    /// The time of the last of those.
    pub last_merged: Option<i64>,
}

impl Queue {
    pub fn push(&mut self, stamp: Watermark, batch: Arc<RowBatch>) {
        self.cost += cost(batch.used_bytes());
        self.batches.push_back((stamp, batch));
    }

    pub fn pop(&mut self) -> Option<Arc<RowBatch>> {
        let (_, batch) = self.batches.pop_front()?;
        let cost = cost(batch.used_bytes());
        let forgiven = self.forgiven.min(cost);
        (self.cost, self.forgiven, self.merged) = (self.cost - cost, self.forgiven - forgiven, 0);
        self.due += cost - forgiven;
        Some(batch)
    }

    pub fn first(&self) -> Option<&Arc<RowBatch>> {
        self.batches.front().map(|(_, batch)| batch)
    }

    /// That of the first batch.
    pub fn stamp(&self) -> Option<Watermark> {
        self.batches.front().map(|&(stamp, _)| stamp)
    }

    pub fn cost(&self) -> usize {
        self.cost
    }

    /// Has the sender repaid now for all that waits. Gives how much more that is.
    pub fn forgive(&mut self) -> usize {
        let more = self.cost - std::mem::replace(&mut self.forgiven, self.cost);
        self.due += more;
        more
    }

    pub fn take_due(&mut self) -> usize {
        std::mem::take(&mut self.due)
    }
}
