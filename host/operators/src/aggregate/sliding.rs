//! The closed panes that overlapping windows still need, aggregated as two stacks.
//!
//! A window costs one merge a key. A group is touched three times in its life, whatever the size
//! and the slide, and always in a loop over its whole pane. [`Stacks`] says how.

use std::collections::VecDeque;

use symbiote_model::{Pane, Schema};

use super::panes::OpenPane;
use super::saved::SavedPane;
use crate::fold::{Accumulators, Part, Stacked, Stacks, Table};
use crate::key::Keys;

pub(super) struct Sliding {
    pub keys: Keys,
    /// The numbers of the keys in use, in order, so that a window reads its tables in order.
    pub live: Vec<u32>,
    /// For each key, the panes that have it.
    uses: Vec<u32>,
    panes: VecDeque<ClosedPane>,
    /// How many of those form the front.
    front_panes: usize,
    pub stacks: Stacks,
    start: i128,
    /// The room that the last pane to leave had for its keys.
    spare: Vec<u32>,
}

struct ClosedPane {
    start: i128,
    /// The key of each group of its table.
    keys: Vec<u32>,
    table: Table,
}

impl ClosedPane {
    fn part(&self) -> Part<'_> {
        Part { table: self.table, first: 0, keys: &self.keys }
    }
}

impl Sliding {
    pub fn new(key_schema: &Schema, accumulators: &mut Accumulators) -> Self {
        Self {
            keys: Keys::new(key_schema),
            live: Vec::new(),
            uses: Vec::new(),
            panes: VecDeque::new(),
            front_panes: 0,
            stacks: accumulators.new_stacks(),
            start: 0,
            spare: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let panes = self.panes.iter().map(|pane| size_of_val(pane) + size_of_val(&*pane.keys));
        self.keys.bytes() + panes.sum::<usize>()
    }

    /// The start of the next window, if any pane here belongs to it.
    pub fn next_start(&self) -> Option<i128> {
        (!self.panes.is_empty()).then_some(self.start)
    }

    /// Takes the table of a pane that is later than all others.
    pub fn push(&mut self, start: i128, pane: &OpenPane, accumulators: &mut Accumulators) {
        let pane = self.adopt(start, pane, accumulators);
        accumulators.each(|call| call.enter(self.stacks, pane.part()));
        self.panes.push_back(pane);
    }

    /// Numbers a pane's keys, and makes room for their totals.
    fn adopt(
        &mut self,
        start: i128,
        pane: &OpenPane,
        accumulators: &mut Accumulators,
    ) -> ClosedPane {
        let mut keys = std::mem::take(&mut self.spare);
        keys.clear();
        self.keys.number_all(&pane.keys, &mut keys);
        keys.shrink_to(2 * keys.len());
        self.uses.resize(self.keys.issued(), 0);
        for &key in &keys {
            let uses = &mut self.uses[key as usize];
            if *uses == 0 {
                self.live.push(key);
            }
            *uses += 1;
        }
        self.live.sort();
        for totals in [self.stacks.front, self.stacks.back] {
            accumulators.each(|call| call.grow(totals, self.keys.issued()));
        }
        ClosedPane { start, keys, table: pane.table }
    }

    /// Drops the panes that lie before the window that starts at `start`.
    pub fn slide_to(&mut self, start: i128, accumulators: &mut Accumulators) {
        self.start = start;
        while self.panes.front().is_some_and(|pane| pane.start < start) {
            if self.front_panes == 0 {
                self.flip(accumulators);
            }
            let Some(pane) = self.panes.pop_front() else { break };
            self.front_panes -= 1;
            accumulators.each(|call| call.leave(self.stacks, pane.part()));
            accumulators.free(pane.table);
            pane.keys.iter().for_each(|&key| self.uses[key as usize] -= 1);
            self.spare = pane.keys;
        }
        for key in self.live.extract_if(.., |key| self.uses[*key as usize] == 0) {
            self.keys.remove(key);
        }
    }

    pub fn save(&self, accumulators: &mut Accumulators) -> impl Iterator<Item = SavedPane> {
        let parts = self.panes.iter().map(ClosedPane::part).enumerate();
        let stacked = |(index, part)| Stacked { part, is_in_front: index < self.front_panes };
        let parts: Vec<_> = parts.map(stacked).collect();
        let lengths = self.panes.iter().map(|pane| pane.keys.len());
        let panes = self.panes.iter().zip(accumulators.save_stacked(self.stacks, &parts, lengths));
        panes.map(|(pane, states)| SavedPane::new(pane.start, self.keys.save(&pane.keys), states))
    }

    /// Takes back the panes of the window that starts at `start`, in order, with saved states.
    pub fn restore(
        &mut self,
        start: i128,
        panes: impl Iterator<Item = (Pane, OpenPane)>,
        accumulators: &mut Accumulators,
    ) {
        self.panes = panes.map(|(pane, it)| self.adopt(pane.start, &it, accumulators)).collect();
        for pane in self.panes.iter().rev() {
            accumulators.restore_stacked(self.stacks, pane.part());
        }
        (self.start, self.front_panes) = (start, self.panes.len());
    }

    /// Makes every pane part of the front.
    fn flip(&mut self, accumulators: &mut Accumulators) {
        for pane in self.panes.iter().rev() {
            accumulators.each(|call| call.stack(self.stacks, pane.part()));
        }
        accumulators.each(|call| call.stacked(self.stacks, &self.live));
        self.front_panes = self.panes.len();
    }
}
