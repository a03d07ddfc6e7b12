//! Filter: keeps the rows for which every conjunct is true.

use std::sync::Arc;

use symbiote_model::evaluator::{Predicate, vectors};
use symbiote_model::{Downstream, Expr, Operator, Result, RowBatch, Schema, Watermark};

/// Keeps the rows for which every conjunct is true. A row that any rejects raises no error.
pub struct Filter {
    predicate: Predicate,
    picks: Vec<u32>,
    kept: Vec<u32>,
}

impl Filter {
    /// Compiles conjuncts over the columns of `input`.
    pub fn new(conjuncts: &[Expr], input: &Schema) -> Self {
        Self { predicate: Predicate::new(conjuncts, input), picks: Vec::new(), kept: Vec::new() }
    }

    /// The rows that pass, in order. If all do, that is the same batch.
    pub fn apply(&mut self, batch: Arc<RowBatch>) -> Result<Arc<RowBatch>> {
        self.kept.clear();
        for rows in vectors(batch.len()) {
            self.picks.clear();
            self.picks.extend(rows);
            self.predicate.retain(&*batch, &mut self.picks)?;
            self.kept.extend(&self.picks);
        }
        if self.kept.len() == batch.len() {
            return Ok(batch);
        }
        Ok(Arc::new(batch.picked(&self.kept)))
    }
}

impl Operator for Filter {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        match self.apply(batch)? {
            kept if kept.is_empty() => Ok(()),
            kept => out.rows(kept),
        }
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark)
    }
}
