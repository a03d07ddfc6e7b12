//! Roster: lists the entries in use, so that a `Flush` costs a cycle for each and not for each set.
//!
//! It also times the sweeps. When a `Flush` or `Clear` reaches the aggregate's entrance, it holds
//! the marker there until the directory is empty, sweeps, and lets the directory empty again.

use super::{Action, Entry, Placed, Sweep};
use crate::prelude::*;

/// A place in the list. A table's list starts at the number of its first entry.
type Line = Bits<14>;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Listing {
    pane: Bits<7>,
    entry: Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Listing,
    Emptying,
    Flushing,
    Clearing,
    Finishing,
}

#[derive(Default, LogicBlock)]
pub struct Roster {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, AggregateProgram>,
    pub panes: Signal<In, Word>,
    /// The token that enters the entrance, unless `holds`.
    pub arriving: Signal<In, Token>,
    pub arrives: Signal<In, bool>,
    pub holds: Signal<Out, bool>,
    pub placed: Signal<In, Placed>,
    pub placed_valid: Signal<In, bool>,
    pub sweep: Signal<Out, Sweep>,
    listings: BlockRam<Listing, 14>,
    /// Where each table's list ends.
    ends: LutRam<Line>,
    first_line: Concat<Entry, Line>,
    reading: Pipe<bool>,
    wiper: Tour,
    phase: DFF<Phase>,
    is_holding: DFF<bool>,
    clears: DFF<bool>,
    /// The moves left to wait.
    waits: DFF<Bits<4>>,
    line: DFF<Line>,
    old_end: DFF<Line>,
    read: DFF<Listing>,
    judged: DFF<Listing>,
    survives: DFF<bool>,
    order: DFF<Sweep>,
    sets: Signal<Local, Region>,
    token: Signal<Local, Token>,
    entry: Signal<Local, Entry>,
    appends: Signal<Local, bool>,
    is_flushed: Signal<Local, bool>,
}

impl Roster {
    pub fn new(sets: usize) -> Self {
        Self {
            listings: BlockRam::new(sets * WAYS).narrowed(7 + clog2(sets * WAYS)),
            reading: Pipe::new(2),
            ..Self::default()
        }
    }
}

impl Logic for Roster {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, listings, ends, reading, wiper);
        dff_setup!(self, clock, phase, is_holding, clears, waits, line, old_end);
        dff_setup!(self, clock, read, judged, survives, order);
        self.holds.next = self.is_holding.q.val();
        self.sweep.next = self.order.q.val();
        self.sets.next = self.setup.val().sets;
        self.entry.next.way = 0.into();
        self.entry.next.set = self.sets.val().first;
        self.first_line.parts[0].next = self.entry.val();

        // A flush rewrites the list behind itself, with the entries that survive.
        self.token.next = self.placed.val().token;
        self.entry.next = self.placed.val().entry;
        self.listings.write_data.next.pane = self.token.val().pane;
        if self.survives.q.val() {
            self.entry.next = self.judged.q.val().entry;
            self.listings.write_data.next.pane = self.judged.q.val().pane;
        }
        self.listings.write_data.next.entry = self.entry.val();
        self.appends.next = self.advance.val()
            && (self.survives.q.val()
                || (self.placed_valid.val() && (self.placed.val().action == Action::Start)));
        self.ends.read_address.next = self.setup.val().table;
        self.ends.write_address.next = self.setup.val().table;
        self.ends.writes.next = self.appends.val();
        self.ends.write_data.next = self.ends.read_data.val() + 1;
        self.listings.writes.next = self.appends.val();
        self.listings.write_address.next = self.ends.read_data.val();
        self.listings.reads.next = self.advance.val();
        self.listings.read_address.next = self.line.q.val();
        self.reading.reset.next = self.reset.val();
        self.reading.advance.next = self.advance.val();
        self.reading.d.next = false;
        self.reading.d_valid.next =
            (self.phase.q.val() == Phase::Flushing) && (self.line.q.val() != self.old_end.q.val());
        self.wiper.reset.next = self.reset.val();
        self.wiper.advance.next = self.advance.val();
        self.wiper.region.next = self.sets.val();
        self.wiper.starts.next = false;
        self.is_flushed.next = self.panes.val().get_bit(self.read.q.val().pane.index());
        self.entry.next = self.read.q.val().entry;

        if self.advance.val() {
            self.read.d.next = self.listings.read_data.val();
            self.judged.d.next = self.read.q.val();
            self.survives.d.next = self.reading.q_valid.val() && !self.is_flushed.val();
            self.order.d.next.gives = self.reading.q_valid.val() && self.is_flushed.val();
            self.order.d.next.wipes = false;
            self.order.d.next.way = self.entry.val().way;
            self.order.d.next.set = self.entry.val().set;
            self.waits.d.next = self.waits.q.val() - 1;
            match self.phase.q.val() {
                Phase::Listing => {
                    self.clears.d.next = self.arriving.val().opcode == Opcode::Clear;
                    self.waits.d.next = 9.into();
                    if self.setup.val().enabled
                        && self.arrives.val()
                        && (self.arriving.val().kind == Kind::Reply)
                        && (self.clears.d.val() || (self.arriving.val().opcode == Opcode::Flush))
                    {
                        self.phase.d.next = Phase::Emptying;
                        self.is_holding.d.next = true;
                    }
                }
                Phase::Emptying => {
                    self.line.d.next = self.first_line.whole.val();
                    self.old_end.d.next = self.ends.read_data.val();
                    if self.waits.q.val() == 0 {
                        self.ends.writes.next = true;
                        self.ends.write_data.next = self.first_line.whole.val();
                        self.phase.d.next = Phase::Flushing;
                        if self.clears.q.val() {
                            self.wiper.starts.next = true;
                            self.phase.d.next = Phase::Clearing;
                        }
                    }
                }
                Phase::Flushing => {
                    self.line.d.next = self.line.q.val() + 1;
                    self.waits.d.next = 4.into();
                    if !self.reading.d_valid.val() {
                        self.phase.d.next = Phase::Finishing;
                    }
                }
                Phase::Clearing => {
                    self.order.d.next.wipes = self.wiper.is_running.val();
                    self.order.d.next.set = self.wiper.item.val();
                    self.waits.d.next = 4.into();
                    if !self.wiper.is_running.val() {
                        self.phase.d.next = Phase::Finishing;
                    }
                }
                _ => {
                    if self.waits.q.val() == 0 {
                        self.phase.d.next = Phase::Listing;
                        self.is_holding.d.next = false;
                    }
                }
            }
        }
        if self.reset.val() {
            self.phase.d.next = Phase::Listing;
            self.is_holding.d.next = false;
            self.survives.d.next = false;
            self.order.d.next.gives = false;
            self.order.d.next.wipes = false;
        }
    }
}
