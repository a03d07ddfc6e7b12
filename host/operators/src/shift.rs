//! Shift: moves the watermark by a fixed length, and leaves the rows alone.

use std::sync::Arc;

use symbiote_model::{Downstream, Interval, Operator, Result, RowBatch, Watermark};

pub(crate) struct Shift(pub Interval);

impl Operator for Shift {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        out.rows(batch)
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark.shifted(self.0))
    }
}
