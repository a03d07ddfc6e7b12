//! Gives a source its watermarks, and drops its late rows.
//!
//! Each row is judged against the rows before it alone, so the verdict is the same however the
//! input is cut into batches.

use std::sync::Arc;

use symbiote_model::{EventTime, Interval, Result, RowBatch, Table, Watermark};

use crate::ledger::Ledger;

pub struct Gate {
    source: usize,
    time: EventTime,
    greatest: Option<i64>,
    sent: Watermark,
}

impl Gate {
    pub fn new(source: usize, table: &Table) -> Self {
        let scanned =
            |time: EventTime| Some(EventTime { column: table.position(time.column)?, ..time });
        let time =
            table.event_time.and_then(scanned).expect("a scan with watermarks keeps its time");
        Self { source, time, greatest: None, sent: Watermark::START }
    }

    /// The greatest event time so far.
    pub fn greatest(&self) -> Option<i64> {
        self.greatest
    }

    /// The rows that are on time. A batch is copied only if it has a late row.
    pub fn admit(&mut self, batch: &Arc<RowBatch>, ledger: &mut Ledger) -> Result<Arc<RowBatch>> {
        let mut greatest = self.greatest.unwrap_or(i64::MIN);
        let mut late = Vec::new();
        for (index, cell) in (0..).zip(batch.cells(self.time.column, 0..batch.len())) {
            let time = cell as i64;
            greatest = greatest.max(time);
            if greatest.abs_diff(time) > self.time.delay.0.unsigned_abs() {
                let behind = Interval(greatest.saturating_sub(time));
                ledger.late(self.source, batch.row(index as usize), behind)?;
                late.push(index);
            }
        }
        self.greatest = Some(greatest);
        Ok(if late.is_empty() { batch.clone() } else { Arc::new(without(batch, &late)) })
    }

    /// The watermark, if it has moved since it was last given.
    pub fn advance(&mut self) -> Option<Watermark> {
        let watermark = Watermark::at(self.greatest?.saturating_sub(self.time.delay.0));
        (std::mem::replace(&mut self.sent, watermark) < watermark).then_some(watermark)
    }
}

fn without(batch: &RowBatch, late: &[u32]) -> RowBatch {
    let mut late = late.iter().peekable();
    let kept: Vec<_> =
        (0..batch.len() as u32).filter(|row| late.next_if_eq(&row).is_none()).collect();
    let mut on_time = RowBatch::with_capacity(batch.schema(), kept.len());
    on_time.push_picked(batch, &kept);
    on_time
}
