//! A value that a fold keeps apart from its row. Each sorts as SQL does.

use compact_str::CompactString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use symbiote_model::number::{from_rank, rank};
use symbiote_model::{Row, RowBatch, Storage};

pub(super) trait Scalar:
    Clone + Default + Ord + Send + Sync + Serialize + DeserializeOwned + 'static
{
    /// The value of a column that is not NULL.
    fn of(row: Row<'_>, column: usize) -> Self;

    fn set(&self, batch: &mut RowBatch, row: usize, column: usize);

    fn heap_bytes(&self) -> usize {
        0
    }

    #[inline]
    fn read(row: Row<'_>, column: usize) -> Option<Self> {
        (!row.is_null(column)).then(|| Self::of(row, column))
    }

    #[inline]
    fn write(value: Option<&Self>, batch: &mut RowBatch, row: usize, column: usize) {
        match value {
            Some(value) => value.set(batch, row, column),
            None => batch.row_mut(row).set_null(column),
        }
    }
}

/// Any value but text. A `DOUBLE` is kept as its rank.
impl Scalar for i128 {
    #[inline]
    fn of(row: Row<'_>, column: usize) -> Self {
        match row.schema().data_type(column).storage() {
            Storage::Wide => row.wide(column),
            Storage::Float => rank(row.float(column)).into(),
            _ => row.int(column).into(),
        }
    }

    #[inline]
    fn set(&self, batch: &mut RowBatch, row: usize, column: usize) {
        match batch.schema().data_type(column).storage() {
            Storage::Float => batch.row_mut(row).set_float(column, from_rank(*self as i64)),
            _ => batch.row_mut(row).set_exact(column, *self),
        }
    }
}

impl Scalar for CompactString {
    #[inline]
    fn of(row: Row<'_>, column: usize) -> Self {
        row.text(column).into()
    }

    fn set(&self, batch: &mut RowBatch, row: usize, column: usize) {
        batch.row_mut(row).set_text(column, self);
    }

    fn heap_bytes(&self) -> usize {
        if self.is_heap_allocated() { self.len() } else { 0 }
    }
}
