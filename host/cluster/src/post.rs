//! The notes between workers, and word of a failure.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Stored};

use crate::channel::Channel;
use crate::credit::{Credit, cost};
use crate::network::Network;

const UNHEARD_BYTES: usize = 1 << 20;

pub struct Post {
    channel: Channel<Letter>,
    notes: VecDeque<(usize, Stored)>,
    credit: Credit,
}

#[derive(Clone, Serialize, Deserialize)]
enum Letter {
    Note(Stored),
    Repayment(usize),
    Failure(Error),
}

impl Post {
    pub fn new(network: &mut Network) -> Self {
        let credit = Credit::new(network.share.count, UNHEARD_BYTES);
        Self { channel: network.channel(), notes: VecDeque::new(), credit }
    }

    pub fn tell(&mut self, worker: usize, note: Stored) {
        self.credit.lend(worker, cost(note.0.len()));
        self.channel.send(worker, Letter::Note(note));
    }

    pub fn tell_of_failure(&mut self, worker: usize, failure: &Error) {
        self.channel.send(worker, Letter::Failure(failure.clone()));
    }

    pub fn is_heard(&self) -> bool {
        self.credit.is_good()
    }

    pub fn flush(&mut self) {
        self.channel.flush();
    }

    /// Queues what timely has brought. Gives the first failure in it.
    pub fn collect(&mut self) -> Option<Error> {
        let mut first = None;
        while let Some((sender, letter)) = self.channel.take() {
            match letter {
                Letter::Note(note) => self.notes.push_back((sender, note)),
                Letter::Repayment(cost) => self.credit.be_repaid(sender, cost),
                Letter::Failure(failure) => first = first.or(Some(failure)),
            }
        }
        first
    }

    pub fn hear(&mut self) -> Option<(usize, Stored)> {
        let (sender, note) = self.notes.pop_front()?;
        self.credit.take(sender, cost(note.0.len()));
        if let Some((sender, cost)) = self.credit.repayment() {
            self.channel.send(sender, Letter::Repayment(cost));
        }
        Some((sender, note))
    }
}
