//! A program's block, as an operator.

use std::sync::Arc;

use symbiote_model::plan::{self, Node};
use symbiote_model::{Downstream, Error, Operator, Result, RowBatch, Schema, Stored, Watermark};
use symbiote_operators::Output;

use super::{Block, Rows};
use crate::Value;

/// Results leave once there are so many, however many more the batch in hand will give.
const BATCH_ROWS: usize = 4096;

pub struct BlockOperator {
    block: Box<dyn Block>,
    plan: plan::Block,
    values: Vec<Value>,
    given: Rows,
    results: Output,
}

impl BlockOperator {
    pub fn new(block: Box<dyn Block>, plan: &plan::Block, node: &Node) -> Self {
        let returned = Schema::new(node.schema.columns()[plan.carried.len()..].iter().cloned());
        let (given, results) = (Rows::new(&returned, None), Output::new(&node.schema, BATCH_ROWS));
        Self { block, plan: plan.clone(), values: Vec::new(), given, results }
    }
}

impl Operator for BlockOperator {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        for row in batch.rows() {
            self.values.clear();
            self.values
                .extend(self.plan.arguments.iter().map(|&(column, _)| Value::of(row, column)));
            self.given.batch.clear();
            if let Err(why) = self.block.row(&self.values, &mut self.given) {
                self.results.flush(out)?;
                return Err(Error::Evaluation(format!("block `{}`: {why}", self.plan.name)));
            }
            for given in self.given.batch.rows() {
                self.results.push(out, |results| {
                    let mut result = results.push();
                    for (at, &column) in self.plan.carried.iter().enumerate() {
                        result.copy(at, row, column);
                    }
                    result.copy_all(self.plan.carried.len(), given);
                })?;
            }
        }
        self.results.flush(out)
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark)
    }

    fn save(&mut self) -> Result<Stored> {
        self.block.save().map(|state| Stored::of(&state)).ok_or_else(|| {
            Error::Checkpoint(format!(
                "block `{}` cannot save its state for a checkpoint\n  \
                 help: implement `Block::save` and `restore`; a block with no state saves no bytes",
                self.plan.name
            ))
        })
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let restored = self.block.restore(&state.read::<Vec<u8>>()?);
        restored.map_err(|why| Error::Checkpoint(format!("block `{}`: {why}", self.plan.name)))
    }
}
