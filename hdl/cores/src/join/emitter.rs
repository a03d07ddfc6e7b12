//! Emitter: turns hits into finds, one a cycle, and has the scanner read each matched row again.

use super::scanner::Scanner;
use super::{Hits, Payload, Place};
use crate::prelude::*;

/// The start of the next probe, or a stored row that matches the current one.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Find {
    pub is_start: bool,
    pub place: Place,
    pub payload: Payload,
}

#[derive(Default, LogicBlock)]
pub struct Emitter {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub hits: Inlet<Hits>,
    pub finds: Outlet<Find>,
    pub rereads: Signal<Out, bool>,
    pub reread: Signal<Out, Place>,
    pub payload: Signal<In, Payload>,
    lowest: Lowest,
    every_lane: Constant<Bits<64>>,
    rereading: Pipe<Find>,
    exit: Fifo<Find>,
    /// What is left of the hits in hand.
    current: DFF<Hits>,
    has_current: DFF<bool>,
    find: DFF<Find>,
    has_find: DFF<bool>,
    is_match: DFF<bool>,
    place: Signal<Local, Place>,
    remaining: Signal<Local, Bits<64>>,
}

impl Emitter {
    pub fn new(lanes: usize) -> Self {
        Self {
            lowest: Lowest::new(lanes),
            every_lane: low_bits(lanes),
            rereading: Pipe::new(Scanner::REREAD_LATENCY),
            ..Self::default()
        }
    }
}

impl Logic for Emitter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, rereading, exit);
        dff_setup!(self, clock, current, has_current, find, has_find, is_match);
        self.rereading.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        Outlet::<Find>::link(&mut self.finds, &mut self.exit.outlet);

        self.lowest.mask.next = self.current.q.val().lanes & self.every_lane.val();
        self.remaining.next = self.lowest.rest.val();
        if self.current.q.val().is_first {
            self.remaining.next = self.lowest.mask.val();
        }
        self.place.next.page = self.current.q.val().page;
        self.place.next.lane = self.lowest.index.val().get_bits::<7>(0);
        self.find.d.next.is_start = self.current.q.val().is_first;
        self.find.d.next.place = self.place.val();
        self.has_find.d.next = self.has_current.q.val() && self.exit.roomy.val();
        self.is_match.d.next = self.has_find.d.val() && !self.current.q.val().is_first;
        self.hits.ready.next =
            self.exit.roomy.val() && !(self.has_current.q.val() && self.remaining.val().any());
        if self.hits.ready.val() {
            self.current.d.next = self.hits.data.val();
            self.has_current.d.next = self.hits.valid.val();
        } else if self.exit.roomy.val() {
            self.current.d.next.is_first = false;
            self.current.d.next.lanes = self.remaining.val();
        }

        self.rereads.next = self.is_match.q.val();
        self.reread.next = self.find.q.val().place;
        self.rereading.advance.next = true;
        self.rereading.d.next = self.find.q.val();
        self.rereading.d_valid.next = self.has_find.q.val();
        self.exit.inlet.data.next = self.rereading.q.val();
        self.exit.inlet.data.next.payload = self.payload.val();
        self.exit.inlet.valid.next = self.rereading.q_valid.val();
        if self.reset.val() {
            self.has_current.d.next = false;
            self.has_find.d.next = false;
        }
    }
}
