//! Gathers an operator's results into bounded batches, and keeps watermarks behind them.

use std::sync::Arc;

use symbiote_model::{Downstream, Result, RowBatch, Schema, Watermark};

/// The results that wait for their batch to fill.
pub struct Output {
    batch: RowBatch,
    batch_rows: usize,
    watermark: Watermark,
}

impl Output {
    /// Gives batches of at most `batch_rows` rows.
    pub fn new(schema: &Schema, batch_rows: usize) -> Self {
        Self { batch: RowBatch::new(schema), batch_rows, watermark: Watermark::START }
    }

    /// Lets `push` add one row, and sends the batch on if that fills it.
    #[inline]
    pub fn push(
        &mut self,
        out: &mut dyn Downstream,
        push: impl FnOnce(&mut RowBatch),
    ) -> Result<()> {
        push(&mut self.batch);
        self.flush_if_full(out)
    }

    /// Adds the rows of a batch that is no longer than one of its own. A long one is not copied.
    pub fn forward(&mut self, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        if batch.is_full(self.batch_rows / 8) {
            self.flush(out)?;
            return out.rows(batch);
        }
        batch.rows().try_for_each(|row| self.push(out, |waiting| waiting.push_row(row)))
    }

    /// How many more rows the batch takes. It is at least one.
    pub fn room(&self) -> usize {
        self.batch_rows - self.batch.len()
    }

    /// Adds up to [`Output::room`] rows, for `fill` to set from the first of them on. If it fails,
    /// none is sent.
    pub fn extend(
        &mut self,
        rows: usize,
        out: &mut dyn Downstream,
        fill: impl FnOnce(&mut RowBatch, usize) -> Result<()>,
    ) -> Result<()> {
        let first = self.batch.len();
        self.batch.grow(rows);
        fill(&mut self.batch, first).inspect_err(|_| self.batch.truncate(first))?;
        self.flush_if_full(out)
    }

    #[inline]
    fn flush_if_full(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if self.batch.is_full(self.batch_rows) {
            self.flush(out)?;
        }
        Ok(())
    }

    /// Sends the rows that wait, if any do.
    pub fn flush(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        // The next batch is likely to be as long as this one.
        let next = RowBatch::with_capacity(self.batch.schema(), self.batch.len());
        out.rows(Arc::new(std::mem::replace(&mut self.batch, next)))
    }

    /// If a watermark is past the last one sent, sends the rows that wait, and then it.
    pub fn watermark(&mut self, watermark: Watermark, out: &mut dyn Downstream) -> Result<()> {
        if watermark <= self.watermark {
            return Ok(());
        }
        self.watermark = watermark;
        self.flush(out)?;
        out.watermark(watermark)
    }
}
