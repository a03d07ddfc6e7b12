//! Gives a source its watermarks, and drops its late rows.
//!
//! Each row is judged against the rows before it alone, so the verdict is the same however the
//! input is cut into batches.

use std::sync::Arc;

use symbiote_model::{EventTime, Interval, Result, RowBatch, Watermark};

use crate::ledger::Ledger;

pub struct Gate {
    source: usize,
    time: EventTime,
    greatest: Option<i64>,
    sent: Watermark,
}

impl Gate {
    pub fn new(source: usize, time: EventTime) -> Self {
        Self { source, time, greatest: None, sent: Watermark::START }
    }

    /// The greatest event time so far.
    pub fn greatest(&self) -> Option<i64> {
        self.greatest
    }

    /// The rows that are on time. A batch is copied only if it has a late row.
    pub fn admit(&mut self, batch: &Arc<RowBatch>, ledger: &mut Ledger) -> Result<Arc<RowBatch>> {
        let mut greatest = self.greatest.unwrap_or(i64::MIN);
        let mut kept: Option<RowBatch> = None;
        for (index, row) in batch.rows().enumerate() {
            let time = row.int(self.time.column);
            if time >= greatest.saturating_sub(self.time.delay.0) {
                greatest = greatest.max(time);
                if let Some(kept) = &mut kept {
                    kept.push_row(row);
                }
            } else {
                ledger.late(self.source, row, Interval(greatest.saturating_sub(time)))?;
                kept.get_or_insert_with(|| first_rows(batch, index));
            }
        }
        self.greatest = Some(greatest);
        Ok(kept.map_or_else(|| batch.clone(), Arc::new))
    }

    /// The watermark, if it has moved since it was last given.
    pub fn advance(&mut self) -> Option<Watermark> {
        let watermark = Watermark::at(self.greatest?.saturating_sub(self.time.delay.0));
        (std::mem::replace(&mut self.sent, watermark) < watermark).then_some(watermark)
    }
}

fn first_rows(batch: &RowBatch, rows: usize) -> RowBatch {
    let mut first = RowBatch::with_capacity(batch.schema(), batch.len());
    batch.rows().take(rows).for_each(|row| first.push_row(row));
    first
}
