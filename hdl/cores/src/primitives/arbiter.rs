//! Arbiter: merges two streams, and takes turns when both have a word.
//!
//! No latency. One stream alone moves a word a cycle, and changing to the other costs a cycle at
//! most, since the grant comes from a register.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Arbiter<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub left: Inlet<T>,
    pub right: Inlet<T>,
    pub outlet: Outlet<T>,
    grants_right: DFF<bool>,
    other_waits: Signal<Local, bool>,
}

impl<T: Synth> Logic for Arbiter<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, grants_right);
        self.left.ready.next = self.outlet.ready.val() && !self.grants_right.q.val();
        self.right.ready.next = self.outlet.ready.val() && self.grants_right.q.val();
        if self.grants_right.q.val() {
            self.outlet.data.next = self.right.data.val();
            self.outlet.valid.next = self.right.valid.val();
            self.other_waits.next = self.left.valid.val();
        } else {
            self.outlet.data.next = self.left.data.val();
            self.outlet.valid.next = self.left.valid.val();
            self.other_waits.next = self.right.valid.val();
        }
        if self.other_waits.val() && (self.outlet.ready.val() || !self.outlet.valid.val()) {
            self.grants_right.d.next = !self.grants_right.q.val();
        }
        if self.reset.val() {
            self.grants_right.d.next = false;
        }
    }
}
