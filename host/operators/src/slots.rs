//! Rows that outlive their batch, kept by number.

use symbiote_model::{Row, RowBatch, RowWriter, Schema};

/// Few enough that compacting a page is no pause, and that its text fits 32-bit offsets.
pub(crate) const PAGE_ROWS: usize = 128;
/// The text that a page may gain before it is worth compacting.
const SPARE_TEXT_BYTES: usize = 4096;

/// Rows by slot number. Memory follows the greatest number, however often slots are rewritten.
pub(crate) struct RowSlots {
    schema: Schema,
    pages: Vec<Page>,
}

struct Page {
    rows: RowBatch,
    text_limit: usize,
}

impl RowSlots {
    pub fn new(schema: &Schema) -> Self {
        Self { schema: schema.clone(), pages: Vec::new() }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The rows of all slots, [`PAGE_ROWS`] at a time.
    pub fn pages(&self) -> impl Iterator<Item = &RowBatch> {
        self.pages.iter().map(|page| &page.rows)
    }

    pub fn bytes(&self) -> usize {
        self.pages().map(|page| size_of::<Page>() + page.bytes()).sum()
    }

    /// The row that was last written to a slot.
    #[inline]
    pub fn get(&self, slot: usize) -> Row<'_> {
        self.pages[slot / PAGE_ROWS].rows.row(slot % PAGE_ROWS)
    }

    #[inline]
    pub fn set(&mut self, slot: usize, row: Row<'_>) {
        self.page_for(slot).set_row(slot % PAGE_ROWS, row);
    }

    /// Blanks a slot, to be filled in column by column.
    #[inline]
    pub fn reset(&mut self, slot: usize) -> RowWriter<'_> {
        self.page_for(slot).reset_row(slot % PAGE_ROWS)
    }

    /// Fills a slot with some of the columns of a row.
    #[inline]
    pub fn set_columns(&mut self, slot: usize, row: Row<'_>, columns: &[usize]) {
        let mut held = self.reset(slot);
        columns.iter().enumerate().for_each(|(at, &column)| held.copy(at, row, column));
    }

    /// Gives up the memory of slots from about this number on, and the rows in them.
    pub fn keep_room_for(&mut self, slots: usize) {
        self.pages.truncate(slots.div_ceil(PAGE_ROWS));
    }

    #[inline]
    fn page_for(&mut self, slot: usize) -> &mut RowBatch {
        while self.pages.len() <= slot / PAGE_ROWS {
            self.pages.push(Page::new(&self.schema));
        }
        let page = &mut self.pages[slot / PAGE_ROWS];
        if page.rows.text_bytes() > page.text_limit {
            page.compact();
        }
        if page.rows.len() <= slot % PAGE_ROWS {
            page.rows.resize((slot % PAGE_ROWS + 1).next_power_of_two());
        }
        &mut page.rows
    }
}

impl Page {
    fn new(schema: &Schema) -> Self {
        Self { rows: RowBatch::new(schema), text_limit: SPARE_TEXT_BYTES }
    }

    /// Drops the text of rows that have been overwritten.
    #[cold]
    fn compact(&mut self) {
        let mut rows = RowBatch::with_capacity(self.rows.schema(), self.rows.len());
        self.rows.rows().for_each(|row| rows.push_row(row));
        self.text_limit = 2 * rows.text_bytes() + SPARE_TEXT_BYTES;
        self.rows = rows;
    }
}

/// Rows that are each kept for a while, in a slot that is then used again.
pub(crate) struct RowStore {
    rows: RowSlots,
    free: FreeSlots,
}

impl RowStore {
    pub fn new(schema: &Schema) -> Self {
        Self { rows: RowSlots::new(schema), free: FreeSlots::default() }
    }

    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    #[inline]
    pub fn hold(&mut self, row: Row<'_>) -> u32 {
        let slot = self.free.take();
        self.rows.set(slot as usize, row);
        slot
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Row<'_> {
        self.rows.get(slot as usize)
    }

    /// Frees a slot, and gives its row for the last time.
    #[inline]
    pub fn release(&mut self, slot: u32) -> Row<'_> {
        self.free.give_back(slot);
        self.get(slot)
    }

    /// The memory of the rows, if the holder keeps `beside` more bytes for each.
    pub fn bytes(&self, beside: usize) -> usize {
        self.rows.bytes() + self.free.issued() * beside
    }
}

/// Hands out slot numbers from zero up, and reuses those given back before any new one.
#[derive(Default)]
pub(crate) struct FreeSlots {
    returned: Vec<u32>,
    issued: u32,
}

impl FreeSlots {
    #[inline]
    pub fn take(&mut self) -> u32 {
        self.returned.pop().unwrap_or_else(|| {
            self.issued += 1;
            self.issued - 1
        })
    }

    /// One more than the greatest number that has been taken.
    pub fn issued(&self) -> usize {
        self.issued as usize
    }

    #[inline]
    pub fn give_back(&mut self, slot: u32) {
        self.returned.push(slot);
    }
}

/// The item for a slot from [`FreeSlots`], which is added if the slot is new.
#[inline]
pub(crate) fn grown<T: Default>(items: &mut Vec<T>, slot: u32) -> &mut T {
    if items.len() <= slot as usize {
        items.resize_with(slot as usize + 1, T::default);
    }
    &mut items[slot as usize]
}
