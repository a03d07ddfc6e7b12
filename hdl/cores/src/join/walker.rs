//! Walker: follows a chain from its newest page, for as long as its pages have not expired.
//!
//! It follows a link a cycle, and judges each link a cycle later. So a walk of `n` pages takes
//! `n + 1` cycles, the last of them on a link that proves to be dead.

use super::filer::Filing;
use super::{Age, LaneNumber, Link, Visit, Walk};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Walker {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub horizons: [Signal<In, Age>; 2],
    pub filing: Signal<In, Filing>,
    pub walks: Inlet<Walk>,
    pub visits: Outlet<Visit>,
    links: BlockRam<Link, 9>,
    entrance: Fifo<Walk>,
    exit: Fifo<Visit>,
    expired: Less<56>,
    last_lane: Constant<LaneNumber>,
    horizon: DFF<Age>,
    /// The page whose link the memory is giving. It is a guess unless it is the first.
    visit: DFF<Visit>,
    is_visiting: DFF<bool>,
    has_expired: DFF<bool>,
    advance: Signal<Local, bool>,
    is_real: Signal<Local, bool>,
    goes_on: Signal<Local, bool>,
}

impl Walker {
    pub fn new(lanes: usize, pages: usize) -> Self {
        Self {
            links: BlockRam::new(pages),
            last_lane: Constant::new((lanes - 1).to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Walker {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, links, entrance, exit);
        dff_setup!(self, clock, horizon, visit, is_visiting, has_expired);
        self.entrance.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        Inlet::<Walk>::link(&mut self.walks, &mut self.entrance.inlet);
        Outlet::<Visit>::link(&mut self.visits, &mut self.exit.outlet);
        self.advance.next = self.exit.inlet.ready.val();
        self.links.writes.next = self.filing.val().stores && self.filing.val().opens_page;
        self.links.write_address.next = self.filing.val().page;
        self.links.write_data.next = self.filing.val().older;
        self.links.reads.next = self.advance.val();
        self.expired.a.next = self.links.read_data.val().newest;
        self.expired.b.next = self.horizon.q.val();

        self.is_real.next =
            self.is_visiting.q.val() && (self.visit.q.val().is_first || !self.has_expired.q.val());
        self.exit.inlet.data.next = self.visit.q.val();
        self.exit.inlet.valid.next = self.is_real.val();
        self.goes_on.next = self.is_real.val() && self.visit.q.val().has_page;
        self.entrance.outlet.ready.next = self.advance.val() && !self.goes_on.val();
        self.links.read_address.next = self.entrance.outlet.data.val().page;
        if self.goes_on.val() {
            self.links.read_address.next = self.links.read_data.val().page;
        }

        if self.advance.val() {
            self.visit.d.next.page = self.links.read_address.val();
            self.visit.d.next.is_first = !self.goes_on.val();
            self.has_expired.d.next = self.expired.less.val();
            if self.goes_on.val() {
                self.is_visiting.d.next = self.links.read_data.val().exists;
                self.visit.d.next.last_lane = self.last_lane.val();
            } else {
                self.is_visiting.d.next = self.entrance.outlet.valid.val();
                self.visit.d.next.has_page = self.entrance.outlet.data.val().has_page;
                self.visit.d.next.last_lane = self.entrance.outlet.data.val().last_lane;
                self.horizon.d.next = self.horizons[0].val();
                if self.entrance.outlet.data.val().side {
                    self.horizon.d.next = self.horizons[1].val();
                }
            }
        }
        if self.reset.val() {
            self.is_visiting.d.next = false;
        }
    }
}
