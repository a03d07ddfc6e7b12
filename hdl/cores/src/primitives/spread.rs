//! Spreads a hash evenly over a region of any length, with no division.
//!
//! The index appears two moves after the hash, at the end of an adder.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Spread {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub region: Signal<In, Region>,
    pub hash: Signal<In, Bits<16>>,
    pub index: Signal<Out, Bits<12>>,
    mixer: Constant<Bits<16>>,
    count: Concat<Bits<12>, Bits<16>>,
    mixed: DFF<Bits<32>>,
    scaled: DFF<Bits<32>>,
}

impl Spread {
    /// `mixer` is an odd number. Spreads with different mixers place one hash independently.
    pub fn new(mixer: u16) -> Self {
        let mixer = Constant::new(mixer.to_bits());
        Self { mixer, ..Self::default() }
    }
}

impl Logic for Spread {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mixed, scaled);
        self.count.parts[0].next = self.region.val().count;
        if self.advance.val() {
            self.mixed.d.next = self.hash.val() * self.mixer.val();
            self.scaled.d.next = self.mixed.q.val().get_bits::<16>(0) * self.count.whole.val();
        }
        self.index.next = self.region.val().first + self.scaled.q.val().get_bits::<12>(16);
    }
}
