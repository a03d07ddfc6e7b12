//! Interval join: stores each row, and pairs it with the stored rows of the other side.
//!
//! ```text
//! inlet ─ hasher ─ filer ─┬─ walker ─ scanner ─ emitter ─ outlet
//!                    │    └─────────────┘ │ ▲ reads the matches again
//!                allocator             lanes
//! ```
//!
//! Rows lie in pages, one a lane. A bucket and side chain their pages from newest to oldest, and
//! each link carries the newest time behind it, so a page expires without being touched.
//!
//! Each row gives `Stored`, `Spilled` or `Passed`, and then its pairs. A row takes a cycle for each
//! page of its chain and one more, or for each page and each pair if that is longer, and never less
//! than two. `Load`, `Clear` and `Expire` hold the input until all rows before them have left.

mod allocator;
mod emitter;
mod filer;
mod hasher;
mod heads;
mod lane;
mod pairing;
mod reach;
mod scanner;
mod walker;

use allocator::Allocator;
use emitter::Emitter;
use filer::Filer;
use hasher::Hasher;
use pairing::Pairing;
use scanner::Scanner;
use walker::Walker;

use crate::prelude::*;

type Page = Bits<9>;
type LaneNumber = Bits<6>;
/// A time without its low eight bits, so that a link fits two block RAMs. A page is judged by
/// these, and so may outlive its rows by 255 ns.
type Age = Bits<56>;

/// What is stored with a row besides its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Payload {
    fields: NarrowSlots,
    nulls: Bits<NARROW_SLOTS>,
    pane: Bits<7>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct StoredRow {
    stamp: Bits<64>,
    payload: Payload,
}

/// An arriving row, or any other token.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Probe {
    stamp: Bits<64>,
    payload: Payload,
    side: bool,
    kind: Kind,
    opcode: Opcode,
    row: Bits<16>,
    address: Bits<16>,
}

/// The newest page of a chain, or the next older one.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Link {
    exists: bool,
    page: Page,
    /// No row of that page, or of an older one, has a later time.
    newest: Age,
}

/// Where a probe's walk starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Walk {
    has_page: bool,
    page: Page,
    last_lane: LaneNumber,
    side: bool,
}

/// A page to compare with a probe. Every probe has at least one visit, even if it has no page.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Visit {
    is_first: bool,
    has_page: bool,
    page: Page,
    last_lane: LaneNumber,
}

/// The lanes of a page that match a probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Hits {
    is_first: bool,
    page: Page,
    lanes: Bits<64>,
}

/// A stored row's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Place {
    lane: Bits<7>,
    page: Page,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Job {
    probe: Probe,
    walk: Walk,
}

#[derive(Default, LogicBlock)]
pub struct Join {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, JoinProgram>,
    /// The `Horizons` of an `Expire`.
    pub argument: Signal<In, Word>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Token>,
    pub pulse: Signal<Out, Pulse>,
    /// The stored rows that were compared in this cycle.
    pub comparisons: Signal<Out, Bits<7>>,
    hasher: Hasher,
    filer: Filer,
    allocator: Allocator,
    jobs: Fork<Job>,
    walker: Walker,
    scanner: Scanner,
    emitter: Emitter,
    pairing: Pairing,
    horizons: [DFF<Age>; 2],
    /// A marker that left in the last cycle.
    has_left: DFF<bool>,
    opcode: DFF<Opcode>,
    leaves: Signal<Local, bool>,
}

impl Join {
    pub fn new(lanes: usize, pages: usize, buckets: usize) -> Self {
        Self {
            hasher: Hasher::new(),
            filer: Filer::new(lanes, buckets),
            allocator: Allocator::new(pages),
            walker: Walker::new(lanes, pages),
            scanner: Scanner::new(lanes, pages),
            emitter: Emitter::new(lanes),
            ..Self::default()
        }
    }
}

