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
        self.try_push(out, |batch| {
            push(batch);
            Ok(())
        })
    }

    /// As [`Output::push`], for a row that may have no value. One that fails is never sent.
    #[inline]
    pub fn try_push(
        &mut self,
        out: &mut dyn Downstream,
        push: impl FnOnce(&mut RowBatch) -> Result<()>,
    ) -> Result<()> {
        let rows = self.batch.len();
        push(&mut self.batch).inspect_err(|_| self.batch.truncate(rows))?;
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
