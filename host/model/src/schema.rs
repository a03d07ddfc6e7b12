//! The columns of a stream, and where each lies in a packed row.

use std::sync::Arc;

use crate::{DataType, Storage};

/// A named, typed column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The name, as the query wrote it.
    pub name: String,
    /// The type of its values.
    pub data_type: DataType,
}

impl Column {
    /// A column of this name and type.
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type }
    }
}

/// The columns of a stream. Cheap to clone.
///
/// A row is a run of 64-bit cells: a NULL bit for each column, then the columns in order. A wide
/// decimal takes two cells, and any other column one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    columns: Arc<[Column]>,
    offsets: Arc<[usize]>,
    text_offsets: Arc<[usize]>,
    stride: usize,
}

/// Where a column lies among the cells of a row.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The cell at which its value starts.
    pub offset: usize,
    /// The cell that holds its NULL bit.
    pub null_cell: usize,
    /// That bit, as a mask.
    pub null_bit: u64,
}

impl Schema {
    /// Lays out these columns.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        let columns: Arc<[Column]> = columns.into_iter().collect();
        let mut stride = columns.len().div_ceil(64).max(1);
        let place = |column: &Column| {
            let offset = stride;
            stride += if column.data_type.storage() == Storage::Wide { 2 } else { 1 };
            offset
        };
        let offsets: Arc<[usize]> = columns.iter().map(place).collect();
        let text_offsets = (columns.iter().zip(&*offsets))
            .filter(|(column, _)| column.data_type.storage() == Storage::Text)
            .map(|(_, &offset)| offset)
            .collect();
        Self { columns, offsets, text_offsets, stride }
    }

    /// These columns, then those of `other`.
    pub fn concat(&self, other: &Self) -> Self {
        Self::new(self.columns.iter().chain(other.columns()).cloned())
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The type of a column.
    #[inline]
    pub fn data_type(&self, column: usize) -> DataType {
        self.columns[column].data_type
    }

    /// The cell of a row at which a column starts.
    #[inline]
    pub fn offset(&self, column: usize) -> usize {
        self.offsets[column]
    }

    /// Where a column lies in a row. A loop over many rows looks it up once.
    #[inline]
    pub fn place(&self, column: usize) -> Place {
        Place { offset: self.offsets[column], null_cell: column / 64, null_bit: 1 << (column % 64) }
    }

    /// The cells of a row that hold text.
    #[inline]
    pub(crate) fn text_offsets(&self) -> &[usize] {
        &self.text_offsets
    }

    /// Whether any column is text.
    pub fn has_text(&self) -> bool {
        !self.text_offsets.is_empty()
    }

    /// Cells in a row.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }
}
