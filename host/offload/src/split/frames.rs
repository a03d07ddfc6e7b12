//! Writes columns as Arrow buffers, straight into the commands that the device reads.
//!
//! Each column takes the narrowest width that holds the parcel's values, and has a validity bitmap
//! only if one of them is NULL.

use std::ops::Range;

use arrow_buffer::BooleanBufferBuilder;
use bytemuck::Pod;
use symbiote_abi::{
    ColumnShape, Command, FRAME_ROWS, FRAME_WORDS, Layout, Opcode, SLOTS, Tag, Word,
};

use crate::device::Commands;

/// The rows that the fabric unpacks at once. Frames of whole tiles waste no cycle, and start their
/// bitmaps on a byte.
const TILE_ROWS: usize = 16;
const TAGS: ColumnShape = ColumnShape { present: true, size: 0, nullable: false };

#[derive(Default)]
pub struct Frames {
    columns: [Column; SLOTS],
}

struct Column {
    shape: ColumnShape,
    values: Values,
    validity: BooleanBufferBuilder,
}

/// A number for each row. That of a NULL is zero.
#[derive(Default)]
pub struct Values {
    pub numbers: Vec<i64>,
    /// The rows that are NULL, in order.
    pub nulls: Vec<usize>,
}

impl Values {
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.nulls.clear();
    }

    /// Takes the values at these places of `other`.
    pub fn set_to(&mut self, other: &Self, places: impl Iterator<Item = usize> + Clone) {
        self.clear();
        self.numbers.extend(places.clone().map(|place| other.numbers[place]));
        if !other.nulls.is_empty() {
            let nulls =
                places.enumerate().filter(|(_, place)| other.nulls.binary_search(place).is_ok());
            self.nulls.extend(nulls.map(|(row, _)| row));
        }
    }
}

impl Default for Column {
    fn default() -> Self {
        Self {
            shape: ColumnShape::default(),
            values: Values::default(),
            validity: BooleanBufferBuilder::new(0),
        }
    }
}

impl Frames {
    pub fn values(&mut self, slot: usize) -> &mut Values {
        &mut self.columns[slot].values
    }

    /// Finds the shape of a slot's column, once its values are set.
    pub fn shape(&mut self, slot: usize) {
        let Column { shape, values, validity } = &mut self.columns[slot];
        let nullable = !values.nulls.is_empty();
        if nullable {
            validity.truncate(0);
            validity.append_n(values.numbers.len(), true);
            values.nulls.iter().for_each(|&row| validity.set_bit(row, false));
        }
        let magnitudes = values.numbers.iter().fold(0, |all, value| all | (value ^ (value << 1)));
        let bits = (64 - magnitudes.leading_zeros()).max(1);
        let size = bits.div_ceil(8).next_power_of_two().ilog2() as u8;
        *shape = ColumnShape { present: true, size, nullable };
    }

    /// Writes the columns that have been set, as frames of one row for each tag.
    pub fn write(&self, tags: &[u8], commands: &mut Commands) {
        let columns = self.columns.each_ref().map(|column| column.shape);
        let has_tags = tags.iter().fold(0, |all, tag| all | tag) != 0;
        let shapes = || columns.into_iter().chain(has_tags.then_some(TAGS));
        let words = |rows| shapes().flat_map(|shape| shape.words(rows)).sum();
        let fits = |rows: &usize| words(*rows) <= FRAME_WORDS;
        let most_rows = FRAME_ROWS.min(tags.len().next_multiple_of(TILE_ROWS));
        let most_rows =
            (TILE_ROWS..=most_rows).rev().step_by(TILE_ROWS).find(fits).unwrap_or(TILE_ROWS);

        for first in (0..tags.len()).step_by(most_rows) {
            let rows = first..tags.len().min(first + most_rows);
            let (opcode, count) = (Opcode::Rows, rows.len() as u16);
            let command = Command { opcode, rows: count, columns, has_tags, ..Command::default() };
            commands.with_body(command, words(rows.len()), |mut body| {
                let present = self.columns.iter().filter(|column| column.shape.present);
                present.for_each(|column| column.write(rows.clone(), &mut body));
                if has_tags {
                    append(&mut body, tags[rows.clone()].iter().copied());
                }
            });
        }
    }
}

impl Column {
    fn write(&self, rows: Range<usize>, body: &mut &mut [Word]) {
        if self.shape.nullable {
            let bitmap = &self.validity.as_slice()[rows.start / 8..rows.end.div_ceil(8)];
            append(body, bitmap.iter().copied());
        }
        let values = self.values.numbers[rows].iter();
        match self.shape.size {
            0 => append(body, values.map(|&value| value as i8)),
            1 => append(body, values.map(|&value| value as i16)),
            2 => append(body, values.map(|&value| value as i32)),
            _ => append(body, values.copied()),
        }
    }
}

/// Writes one Arrow buffer, padded to whole words, and moves the start of `body` past it.
fn append<T: Pod>(body: &mut &mut [Word], values: impl ExactSizeIterator<Item = T>) {
    let words = (values.len() * size_of::<T>()).div_ceil(size_of::<Word>());
    let buffer = body.split_off_mut(..words).expect("the body has room for every buffer");
    buffer[words - 1] = 0;
    let places: &mut [T] = bytemuck::cast_slice_mut(buffer);
    places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}

#[inline]
pub fn tag_byte(tag: Tag) -> u8 {
    let mut word = [0];
    tag.pack(&mut word);
    word[0] as u8
}

#[cfg(test)]
mod tests {
    use arrow_buffer::{BooleanBuffer, Buffer, ScalarBuffer};
    use symbiote_device::Pool;

    use super::*;

    #[test]
    fn arrow_reads_a_column_where_it_lies_in_the_command() {
        let (mut frames, mut commands) = (Frames::default(), Commands::new(&Pool::default()));
        *frames.values(5) = Values { numbers: vec![-128, 0, 128], nulls: vec![1] };
        frames.shape(5);
        frames.write(&[0; 3], &mut commands);

        let blocks = commands.finish();
        let command = Command::unpack(blocks[0].words()).unwrap();
        let stream = Buffer::from(bytemuck::cast_slice::<_, u8>(blocks[0].words()));
        assert_eq!(command.columns[5], ColumnShape { present: true, size: 1, nullable: true });
        let validity = BooleanBuffer::new(stream.slice(16), 0, 3);
        assert_eq!(validity.iter().collect::<Vec<_>>(), [true, false, true]);
        assert_eq!(ScalarBuffer::<i16>::new(stream.slice(32), 0, 3)[..], [-128, 0, 128]);
    }
}
