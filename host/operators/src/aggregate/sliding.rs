//! The closed panes that overlapping windows still need, as a queue of groups for each key.
//!
//! Each queue is aggregated as two stacks. A group in its front part holds the total from itself to
//! the end of that part, and one running total covers the rest. So a window costs two merges a key,
//! and a group two more in its life, whatever the size and the slide. Nothing is ever subtracted,
//! which `MIN`, `MAX` and `DOUBLE` sums would not bear.

use hashbrown::HashTable;
use symbiote_model::Result;

use super::groups::{Chain, Groups};
use crate::slots::{FreeSlots, grown};

#[derive(Default)]
pub(super) struct Sliding {
    index: HashTable<u32>,
    queues: Vec<Queue>,
    free: FreeSlots,
    /// The queues in use, oldest first, so that the order of results owes nothing to hashing.
    live: Vec<u32>,
    start: i128,
    /// Room to walk a chain backwards.
    stack: Vec<u32>,
}

#[derive(Default)]
struct Queue {
    key_hash: u64,
    chain: Chain,
    /// How many groups form the front part.
    front: usize,
    /// The total of the other groups.
    back: u32,
}

impl Sliding {
    /// The start of the next window, if any group here belongs to it.
    pub fn next_start(&self) -> Option<i128> {
        (!self.live.is_empty()).then_some(self.start)
    }

    /// Takes a group whose pane is later than any other of its key.
    pub fn push(&mut self, groups: &mut Groups, group: u32) {
        let key_hash = groups.header(group).key_hash;
        let is_it = |&queue: &u32| groups.same_key(self.queues[queue as usize].chain.first, group);
        if let Some(&queue) = self.index.find(key_hash, is_it) {
            let queue = &mut self.queues[queue as usize];
            groups.append(&mut queue.chain, group);
            return groups.merge(queue.back, group);
        }
        let queue = self.free.take();
        *grown(&mut self.queues, queue) = Queue {
            key_hash,
            chain: groups.start_chain(group),
            front: 1,
            back: groups.create_keyless(),
        };
        let rehash = |&queue: &u32| self.queues[queue as usize].key_hash;
        self.index.insert_unique(key_hash, queue, rehash);
        self.live.push(queue);
    }

    /// For each key, gives a group that has the key, and one that has the total of its queue.
    pub fn totals(
        &self,
        groups: &mut Groups,
        mut give: impl FnMut(&Groups, u32, u32) -> Result<()>,
    ) -> Result<()> {
        let total = groups.create_keyless();
        for &queue in &self.live {
            let Queue { chain, back, .. } = self.queues[queue as usize];
            groups.clear(total);
            groups.merge(total, chain.first);
            groups.merge(total, back);
            give(groups, chain.first, total)?;
        }
        groups.free(total);
        Ok(())
    }

    /// Frees the groups that lie before the window that starts at `start`.
    pub fn slide_to(&mut self, groups: &mut Groups, start: i128) {
        self.start = start;
        self.live.retain(|&number| {
            let queue = &mut self.queues[number as usize];
            if queue.drop_before(groups, start, &mut self.stack) {
                return true;
            }
            if let Ok(entry) = self.index.find_entry(queue.key_hash, |&other| other == number) {
                entry.remove();
            }
            groups.free(queue.back);
            self.free.give_back(number);
            false
        });
    }
}

impl Queue {
    /// Frees the groups before `start`, and tells whether any is left.
    fn drop_before(&mut self, groups: &mut Groups, start: i128, stack: &mut Vec<u32>) -> bool {
        while groups.header(self.chain.first).pane_start < start {
            let next = groups.next(self.chain.first);
            groups.free(self.chain.first);
            let Some(next) = next else { return false };
            self.chain.first = next;
            self.front -= 1;
            if self.front == 0 {
                self.flip(groups, stack);
            }
        }
        true
    }

    /// Makes the whole queue its front part.
    fn flip(&mut self, groups: &mut Groups, stack: &mut Vec<u32>) {
        stack.clear();
        stack.extend(std::iter::successors(Some(self.chain.first), |&group| groups.next(group)));
        for pair in stack.windows(2).rev() {
            groups.merge(pair[0], pair[1]);
        }
        self.front = stack.len();
        groups.clear(self.back);
    }
}
