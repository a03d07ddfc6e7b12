//! Holds one column of two tiles, and reads a value from one while the other is filled.
//!
//! A value appears, sign-extended, two moves after its row's number.

use super::{Delivery, Target};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Narrowing {
    size: Bits<2>,
    first_byte: Bits<3>,
    is_null: bool,
}

#[derive(Default, LogicBlock)]
pub struct Column {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub delivers: Signal<In, bool>,
    pub delivery: Signal<In, Delivery>,
    pub word: Signal<In, Word>,
    pub validity: Signal<In, Bits<16>>,
    /// These three come a move early, so that the address of the values comes from a register.
    pub shape: Signal<In, ColumnShape>,
    pub half: Signal<In, bool>,
    pub row: Signal<In, Bits<4>>,
    pub value: Signal<Out, Bits<64>>,
    pub is_null: Signal<Out, bool>,
    values: LutRam<Word>,
    bitmaps: LutRam<Bits<16>>,
    number: Constant<Bits<4>>,
    widened_row: Concat<Bits<4>, Bits<7>>,
    from_byte: SignExtend<8, 64>,
    from_short: SignExtend<16, 64>,
    from_int: SignExtend<32, 64>,
    read_shape: DFF<ColumnShape>,
    read_half: DFF<bool>,
    read_row: DFF<Bits<4>>,
    /// Where the value starts among the tile's bytes.
    offset: DFF<Bits<7>>,
    long: DFF<Bits<64>>,
    narrowing: DFF<Narrowing>,
    is_mine: Signal<Local, bool>,
    index: Signal<Local, Bits<8>>,
    first_byte: Signal<Local, Bits<3>>,
    int_part: Signal<Local, Bits<32>>,
    short_part: Signal<Local, Bits<16>>,
}

impl Column {
    pub fn new(number: usize) -> Self {
        Self { number: Constant::new(number.to_bits()), ..Self::default() }
    }
}

impl Logic for Column {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, values, bitmaps);
        dff_setup!(self, clock, read_shape, read_half, read_row, offset, long, narrowing);
        self.is_mine.next =
            self.delivers.val() && (self.delivery.val().column == self.number.val());
        self.index.next = self.delivery.val().index;
        self.values.writes.next =
            self.is_mine.val() && (self.delivery.val().target == Target::Values);
        self.values.write_address.next = self.index.val().get_bits::<4>(0) & 7;
        self.values.write_data.next = self.word.val();
        self.bitmaps.writes.next =
            self.is_mine.val() && (self.delivery.val().target == Target::Validity);
        self.bitmaps.write_address.next = 0.into();
        self.bitmaps.write_data.next = self.validity.val();
        if self.delivery.val().half {
            self.values.write_address.next = self.index.val().get_bits::<4>(0) | 8;
            self.bitmaps.write_address.next = 8.into();
        }
        self.values.read_address.next = self.offset.q.val().get_bits::<4>(3) >> 1;
        self.bitmaps.read_address.next = 0.into();
        if self.read_half.q.val() {
            self.values.read_address.next = (self.offset.q.val().get_bits::<4>(3) >> 1) | 8;
            self.bitmaps.read_address.next = 8.into();
        }

        self.widened_row.parts[0].next = self.row.val();
        if self.advance.val() {
            self.read_shape.d.next = self.shape.val();
            self.read_half.d.next = self.half.val();
            self.read_row.d.next = self.row.val();
            self.offset.d.next = self.widened_row.whole.val() << self.shape.val().size;

            self.long.d.next = self.values.read_data.val().get_bits::<64>(0);
            if self.offset.q.val().get_bit(3) {
                self.long.d.next = self.values.read_data.val().get_bits::<64>(64);
            }
            self.narrowing.d.next.size = self.read_shape.q.val().size;
            self.narrowing.d.next.first_byte = self.offset.q.val().get_bits::<3>(0);
            self.narrowing.d.next.is_null = self.read_shape.q.val().nullable
                && !self.bitmaps.read_data.val().get_bit(self.read_row.q.val().index());
        }

        self.first_byte.next = self.narrowing.q.val().first_byte;
        self.int_part.next = self.long.q.val().get_bits::<32>(0);
        if self.first_byte.val().get_bit(2) {
            self.int_part.next = self.long.q.val().get_bits::<32>(32);
        }
        self.short_part.next = self.int_part.val().get_bits::<16>(0);
        if self.first_byte.val().get_bit(1) {
            self.short_part.next = self.int_part.val().get_bits::<16>(16);
        }
        self.from_byte.narrow.next = self.short_part.val().get_bits::<8>(0);
        if self.first_byte.val().get_bit(0) {
            self.from_byte.narrow.next = self.short_part.val().get_bits::<8>(8);
        }
        self.from_short.narrow.next = self.short_part.val();
        self.from_int.narrow.next = self.int_part.val();
        if self.narrowing.q.val().size == 0 {
            self.value.next = self.from_byte.wide.val();
        } else if self.narrowing.q.val().size == 1 {
            self.value.next = self.from_short.wide.val();
        } else if self.narrowing.q.val().size == 2 {
            self.value.next = self.from_int.wide.val();
        } else {
            self.value.next = self.long.q.val();
        }
        self.is_null.next = self.narrowing.q.val().is_null;
    }
}
