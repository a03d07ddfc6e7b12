//! What the stored forms of all operators share.
//!
//! Such a form has rows, keys and the states of folds, and no slot numbers or hashes. It is a part
//! of the checkpoint's format: see [`Stored`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::{Downstream, Result, Row, RowBatch, Schema, Stored, Watermark};

/// The rows of a stored batch, which is copied twice and so should stay in the cache.
const BATCH_ROWS: usize = 4096;

/// Any number of rows, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedRows(Vec<Stored>);

/// The rows that [`SavedRows`] had.
pub struct LoadedRows(pub Vec<RowBatch>);

impl SavedRows {
    /// Stores rows that have the same column types.
    pub fn of<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Self {
        let mut rows = rows.into_iter().peekable();
        let Some(first) = rows.peek() else { return Self::default() };
        let (mut batch, mut stored) = (RowBatch::new(first.schema()), Vec::new());
        while let Some(row) = rows.next() {
            batch.push_row(row);
            if batch.is_full(BATCH_ROWS) || rows.peek().is_none() {
                stored.push(Stored::of_rows(&batch));
                batch.clear();
            }
        }
        Self(stored)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds other rows after its own.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The rows, which must have had these column types.
    pub fn load(&self, schema: &Schema) -> Result<LoadedRows> {
        LoadedRows::pool([self], schema)
    }
}

impl LoadedRows {
    /// The rows of several lists, one list after another.
    pub(crate) fn pool<'a>(
        lists: impl IntoIterator<Item = &'a SavedRows>,
        schema: &Schema,
    ) -> Result<Self> {
        let batches = lists.into_iter().flat_map(|list| &list.0);
        batches.map(|batch| batch.rows(schema)).collect::<Result<_>>().map(Self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.iter().map(RowBatch::len).sum()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.0.iter().flat_map(RowBatch::rows)
    }
}

/// Refuses a state of which something is not true that holds for every one that was saved.
pub fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Stored::misfit()) }
}

/// Stands downstream of an operator that saves or restores itself, which gives no row.
pub struct Mute;

impl Downstream for Mute {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        require(batch.is_empty())
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}
