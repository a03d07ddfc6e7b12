//! Makes results from kept rows, and the values that the fabric computed for them.

use std::sync::Arc;

use symbiote_model::{Downstream, Result, Row, RowBatch, Schema};

use super::News;
use super::projection::Projection;
use crate::compile::Rebuild;

pub struct Rebuilder {
    /// Kept rows, or pairs of them, each with its values on its right.
    extended: RowBatch,
    values: usize,
    /// It picks the columns, and computes those that the cells could not.
    map: Projection,
    batch_rows: usize,
}

impl Rebuilder {
    pub fn new(rebuild: &Rebuild, output: &Schema, batch_rows: usize) -> Self {
        let Rebuild { extended, outputs, values, .. } = rebuild;
        let map = Projection::new(outputs, extended, output);
        Self { extended: RowBatch::new(extended), values: *values, map, batch_rows }
    }

    #[inline]
    pub fn push(&mut self, kept: &[Row<'_>], news: News, out: &mut dyn Downstream) -> Result<()> {
        match (kept, self.values) {
            (&[row], 0) => self.extended.push_row(row),
            (&[left, right], 0) => self.extended.push_pair(left, right),
            _ => self.push_with_values(kept, news)?,
        }
        if self.extended.is_full(self.batch_rows) { self.flush(out) } else { Ok(()) }
    }

    fn push_with_values(&mut self, kept: &[Row<'_>], news: News) -> Result<()> {
        let (mut extended, mut first) = (self.extended.push(), 0);
        for &row in kept {
            extended.copy_all(first, row);
            first += row.schema().width();
        }
        for (index, &slot) in Rebuild::SLOTS[..self.values].iter().enumerate() {
            match index {
                _ if news.is_null(slot) => extended.set_null(first + index),
                0 => extended.set_exact(first, (news.record.extra as i64).into()),
                _ => extended.set_exact(first + index, news.wide_value(news.body, slot)?.into()),
            }
        }
        Ok(())
    }

    #[inline]
    pub fn flush(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if self.extended.is_empty() {
            return Ok(());
        }
        let batch = Arc::new(self.extended.take());
        out.rows(self.map.apply(batch)?)
    }
}
