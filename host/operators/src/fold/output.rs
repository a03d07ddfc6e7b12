//! Writes groups as rows: a window's edges if there is one, the keys, and then the calls.

use std::iter::repeat;

use symbiote_model::evaluator::VECTOR_ROWS;
use symbiote_model::{Downstream, Result, Schema};

use super::Results;
use super::accumulator::Totals;
use crate::Output;
use crate::key::Keys;

/// The rows that are written between two looks at how much text their batch holds.
const ROWS_WITH_TEXT: usize = 32;

pub(crate) struct GroupOutput {
    pub rows: Output,
    rows_at_once: usize,
}

impl GroupOutput {
    pub fn new(schema: &Schema, batch_rows: usize) -> Self {
        let rows_at_once = if schema.has_text() { ROWS_WITH_TEXT } else { VECTOR_ROWS };
        Self { rows: Output::new(schema, batch_rows), rows_at_once }
    }

    /// Gives a row for each of `groups`, which number both the keys and the totals.
    pub fn give(
        &mut self,
        edges: &[i64],
        keys: &Keys,
        mut groups: &[u32],
        totals: Totals,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        while !groups.is_empty() {
            let some;
            (some, groups) =
                groups.split_at(groups.len().min(self.rows.room()).min(self.rows_at_once));
            self.rows.extend(some.len(), out, |batch, first| {
                for (column, &edge) in edges.iter().enumerate() {
                    batch.set_cells(column, first, repeat(Some(edge as u64)));
                }
                for column in 0..keys.schema().width() {
                    let rows = some.iter().map(|&group| keys.get(group));
                    let to = (edges.len() + column, first);
                    batch.copy_from_rows(to, rows, (keys.schema(), column));
                }
                let window_start = edges.first().copied();
                totals.write(some, &mut Results { batch, first, window_start })
            })?;
        }
        Ok(())
    }
}
