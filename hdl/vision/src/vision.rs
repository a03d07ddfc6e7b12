//! The vision core: frames come in on one AXI-Stream port, and their regions leave on another.
//!
//! It works on one frame at a time. Between the scanner and the lists nothing ever stalls: a gap in
//! the input travels as a bubble, and the lists have room for all that a frame can hold.

use crate::background::Background;
use crate::prelude::*;
use crate::regions::Regions;
use crate::reporter::{Beat, Reporter};
use crate::scanner::Scanner;

#[derive(Default, LogicBlock)]
pub struct Vision {
    pub aclk: Signal<In, Clock>,
    pub aresetn: Signal<In, bool>,
    pub s_axis_tdata: Signal<In, Word>,
    pub s_axis_tvalid: Signal<In, bool>,
    pub s_axis_tready: Signal<Out, bool>,
    pub m_axis_tdata: Signal<Out, Word>,
    pub m_axis_tvalid: Signal<Out, bool>,
    pub m_axis_tready: Signal<In, bool>,
    pub m_axis_tlast: Signal<Out, bool>,
    entry: Stage<Word>,
    scanner: Scanner,
    background: Background,
    solid: Regions,
    changed: Regions,
    reporter: Reporter,
    exit: Stage<Beat>,
    reset: DFF<bool>,
}

impl Vision {
    pub fn new() -> Self {
        Self {
            scanner: Scanner::new(),
            background: Background::new(),
            solid: Regions::new(),
            changed: Regions::new(),
            reporter: Reporter::new(),
            ..Self::default()
        }
    }
}

impl Logic for Vision {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, aclk, entry, scanner, background, solid, changed, reporter, exit);
        dff_setup!(self, aclk, reset);
        self.reset.d.next = !self.aresetn.val();
        self.entry.reset.next = self.reset.q.val();
        self.scanner.reset.next = self.reset.q.val();
        self.background.reset.next = self.reset.q.val();
        self.solid.reset.next = self.reset.q.val();
        self.changed.reset.next = self.reset.q.val();
        self.reporter.reset.next = self.reset.q.val();
        self.exit.reset.next = self.reset.q.val();

        self.entry.inlet.data.next = self.s_axis_tdata.val();
        self.entry.inlet.valid.next = self.s_axis_tvalid.val();
        self.s_axis_tready.next = self.entry.inlet.ready.val();
        Outlet::<Word>::join(&mut self.entry.outlet, &mut self.scanner.inlet);
        self.scanner.is_metered.next = self.background.is_metered.val();
        self.scanner.is_answered.next = self.reporter.is_answered.val();

        self.background.probe.next = self.scanner.probe.val();
        self.background.probes.next = self.scanner.probes.val();
        self.background.restart.next = self.scanner.restart.val();
        self.background.tuning.next = self.scanner.tuning.val();
        self.solid.dot.next = self.background.solid.val();
        self.changed.dot.next = self.background.changed.val();

        self.solid.empties.next = self.reporter.is_answered.val();
        self.solid.index.next = self.reporter.index.val();
        self.changed.empties.next = self.reporter.is_answered.val();
        self.changed.index.next = self.reporter.index.val();
        self.reporter.solid.next = self.solid.listing.val();
        self.reporter.changed.next = self.changed.listing.val();
        self.reporter.exposure.next = self.background.exposure.val();
        self.reporter.has_frame.next = self.scanner.has_frame.val();
        self.reporter.refuses.next = self.scanner.refuses.val();
        self.reporter.segmented.next = self.background.segmented.val();

        Outlet::<Beat>::join(&mut self.reporter.outlet, &mut self.exit.inlet);
        self.m_axis_tdata.next = self.exit.outlet.data.val().word;
        self.m_axis_tlast.next = self.exit.outlet.data.val().is_last;
        self.m_axis_tvalid.next = self.exit.outlet.valid.val();
        self.exit.outlet.ready.next = self.m_axis_tready.val();
    }
}
