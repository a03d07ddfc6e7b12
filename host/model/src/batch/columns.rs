//! Reading and writing many rows at once, in loops that look nothing up for each row.

use std::ops::Range;

use super::row::{append, span};
use crate::{Row, RowBatch, Schema, Storage, lockstep};

impl RowBatch {
    /// The first cell of a column in each of some rows. That of a NULL is zero.
    #[inline]
    pub fn cells(
        &self,
        column: usize,
        rows: Range<usize>,
    ) -> impl ExactSizeIterator<Item = u64> + Clone {
        let (offset, stride) = (self.schema.offset(column), self.schema.stride());
        assert!(offset < stride);
        let rows = self.cells[rows.start * stride..rows.end * stride].chunks_exact(stride);
        rows.map(move |cells| cells[offset])
    }

    /// Bit `column % 64` for each column that is NULL in any of some rows.
    pub fn null_bits(&self, rows: Range<usize>) -> u64 {
        let stride = self.schema.stride();
        let cells = &self.cells[rows.start * stride..rows.end * stride];
        let of_cell =
            |cell| cells.chunks_exact(stride).fold(0, |bits, row: &[u64]| bits | row[cell]);
        (0..self.schema.width().div_ceil(64)).map(of_cell).fold(0, |all, bits| all | bits)
    }

    /// The first cell of a column, unless it is NULL, in each of the picked rows.
    #[inline]
    pub fn picked_cells(&self, column: usize, picks: &[u32]) -> impl Iterator<Item = Option<u64>> {
        let (place, stride, cells) =
            (self.schema.place(column), self.schema.stride(), &*self.cells);
        assert!(place.null_cell < place.offset && place.offset < stride);
        picks.iter().map(move |&row| {
            let cells = &cells[row as usize * stride..][..stride];
            let cell = cells[place.offset];
            (cells[place.null_cell] & place.null_bit == 0).then_some(cell)
        })
    }

    /// The values of a [`Storage::Wide`] column in the picked rows.
    #[inline]
    pub fn picked_wides(&self, column: usize, picks: &[u32]) -> impl Iterator<Item = Option<i128>> {
        let rows = picks.iter().map(|&row| self.row(row as usize));
        rows.map(move |row| (!row.is_null(column)).then(|| row.wide(column)))
    }

    /// The values of a [`Storage::Text`] column in the picked rows.
    #[inline]
    pub fn picked_texts(&self, column: usize, picks: &[u32]) -> impl Iterator<Item = Option<&str>> {
        self.picked_cells(column, picks).map(|cell| Some(span(&self.text, cell?)))
    }

    /// Sets a [`Storage::Int`] or [`Storage::Float`] column from row `first` on. `None` is NULL.
    #[inline]
    pub fn set_cells(
        &mut self,
        column: usize,
        first: usize,
        values: impl Iterator<Item = Option<u64>>,
    ) {
        self.set_column(column, first, values, |cells, at, _, value| cells[at] = value);
    }

    /// The same for a [`Storage::Wide`] column.
    #[inline]
    pub fn set_wides(
        &mut self,
        column: usize,
        first: usize,
        values: impl Iterator<Item = Option<i128>>,
    ) {
        self.set_column(column, first, values, |cells, at, _, value| {
            cells[at..][..2].copy_from_slice(&bytemuck::cast::<_, [u64; 2]>(value));
        });
    }

