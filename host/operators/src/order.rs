//! Order: a stable sort that gives rows as the watermark passes them, or else at the end.
//!
//! All rows of one time leave together, before the watermark that frees them. When only the first
//! rows of each group are wanted, the others are dropped whenever what is held has doubled.

mod collation;

pub(crate) use collation::compare;

use std::sync::Arc;

use symbiote_model::plan::{self, Keep};
use symbiote_model::{Downstream, Operator, Result, RowBatch, Schema, Stored, Watermark};

use crate::Output;
use crate::expiry::Expiry;
use crate::saved::{Mute, SavedRows};
use crate::slots::{RowStore, grown};

/// Fewer rows than this are not worth thinning out.
const FEWEST_THINNED: usize = 512;

pub(crate) struct Order {
    plan: plan::Order,
    rows: RowStore,
    /// For each slot, how many rows came before its own.
    arrivals: Vec<u64>,
    arrived: u64,
    expiry: Expiry,
    thin_at: usize,
    sorted: Vec<Entry>,
    output: Output,
}

#[derive(Clone, Copy)]
struct Entry {
    /// That of the first key, which decides most comparisons without a look at the row.
    summary: i64,
    slot: u32,
}

impl Order {
    pub fn new(plan: &plan::Order, schema: &Schema, batch_rows: usize) -> Self {
        Self {
            plan: plan.clone(),
            rows: RowStore::new(schema),
            arrivals: Vec::new(),
            arrived: 0,
            expiry: Expiry::default(),
            thin_at: FEWEST_THINNED,
            sorted: Vec::new(),
            output: Output::new(schema, batch_rows),
        }
    }

    fn queue(&mut self, slot: u32) {
        let time = match self.plan.is_by_time {
            false => 0,
            true => self.rows.get(slot).int(self.plan.keys[0].column),
        };
        self.expiry.push(time, slot);
    }

    /// Takes the rows below a horizon into `sorted`.
    fn sort_below(&mut self, horizon: Watermark) {
        let (keys, rows) = (&self.plan.keys, &self.rows);
        self.sorted.clear();
        while let Some(slot) = self.expiry.pop_below(horizon) {
            let summary = keys.first().map_or(0, |&key| collation::summary(key, rows.get(slot)));
            self.sorted.push(Entry { summary, slot });
        }
        self.sorted.sort_by(|a, b| {
            let arrival = |entry: &Entry| self.arrivals[entry.slot as usize];
            (a.summary.cmp(&b.summary))
                .then_with(|| compare(keys, rows.get(a.slot), rows.get(b.slot)))
                .then_with(|| arrival(a).cmp(&arrival(b)))
        });
        if let Some(keep) = self.plan.keep {
            self.drop_unwanted(keep);
        }
    }

    fn drop_unwanted(&mut self, keep: Keep) {
        let (keys, rows) = (&self.plan.keys, &mut self.rows);
        let (mut last_kept, mut in_group) = (None, 0);
        self.sorted.retain(|&Entry { slot, .. }| {
            let is_level = |count: usize| {
                let order = |last| compare(&keys[..count], rows.get(last), rows.get(slot));
                last_kept.is_some_and(|last| order(last).is_eq())
            };
            in_group = if is_level(keep.group_keys) { in_group + 1 } else { 1 };
            let is_kept = in_group <= keep.rows || keep.peer_keys.is_some_and(is_level);
            if is_kept {
                last_kept = Some(slot);
            } else {
                rows.release(slot);
            }
            is_kept
        });
    }

    fn thin_out(&mut self) {
        self.sort_below(Watermark::END);
        for index in 0..self.sorted.len() {
            self.queue(self.sorted[index].slot);
        }
        self.thin_at = FEWEST_THINNED.max(2 * self.sorted.len());
    }
}

impl Operator for Order {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, _: &mut dyn Downstream) -> Result<()> {
        for row in batch.rows() {
            let slot = self.rows.hold(row);
            *grown(&mut self.arrivals, slot) = self.arrived;
            self.arrived += 1;
            self.queue(slot);
        }
        if self.plan.keep.is_some() && self.expiry.len() >= self.thin_at {
            self.thin_out();
        }
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if !self.plan.is_by_time && watermark != Watermark::END {
            return Ok(());
        }
        self.sort_below(watermark);
        for entry in &self.sorted {
            let row = self.rows.release(entry.slot);
            self.output.push(out, |batch| batch.push_row(row))?;
        }
        self.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }

    /// Stores [`SavedRows`], in order of arrival.
    fn save(&mut self) -> Result<Stored> {
        let mut slots: Vec<_> = self.expiry.slots().collect();
        slots.sort_by_key(|&slot| self.arrivals[slot as usize]);
        Ok(Stored::of(&SavedRows::of(slots.into_iter().map(|slot| self.rows.get(slot)))))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let batches = state.read::<SavedRows>()?.load(self.rows.schema())?.0;
        batches.into_iter().try_for_each(|batch| self.rows(0, Arc::new(batch), &mut Mute))
    }

    fn held_bytes(&self) -> usize {
        self.rows.bytes(size_of::<u64>() + 2 * size_of::<Entry>())
    }
}
