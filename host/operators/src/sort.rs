//! Bounded sort: holds `slack` rows and releases the least as each new one arrives.
//!
//! NULL is least, and equal keys leave in arrival order.

mod slots;

pub use slots::SortSlots;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use symbiote_model::number::rank;
use symbiote_model::plan::BoundedSort;
use symbiote_model::{
    Downstream, Operator, Result, Row, RowBatch, Schema, Storage, Stored, Watermark,
};

use crate::saved::{Mute, SavedRows, require};

/// The bounded sort in software: a heap of keys over [`SortSlots`].
pub struct Sort {
    plan: BoundedSort,
    slots: SortSlots,
    heap: BinaryHeap<Reverse<Entry>>,
    /// The arriving row's entry. It swaps with the one that leaves, so text buffers are reused.
    newest: Entry,
    arrivals: u64,
}

/// A row's place in the order, which is that of these fields.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    has_key: bool,
    number: i128,
    text: String,
    arrival: u64,
    slot: usize,
}

impl Entry {
    #[inline]
    fn set_key(&mut self, row: Row<'_>, column: usize) {
        self.has_key = !row.is_null(column);
        match row.schema().data_type(column).storage() {
            Storage::Int => self.number = row.int(column).into(),
            Storage::Wide => self.number = row.wide(column),
            Storage::Float => self.number = rank(row.float(column)).into(),
            Storage::Text => row.text(column).clone_into(&mut self.text),
        }
    }
}

impl Sort {
    /// A sort of rows of `schema`.
    pub fn new(plan: &BoundedSort, schema: &Schema, batch_rows: usize) -> Self {
        Self {
            plan: *plan,
            slots: SortSlots::new(plan, schema, batch_rows),
            heap: BinaryHeap::new(),
            newest: Entry::default(),
            arrivals: 0,
        }
    }

    fn arrive(&mut self, row: Row<'_>, out: &mut dyn Downstream) -> Result<()> {
        self.newest.set_key(row, self.plan.key);
        self.newest.arrival = self.arrivals;
        self.arrivals += 1;
        if self.heap.len() < self.plan.slack {
            self.newest.slot = self.heap.len();
            self.slots.put(self.newest.slot, row);
            self.heap.push(Reverse(std::mem::take(&mut self.newest)));
            return Ok(());
        }
        match self.heap.peek_mut() {
            Some(mut least) if least.0 < self.newest => {
                self.newest.slot = least.0.slot;
                self.slots.release(self.newest.slot, out)?;
                self.slots.put(self.newest.slot, row);
                std::mem::swap(&mut least.0, &mut self.newest);
                Ok(())
            }
            _ => self.slots.pass(row, out),
        }
    }
}

impl Operator for Sort {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        batch.rows().try_for_each(|row| self.arrive(row, out))
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if watermark == Watermark::END {
            while let Some(Reverse(least)) = self.heap.pop() {
                self.slots.release(least.slot, out)?;
            }
        }
        self.slots.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.slots.settle(out)
    }

    /// Stores [`SavedRows`], in order of arrival.
    fn save(&mut self) -> Result<Stored> {
        let mut held: Vec<_> = self.heap.iter().map(|it| (it.0.arrival, it.0.slot)).collect();
        held.sort_unstable();
        Ok(Stored::of(&SavedRows::of(held.into_iter().map(|(_, slot)| self.slots.get(slot)))))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let saved = state.read::<SavedRows>()?.load(self.slots.schema())?;
        require(saved.len() <= self.plan.slack)?;
        saved.rows().try_for_each(|row| self.arrive(row, &mut Mute))
    }

    fn held_bytes(&self) -> usize {
        self.slots.bytes() + self.heap.len() * size_of::<Entry>()
    }
}
