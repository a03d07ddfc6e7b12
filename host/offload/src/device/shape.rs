//! Tells a record's kind and length at a glance, for loops over runs of like records.

use symbiote_abi::{Kind, Layout, Record, Word};

/// The bits of a header that hold its `kind` and its `words`.
const BITS: Word = (1 << (Kind::BITS + 3)) - 1;

#[derive(Clone, Copy)]
pub struct Shape(Word);

impl Shape {
    /// That of a record of `length` words, its header among them.
    #[inline]
    pub fn of(kind: Kind, length: usize) -> Self {
        let mut header = [0];
        Record { kind, words: (length - 1) as u8, ..Record::default() }.pack(&mut header);
        Self(header[0])
    }

    #[inline]
    pub fn fits(self, header: Word) -> bool {
        header & BITS == self.0
    }
}

/// The `row` of a header of any kind.
#[inline]
pub fn row_id(header: Word) -> u16 {
    Record::unpack(&[header & !BITS]).map_or(0, |record| record.row)
}

#[cfg(test)]
mod tests {
    use symbiote_abi::Opcode;

    use super::*;

    #[test]
    fn a_shape_is_the_kind_and_the_length_alone() {
        let (kind, opcode, mut header) = (Kind::Partial, Opcode::Sync, [0]);
        Record { kind, words: 7, opcode, row: 513, ..Record::default() }.pack(&mut header);
        let shapes =
            [(kind, 8), (kind, 4), (Kind::Row, 8)].map(|(kind, length)| Shape::of(kind, length));
        assert_eq!(shapes.map(|shape| shape.fits(header[0])), [true, false, false]);
        assert_eq!(row_id(header[0]), 513);
    }
}
