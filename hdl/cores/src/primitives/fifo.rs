//! A queue of 16 words, in LUT RAM.
//!
//! One word a cycle, one cycle of latency. A pipeline that cannot stall may feed it, if it starts
//! a word only while `roomy` is high and has at most eight in flight.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Fifo<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub inlet: Inlet<T>,
    pub outlet: Outlet<T>,
    /// It is less than half full.
    pub roomy: Signal<Out, bool>,
    words: LutRam<T>,
    head: DFF<Bits<4>>,
    tail: DFF<Bits<4>>,
    level: DFF<Bits<5>>,
    occupied: DFF<bool>,
    pushes: Signal<Local, bool>,
    pops: Signal<Local, bool>,
}

impl<T: Synth> Logic for Fifo<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words);
        dff_setup!(self, clock, head, tail, level, occupied);
        self.inlet.ready.next = !self.level.q.val().get_bit(4);
        self.roomy.next = !self.level.q.val().get_bits::<2>(3).any();
        self.outlet.valid.next = self.occupied.q.val();
        self.outlet.data.next = self.words.read_data.val();
        self.pushes.next = self.inlet.valid.val() && !self.level.q.val().get_bit(4);
        self.pops.next = self.occupied.q.val() && self.outlet.ready.val();

        // Writing the free place on every cycle keeps `valid` off the write enables.
        self.words.writes.next = !self.level.q.val().get_bit(4);
        self.words.write_address.next = self.tail.q.val();
        self.words.write_data.next = self.inlet.data.val();
        self.words.read_address.next = self.head.q.val();

        if self.pushes.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        if self.pops.val() {
            self.head.d.next = self.head.q.val() + 1;
        }
        if self.pushes.val() && !self.pops.val() {
            self.level.d.next = self.level.q.val() + 1;
            self.occupied.d.next = true;
        } else if self.pops.val() && !self.pushes.val() {
            self.level.d.next = self.level.q.val() - 1;
            self.occupied.d.next = self.level.q.val() != 1;
        }
        if self.reset.val() {
            self.head.d.next = 0.into();
            self.tail.d.next = 0.into();
            self.level.d.next = 0.into();
            self.occupied.d.next = false;
        }
    }
}
