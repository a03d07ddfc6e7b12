//! Gives held rows back in order of time, as the watermark passes them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use symbiote_model::Watermark;

/// How far from the back of the queue a row may be put in.
const REACH: usize = 48;

/// Slots by time. Most rows come nearly in order and queue, and the others go to a heap.
#[derive(Default)]
pub(crate) struct Expiry {
    in_order: VecDeque<(i64, u32)>,
    stragglers: BinaryHeap<Reverse<(i64, u32)>>,
}

impl Expiry {
    pub fn len(&self) -> usize {
        self.in_order.len() + self.stragglers.len()
    }

    /// Every slot, nearly in order of time.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.in_order.iter().chain(self.stragglers.iter().map(|it| &it.0)).map(|&(_, slot)| slot)
    }

    #[inline]
    pub fn push(&mut self, time: i64, slot: u32) {
        let last = self.in_order.len();
        if last >= REACH && time < self.in_order[last - REACH].0 {
            return self.stragglers.push(Reverse((time, slot)));
        }
        self.in_order.push_back((time, slot));
        let mut at = last;
        while at > 0 && time < self.in_order[at - 1].0 {
            self.in_order[at] = self.in_order[at - 1];
            at -= 1;
        }
        self.in_order[at] = (time, slot);
    }

    /// Takes the earliest slot, if its time is below the horizon. Every time is below the end.
    #[inline]
    pub fn pop_below(&mut self, horizon: Watermark) -> Option<u32> {
        let is_due = |time: i64| time < horizon.time() || horizon == Watermark::END;
        // A straggler leaves before the row that it came behind, so the queue empties last.
        let &(queued, _) = self.in_order.front()?;
        let (_, slot) = match self.stragglers.peek() {
            Some(&Reverse((time, _))) if time < queued && is_due(time) => self.stragglers.pop()?.0,
            _ if is_due(queued) => self.in_order.pop_front()?,
            _ => return None,
        };
        Some(slot)
    }
}
