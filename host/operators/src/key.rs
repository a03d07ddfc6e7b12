//! Hashes and compares the key of a row where it lies, with no copy.

mod numbers;
mod table;

pub use numbers::KeyNumbers;
pub(crate) use numbers::Keys;
pub(crate) use table::DigestTable;

use std::hash::{BuildHasher, Hash, Hasher};

use symbiote_model::number::{canonical, rank};
use symbiote_model::{Place, Row, RowWriter, Schema, Storage};

/// The columns of a schema that form a key. NULL equals NULL here, and doubles compare as in SQL.
#[derive(Clone)]
pub(crate) struct Key {
    columns: Vec<(usize, Storage)>,
    /// Where the [`Key::lone_column`] lies.
    lone: Option<Place>,
}

/// A key in one word. Equal keys have equal digests.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Digest {
    pub word: u64,
    /// Whether no other key has this digest, so that no row need be looked at.
    pub is_exact: bool,
}

impl Key {
    pub fn new(columns: impl IntoIterator<Item = usize>, schema: &Schema) -> Self {
        let stored = |column| (column, schema.data_type(column).storage());
        let columns: Vec<_> = columns.into_iter().map(stored).collect();
        let lone = match columns[..] {
            [(column, Storage::Int)] => Some(schema.place(column)),
            _ => None,
        };
        Self { columns, lone }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The key's columns alone.
    pub fn schema(&self, of: &Schema) -> Schema {
        Schema::new(self.columns.iter().map(|&(column, _)| of.columns()[column].clone()))
    }

    /// This key in rows of a `schema` that begins with the columns of `wider`, if that has its own.
    pub fn within(&self, wider: &Self, schema: &Schema) -> Option<Self> {
        let place = |column| wider.columns.iter().position(|it| it == column);
        let places: Option<Vec<_>> = self.columns.iter().map(place).collect();
        Some(Self::new(places?, schema))
    }

    /// The column, if the key is nothing more than a 64-bit integer.
    pub fn lone_column(&self) -> Option<usize> {
        self.lone.map(|_| self.columns[0].0)
    }

    #[inline]
    pub fn has_null(&self, row: Row<'_>) -> bool {
        self.columns.iter().any(|&(column, _)| row.is_null(column))
    }

    #[inline]
    pub fn digest(&self, row: Row<'_>, seed: &impl BuildHasher) -> Digest {
        match self.lone.and_then(|place| row.cell_at(place)) {
            Some(word) => Digest { word, is_exact: true },
            None if self.is_empty() => Digest { word: 0, is_exact: true },
            None => Digest { word: self.hash(row, seed), is_exact: false },
        }
    }

    fn hash(&self, row: Row<'_>, seed: &impl BuildHasher) -> u64 {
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
