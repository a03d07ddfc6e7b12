//! Hashes and compares the key of a row where it lies, with no copy.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;
use symbiote_model::number::{canonical, rank};
use symbiote_model::{Row, RowWriter, Schema, Storage};

/// The columns of a schema that form a key. NULL equals NULL here, and doubles compare as in SQL.
pub(crate) struct Key {
    columns: Vec<(usize, Storage)>,
}

impl Key {
    pub fn new(columns: impl IntoIterator<Item = usize>, schema: &Schema) -> Self {
        let stored = |column| (column, schema.data_type(column).storage());
        Self { columns: columns.into_iter().map(stored).collect() }
    }

    #[inline]
    pub fn has_null(&self, row: Row<'_>) -> bool {
        self.columns.iter().any(|&(column, _)| row.is_null(column))
    }

    #[inline]
    pub fn hash(&self, row: Row<'_>, seed: &DefaultHashBuilder) -> u64 {
        let mut hasher = seed.build_hasher();
        for &(column, storage) in &self.columns {
            match storage {
                Storage::Int => hasher.write_i64(row.int(column)),
                Storage::Wide => hasher.write_i128(row.wide(column)),
                Storage::Float => hasher.write_i64(rank(row.float(column))),
                Storage::Text => row.text(column).hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// Whether this key of `a` equals the `other` key of `b`.
    #[inline]
    pub fn equal(&self, a: Row<'_>, other: &Self, b: Row<'_>) -> bool {
        let mut columns = self.columns.iter().zip(&other.columns);
        columns.all(|(&(i, storage), &(j, _))| {
            a.is_null(i) == b.is_null(j)
                && match storage {
                    Storage::Int => a.int(i) == b.int(j),
                    Storage::Wide => a.wide(i) == b.wide(j),
                    Storage::Float => rank(a.float(i)) == rank(b.float(j)),
                    Storage::Text => a.text(i) == b.text(j),
                }
        })
    }

    /// Fills a row of the key columns alone, the same for all rows whose keys are equal.
    #[inline]
    pub fn write(&self, from: Row<'_>, to: &mut RowWriter<'_>) {
        for (index, &(column, storage)) in self.columns.iter().enumerate() {
            if storage == Storage::Float && !from.is_null(column) {
                to.set_float(index, canonical(from.float(column)));
            } else {
                to.copy(index, from, column);
            }
        }
    }
}
