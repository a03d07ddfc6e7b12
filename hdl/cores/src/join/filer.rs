//! Filer: finds the chain that a row must search, and stores the row in its own.
//!
//! A row looks at two heads, the other side's and then its own, so it takes two cycles. It waits
//! for a row ahead of it in the same bucket, and for the allocator if it needs a page. After a
//! fence, nothing enters until that marker has left the join and taken effect.

use super::allocator::Spare;
use super::hasher::Hashed;
use super::heads::Heads;
use super::{Age, Job, LaneNumber, Link, Page, Place, Probe, StoredRow, Walk};
use crate::prelude::*;

/// The storing of one row, as the other memories hear of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Filing {
    pub stores: bool,
    /// It is the first of its page, which links to `older`.
    pub opens_page: bool,
    pub page: Page,
    pub lane: LaneNumber,
    pub side: bool,
    pub newest: Age,
    pub older: Link,
    pub row: StoredRow,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Look {
    hashed: Hashed,
    is_own: bool,
}

#[derive(Default, LogicBlock)]
pub struct Filer {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub buckets: Signal<In, Region>,
    pub horizons: [Signal<In, Age>; 2],
    pub inlet: Inlet<Hashed>,
    pub jobs: Outlet<Job>,
    pub spare: Signal<In, Spare>,
    /// It comes a cycle after the job.
    pub filing: Signal<Out, Filing>,
    pub marker_left: Signal<In, bool>,
    pub marker: Signal<In, Opcode>,
    pub pages_are_wiped: Signal<In, bool>,
    heads: Heads,
    looks: [Pipe<Look>; 3],
    as_address: Concat<Place, Bits<16>>,
    lane: Concat<LaneNumber, Bits<7>>,
    last_lane: Constant<LaneNumber>,
    looks_at_own: DFF<bool>,
    is_fenced: DFF<bool>,
    fence_has_left: DFF<bool>,
    walk: DFF<Walk>,
    filed: DFF<Filing>,
    look: Signal<Local, Look>,
    look_valid: Signal<Local, bool>,
    hashed: Signal<Local, Hashed>,
    probe: Signal<Local, Probe>,
    stamp: Signal<Local, Bits<64>>,
    link: Signal<Local, Link>,
    place: Signal<Local, Place>,
    row: Signal<Local, StoredRow>,
    waits: Signal<Local, bool>,
    acts: Signal<Local, bool>,
    is_worth_storing: Signal<Local, bool>,
    opens_page: Signal<Local, bool>,
    stores: Signal<Local, bool>,
    advance: Signal<Local, bool>,
}

