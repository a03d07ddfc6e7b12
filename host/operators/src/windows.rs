//! Windows: repeats a row for each window that holds it.

use std::sync::Arc;

use symbiote_model::{Downstream, Operator, Result, RowBatch, Schema, Watermark, Window};

use crate::Output;

/// Repeats a row for each window that holds it, with `window_start` and `window_end` added.
pub struct Windows {
    time: usize,
    window: Window,
    output: Output,
}

impl Windows {
    /// Places rows by the column `time`. `output` has the input's columns, then the two edges.
    pub fn new(time: usize, window: Window, output: &Schema, batch_rows: usize) -> Self {
        Self { time, window, output: Output::new(output, batch_rows) }
    }
}

impl Operator for Windows {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let width = batch.schema().width();
        for row in batch.rows() {
            let time = row.int(self.time).into();
            let mut start = self.window.first_start(time);
            while start <= time {
                let edges = self.window.edges(start)?;
                self.output.push(out, |batch| {
                    let mut result = batch.push();
                    result.copy_all(0, row);
                    result.set_int(width, edges[0]);
                    result.set_int(width + 1, edges[1]);
                })?;
                start += i128::from(self.window.slide.0);
            }
        }
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }
}
