//! Rows that wait for later ones, and meanwhile hold the watermark back.

use std::collections::BTreeSet;

use symbiote_model::{Row, Schema, Watermark};

use crate::slots::RowStore;

pub(crate) struct Waiting {
    rows: RowStore,
    /// The event-time column, if a row can outlast the watermark that passes it.
    time: Option<usize>,
    times: BTreeSet<(i64, u32)>,
}

impl Waiting {
    pub fn new(schema: &Schema, time: Option<usize>) -> Self {
        Self { rows: RowStore::new(schema), time, times: BTreeSet::new() }
    }

    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    pub fn get(&self, slot: u32) -> Row<'_> {
        self.rows.get(slot)
    }

    #[inline]
    pub fn hold(&mut self, row: Row<'_>) -> u32 {
        let slot = self.rows.hold(row);
        self.times.extend(self.time.map(|time| (row.int(time), slot)));
        slot
    }

    #[inline]
    pub fn release(&mut self, slot: u32) -> Row<'_> {
        let row = self.rows.release(slot);
        if let Some(time) = self.time {
            self.times.remove(&(row.int(time), slot));
        }
        row
    }

    /// As much of a watermark as the waiting rows allow.
    pub fn allow(&self, watermark: Watermark) -> Watermark {
        self.times.first().map_or(watermark, |&(time, _)| watermark.min(Watermark::at(time)))
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes(4 * size_of::<(i64, u32)>())
    }
}
