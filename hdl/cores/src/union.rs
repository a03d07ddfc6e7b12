//! Union: makes the rows of two inputs one stream.
//!
//! Both inputs arrive on one link, and the filter/map has routed each side's columns to the same
//! slots. What is left is to forget the side, so that the aggregate groups the rows together.
//! One row a cycle, no latency.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Union {
    pub enabled: Signal<In, bool>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Token>,
    pub pulse: Signal<Out, Pulse>,
    moves_row: Signal<Local, bool>,
}

impl Logic for Union {
    #[hdl_gen]
    fn update(&mut self) {
        self.outlet.data.next = self.inlet.data.val();
        self.outlet.data.next.side = self.inlet.data.val().side && !self.enabled.val();
        self.outlet.valid.next = self.inlet.valid.val();
        self.inlet.ready.next = self.outlet.ready.val();

        self.moves_row.next = self.inlet.valid.val()
            && self.outlet.ready.val()
            && (self.inlet.data.val().kind == Kind::Row);
        self.pulse.next.took = self.moves_row.val();
        self.pulse.next.gave = self.moves_row.val();
        self.pulse.next.busy = self.moves_row.val();
    }
}
