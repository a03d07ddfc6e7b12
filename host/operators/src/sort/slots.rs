//! The rows that a bounded sort holds, whichever device orders them.

use std::collections::BTreeSet;

use symbiote_model::plan::BoundedSort;
use symbiote_model::{Downstream, Result, Row, Schema, Watermark};

use crate::Output;
use crate::slots::RowSlots;

/// The rows that a bounded sort holds, by slot number. Memory follows the greatest number used.
///
/// It holds the watermark at the earliest time among them, and the end until all are released.
pub struct SortSlots {
    rows: RowSlots,
    held: usize,
    time: Option<usize>,
    /// The time and slot of each held row, if rows have a time.
    times: BTreeSet<(i64, usize)>,
    input: Watermark,
    output: Output,
}

impl SortSlots {
    /// Empty slots for rows of `schema`.
    pub fn new(plan: &BoundedSort, schema: &Schema, batch_rows: usize) -> Self {
        Self {
            rows: RowSlots::new(schema),
            held: 0,
            time: plan.time,
            times: BTreeSet::new(),
            input: Watermark::START,
            output: Output::new(schema, batch_rows),
        }
    }

    /// The memory that the rows take.
    pub fn bytes(&self) -> usize {
        self.rows.bytes()
    }

    /// The columns of the rows.
    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    /// The row in a slot that is full.
    pub fn get(&self, slot: usize) -> Row<'_> {
        self.rows.get(slot)
    }

    /// Keeps a row in a slot that is empty.
    #[inline]
    pub fn put(&mut self, slot: usize, row: Row<'_>) {
        self.rows.set(slot, row);
        self.held += 1;
        if let Some(time) = self.time {
            self.times.insert((row.int(time), slot));
        }
    }

    /// Gives the row in a slot that is full, and empties the slot.
    #[inline]
    pub fn release(&mut self, slot: usize, out: &mut dyn Downstream) -> Result<()> {
        let row = self.rows.get(slot);
        self.held -= 1;
        if let Some(time) = self.time {
            self.times.remove(&(row.int(time), slot));
        }
        self.output.push(out, |batch| batch.push_row(row))
    }

    /// Gives a row that leaves as it arrives, and so needs no slot.
    #[inline]
    pub fn pass(&mut self, row: Row<'_>, out: &mut dyn Downstream) -> Result<()> {
        self.output.push(out, |batch| batch.push_row(row))
    }

    /// Takes the input's watermark, once every row before it has been put or passed.
    pub fn watermark(&mut self, watermark: Watermark, out: &mut dyn Downstream) -> Result<()> {
        self.input = watermark;
        let earliest = match self.times.first() {
            Some(&(time, _)) => Watermark::at(time),
            None if self.held == 0 => Watermark::END,
            None => Watermark::START,
        };
        self.output.watermark(watermark.min(earliest), out)
    }

    /// Sends the released rows, and the watermark if they were holding it back.
    pub fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)?;
        self.watermark(self.input, out)
    }
}
