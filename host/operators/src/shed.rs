//! Shed: drops the rows that the engine's cut names, and counts them.

use std::sync::Arc;

use symbiote_model::plan::{self, Cut};
use symbiote_model::{Downstream, Operator, Result, RowBatch, Watermark};

/// Drops the rows that its cut names, and counts them.
pub struct Shed {
    column: Option<usize>,
    /// What it drops from now on.
    pub cut: Cut,
    /// The state of a xorshift generator, which is never 0.
    dice: u64,
    dropped: u64,
}

impl Shed {
    /// One that drops nothing yet.
    pub fn new(plan: plan::Shed) -> Self {
        Self { column: plan.column(), cut: Cut::default(), dice: 0x9E37_79B9_7F4A_7C15, dropped: 0 }
    }

    fn throw(&mut self) -> u16 {
        self.dice ^= self.dice << 13;
        self.dice ^= self.dice >> 7;
        self.dice ^= self.dice << 17;
        (self.dice >> 48) as u16
    }

    /// The rows that are kept, in order.
    pub fn apply(&mut self, batch: Arc<RowBatch>) -> Arc<RowBatch> {
        if self.cut == Cut::default() {
            return batch;
        }
        // No branch depends on the dice, which no processor could predict.
        let (mut kept, mut count) = (vec![0; batch.len()], 0);
        for (index, row) in (0..).zip(batch.rows()) {
            let value = self.column.map_or(0, |column| Cut::value_of(row, column));
            kept[count] = index;
            count += usize::from(!self.cut.drops(value, self.throw()));
        }
        kept.truncate(count);
        self.dropped += (batch.len() - kept.len()) as u64;
        Arc::new(batch.picked(&kept))
    }
}

impl Operator for Shed {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        out.rows(self.apply(batch))
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark)
    }

    fn cut(&mut self, _: usize, cut: Cut, _: &mut dyn Downstream) -> Result<()> {
        self.cut = cut;
        Ok(())
    }

    fn rows_shed(&self, _: usize) -> u64 {
        self.dropped
    }
}
