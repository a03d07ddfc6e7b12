//! Reporter: once a frame is scanned, gives the regions of both lists, and then a summary.
//!
//! Three cycles a region. It keeps the frame's counters.

use crate::prelude::*;
use crate::regions::{Found, ListIndex, Listing};

/// A word of the output stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Beat {
    pub word: Word,
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Task {
    Waiting,
    Fetching,
    Reading,
    Sending,
    Summing,
}

#[derive(Default, LogicBlock)]
pub struct Reporter {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub solid: Signal<In, Listing>,
    pub changed: Signal<In, Listing>,
    pub index: Signal<Out, ListIndex>,
    pub exposure: Signal<In, Bits<8>>,
    pub has_frame: Signal<In, bool>,
    pub refuses: Signal<In, bool>,
    /// A pixel was segmented.
    pub segmented: Signal<In, bool>,
    pub outlet: Outlet<Beat>,
    /// The summary left in the last cycle.
    pub is_answered: Signal<Out, bool>,
    finding_word: Concat<Finding, Word>,
    summary_word: Concat<Summary, Word>,
    duty: DFF<Task>,
    is_second: DFF<bool>,
    is_refused: DFF<bool>,
    place: DFF<ListIndex>,
    found: DFF<Found>,
    answered: DFF<bool>,
    regions: DFF<Bits<16>>,
    pixels: DFF<Bits<16>>,
    cycles: DFF<Bits<32>>,
    listing: Signal<Local, Listing>,
    finding: Signal<Local, Finding>,
    summary: Signal<Local, Summary>,
}

impl Reporter {
    pub fn new() -> Self {
        Self { finding_word: Concat::new(1), summary_word: Concat::new(1), ..Self::default() }
    }
}

impl Logic for Reporter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, duty, is_second, is_refused, place, found, answered);
        dff_setup!(self, clock, regions, pixels, cycles);
        self.index.next = self.place.q.val();
        self.is_answered.next = self.answered.q.val();
        if self.has_frame.val() {
            self.cycles.d.next = self.cycles.q.val() + 1;
        }
        if self.segmented.val() {
            self.pixels.d.next = self.pixels.q.val() + 1;
        }

        self.listing.next = self.solid.val();
        if self.is_second.q.val() {
            self.listing.next = self.changed.val();
        }
        self.found.d.next = self.listing.val().found;
        self.finding.next.is_summary = false;
        self.finding.next.is_changed = self.is_second.q.val();
        self.finding.next.left = self.found.q.val().left;
        self.finding.next.top = self.found.q.val().top;
        self.finding.next.right = self.found.q.val().right;
        self.finding.next.bottom = self.found.q.val().bottom;
        self.finding.next.area = self.found.q.val().area;
        self.finding_word.parts[0].next = self.finding.val();
        self.summary.next.is_summary = true;
        self.summary.next.is_refused = self.is_refused.q.val();
        self.summary.next.exposure = self.exposure.val();
        self.summary.next.regions = self.regions.q.val();
        self.summary.next.pixels = self.pixels.q.val();
        self.summary.next.cycles = self.cycles.q.val();
        self.summary_word.parts[0].next = self.summary.val();

        self.outlet.data.next.word = self.finding_word.whole.val();
        self.outlet.data.next.is_last = false;
        self.outlet.valid.next = false;
        self.answered.d.next = false;
        match self.duty.q.val() {
            Task::Waiting => {
                self.place.d.next = 0.into();
                self.is_second.d.next = false;
                self.is_refused.d.next = self.refuses.val();
                if self.refuses.val() {
                    self.duty.d.next = Task::Summing;
                } else if self.solid.val().is_complete && self.changed.val().is_complete {
                    self.duty.d.next = Task::Fetching;
                }
            }
            Task::Fetching => {
                if self.place.q.val() != self.listing.val().count {
                    self.duty.d.next = Task::Reading;
                } else if self.is_second.q.val() {
                    self.duty.d.next = Task::Summing;
                } else {
                    self.is_second.d.next = true;
                    self.place.d.next = 0.into();
                }
            }
            Task::Reading => self.duty.d.next = Task::Sending,
            Task::Sending => {
                self.outlet.valid.next = true;
                if self.outlet.ready.val() {
                    self.place.d.next = self.place.q.val() + 1;
                    self.regions.d.next = self.regions.q.val() + 1;
                    self.duty.d.next = Task::Fetching;
                }
            }
            Task::Summing => {
                // A word on offer must hold.
                self.cycles.d.next = self.cycles.q.val();
                self.outlet.valid.next = true;
                self.outlet.data.next.word = self.summary_word.whole.val();
                self.outlet.data.next.is_last = true;
                if self.outlet.ready.val() {
                    self.answered.d.next = true;
                    self.duty.d.next = Task::Waiting;
                }
            }
        }

        if self.answered.q.val() || self.reset.val() {
            self.regions.d.next = 0.into();
            self.pixels.d.next = 0.into();
            self.cycles.d.next = 0.into();
        }
        if self.reset.val() {
            self.duty.d.next = Task::Waiting;
            self.answered.d.next = false;
        }
    }
}
