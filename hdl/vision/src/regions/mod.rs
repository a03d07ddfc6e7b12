//! Regions: cleans one raw mask, finds its 8-connected regions, and lists those that are not tiny.
//!
//! One dot a cycle, whatever the mask. The list has room for every region that a frame can have,
//! in the raster order of their last pixels. `host/vision/src/regions.rs` is the same in software.

mod labeller;
mod majority;
mod piece;
mod runs;
mod stack;

use labeller::Labeller;
use majority::Majority;
use symbiote_vision_abi::{MAX_REGIONS, MIN_AREA};

use crate::prelude::*;

pub type ListIndex = Bits<11>;

const _: () = assert!(MAX_REGIONS < 1 << 11);

/// A whole region.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Found {
    pub left: Coordinate,
    pub top: Coordinate,
    pub right: Coordinate,
    pub bottom: Coordinate,
    pub area: Bits<16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Listing {
    /// The region at the last cycle's `index`.
    pub found: Found,
    pub count: ListIndex,
    /// For one cycle: the frame has ended.
    pub is_complete: bool,
}

#[derive(Default, LogicBlock)]
pub struct Regions {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub dot: Signal<In, Dot>,
    pub index: Signal<In, ListIndex>,
    pub listing: Signal<Out, Listing>,
    pub empties: Signal<In, bool>,
    majority: Majority,
    labeller: Labeller,
    list: BlockRam<Found, 11>,
    min_area: Constant<Bits<16>>,
    count: DFF<ListIndex>,
    found: DFF<Found>,
    keeps: DFF<bool>,
    ended: DFF<bool>,
}

impl Regions {
    pub fn new() -> Self {
        Self {
            majority: Majority::new(),
            labeller: Labeller::new(),
            list: BlockRam::new(MAX_REGIONS),
            min_area: constant(MIN_AREA.into()),
            ..Self::default()
        }
    }
}

impl Logic for Regions {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, majority, labeller, list);
        dff_setup!(self, clock, count, found, keeps, ended);
        self.majority.reset.next = self.reset.val();
        self.labeller.reset.next = self.reset.val();
        self.majority.raw.next = self.dot.val();
        self.labeller.dot.next = self.majority.cleaned.val();

        self.found.d.next = self.labeller.found.val();
        self.keeps.d.next =
            self.labeller.finds.val() && (self.labeller.found.val().area >= self.min_area.val());
        self.ended.d.next = self.labeller.ends.val();
        self.list.writes.next = self.keeps.q.val();
        self.list.write_address.next = self.count.q.val();
        self.list.write_data.next = self.found.q.val();
        if self.keeps.q.val() {
            self.count.d.next = self.count.q.val() + 1;
        }

        self.list.reads.next = true;
        self.list.read_address.next = self.index.val();
        self.listing.next.found = self.list.read_data.val();
        self.listing.next.count = self.count.q.val();
        self.listing.next.is_complete = self.ended.q.val();
        if self.empties.val() || self.reset.val() {
            self.count.d.next = 0.into();
            self.keeps.d.next = false;
            self.ended.d.next = false;
        }
    }
}