impl Logic for Join {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, hasher, filer, allocator, jobs, walker, scanner, emitter, pairing);
        dff_setup!(self, clock, has_left, opcode);
        self.hasher.reset.next = self.reset.val();
        self.filer.reset.next = self.reset.val();
        self.allocator.reset.next = self.reset.val();
        self.jobs.reset.next = self.reset.val();
        self.walker.reset.next = self.reset.val();
        self.scanner.reset.next = self.reset.val();
        self.emitter.reset.next = self.reset.val();
        self.pairing.reset.next = self.reset.val();
        self.hasher.setup.next = self.setup.val();
        self.filer.buckets.next = self.setup.val().buckets;
        self.allocator.pages.next = self.setup.val().pages;
        self.scanner.setup.next = self.setup.val();
        self.pairing.setup.next = self.setup.val();

        self.hasher.inlet.data.next = self.inlet.data.val();
        self.hasher.inlet.valid.next = self.inlet.valid.val();
        self.inlet.ready.next = self.hasher.inlet.ready.val();
        Outlet::<hasher::Hashed>::join(&mut self.hasher.outlet, &mut self.filer.inlet);
        Outlet::<Job>::join(&mut self.filer.jobs, &mut self.jobs.inlet);
        self.walker.walks.data.next = self.jobs.left.data.val().walk;
        self.walker.walks.valid.next = self.jobs.left.valid.val();
        self.jobs.left.ready.next = self.walker.walks.ready.val();
        self.scanner.probes.data.next = self.jobs.right.data.val().probe;
        self.scanner.probes.valid.next = self.jobs.right.valid.val();
        self.jobs.right.ready.next = self.scanner.probes.ready.val();
        Outlet::<Visit>::join(&mut self.walker.visits, &mut self.scanner.visits);
        Outlet::<Hits>::join(&mut self.scanner.hits, &mut self.emitter.hits);
        Outlet::<Probe>::join(&mut self.scanner.started, &mut self.pairing.probes);
        Outlet::<emitter::Find>::join(&mut self.emitter.finds, &mut self.pairing.finds);
        self.outlet.data.next = self.pairing.outlet.data.val();
        self.outlet.valid.next = self.pairing.outlet.valid.val();
        self.pairing.outlet.ready.next = self.outlet.ready.val();

        self.filer.spare.next = self.allocator.spare.val();
        self.allocator.filing.next = self.filer.filing.val();
        self.walker.filing.next = self.filer.filing.val();
        self.scanner.filing.next = self.filer.filing.val();
        self.scanner.rereads.next = self.emitter.rereads.val();
        self.scanner.reread.next = self.emitter.reread.val();
        self.emitter.payload.next = self.scanner.payload.val();

        // A marker takes effect as it leaves, when no row is left that the change could disturb.
        self.leaves.next = self.pairing.outlet.valid.val() && self.outlet.ready.val();
        self.has_left.d.next =
            self.leaves.val() && (self.pairing.outlet.data.val().kind == Kind::Reply);
        self.opcode.d.next = self.pairing.outlet.data.val().opcode;
        for i in 0..2_usize {
            self.horizons[i].clock.next = self.clock.val();
            self.horizons[i].d.next = self.horizons[i].q.val();
            if self.has_left.q.val() && (self.opcode.q.val() == Opcode::Expire) {
                self.horizons[i].d.next = self.argument.val().get_bits::<56>(64 * i + 8);
            }
            self.filer.horizons[i].next = self.horizons[i].q.val();
            self.allocator.horizons[i].next = self.horizons[i].q.val();
            self.walker.horizons[i].next = self.horizons[i].q.val();
        }
        self.filer.marker_left.next = self.has_left.q.val();
        self.filer.marker.next = self.opcode.q.val();
        self.filer.pages_are_wiped.next = !self.allocator.is_wiping.val();
        self.allocator.marker_left.next = self.has_left.q.val();
        self.allocator.marker.next = self.opcode.q.val();

        self.comparisons.next = self.scanner.comparisons.val();
        self.pulse.next.took = self.inlet.valid.val()
            && self.hasher.inlet.ready.val()
            && (self.inlet.data.val().kind == Kind::Row);
        self.pulse.next.gave =
            self.leaves.val() && (self.pairing.outlet.data.val().kind == Kind::Row);
        self.pulse.next.busy = self.outlet.ready.val()
            && (self.hasher.outlet.valid.val()
                || self.walker.visits.valid.val()
                || self.emitter.finds.valid.val());
    }
}
