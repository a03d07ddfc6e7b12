//! Reading and writing one packed row.

use crate::{Place, RowBatch, Schema, Storage, Value};

/// A row of a batch. Each getter is for columns of its own [`Storage`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) batch: &'a RowBatch,
    pub(super) cells: &'a [u64],
}

impl<'a> Row<'a> {
    /// The columns.
    pub fn schema(self) -> &'a Schema {
        &self.batch.schema
    }

    /// Whether a column is NULL.
    #[inline]
    pub fn is_null(self, column: usize) -> bool {
        self.cells[column / 64] >> (column % 64) & 1 == 1
    }

    #[inline]
    fn cell(self, column: usize) -> u64 {
        self.cells[self.batch.schema.offset(column)]
    }

    /// The first cell of a column, unless it is NULL.
    #[inline]
    pub fn cell_at(self, place: Place) -> Option<u64> {
        let cell = self.cells[place.offset];
        (self.cells[place.null_cell] & place.null_bit == 0).then_some(cell)
    }

    /// A [`Storage::Int`] column.
    #[inline]
    pub fn int(self, column: usize) -> i64 {
        self.cell(column) as i64
    }

    /// A [`Storage::Wide`] column.
    #[inline]
    pub fn wide(self, column: usize) -> i128 {
        let cells = &self.cells[self.batch.schema.offset(column)..][..2];
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(cells))
    }

    /// A [`Storage::Int`] or [`Storage::Wide`] column.
    #[inline]
    pub fn exact(self, column: usize) -> i128 {
        match self.schema().data_type(column).storage() {
            Storage::Wide => self.wide(column),
            _ => self.int(column).into(),
        }
    }

    /// A [`Storage::Float`] column.
    #[inline]
    pub fn float(self, column: usize) -> f64 {
        f64::from_bits(self.cell(column))
    }

    /// A [`Storage::Text`] column.
    #[inline]
    pub fn text(self, column: usize) -> &'a str {
        self.span(self.cell(column))
    }

    #[inline]
    pub(super) fn span(self, cell: u64) -> &'a str {
        span(&self.batch.text, cell)
    }

    /// A column of any type. It allocates, so it is for messages and tests.
    pub fn value(self, column: usize) -> Value {
        if self.is_null(column) {
            return Value::Null;
        }
        match self.schema().data_type(column).storage() {
            Storage::Int => Value::Exact(self.int(column).into()),
            Storage::Wide => Value::Exact(self.wide(column)),
            Storage::Float => Value::Float(self.float(column)),
            Storage::Text => Value::Text(self.text(column).to_owned()),
        }
    }
}

/// Fills in a row. Each column is set at most once, with the setter for its [`Storage`].
pub struct RowWriter<'a> {
    pub(super) schema: &'a Schema,
    pub(super) cells: &'a mut [u64],
    pub(super) text: &'a mut String,
}

impl RowWriter<'_> {
    /// Makes a column NULL.
    #[inline]
    pub fn set_null(&mut self, column: usize) {
        self.cells[column / 64] |= 1 << (column % 64);
    }

    /// Sets a [`Storage::Int`] column.
    #[inline]
    pub fn set_int(&mut self, column: usize, value: i64) {
        self.cells[self.schema.offset(column)] = value as u64;
    }

    /// Sets a [`Storage::Wide`] column.
    #[inline]
    pub fn set_wide(&mut self, column: usize, value: i128) {
        let cells: [u64; 2] = bytemuck::cast(value);
        self.cells[self.schema.offset(column)..][..2].copy_from_slice(&cells);
    }

    /// Sets a [`Storage::Int`] or [`Storage::Wide`] column to a value that its type allows.
    #[inline]
    pub fn set_exact(&mut self, column: usize, value: i128) {
        match self.schema.data_type(column).storage() {
            Storage::Wide => self.set_wide(column, value),
            _ => self.set_int(column, value as i64),
        }
    }

    /// Sets a [`Storage::Float`] column.
    #[inline]
    pub fn set_float(&mut self, column: usize, value: f64) {
        self.cells[self.schema.offset(column)] = value.to_bits();
    }

    /// Sets a [`Storage::Text`] column.
    #[inline]
    pub fn set_text(&mut self, column: usize, value: &str) {
        self.cells[self.schema.offset(column)] = append(self.text, value);
    }

    /// Sets a column of any type.
    pub fn set_value(&mut self, column: usize, value: &Value) {
        match value {
            Value::Null => self.set_null(column),
            Value::Exact(value) => self.set_exact(column, *value),
            Value::Float(value) => self.set_float(column, *value),
            Value::Text(value) => self.set_text(column, value),
        }
    }

    /// Sets a column from a column of the same type in another row.
    #[inline]
    pub fn copy(&mut self, column: usize, from: Row<'_>, from_column: usize) {
        if from.is_null(from_column) {
            return self.set_null(column);
        }
        match self.schema.data_type(column).storage() {
            Storage::Int | Storage::Float => self.set_int(column, from.int(from_column)),
            Storage::Wide => self.set_wide(column, from.wide(from_column)),
            Storage::Text => self.set_text(column, from.text(from_column)),
        }
    }

    /// Sets the columns from `first` on from every column of another row.
    #[inline]
    pub fn copy_all(&mut self, first: usize, from: Row<'_>) {
        for column in 0..from.schema().width() {
            self.copy(first + column, from, column);
        }
    }
}

/// Appends a value to a batch's text, and gives the cell that points at it.
#[inline]
pub(super) fn append(text: &mut String, value: &str) -> u64 {
    let cell = text_cell(text.len(), value.len());
    text.push_str(value);
    cell
}

/// The part of a batch's text that a cell points at.
#[inline]
pub(super) fn span(text: &str, cell: u64) -> &str {
    let [start, length]: [u32; 2] = bytemuck::cast(cell);
    &text[start as usize..][..length as usize]
}

/// The cell that points at `length` bytes of a batch's text.
#[inline]
pub fn text_cell(start: usize, length: usize) -> u64 {
    bytemuck::cast([start as u32, length as u32])
}
