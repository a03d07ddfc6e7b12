//! Map: computes one expression for each column of the result.

use std::sync::Arc;

use symbiote_model::evaluator::{Evaluator, first_failure, vectors};
use symbiote_model::{Downstream, Expr, Operator, Result, RowBatch, Schema, Watermark};

/// Computes one expression for each column of the result.
pub struct Map {
    output: Schema,
    /// Columns of the result, each beside the column of the input that it repeats.
    copied: Vec<(usize, usize)>,
    computed: Vec<(usize, Evaluator)>,
    picks: Vec<u32>,
}

impl Map {
    /// Compiles an expression over the columns of `input` for each column of `output`.
    pub fn new(exprs: &[Expr], input: &Schema, output: &Schema) -> Self {
        let (mut copied, mut computed) = (Vec::new(), Vec::new());
        for (column, expr) in exprs.iter().enumerate() {
            match expr.as_column() {
                Some(from) => copied.push((column, from)),
                None => computed.push((column, Evaluator::new(expr, input))),
            }
        }
        Self { output: output.clone(), copied, computed, picks: Vec::new() }
    }

    /// A row for each row of the batch, or the error of the earliest that fails.
    pub fn apply(&mut self, batch: Arc<RowBatch>) -> Result<Arc<RowBatch>> {
        let mut result = RowBatch::with_capacity(&self.output, batch.len());
        for rows in vectors(batch.len()) {
            let first = result.len();
            self.picks.clear();
            self.picks.extend(rows);
            for &index in &self.picks {
                let (from, mut row) = (batch.row(index as usize), result.push());
                for &(column, from_column) in &self.copied {
                    row.copy(column, from, from_column);
                }
            }
            for (column, evaluator) in &mut self.computed {
                evaluator.run(&*batch, &self.picks);
                evaluator.write(&mut result, first, *column);
            }
            let evaluators = self.computed.iter().map(|(_, evaluator)| evaluator);
            first_failure(evaluators).map_or(Ok(()), Err)?;
        }
        Ok(Arc::new(result))
    }
}

impl Operator for Map {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        out.rows(self.apply(batch)?)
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
