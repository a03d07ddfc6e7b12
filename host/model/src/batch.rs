//! Packed rows: one buffer of fixed-width rows, with their text beside it.

mod columns;
mod row;
mod stored;

pub use row::{Row, RowWriter, text_cell};

use crate::Schema;
use row::append;

/// Rows of one schema.
///
/// The cells of a NULL are zero. A text cell holds an offset and a length of 32 bits each, so
/// whoever fills a batch sends it on once [`RowBatch::is_full`] says so.
#[derive(Clone, Debug)]
pub struct RowBatch {
    schema: Schema,
    /// Kept, so that no loop divides to find it.
    rows: usize,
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
        Self { schema: schema.clone(), rows: 0, cells, text: String::new() }
    }

    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether the batch holds `rows` rows, or as much text as a batch should.
    #[inline]
    pub fn is_full(&self, rows: usize) -> bool {
        self.rows >= rows || self.text.len() >= FULL_TEXT_BYTES
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let stride = self.schema.stride();
        Row { batch: self, cells: &self.cells[index * stride..][..stride] }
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
        self.resize(self.rows + 1);
        RowWriter { schema: &self.schema, cells: &mut self.cells[start..], text: &mut self.text }
    }

    /// Adds a copy of a row that has the same column types.
    #[inline]
    pub fn push_row(&mut self, row: Row<'_>) {
        let start = self.cells.len();
        self.rows += 1;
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
        self.rows += 1;
        self.cells.extend_from_slice(left.cells);
        self.cells.extend_from_slice(&right.cells[1..]);
        self.cells[start] |= right.cells[0] << split;
        self.adopt_text(start, left);
        self.adopt_text(start + left.cells.len() - 1, right);
    }

    /// Adds a row that has the columns of `row` from `first` on, and NULL in all others.
    pub fn push_padded(&mut self, first: usize, row: Row<'_>) {
        let others = (0..first).chain(first + row.schema().width()..self.schema.width());
        let mut result = self.push();
        result.copy_all(first, row);
        others.for_each(|column| result.set_null(column));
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

    /// The memory that its rows take, without the room for more.
    pub fn used_bytes(&self) -> usize {
        self.len() * self.schema().stride() * size_of::<u64>() + self.text_bytes()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<u64>() + self.text.capacity()
    }

    /// Drops rows from the end, or adds them as [`RowBatch::push`] does, until there are `rows`.
    #[inline]
    pub fn resize(&mut self, rows: usize) {
        self.rows = rows;
        self.cells.resize(rows * self.schema.stride(), 0);
    }

    /// Makes a row as [`RowBatch::push`] gives it, to be filled in anew. The old text stays.
    #[inline]
    pub fn reset_row(&mut self, index: usize) -> RowWriter<'_> {
        let row = self.row_mut(index);
        row.cells.fill(0);
        row
    }

    /// Rewrites a row.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> RowWriter<'_> {
        let stride = self.schema.stride();
        let cells = &mut self.cells[index * stride..][..stride];
        RowWriter { schema: &self.schema, cells, text: &mut self.text }
    }

    /// Keeps the first `rows` rows. The text of the others stays until the batch is dropped.
    pub fn truncate(&mut self, rows: usize) {
        self.resize(rows.min(self.rows));
    }

    /// Makes room for more rows.
    pub fn reserve(&mut self, rows: usize) {
        self.cells.reserve(rows * self.schema.stride());
    }

    /// Drops all rows and their text, and keeps the memory.
    pub fn clear(&mut self) {
        self.resize(0);
        self.text.clear();
    }

    /// Adds rows as [`RowBatch::push`] does, and gives their cells to a reader that packs them.
    #[inline]
    pub fn grow(&mut self, rows: usize) -> &mut [u64] {
        let start = self.cells.len();
        self.resize(self.rows + rows);
        &mut self.cells[start..]
    }

    /// Adds text at [`RowBatch::text_bytes`], for cells that [`text_cell`] made.
    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Takes the rows, and leaves the batch empty.
    pub fn take(&mut self) -> Self {
        let empty = Self::new(&self.schema);
        std::mem::replace(self, empty)
    }
}
