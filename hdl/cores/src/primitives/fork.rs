//! Fork: gives each word to two readers, which may take it in different cycles.
//!
//! No latency. The word leaves `inlet` once both have it.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Fork<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub inlet: Inlet<T>,
    pub left: Outlet<T>,
    pub right: Outlet<T>,
    left_has_it: DFF<bool>,
    right_has_it: DFF<bool>,
    left_done: Signal<Local, bool>,
    right_done: Signal<Local, bool>,
}

impl<T: Synth> Logic for Fork<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, left_has_it, right_has_it);
        self.left.data.next = self.inlet.data.val();
        self.right.data.next = self.inlet.data.val();
        self.left.valid.next = self.inlet.valid.val() && !self.left_has_it.q.val();
        self.right.valid.next = self.inlet.valid.val() && !self.right_has_it.q.val();
        self.left_done.next = self.left_has_it.q.val() || self.left.ready.val();
        self.right_done.next = self.right_has_it.q.val() || self.right.ready.val();
        self.inlet.ready.next = self.left_done.val() && self.right_done.val();

        if self.inlet.valid.val() {
            self.left_has_it.d.next = self.left_done.val() && !self.right_done.val();
            self.right_has_it.d.next = self.right_done.val() && !self.left_done.val();
        }
        if self.reset.val() {
            self.left_has_it.d.next = false;
            self.right_has_it.d.next = false;
        }
    }
}
