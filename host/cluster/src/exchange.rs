//! One exchange of a plan, on one worker: it routes that worker's rows, and queues those that come.
//!
//! A batch is stamped with its sender's watermark. In a replay it waits here until all senders have
//! come as far, so that an operator meets its rows in step by event time, as in one process.

mod merge;
mod queue;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_engine::{Delivery, Settings, Traffic};
use symbiote_model::plan::{self, Node};
use symbiote_model::{Error, Result, RowBatch, Schema, Share, Stored, Watermark};
use symbiote_operators::Router;

use crate::channel::{Channel, Point};
use crate::credit::{Credit, cost};
use crate::network::Network;
use queue::Queue;

/// What may wait at a worker from all senders, for each row of a batch and at most.
const WAITING_BYTES_A_ROW: usize = 2 << 10;
const MOST_WAITING_BYTES: usize = 64 << 20;
/// Past so many senders each keeps its share of that, which is a batch or two.
const MOST_SHARES: usize = 32;

pub struct Exchange {
    pub plan: plan::Exchange,
    schema: Schema,
    share: Share,
    settings: Settings,
    router: Router,
    channel: Channel<Message>,
    credit: Credit,
    /// One for each sender.
    queues: Vec<Queue>,
    /// The last watermark that the engine has had.
    delivered: Watermark,
    /// Whether this worker has closed a round that it has yet to drain.
    is_draining: bool,
}

#[derive(Clone, Serialize, Deserialize)]
enum Message {
    Rows { stamp: Watermark, rows: Stored },
    Repayment(usize),
}

impl Exchange {
    pub fn new(
        plan: &plan::Exchange,
        node: &Node,
        network: &mut Network,
        settings: Settings,
    ) -> Self {
        let workers = network.share.count;
        let waiting = MOST_WAITING_BYTES.min(WAITING_BYTES_A_ROW * settings.batch_rows);
        Self {
            plan: plan.clone(),
            schema: node.schema.clone(),
            share: network.share,
            settings,
            router: Router::new(&plan.route, &node.schema, workers),
            channel: network.channel(),
            credit: Credit::new(workers, waiting / workers.min(MOST_SHARES)),
            queues: (0..workers).map(|_| Queue::default()).collect(),
            delivered: Watermark::START,
            is_draining: false,
        }
    }

    pub fn send_rows(&mut self, batch: &Arc<RowBatch>, traffic: &mut Traffic) {
        let stamp = self.channel.own().watermark;
        let parts = match self.plan.keeps_rows {
            true => vec![(self.share.index, batch.clone())],
            false => self.router.split(batch),
        };
        for (worker, batch) in parts {
            traffic.given += batch.used_bytes() as u64;
            self.credit.lend(worker, cost(batch.used_bytes()));
            if worker == self.share.index {
                self.queues[worker].push(stamp, batch);
            } else {
                traffic.rows += batch.len() as u64;
                self.channel.send(worker, Message::Rows { stamp, rows: Stored::of_rows(&batch) });
            }
        }
    }

    pub fn send_watermark(&mut self, watermark: Watermark) {
        let own = self.channel.own();
        if watermark > own.watermark {
            self.channel.advance_to(Point { watermark, ..own });
        }
    }

    pub fn has_room(&self) -> bool {
        self.credit.is_good()
    }

    pub fn close_round(&mut self) {
        let own = self.channel.own();
        self.channel.advance_to(Point { round: own.round + 1, ..own });
        self.is_draining = true;
    }

    pub fn is_drained(&mut self) -> bool {
        let is_empty = self.queues.iter().all(|queue| queue.stamp().is_none());
        self.is_draining &= !(self.has_whole_round() && is_empty && self.delivered == self.reach());
        !self.is_draining
    }

    pub fn flush(&mut self) {
        self.channel.flush();
    }

    /// Queues what timely has brought.
    pub fn collect(&mut self) -> Result<()> {
        while let Some((sender, message)) = self.channel.take() {
            match message {
                Message::Repayment(cost) => self.credit.be_repaid(sender, cost),
                Message::Rows { stamp, rows } => {
                    let garbled =
                        |_| Error::Cluster(format!("process {sender} has sent garbled rows"));
                    self.queues[sender]
                        .push(stamp, Arc::new(rows.rows(&self.schema).map_err(garbled)?));
                }
            }
        }
        Ok(())
    }

    /// The least watermark of all senders.
    pub fn frontier(&self) -> Watermark {
        self.channel.frontier().watermark
    }

    /// A watermark that the engine has yet to have, or else rows that a merge can give.
    pub fn next_in_order(&mut self) -> Option<Delivery> {
        let reach = self.reach();
        if reach > self.delivered {
            self.delivered = reach;
            return Some(Delivery::Watermark(reach));
        }
        let floor = if self.has_whole_round() { Watermark::END } else { self.frontier() };
        let merged =
            merge::next(&mut self.queues, self.plan.merges_by?, floor, self.settings.batch_rows);
        self.repay();
        merged.map(Delivery::Rows)
    }

    /// The stamp and the sender of the earliest batch that need not wait for `step` to move.
    pub fn earliest(&self, step: Watermark) -> Option<(Watermark, usize)> {
        let step = if self.has_whole_round() { Watermark::END } else { step };
        let head = |(sender, queue): (usize, &Queue)| {
            let is_full = queue.cost() > self.credit.allowance();
            Some((queue.stamp().filter(|&stamp| stamp <= step || is_full)?, sender))
        };
        self.queues
            .iter()
            .enumerate()
            .filter(|_| self.plan.merges_by.is_none())
            .filter_map(head)
            .min()
    }

    pub fn take(&mut self, sender: usize) -> Option<Delivery> {
        let batch = self.queues[sender].pop();
        self.repay();
        batch.map(Delivery::Rows)
    }

    /// Lets the senders of a merge go on, although it cannot give their rows yet: the one that it
    /// waits for might itself be waiting for them. Says whether any was held up.
    pub fn relieve(&mut self) -> Result<bool> {
        if self.plan.merges_by.is_none() {
            return Ok(false);
        }
        let most = self.settings.max_state_bytes;
        if self.queues.iter().map(|queue| queue.cost() as u64).sum::<u64>()
            > most.max(MOST_WAITING_BYTES as u64)
        {
            return Err(Error::Limit(
                "the windows that wait to be put in order are past the limit on state\n  \
                 help: raise `--max-state`"
                    .into(),
            ));
        }
        let forgiven: usize = self.queues.iter_mut().map(Queue::forgive).sum();
        self.repay();
        Ok(forgiven > 0)
    }

    fn repay(&mut self) {
        for (sender, queue) in self.queues.iter_mut().enumerate() {
            self.credit.take(sender, queue.take_due());
        }
        while let Some((sender, cost)) = self.credit.repayment() {
            match sender == self.share.index {
                true => self.credit.be_repaid(sender, cost),
                false => self.channel.send(sender, Message::Repayment(cost)),
            }
        }
    }

    fn has_whole_round(&self) -> bool {
        self.is_draining && self.channel.frontier().round >= self.channel.own().round
    }

    /// The watermark of all that the engine has yet to have.
    fn reach(&self) -> Watermark {
        self.queues.iter().filter_map(Queue::stamp).fold(self.frontier(), Watermark::min)
    }
}
