//! A chain's filter and map in software, for the rows that the fabric did not finish.

use std::sync::Arc;

use symbiote_model::{Downstream, Result, Row, RowBatch, Watermark};
use symbiote_operators::Filter;

use super::projection::Projection;
use crate::compile::Chain;

pub struct Detour {
    filter: Filter,
    map: Projection,
    waiting: RowBatch,
    batch_rows: usize,
    batched_rows: u64,
}

impl Detour {
    pub fn new(chain: &Chain, batch_rows: usize) -> Self {
        Self {
            filter: Filter::new(&chain.conjuncts, &chain.input),
            map: Projection::new(&chain.outputs, &chain.input, &chain.output),
            waiting: RowBatch::new(&chain.input),
            batch_rows,
            batched_rows: 0,
        }
    }

    pub fn push(&mut self, row: Row<'_>, out: &mut dyn Downstream) -> Result<()> {
        self.waiting.push_row(row);
        if self.waiting.is_full(self.batch_rows) { self.flush(out) } else { Ok(()) }
    }

    #[inline]
    pub fn flush(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let batch = Arc::new(self.waiting.take());
        self.run(batch, out)
    }

    /// The detour as the reader of a software operator.
    pub fn to<'a>(&'a mut self, out: &'a mut dyn Downstream) -> impl Downstream + 'a {
        Through { detour: self, out }
    }

    /// How many rows have come by [`Detour::to`] since the last call.
    pub fn take_batched_rows(&mut self) -> u64 {
        std::mem::take(&mut self.batched_rows)
    }

    fn run(&mut self, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let kept = self.filter.apply(batch)?;
        out.rows(self.map.apply(kept)?)
    }
}

struct Through<'a> {
    detour: &'a mut Detour,
    out: &'a mut dyn Downstream,
}

impl Downstream for Through<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.detour.batched_rows += batch.len() as u64;
        self.detour.run(batch, self.out)
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        self.out.watermark(watermark)
    }
}
