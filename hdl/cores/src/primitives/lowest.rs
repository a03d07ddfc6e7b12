//! Finds the lowest set bit of a mask. No latency.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Lowest {
    /// Only the bits that [`Lowest::new`] counts may be set.
    pub mask: Signal<In, Bits<64>>,
    /// The number of that bit, or zero if there is none.
    pub index: Signal<Out, Bits<8>>,
    /// The mask without that bit.
    pub rest: Signal<Out, Bits<64>>,
    others: Concat<bool, Bits<64>>,
    seen: Signal<Local, bool>,
}

impl Lowest {
    pub fn new(bits: usize) -> Self {
        Self { others: Concat::new(bits), ..Self::default() }
    }
}

impl Logic for Lowest {
    #[hdl_gen]
    fn update(&mut self) {
        self.index.next = 0.into();
        self.seen.next = false;
        for i in 0..self.others.parts.len() {
            if self.mask.val().get_bit(i) && !self.seen.val() {
                self.index.next = self.index.val() | i.to_bits();
            }
            self.others.parts[i].next = self.mask.val().get_bit(i) && self.seen.val();
            self.seen.next = self.seen.val() || self.mask.val().get_bit(i);
        }
        self.rest.next = self.others.whole.val();
    }
}