    /// The same for a [`Storage::Text`] column.
    #[inline]
    pub fn set_texts<'a>(
        &mut self,
        column: usize,
        first: usize,
        values: impl Iterator<Item = Option<&'a str>>,
    ) {
        self.set_column(column, first, values, |cells, at, text, value| {
            cells[at] = append(text, value)
        });
    }

    /// The same for a [`Storage::Int`] or [`Storage::Wide`] column, with values that it allows.
    #[inline]
    pub fn set_exacts(
        &mut self,
        column: usize,
        first: usize,
        values: impl Iterator<Item = Option<i128>>,
    ) {
        match self.schema.data_type(column).storage() {
            Storage::Wide => self.set_wides(column, first, values),
            _ => self.set_cells(column, first, values.map(|value| Some(value? as u64))),
        }
    }

    #[inline]
    fn set_column<T>(
        &mut self,
        column: usize,
        first: usize,
        values: impl Iterator<Item = Option<T>>,
        set: impl Fn(&mut [u64], usize, &mut String, T),
    ) {
        let (place, stride) = (self.schema.place(column), self.schema.stride());
        assert!(place.offset < stride && place.null_cell < stride);
        let rows = self.cells[first * stride..].chunks_exact_mut(stride);
        lockstep(rows, values, |cells, value| match value {
            Some(value) => set(cells, place.offset, &mut self.text, value),
            None => cells[place.null_cell] |= place.null_bit,
        });
    }

    /// Sets a column from row `first` on, from one of the same type in the picked rows of `from`.
    pub fn copy_column(
        &mut self,
        (column, first): (usize, usize),
        from: &Self,
        from_column: usize,
        picks: &[u32],
    ) {
        match self.schema.data_type(column).storage() {
            Storage::Wide => self.set_wides(column, first, from.picked_wides(from_column, picks)),
            Storage::Text => self.set_texts(column, first, from.picked_texts(from_column, picks)),
            _ => self.set_cells(column, first, from.picked_cells(from_column, picks)),
        }
    }

    /// The same, from rows of one schema that may lie in different batches.
    #[inline]
    pub fn copy_from_rows<'a>(
        &mut self,
        (column, first): (usize, usize),
        rows: impl Iterator<Item = Row<'a>>,
        (schema, from): (&Schema, usize),
    ) {
        let place = schema.place(from);
        let present = |row: Row<'a>| row.cell_at(place).map(|_| row);
        match self.schema.data_type(column).storage() {
            Storage::Wide => {
                self.set_wides(column, first, rows.map(|it| Some(present(it)?.wide(from))))
            }
            Storage::Text => {
                self.set_texts(column, first, rows.map(|it| Some(present(it)?.text(from))))
            }
            _ => self.set_cells(column, first, rows.map(|row| row.cell_at(place))),
        }
    }

    /// A batch of copies of the picked rows.
    pub fn picked(&self, picks: &[u32]) -> Self {
        let mut picked = Self::with_capacity(self.schema(), picks.len());
        picked.push_picked(self, picks);
        picked
    }

    /// Adds copies of the picked rows of a batch that has the same column types.
    ///
    /// If it has at most 64 columns, it may have more on their right, which are left out.
    pub fn push_picked(&mut self, from: &Self, picks: &[u32]) {
        let (first, stride) = (self.cells.len(), self.schema.stride());
        // A copy of a known length is a few moves, and any other is a call.
        match stride {
            2 => self.push_cells::<2>(from, picks),
            3 => self.push_cells::<3>(from, picks),
            4 => self.push_cells::<4>(from, picks),
            5 => self.push_cells::<5>(from, picks),
            6 => self.push_cells::<6>(from, picks),
            7 => self.push_cells::<7>(from, picks),
            8 => self.push_cells::<8>(from, picks),
            _ => {
                let rows = picks.iter().map(|&row| &from.row(row as usize).cells[..stride]);
                rows.for_each(|cells| self.cells.extend_from_slice(cells));
            }
        }
        self.rows += picks.len();
        if stride > 8 && self.schema.width() < from.schema.width() {
            let nulls = self.null_mask();
            self.cells[first..].iter_mut().step_by(stride).for_each(|cell| *cell &= nulls);
        }
        for &offset in self.schema.text_offsets() {
            for cell in self.cells[first..].iter_mut().skip(offset).step_by(stride) {
                *cell =
                    if *cell == 0 { 0 } else { append(&mut self.text, span(&from.text, *cell)) };
            }
        }
    }

    fn push_cells<const STRIDE: usize>(&mut self, from: &Self, picks: &[u32]) {
        let (stride, nulls, all) = (from.schema.stride(), self.null_mask(), &*from.cells);
        let first = self.cells.len();
        self.cells.resize(first + picks.len() * STRIDE, 0);
        for (cells, &row) in self.cells[first..].as_chunks_mut::<STRIDE>().0.iter_mut().zip(picks) {
            let row = &all[row as usize * stride..][..STRIDE];
            cells.copy_from_slice(row);
            cells[0] = row[0] & nulls;
        }
    }

    /// The bits of the first cell that stand for columns.
    fn null_mask(&self) -> u64 {
        u64::MAX.checked_shl(self.schema.width() as u32).map_or(u64::MAX, |others| !others)
    }
}
