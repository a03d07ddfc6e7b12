//! Register stage: cuts every path between two ends of a stream.
//!
//! One word a cycle, one cycle of latency. It holds up to two words, so `inlet.ready` comes from a
//! register, and can serve as the `advance` of a whole pipeline.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Stage<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub inlet: Inlet<T>,
    pub outlet: Outlet<T>,
    first: DFF<T>,
    has_first: DFF<bool>,
    second: DFF<T>,
    has_second: DFF<bool>,
}

impl<T: Synth> Logic for Stage<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first, has_first, second, has_second);
        self.inlet.ready.next = !self.has_second.q.val();
        self.outlet.data.next = self.first.q.val();
        self.outlet.valid.next = self.has_first.q.val();

        if !self.has_second.q.val() {
            self.second.d.next = self.inlet.data.val();
        }
        if self.outlet.ready.val() || !self.has_first.q.val() {
            self.first.d.next = self.inlet.data.val();
            if self.has_second.q.val() {
                self.first.d.next = self.second.q.val();
            }
            self.has_first.d.next = self.has_second.q.val() || self.inlet.valid.val();
            self.has_second.d.next = false;
        } else if self.inlet.valid.val() {
            self.has_second.d.next = true;
        }
        if self.reset.val() {
            self.has_first.d.next = false;
            self.has_second.d.next = false;
        }
    }
}
