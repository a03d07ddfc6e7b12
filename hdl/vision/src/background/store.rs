//! Store: a memo for each pixel, in banks of block RAM.
//!
//! One read and one write a cycle. The banks lie all over the chip, so each has a register before
//! its write port and after its read port.

use symbiote_vision_abi::MAX_PIXELS;

use super::Memo;
use crate::prelude::*;

const BANK_MEMOS: usize = 1 << 13;

#[derive(Default, LogicBlock)]
pub struct Store {
    pub clock: Signal<In, Clock>,
    pub read_address: Signal<In, Address>,
    pub read_data: Signal<Out, Memo>,
    pub writes: Signal<In, bool>,
    pub write_address: Signal<In, Address>,
    pub write_data: Signal<In, Memo>,
    banks: Vec<BlockRam<Memo, 15>>,
    enables: Vec<DFF<bool>>,
    fetched: Vec<DFF<Memo>>,
    bank: Delay<Bits<2>>,
    chosen: DFF<Memo>,
    place: DFF<Address>,
    memo: DFF<Memo>,
}

impl Store {
    /// The cycles from an address to its memo.
    pub const LATENCY: usize = 3;

    pub fn new() -> Self {
        let banks = MAX_PIXELS.div_ceil(BANK_MEMOS);
        Self {
            banks: (0..banks).map(|_| BlockRam::new(BANK_MEMOS)).collect(),
            enables: several(banks),
            fetched: several(banks),
            bank: Delay::new(Self::LATENCY - 1),
            ..Self::default()
        }
    }
}

impl Logic for Store {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank);
        dff_setup!(self, clock, chosen, place, memo);
        self.read_data.next = self.chosen.q.val();
        self.bank.advance.next = true;
        self.bank.d.next = self.read_address.val().get_bits::<2>(13);
        self.place.d.next = self.write_address.val();
        self.memo.d.next = self.write_data.val();
        for i in 0..self.banks.len() {
            self.enables[i].clock.next = self.clock.val();
            self.enables[i].d.next = self.writes.val()
                && (self.write_address.val().get_bits::<2>(13) == i.to_bits::<2>());
            self.banks[i].clock.next = self.clock.val();
            self.banks[i].writes.next = self.enables[i].q.val();
            self.banks[i].write_address.next = self.place.q.val();
            self.banks[i].write_data.next = self.memo.q.val();
            self.banks[i].reads.next = true;
            self.banks[i].read_address.next = self.read_address.val();
            self.fetched[i].clock.next = self.clock.val();
            self.fetched[i].d.next = self.banks[i].read_data.val();
            if self.bank.q.val() == i.to_bits::<2>() {
                self.chosen.d.next = self.fetched[i].q.val();
            }
        }
    }
}
