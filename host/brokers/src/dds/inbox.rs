//! Holds the samples that have come until the source reads them, and counts those that are lost.
//!
//! RustDDS acknowledges a sample as it comes, so a slow query cannot hold a writer back.

use std::collections::{HashMap, VecDeque};

use rustdds::{GUID, SampleIdentity};
use symbiote_model::Moment;

use super::payload::Payload;

/// With this much unread, each sample that comes pushes out the oldest.
const MOST_SAMPLES: usize = 1 << 16;
const MOST_BYTES: usize = 16 << 20;
/// Writers come and go, so all are forgotten once there are so many.
const MOST_WRITERS: usize = 1 << 12;

#[derive(Default)]
pub struct Inbox {
    samples: VecDeque<(Moment, Payload)>,
    bytes: usize,
    /// How many of the last samples the table wants, unless it wants all.
    history: Option<usize>,
    /// The number of each writer's last sample.
    numbers: HashMap<GUID, i64>,
    /// The samples that a writer numbered and that never came, and those that were pushed out.
    pub lost: u64,
}

impl Inbox {
    pub fn new(history: Option<u32>) -> Self {
        Self { history: history.map(|depth| depth as usize), ..Self::default() }
    }

    pub fn unread(&self) -> usize {
        self.samples.len()
    }

    /// Hears of a sample, even one that only ends an instance.
    pub fn count(&mut self, identity: SampleIdentity) {
        if self.numbers.len() >= MOST_WRITERS {
            self.numbers.clear();
        }
        let number = i64::from(identity.sequence_number);
        let last = self.numbers.insert(identity.writer_guid, number);
        let gap = last.filter(|last| number > *last).map_or(0, |last| number.abs_diff(last) - 1);
        self.lost = self.lost.saturating_add(gap);
    }

    pub fn push(&mut self, arrival: Moment, payload: Payload) {
        if self.history == Some(self.unread()) {
            self.pop();
        }
        while self.unread() >= MOST_SAMPLES || self.bytes >= MOST_BYTES {
            self.pop();
            self.lost = self.lost.saturating_add(1);
        }
        self.bytes += payload.bytes.len();
        self.samples.push_back((arrival, payload));
    }

    pub fn pop(&mut self) -> Option<(Moment, Payload)> {
        self.samples.pop_front().inspect(|(_, payload)| self.bytes -= payload.bytes.len())
    }
}
