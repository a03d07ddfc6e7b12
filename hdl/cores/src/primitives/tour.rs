//! Tour: counts through a region once, an item a cycle, from the cycle after `starts`.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Tour {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub region: Signal<In, Region>,
    pub starts: Signal<In, bool>,
    /// It stays on its item while this is low.
    pub advance: Signal<In, bool>,
    pub item: Signal<Out, Bits<12>>,
    pub is_running: Signal<Out, bool>,
    current: DFF<Bits<12>>,
    remaining: DFF<Bits<12>>,
    running: DFF<bool>,
}

impl Logic for Tour {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, current, remaining, running);
        self.item.next = self.current.q.val();
        self.is_running.next = self.running.q.val();
        if self.starts.val() {
            self.current.d.next = self.region.val().first;
            self.remaining.d.next = self.region.val().count;
            self.running.d.next = true;
        } else if self.advance.val() && self.running.q.val() {
            self.current.d.next = self.current.q.val() + 1;
            self.remaining.d.next = self.remaining.q.val() - 1;
            self.running.d.next = self.remaining.q.val() != 1;
        }
        if self.reset.val() {
            self.running.d.next = false;
        }
    }
}