impl Filer {
    pub fn new(lanes: usize, buckets: usize) -> Self {
        Self {
            heads: Heads::new(buckets),
            looks: std::array::from_fn(|_| Pipe::new(1)),
            last_lane: Constant::new((lanes - 1).to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Filer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, heads);
        dff_setup!(self, clock, looks_at_own, is_fenced, fence_has_left, walk, filed);

        // The last stage. A first look notes where the walk starts, and a second stores the row.
        self.look.next = self.looks[2].q.val();
        self.hashed.next = self.look.val().hashed;
        self.probe.next = self.hashed.val().probe;
        self.stamp.next = self.probe.val().stamp;
        self.link.next = self.heads.head.val().link;
        self.acts.next = self.looks[2].q_valid.val() && self.look.val().is_own;
        if !self.acts.val() {
            self.walk.d.next.has_page = self.link.val().exists && self.hashed.val().can_match;
            self.walk.d.next.page = self.link.val().page;
            self.walk.d.next.last_lane = self.heads.head.val().last_lane;
            self.walk.d.next.side = !self.probe.val().side;
        }
        self.is_worth_storing.next =
            self.hashed.val().can_match && !self.heads.row_is_expired.val();
        self.opens_page.next = self.is_worth_storing.val()
            && (!self.link.val().exists
                || (self.heads.head.val().last_lane == self.last_lane.val()));
        self.stores.next =
            self.is_worth_storing.val() && (!self.opens_page.val() || self.spare.val().exists);
        self.jobs.valid.next =
            self.acts.val() && !(self.opens_page.val() && self.spare.val().is_sought);
        self.advance.next = !self.acts.val() || (self.jobs.valid.val() && self.jobs.ready.val());

        self.filed.d.next.older = self.link.val();
        self.lane.parts[0].next = self.heads.head.val().last_lane + 1;
        if self.opens_page.val() {
            self.link.next.page = self.spare.val().page;
            self.lane.parts[0].next = 0.into();
        }
        if self.heads.row_is_newer.val() || !self.link.val().exists {
            self.link.next.newest = self.stamp.val().get_bits::<56>(8);
        }
        self.link.next.exists = true;
        self.heads.writes.next = self.acts.val() && self.advance.val() && self.stores.val();
        self.heads.written_chain.next.side = self.probe.val().side;
        self.heads.written_chain.next.bucket = self.hashed.val().bucket;
        self.heads.written_head.next.link = self.link.val();
        self.heads.written_head.next.last_lane = self.lane.parts[0].val();
        self.row.next.stamp = self.stamp.val();
        self.row.next.payload = self.probe.val().payload;
        self.filed.d.next.stores = self.heads.writes.val() && !self.reset.val();
        self.filed.d.next.opens_page = self.opens_page.val();
        self.filed.d.next.page = self.link.val().page;
        self.filed.d.next.lane = self.lane.parts[0].val();
        self.filed.d.next.side = self.probe.val().side;
        self.filed.d.next.newest = self.link.val().newest;
        self.filed.d.next.row = self.row.val();
        self.filing.next = self.filed.q.val();

        self.place.next.page = self.link.val().page;
        self.place.next.lane = self.lane.whole.val();
        self.as_address.parts[0].next = self.place.val();
        self.probe.next.address = self.as_address.whole.val();
        if self.stores.val() {
            self.probe.next.kind = Kind::Stored;
        } else if self.is_worth_storing.val() {
            self.probe.next.kind = Kind::Spilled;
        } else if self.probe.val().kind == Kind::Row {
            self.probe.next.kind = Kind::Passed;
        }
        self.jobs.data.next.probe = self.probe.val();
        self.jobs.data.next.walk = self.walk.q.val();

        // The first stage. Only a second look can stall, and a row does not start if one would be in
        // the last stage as its own second look enters. So `ready` need not wait for `advance`.
        self.look.next = self.looks[1].q.val();
        self.waits.next =
            self.is_fenced.q.val() || (self.looks[1].q_valid.val() && self.look.val().is_own);
        for i in 0..self.looks.len() {
            self.look.next = self.looks[i].q.val();
            self.hashed.next = self.look.val().hashed;
            if self.looks[i].q_valid.val()
                && (self.hashed.val().bucket == self.inlet.data.val().bucket)
            {
                self.waits.next = true;
            }
        }
        self.look.next.hashed = self.inlet.data.val();
        self.look.next.is_own = self.looks_at_own.q.val();
        self.look_valid.next =
            self.looks_at_own.q.val() || (self.inlet.valid.val() && !self.waits.val());
        self.inlet.ready.next = self.looks_at_own.q.val();
        if self.advance.val() {
            self.looks_at_own.d.next = self.look_valid.val() && !self.looks_at_own.q.val();
        }
        for i in 0..self.looks.len() {
            self.looks[i].clock.next = self.clock.val();
            self.looks[i].reset.next = self.reset.val();
            self.looks[i].advance.next = self.advance.val();
            self.looks[i].d.next = self.look.val();
            self.looks[i].d_valid.next = self.look_valid.val();
            self.look.next = self.looks[i].q.val();
            self.look_valid.next = self.looks[i].q_valid.val();
        }
        self.heads.reset.next = self.reset.val();
        self.heads.advance.next = self.advance.val();
        self.heads.buckets.next = self.buckets.val();
        self.heads.horizons[0].next = self.horizons[0].val();
        self.heads.horizons[1].next = self.horizons[1].val();
        self.probe.next = self.inlet.data.val().probe;
        self.heads.chain.next.side = self.probe.val().side == self.looks_at_own.q.val();
        self.heads.chain.next.bucket = self.inlet.data.val().bucket;
        self.look.next = self.looks[1].q.val();
        self.hashed.next = self.look.val().hashed;
        self.probe.next = self.hashed.val().probe;
        self.stamp.next = self.probe.val().stamp;
        self.heads.age.next = self.stamp.val().get_bits::<56>(8);

        self.heads.wipes.next = self.marker_left.val() && (self.marker.val() == Opcode::Clear);
        if self.inlet.ready.val() && self.inlet.data.val().is_fence {
            self.is_fenced.d.next = true;
        }
        if self.marker_left.val()
            && ((self.marker.val() == Opcode::Load)
                || (self.marker.val() == Opcode::Clear)
                || (self.marker.val() == Opcode::Expire))
        {
            self.fence_has_left.d.next = true;
        }
        if self.reset.val()
            || (self.fence_has_left.q.val()
                && self.pages_are_wiped.val()
                && !self.heads.is_wiping.val())
        {
            self.is_fenced.d.next = false;
            self.fence_has_left.d.next = false;
        }
        if self.reset.val() {
            self.looks_at_own.d.next = false;
        }
    }
}
