//! Turns the rows that a superbox keeps into those that the plan's sort or join would, and back.
//!
//! Merge keeps the rows of a leg as they came, and a checkpoint has them as the leg's map gives
//! them. On the way back, a column that only the leg's filter read is left blank.

use std::sync::Arc;

use symbiote_model::{Expr, Result, RowBatch, Schema};
use symbiote_operators::{LoadedRows, SavedRows};

use super::projection::Projection;
use crate::compile::Chain;

pub struct Leg {
    pub input: Schema,
    pub output: Schema,
    pub map: Projection,
    /// For each column of the input, the output that repeats it.
    repeats: Vec<Option<usize>>,
    /// Whether the outputs repeat every column that the map reads.
    pub can_be_undone: bool,
}

impl Leg {
    pub fn new(Chain { input, outputs, output, .. }: &Chain) -> Self {
        let repeat = |column| outputs.iter().position(|it| it.as_column() == Some(column));
        let repeats: Vec<_> = (0..input.width()).map(repeat).collect();
        Self {
            input: input.clone(),
            output: output.clone(),
            map: Projection::new(outputs, input, output),
            can_be_undone: outputs.iter().flat_map(Expr::columns).all(|it| repeats[it].is_some()),
            repeats,
        }
    }

    pub fn apply(&mut self, kept: SavedRows) -> Result<SavedRows> {
        if self.map.keeps_rows() {
            return Ok(kept);
        }
        let mut mapped = SavedRows::default();
        for batch in kept.load(&self.input)?.0 {
            mapped.append(SavedRows::of(self.map.apply(Arc::new(batch))?.rows()));
        }
        Ok(mapped)
    }

    /// Rows from which the map gives these.
    pub fn undo(&self, mapped: &LoadedRows) -> Vec<RowBatch> {
        let undo = |mapped: &RowBatch| {
            let mut batch = RowBatch::with_capacity(&self.input, mapped.len());
            for from in mapped.rows() {
                let mut row = batch.push();
                for (column, &repeat) in self.repeats.iter().enumerate() {
                    repeat.into_iter().for_each(|repeat| row.copy(column, from, repeat));
                }
            }
            batch
        };
        mapped.0.iter().map(undo).collect()
    }
}
