//! Map: computes one expression for each column of the result.

use std::sync::Arc;

use symbiote_model::evaluator::{Evaluator, VECTOR_ROWS, first_failure};
use symbiote_model::{Downstream, Expr, Operator, Result, RowBatch, Schema, Watermark};

/// Computes one expression for each column of the result.
pub struct Map {
    output: Schema,
    /// Columns of the result, each beside the column of the input that it repeats.
    copied: Vec<(usize, usize)>,
    computed: Vec<(usize, Evaluator)>,
    /// Whether the result is the first columns of the input, as they lie.
    keeps_rows: bool,
    /// The numbers from zero up.
    all: Vec<u32>,
}

impl Map {
    /// Compiles an expression over the columns of `input` for each column of `output`.
    pub fn new(exprs: &[Expr], input: &Schema, output: &Schema) -> Self {
        Self::of_columns(exprs.iter().enumerate(), input, output)
    }

    /// The same for only some columns of `output`. It leaves the others for its caller to set.
    pub fn of_columns<'a>(
        exprs: impl Iterator<Item = (usize, &'a Expr)>,
        input: &Schema,
        output: &Schema,
    ) -> Self {
        let (mut copied, mut computed) = (Vec::new(), Vec::new());
        for (column, expr) in exprs {
            match expr.as_column() {
                Some(from) => copied.push((column, from)),
                None => computed.push((column, Evaluator::new(expr, input))),
            }
        }
        let keeps_rows = copied.iter().copied().eq((0..output.width()).map(|it| (it, it)))
            && input.width() <= 64;
        Self { output: output.clone(), copied, computed, keeps_rows, all: Vec::new() }
    }

    /// A row for each row of the batch, or the error of the earliest that fails.
    pub fn apply(&mut self, batch: Arc<RowBatch>) -> Result<Arc<RowBatch>> {
        let mut result = RowBatch::with_capacity(&self.output, batch.len());
        let mut all = std::mem::take(&mut self.all);
        all.extend(all.len() as u32..batch.len() as u32);
        self.append(&batch, &all[..batch.len()], &mut result)?;
        self.all = all;
        Ok(Arc::new(result))
    }

    /// Adds to `result` a row for each of the picked rows of a batch.
    pub fn append(&mut self, batch: &RowBatch, picks: &[u32], result: &mut RowBatch) -> Result<()> {
        result.reserve(picks.len());
        if self.keeps_rows {
            result.push_picked(batch, picks);
            return Ok(());
        }
        for picks in picks.chunks(VECTOR_ROWS) {
            let first = result.len();
            result.grow(picks.len());
            for &(column, from_column) in &self.copied {
                result.copy_column((column, first), batch, from_column, picks);
            }
            for (column, evaluator) in &mut self.computed {
                evaluator.run(batch, picks);
                evaluator.write(result, first, *column);
            }
            let evaluators = self.computed.iter().map(|(_, evaluator)| evaluator);
            first_failure(evaluators).map_or(Ok(()), Err)?;
        }
        Ok(())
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
