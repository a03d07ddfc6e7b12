//! Packed rows: one buffer of fixed-width rows, with their text beside it.

use crate::{Schema, Storage, Value};

/// Rows of one schema.
///
/// The cells of a NULL are zero. A text cell holds an offset and a length of 32 bits each, so
/// whoever fills a batch sends it on once [`RowBatch::is_full`] says so.
#[derive(Clone, Debug)]
pub struct RowBatch {
    schema: Schema,
    cells: Vec<u64>,
    text: String,
}

/// Text at which a batch counts as full, whatever its rows.
const FULL_TEXT_BYTES: usize = 4 << 20;

impl RowBatch {
    /// An empty batch.
    pub fn new(schema: &Schema) -> Self {
        Self::with_capacity(schema, 0)
    }

    /// An empty batch with room for `rows`.
    pub fn with_capacity(schema: &Schema, rows: usize) -> Self {
        let cells = Vec::with_capacity(rows * schema.stride());
        Self {
            schema: schema.clone(),
            cells,
            text: String::new(),
        }
    }

    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.cells.len() / self.schema.stride()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether the batch holds `rows` rows, or as much text as a batch should.
    #[inline]
    pub fn is_full(&self, rows: usize) -> bool {
        self.cells.len() >= rows.saturating_mul(self.schema.stride())
            || self.text.len() >= FULL_TEXT_BYTES
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let stride = self.schema.stride();
        Row {
            batch: self,
            cells: &self.cells[index * stride..][..stride],
        }
    }

    /// Every row, in order.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        let rows = self.cells.chunks_exact(self.schema.stride());
        rows.map(|cells| Row { batch: self, cells })
    }

    /// Adds a row whose columns are all zero or empty, and none NULL.
    #[inline]
    pub fn push(&mut self) -> RowWriter<'_> {
        let start = self.cells.len();
        self.cells.resize(start + self.schema.stride(), 0);
        RowWriter {
            schema: &self.schema,
            cells: &mut self.cells[start..],
            text: &mut self.text,
        }
    }

    /// Adds a copy of a row that has the same column types.
    #[inline]
    pub fn push_row(&mut self, row: Row<'_>) {
        let start = self.cells.len();
        self.cells.extend_from_slice(row.cells);
        self.adopt_text(start, row);
    }

    /// Adds a row that has the columns of `left`, then those of `right`.
    #[inline]
    pub fn push_pair(&mut self, left: Row<'_>, right: Row<'_>) {
        let split = left.schema().width();
        // Only if one cell holds all the NULL bits can the rows be copied whole.
        if self.schema.width() >= 64 {
            let mut row = self.push();
            row.copy_all(0, left);
            return row.copy_all(split, right);
        }
        let start = self.cells.len();
        self.cells.extend_from_slice(left.cells);
        self.cells.extend_from_slice(&right.cells[1..]);
        self.cells[start] |= right.cells[0] << split;
        self.adopt_text(start, left);
        self.adopt_text(start + left.cells.len() - 1, right);
    }

    /// Replaces a row by a copy of one that has the same column types. The old text stays.
    #[inline]
    pub fn set_row(&mut self, index: usize, row: Row<'_>) {
        let start = index * self.schema.stride();
        self.cells[start..][..row.cells.len()].copy_from_slice(row.cells);
        self.adopt_text(start, row);
    }

    /// Copies the text of a row whose cells have been copied to `start`, and points them at it.
    #[inline]
    fn adopt_text(&mut self, start: usize, row: Row<'_>) {
        for &offset in row.schema().text_offsets() {
            let text = row.span(row.cells[offset]);
            self.cells[start + offset] = match text {
                "" => 0,
                _ => append(&mut self.text, text),
            };
        }
    }

    /// Bytes of text, with those that rewritten and truncated rows left behind.
    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    /// Drops rows from the end, or adds them as [`RowBatch::push`] does, until there are `rows`.
    pub fn resize(&mut self, rows: usize) {
        self.cells.resize(rows * self.schema.stride(), 0);
    }

    /// Rewrites a row.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> RowWriter<'_> {
        let stride = self.schema.stride();
        let cells = &mut self.cells[index * stride..][..stride];
        RowWriter {
            schema: &self.schema,
            cells,
            text: &mut self.text,
        }
    }

    /// Keeps the first `rows` rows. The text of the others stays until the batch is dropped.
    pub fn truncate(&mut self, rows: usize) {
        self.cells.truncate(rows * self.schema.stride());
    }

    /// Takes the rows, and leaves the batch empty.
    pub fn take(&mut self) -> Self {
        let empty = Self::new(&self.schema);
        std::mem::replace(self, empty)
    }
}

/// A row of a batch. Each getter is for columns of its own [`Storage`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    batch: &'a RowBatch,
    cells: &'a [u64],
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
    fn span(self, cell: u64) -> &'a str {
        let [start, len]: [u32; 2] = bytemuck::cast(cell);
        &self.batch.text[start as usize..][..len as usize]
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
    schema: &'a Schema,
    cells: &'a mut [u64],
    text: &'a mut String,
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
fn append(text: &mut String, value: &str) -> u64 {
    let span = [text.len() as u32, value.len() as u32];
    text.push_str(value);
    bytemuck::cast(span)
}
