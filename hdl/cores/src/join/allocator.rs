//! Allocator: keeps one free page ready for the filer.
//!
//! A page is free once its newest row is behind the horizon. The allocator looks for one in turn, a
//! page a cycle, while the filer works. Pages come free only at an `Expire`, so after a whole lap
//! since the last it gives up, and rows that need a page spill.

use super::filer::Filing;
use super::{Age, Page};
use crate::prelude::*;

/// What the allocator has for the filer.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Spare {
    pub exists: bool,
    /// There is none yet, but there may be one soon.
    pub is_sought: bool,
    pub page: Page,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Tenancy {
    is_used: bool,
    side: bool,
    newest: Age,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Candidate {
    page: Page,
    /// A row entered it as it was read, so it is in use, and what was read means nothing.
    is_written: bool,
}

#[derive(Default, LogicBlock)]
pub struct Allocator {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub pages: Signal<In, Region>,
    pub horizons: [Signal<In, Age>; 2],
    pub filing: Signal<In, Filing>,
    /// It goes stale for a cycle after it is taken, while `filing` is on its way.
    pub spare: Signal<Out, Spare>,
    pub marker_left: Signal<In, bool>,
    pub marker: Signal<In, Opcode>,
    pub is_wiping: Signal<Out, bool>,
    tenancies: BlockRam<Tenancy, 9>,
    expired: [Less<56>; 2],
    wiper: Tour,
    candidates: Pipe<Candidate>,
    cursor: DFF<Page>,
    last_page: DFF<Bits<12>>,
    /// The pages that are still to be judged in this lap.
    unjudged: DFF<Bits<12>>,
    tenancy: DFF<Tenancy>,
    is_free: DFF<bool>,
    state: DFF<Spare>,
    first_page: Signal<Local, Bits<12>>,
    restarts: Signal<Local, bool>,
}

impl Allocator {
    pub fn new(pages: usize) -> Self {
        Self { tenancies: BlockRam::new(pages), candidates: Pipe::new(3), ..Self::default() }
    }
}

impl Logic for Allocator {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tenancies, wiper, candidates);
        dff_setup!(self, clock, cursor, last_page, unjudged, tenancy, is_free, state);
        self.wiper.reset.next = self.reset.val();
        self.wiper.region.next = self.pages.val();
        self.wiper.advance.next = true;
        self.wiper.starts.next = self.marker_left.val() && (self.marker.val() == Opcode::Clear);
        self.is_wiping.next = self.wiper.is_running.val();
        self.tenancies.writes.next = self.filing.val().stores || self.wiper.is_running.val();
        self.tenancies.write_address.next = self.filing.val().page;
        if self.wiper.is_running.val() {
            self.tenancies.write_address.next = self.wiper.item.val().get_bits::<9>(0);
        }
        self.tenancies.write_data.next.is_used = !self.wiper.is_running.val();
        self.tenancies.write_data.next.side = self.filing.val().side;
        self.tenancies.write_data.next.newest = self.filing.val().newest;

        self.first_page.next = self.pages.val().first;
        self.last_page.d.next = self.first_page.val() + self.pages.val().count - 1;
        self.tenancies.reads.next = true;
        self.tenancies.read_address.next = self.cursor.q.val();
        self.candidates.advance.next = true;
        self.candidates.d_valid.next = true;
        self.candidates.d.next.page = self.cursor.q.val();
        self.candidates.d.next.is_written =
            self.filing.val().stores && (self.filing.val().page == self.cursor.q.val());
        self.cursor.d.next = self.cursor.q.val() + 1;
        if self.cursor.q.val() == self.last_page.q.val().get_bits::<9>(0) {
            self.cursor.d.next = self.first_page.val().get_bits::<9>(0);
        }
        self.tenancy.d.next = self.tenancies.read_data.val();
        for i in 0..2_usize {
            self.expired[i].a.next = self.tenancy.q.val().newest;
            self.expired[i].b.next = self.horizons[i].val();
        }
        self.is_free.d.next = !self.tenancy.q.val().is_used
            || (self.expired[0].less.val() && !self.tenancy.q.val().side)
            || (self.expired[1].less.val() && self.tenancy.q.val().side);

        // Each search starts at the last page found, with nothing left over from the one before.
        self.spare.next = self.state.q.val();
        self.restarts.next = !self.state.q.val().is_sought;
        if self.state.q.val().is_sought && self.candidates.q_valid.val() {
            self.unjudged.d.next = self.unjudged.q.val() - 1;
            self.state.d.next.page = self.candidates.q.val().page;
            self.state.d.next.exists = self.is_free.q.val() && !self.candidates.q.val().is_written;
            self.state.d.next.is_sought = !self.state.d.val().exists && self.unjudged.q.val().any();
            if self.state.d.val().exists {
                self.unjudged.d.next = self.unjudged.q.val();
            }
        }
        if self.filing.val().stores && self.filing.val().opens_page {
            self.state.d.next.exists = false;
            self.state.d.next.is_sought = true;
        }
        if self.marker_left.val() && (self.marker.val() == Opcode::Expire) {
            self.unjudged.d.next = self.pages.val().count;
            self.state.d.next = self.state.q.val();
            self.state.d.next.is_sought = !self.state.q.val().exists;
            self.restarts.next = true;
        }
        if self.reset.val()
            || (self.marker_left.val()
                && ((self.marker.val() == Opcode::Load) || (self.marker.val() == Opcode::Clear)))
        {
            self.state.d.next.exists = false;
            self.state.d.next.is_sought = false;
            self.state.d.next.page = self.first_page.val().get_bits::<9>(0);
        }
        self.candidates.reset.next = self.restarts.val();
        if self.restarts.val() {
            self.cursor.d.next = self.state.q.val().page;
        }
    }
}
