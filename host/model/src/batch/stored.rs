//! A batch as bytes: its count of rows, its cells and then its text. Numbers are little-endian.

use crate::{RowBatch, Schema};

const CELL_BYTES: usize = size_of::<u64>();

const _: () = assert!(cfg!(target_endian = "little"), "cells are stored as they lie in memory");

impl RowBatch {
    /// Appends its stored form.
    pub fn store(&self, bytes: &mut Vec<u8>) {
        bytes.reserve(CELL_BYTES + self.used_bytes());
        bytes.extend((self.rows as u64).to_le_bytes());
        bytes.extend_from_slice(bytemuck::cast_slice(&self.cells));
        bytes.extend_from_slice(self.text.as_bytes());
    }

    /// The batch that these bytes store, unless they cannot be one of this schema.
    pub fn load(schema: &Schema, bytes: &[u8]) -> Option<Self> {
        let (rows, bytes) = bytes.split_first_chunk()?;
        let rows = usize::try_from(u64::from_le_bytes(*rows)).ok()?;
        let (cells, text) =
            bytes.split_at_checked(rows.checked_mul(schema.stride() * CELL_BYTES)?)?;
        let cells: Vec<u64> = cells.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let text = str::from_utf8(text).ok()?;
        let is_text = |cell: u64| {
            let [start, length] = bytemuck::cast::<_, [u32; 2]>(cell).map(|it| it as usize);
            text.get(start..start + length).is_some()
        };
        let column_is_text = |&offset: &usize| {
            cells.iter().skip(offset).step_by(schema.stride()).all(|&it| is_text(it))
        };
        let is_sound = schema.text_offsets().iter().all(column_is_text);
        is_sound.then(|| Self { schema: schema.clone(), rows, cells, text: text.into() })
    }
}
