//! Copies of parts of a batch.

use std::ops::Range;

use symbiote_model::RowBatch;

/// Adds the picked rows of `from`, whose `columns` become the first ones of `to`.
pub fn copy(
    to: &mut RowBatch,
    from: &RowBatch,
    picks: &[u32],
    columns: impl IntoIterator<Item = usize>,
) {
    let first = to.len();
    to.grow(picks.len());
    for (column, from_column) in columns.into_iter().enumerate() {
        to.copy_column((column, first), from, from_column, picks);
    }
}

/// The picks of some neighbouring rows.
pub fn picks(rows: Range<usize>) -> Vec<u32> {
    (rows.start as u32..rows.end as u32).collect()
}
