//! The store of groups: each is a key, a pane and an accumulator for each call, under one number.

use symbiote_model::plan::Call;
use symbiote_model::{Result, Row, RowWriter, Schema};

use super::accumulator::{Accumulators, Partial};
use crate::key::Key;
use crate::slots::{FreeSlots, RowSlots, grown};

/// `window_start` and `window_end` come before the keys.
const EDGES: usize = 2;

pub(super) struct Groups {
    free: FreeSlots,
    headers: Vec<Header>,
    keys: RowSlots,
    /// Every column of `keys`.
    key: Key,
    calls: Vec<Accumulators>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    pub pane_start: i128,
    pub key_hash: u64,
    /// The group after this one in its [`Chain`].
    next: Option<u32>,
}

/// A queue of groups, linked through their headers so that it allocates nothing. It is never empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    pub first: u32,
    last: u32,
}

impl Groups {
    pub fn new(keys: &Schema, calls: &[Call], input: &Schema, output: &Schema) -> Self {
        let calls = calls.iter().zip(EDGES + keys.width()..);
        let accumulators = |(&call, column)| Accumulators::new(call, input, output, column);
        Self {
            free: FreeSlots::default(),
            headers: Vec::new(),
            keys: RowSlots::new(keys),
            key: Key::new(0..keys.width(), keys),
            calls: calls.map(accumulators).collect(),
        }
    }

    /// An empty group for the key of a row.
    pub fn create(&mut self, pane_start: i128, key_hash: u64, key: &Key, row: Row<'_>) -> u32 {
        let group = self.create_keyless();
        self.headers[group as usize] = Header { pane_start, key_hash, next: None };
        key.write(row, &mut self.keys.reset(group as usize));
        group
    }

    /// An empty group that only adds up others.
    pub fn create_keyless(&mut self) -> u32 {
        let group = self.free.take();
        grown(&mut self.headers, group);
        self.clear(group);
        group
    }

    pub fn free(&mut self, group: u32) {
        self.free.give_back(group);
    }

    #[inline]
    pub fn header(&self, group: u32) -> &Header {
        &self.headers[group as usize]
    }

    #[inline]
    pub fn has_key(&self, group: u32, key: &Key, row: Row<'_>) -> bool {
        key.equal(row, &self.key, self.keys.get(group as usize))
    }

    pub fn same_key(&self, a: u32, b: u32) -> bool {
        self.has_key(a, &self.key, self.keys.get(b as usize))
    }

    /// A chain of one group.
    pub fn start_chain(&mut self, group: u32) -> Chain {
        self.headers[group as usize].next = None;
        Chain { first: group, last: group }
    }

    pub fn append(&mut self, chain: &mut Chain, group: u32) {
        self.headers[group as usize].next = None;
        self.headers[chain.last as usize].next = Some(group);
        chain.last = group;
    }

    /// The group after this one in its chain.
    pub fn next(&self, group: u32) -> Option<u32> {
        self.header(group).next
    }

    /// Empties a group's accumulators.
    pub fn clear(&mut self, group: u32) {
        self.calls.iter_mut().for_each(|call| call.clear(group));
    }

    /// Adds rows of the input, each to the group beside it.
    #[inline]
    pub fn add<'a>(&mut self, rows: impl Iterator<Item = (Row<'a>, u32)> + Clone) {
        for call in &mut self.calls {
            call.add(rows.clone());
        }
    }

    pub fn add_partials(&mut self, group: u32, partials: &[Partial]) {
        for (call, &partial) in self.calls.iter_mut().zip(partials) {
            call.add_partial(group, partial);
        }
    }

    pub fn merge(&mut self, into: u32, from: u32) {
        for call in &mut self.calls {
            call.merge(into, from);
        }
    }

    /// Writes a row of the result, from the key of one group and the accumulators of another.
    pub fn write(
        &self,
        edges: [i64; EDGES],
        key: u32,
        total: u32,
        row: &mut RowWriter<'_>,
    ) -> Result<()> {
        row.set_int(0, edges[0]);
        row.set_int(1, edges[1]);
        row.copy_all(EDGES, self.keys.get(key as usize));
        let mut calls = self.calls.iter();
        calls.try_for_each(|call| call.write(total, edges[0], row))
    }
}
