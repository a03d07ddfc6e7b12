//! The cyclic redundancy check of a whole word at once, from a state of zero. No latency.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Crc<const DATA: usize, const WIDTH: usize> {
    pub data: Signal<In, Bits<DATA>>,
    pub crc: Signal<Out, Bits<WIDTH>>,
    /// For each bit of the result, the bits of the data whose parity it is.
    taps: Vec<Constant<Bits<DATA>>>,
    parities: Concat<bool, Bits<WIDTH>>,
}

impl<const DATA: usize, const WIDTH: usize> Crc<DATA, WIDTH> {
    /// `polynomial` is in reflected form, and bit 0 of the data enters first.
    pub fn new(polynomial: u32) -> Self {
        let shift = |state: u32| (state >> 1) ^ ((state & 1) * polynomial);
        let response = |bit: usize| (bit..DATA).fold(1, |state, _| shift(state));
        let taps_of = |output: usize| {
            let tap =
                |taps: Bits<DATA>, bit| taps.replace_bit(bit, response(bit) >> output & 1 == 1);
            Constant::new((0..DATA).fold(Bits::default(), tap))
        };
        Self { taps: (0..WIDTH).map(taps_of).collect(), ..Self::default() }
    }
}

impl<const DATA: usize> Crc<DATA, 16> {
    /// CRC-16-CCITT. Keys that differ only within 16 neighbouring bits never share a hash.
    pub fn hash() -> Self {
        Self::new(0x8408)
    }
}

impl<const DATA: usize, const WIDTH: usize> Logic for Crc<DATA, WIDTH> {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..WIDTH {
            self.parities.parts[i].next = (self.data.val() & self.taps[i].val()).xor();
        }
        self.crc.next = self.parities.whole.val();
    }
}
