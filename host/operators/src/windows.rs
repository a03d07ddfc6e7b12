//! Windows: repeats a row for each window that holds it.

use std::sync::Arc;

use symbiote_model::{Downstream, Operator, Result, Row, RowBatch, Schema, Watermark, Window};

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

#[inline]
pub(crate) fn push_with_edges(batch: &mut RowBatch, row: Row<'_>, [start, end]: [i64; 2]) {
    let (width, mut result) = (row.schema().width(), batch.push());
    result.copy_all(0, row);
    result.set_int(width, start);
    result.set_int(width + 1, end);
}

impl Operator for Windows {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        for row in batch.rows() {
            let time = row.int(self.time).into();
            let mut start = self.window.first_start(time);
            while start <= time {
                let edges = self.window.edges(start)?;
                self.output.push(out, |batch| push_with_edges(batch, row, edges))?;
                start = self.window.next_start(start);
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
