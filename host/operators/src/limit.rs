//! Limit: passes on some of the first rows, and then ends its result at once.

use std::sync::Arc;

use symbiote_model::{Downstream, Operator, Result, RowBatch, Stored, Watermark};

pub(crate) struct Limit {
    /// The rows still to pass over, and still to give.
    skip: u64,
    take: u64,
    has_ended: bool,
}

impl Limit {
    pub fn new(skip: u64, take: u64) -> Self {
        Self { skip, take, has_ended: false }
    }
}

impl Operator for Limit {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let skipped = self.skip.min(batch.len() as u64);
        let taken = self.take.min(batch.len() as u64 - skipped);
        self.skip -= skipped;
        self.take -= taken;
        if taken == batch.len() as u64 {
            out.rows(batch)?;
        } else if taken > 0 {
            let picks: Vec<_> = (skipped as u32..).take(taken as usize).collect();
            out.rows(Arc::new(batch.picked(&picks)))?;
        }
        self.settle(out)
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        self.has_ended = watermark == Watermark::END;
        out.watermark(watermark)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if self.take == 0 { self.watermark(0, Watermark::END, out) } else { Ok(()) }
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&(self.skip, self.take)))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        (self.skip, self.take) = state.read()?;
        Ok(())
    }
}
