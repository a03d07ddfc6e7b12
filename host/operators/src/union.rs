//! Union: the rows of two inputs as they come, under the lesser of their watermarks.

use std::sync::Arc;

use symbiote_model::{Downstream, Operator, Result, RowBatch, Watermark};

/// Passes on the batches of two inputs. They are not copied, so each keeps its column names.
pub struct Union {
    watermarks: [Watermark; 2],
}

impl Default for Union {
    fn default() -> Self {
        Self { watermarks: [Watermark::START; 2] }
    }
}

impl Union {
    fn least(&self) -> Watermark {
        self.watermarks[0].min(self.watermarks[1])
    }
}

impl Operator for Union {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        out.rows(batch)
    }

    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let before = self.least();
        self.watermarks[input] = watermark;
        match self.least() {
            after if after > before => out.watermark(after),
            _ => Ok(()),
        }
    }
}
