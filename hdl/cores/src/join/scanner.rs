//! Scanner: compares a probe with a whole page each cycle.
//!
//! The lanes fill much of the chip, so no stall signal crosses them: a page starts only when there
//! is room for its hits, which are queued five cycles later. A second read of a matched row goes
//! ahead of any page, and its `payload` appears [`Scanner::REREAD_LATENCY`] cycles later.

use super::filer::Filing;
use super::lane::Lane;
use super::reach::Reach;
use super::{Hits, LaneNumber, Page, Payload, Place, Probe, Visit};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Scanner {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, JoinProgram>,
    pub filing: Signal<In, Filing>,
    /// One probe for each first visit. It is handed on to `started`.
    pub probes: Inlet<Probe>,
    pub visits: Inlet<Visit>,
    pub started: Outlet<Probe>,
    /// Every first visit, and any other that has a match.
    pub hits: Outlet<Hits>,
    pub rereads: Signal<In, bool>,
    pub reread: Signal<In, Place>,
    pub payload: Signal<Out, Payload>,
    pub comparisons: Signal<Out, Bits<7>>,
    lanes: Vec<Lane>,
    reach: Reach,
    waiting: Fifo<Probe>,
    scanning: Fifo<Probe>,
    exit: Fifo<Hits>,
    reading: Pipe<Visit>,
    comparing: Pipe<Visit>,
    matched: Concat<bool, Bits<64>>,
    last_lane: Concat<LaneNumber, Bits<7>>,
    reread_lane: Delay<Bits<7>>,
    payloads: Gather<Payload>,
    page: DFF<Page>,
    filled: DFF<Bits<64>>,
    hit_lanes: DFF<Bits<64>>,
    compared: DFF<Bits<7>>,
    every_lane: Constant<Bits<64>>,
    starts: Signal<Local, bool>,
}

impl Scanner {
    pub const REREAD_LATENCY: usize = 4;

    pub fn new(lanes: usize, pages: usize) -> Self {
        Self {
            lanes: (0..lanes).map(|number| Lane::new(number, pages)).collect(),
            reading: Pipe::new(2),
            comparing: Pipe::new(3),
            matched: Concat::new(lanes),
            reread_lane: Delay::new(3),
            every_lane: low_bits(lanes),
            payloads: Gather::new(lanes),
            ..Self::default()
        }
    }
}

impl Logic for Scanner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            reach,
            waiting,
            scanning,
            exit,
            reading,
            comparing,
            reread_lane,
            payloads
        );
        dff_setup!(self, clock, page, filled, hit_lanes, compared);
        self.waiting.reset.next = self.reset.val();
        self.scanning.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        self.reading.reset.next = self.reset.val();
        self.comparing.reset.next = self.reset.val();
        Inlet::<Probe>::link(&mut self.probes, &mut self.waiting.inlet);
        Outlet::<Probe>::link(&mut self.started, &mut self.scanning.outlet);
        Outlet::<Hits>::link(&mut self.hits, &mut self.exit.outlet);

        self.visits.ready.next = self.exit.roomy.val()
            && !self.rereads.val()
            && (!self.visits.data.val().is_first
                || (self.waiting.outlet.valid.val() && self.scanning.inlet.ready.val()));
        self.reading.advance.next = true;
        self.reading.d.next = self.visits.data.val();
        self.reading.d_valid.next = self.visits.valid.val() && self.visits.ready.val();
        self.starts.next = self.reading.d_valid.val() && self.visits.data.val().is_first;
        self.waiting.outlet.ready.next = self.starts.val();
        self.scanning.inlet.data.next = self.waiting.outlet.data.val();
        self.scanning.inlet.valid.next = self.starts.val();
        self.reach.setup.next = self.setup.val();
        self.reach.probe.next = self.waiting.outlet.data.val();
        // Earlier pages have passed the first stage, so the probe may load before its page starts.
        self.reach.is_new.next = self.visits.valid.val() && self.visits.data.val().is_first;
        self.page.d.next = self.visits.data.val().page;
        if self.rereads.val() {
            self.page.d.next = self.reread.val().page;
        }

        self.filled.d.next = 0.into();
        self.compared.d.next = 0.into();
        self.last_lane.parts[0].next = self.reading.q.val().last_lane;
        if self.reading.q_valid.val() && self.reading.q.val().has_page {
            self.filled.d.next = self.every_lane.val()
                & !((self.every_lane.val() << 1) << self.last_lane.whole.val());
            self.compared.d.next = self.last_lane.whole.val() + 1;
        }
        self.comparisons.next = self.compared.q.val();
        for i in 0..self.lanes.len() {
            self.lanes[i].clock.next = self.clock.val();
            self.lanes[i].stores.next = self.filing.val().stores;
            self.lanes[i].stored_lane.next = self.filing.val().lane;
            self.lanes[i].stored_page.next = self.filing.val().page;
            self.lanes[i].stored_row.next = self.filing.val().row;
            self.lanes[i].page.next = self.page.q.val();
            self.lanes[i].window.next = self.reach.window.val();
            self.lanes[i].is_filled.next = self.filled.q.val().get_bit(i);
            self.matched.parts[i].next = self.lanes[i].is_hit.val();
            self.payloads.options[i].next = self.lanes[i].payload.val();
        }
        self.reread_lane.advance.next = true;
        self.reread_lane.d.next = self.reread.val().lane;
        self.payloads.index.next = self.reread_lane.q.val();
        self.payload.next = self.payloads.chosen.val();

        self.comparing.advance.next = true;
        self.comparing.d.next = self.reading.q.val();
        self.comparing.d_valid.next = self.reading.q_valid.val();
        self.hit_lanes.d.next = self.matched.whole.val();
        self.exit.inlet.data.next.is_first = self.comparing.q.val().is_first;
        self.exit.inlet.data.next.page = self.comparing.q.val().page;
        self.exit.inlet.data.next.lanes = self.hit_lanes.q.val();
        self.exit.inlet.valid.next = self.comparing.q_valid.val()
            && (self.comparing.q.val().is_first || self.hit_lanes.q.val().any());
    }
}
