//! Aggregate: sums up rows by side, pane and key, and gives the sums as partials.
//!
//! ```text
//! inlet ─ directory (which entry?) ─ accumulator (add the row) ─ outlet
//!             ▲ sweeps   │ new entries
//!             └─ roster ◀┘
//! ```
//!
//! One row a cycle, whatever the keys: each half forwards the writes that its memory has not yet
//! seen. A `Flush` or `Clear` holds the input for a cycle an entry, and about twenty more. Any other
//! token passes in fifteen cycles, and so do rows while the core is not enabled.

mod accumulator;
mod directory;
mod roster;
mod screen;
mod tally;
mod way;

use accumulator::Accumulator;
use directory::Directory;
use roster::Roster;

use crate::prelude::*;

/// The rows that add up together.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Group {
    keys: NarrowSlots,
    nulls: Bits<NARROW_SLOTS>,
    pane: Bits<7>,
    side: bool,
}

/// A place in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Entry {
    way: Bits<2>,
    set: Bits<12>,
}

/// What the accumulator does with a token.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Action {
    /// Hands it on.
    Pass,
    /// Starts the entry with it.
    Start,
    /// Adds it to the entry.
    Add,
    /// Gives it as a partial of its own.
    Lone,
    /// Gives the entry as a partial.
    Give,
}

/// A token, and where the directory has put it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Placed {
    token: Token,
    action: Action,
    entry: Entry,
}

/// An order from the roster to the directory.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Sweep {
    /// Empty the entry, and give its partial.
    gives: bool,
    /// Empty every way of the set.
    wipes: bool,
    way: Bits<2>,
    set: Bits<12>,
}

#[derive(Default, LogicBlock)]
pub struct Aggregate {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, AggregateProgram>,
    /// The panes that a `Flush` names.
    pub argument: Signal<In, Word>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Outcome>,
    pub pulse: Signal<Out, Pulse>,
    entrance: Pipe<Token>,
    directory: Directory,
    roster: Roster,
    accumulator: Accumulator,
    exit: Fifo<Outcome>,
    advance: Signal<Local, bool>,
    takes: Signal<Local, bool>,
    given: Signal<Local, Token>,
}

impl Aggregate {
    pub fn new(sets: usize, partial_rows: usize) -> Self {
        Self {
            entrance: Pipe::new(1),
            directory: Directory::new(sets),
            roster: Roster::new(sets),
            accumulator: Accumulator::new(sets, partial_rows),
            ..Self::default()
        }
    }
}

impl Logic for Aggregate {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entrance, directory, roster, accumulator, exit);
        self.entrance.reset.next = self.reset.val();
        self.directory.reset.next = self.reset.val();
        self.roster.reset.next = self.reset.val();
        self.accumulator.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        Outlet::<Outcome>::link(&mut self.outlet, &mut self.exit.outlet);
        self.advance.next = self.exit.inlet.ready.val();
        self.directory.advance.next = self.advance.val();
        self.roster.advance.next = self.advance.val();
        self.accumulator.advance.next = self.advance.val();

        self.takes.next = self.advance.val() && !self.roster.holds.val();
        self.inlet.ready.next = self.takes.val();
        self.entrance.advance.next = self.takes.val();
        self.entrance.d.next = self.inlet.data.val();
        self.entrance.d_valid.next = self.inlet.valid.val();

        self.roster.setup.next = self.setup.val();
        self.roster.panes.next = self.argument.val();
        self.roster.arrives.next = self.inlet.valid.val();
        self.roster.arriving.next = self.inlet.data.val();
        self.roster.placed.next = self.directory.placed.val();
        self.roster.placed_valid.next = self.directory.placed_valid.val();

        self.directory.setup.next = self.setup.val();
        self.directory.token.next = self.entrance.q.val();
        self.directory.valid.next = self.entrance.q_valid.val() && !self.roster.holds.val();
        self.directory.sweep.next = self.roster.sweep.val();

        self.accumulator.folds.next = self.setup.val().folds;
        self.accumulator.placed.next = self.directory.placed.val();
        self.accumulator.valid.next = self.directory.placed_valid.val();
        self.exit.inlet.data.next = self.accumulator.outcome.val();
        self.exit.inlet.valid.next = self.accumulator.gives.val();

        self.given.next = self.accumulator.outcome.val().token;
        self.pulse.next.busy = self.setup.val().enabled
            && self.advance.val()
            && (self.entrance.q_valid.val() || self.roster.holds.val());
        self.pulse.next.took = self.setup.val().enabled
            && self.takes.val()
            && self.entrance.q_valid.val()
            && (self.entrance.q.val().kind == Kind::Row);
        self.pulse.next.gave = self.advance.val()
            && self.accumulator.gives.val()
            && ((self.given.val().kind == Kind::Partial)
                || (self.given.val().kind == Kind::LonePartial));
    }
}
