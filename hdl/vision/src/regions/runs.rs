//! Runs: puts beside each dot what the labeller noted of the row above.
//!
//! One dot a cycle, two cycles of latency. A note must come at least a cycle before the dot of the
//! next row that reads it.

use super::piece::{Patch, RunId};
use crate::prelude::*;

/// One column of this row and the one above.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Slice {
    pub valid: bool,
    pub x: Coordinate,
    pub y: Coordinate,
    pub ends_frame: bool,
    pub here: bool,
    pub above: bool,
    pub starts_here: bool,
    pub starts_above: bool,
    /// If a run starts above: whether it is its piece's first, which has the patch, and its last.
    pub is_first: bool,
    pub is_last: bool,
    pub patch: Patch,
}

/// Says that two runs of a row are, or are not, the outermost of their piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Note {
    pub valid: bool,
    pub is_odd_row: bool,
    pub first_run: RunId,
    pub last_run: RunId,
    pub are_outermost: bool,
    pub patch: Patch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Opening {
    is_first: bool,
    patch: Patch,
}

/// One bit, as a word of block RAM, which must be a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Flag {
    is_set: bool,
    unstored: bool,
}

/// Each table has a half for even rows, and one for odd rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Entry {
    run: RunId,
    is_odd_row: bool,
}

#[derive(Default, LogicBlock)]
pub struct Runs {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub dot: Signal<In, Dot>,
    pub note: Signal<In, Note>,
    pub slice: Signal<Out, Slice>,
    row: BlockRam<Flag, 8>,
    openings: BlockRam<Opening, 8>,
    closings: BlockRam<Flag, 8>,
    read_at: Concat<Entry, Bits<8>>,
    first_at: Concat<Entry, Bits<8>>,
    last_at: Concat<Entry, Bits<8>>,
    reading: DFF<Dot>,
    made: DFF<Slice>,
    x: Signal<Local, Coordinate>,
    y: Signal<Local, Coordinate>,
    entry: Signal<Local, Entry>,
    above: Signal<Local, bool>,
}

impl Runs {
    pub fn new() -> Self {
        Self {
            row: BlockRam::new(256).narrowed(1),
            openings: BlockRam::new(256),
            closings: BlockRam::new(256).narrowed(1),
            ..Self::default()
        }
    }
}

impl Logic for Runs {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, row, openings, closings);
        dff_setup!(self, clock, reading, made);
        self.x.next = self.dot.val().x;
        self.y.next = self.dot.val().y;
        self.entry.next.run = self.x.val().get_bits::<7>(1);
        self.entry.next.is_odd_row = !self.y.val().get_bit(0);
        self.read_at.parts[0].next = self.entry.val();
        self.row.reads.next = true;
        self.row.read_address.next = self.x.val();
        self.openings.reads.next = true;
        self.openings.read_address.next = self.read_at.whole.val();
        self.closings.reads.next = true;
        self.closings.read_address.next = self.read_at.whole.val();
        self.reading.d.next = self.dot.val();

        self.row.writes.next = self.reading.q.val().valid;
        self.row.write_address.next = self.reading.q.val().x;
        self.row.write_data.next.is_set = self.reading.q.val().is_set;
        self.row.write_data.next.unstored = false;
        self.above.next = self.row.read_data.val().is_set && (self.reading.q.val().y != 0);
        self.made.d.next.valid = self.reading.q.val().valid;
        self.made.d.next.x = self.reading.q.val().x;
        self.made.d.next.y = self.reading.q.val().y;
        self.made.d.next.ends_frame = self.reading.q.val().is_last;
        self.made.d.next.starts_here = self.reading.q.val().is_set && !self.made.q.val().here;
        self.made.d.next.starts_above = self.above.val() && !self.made.q.val().above;
        self.made.d.next.is_first = self.openings.read_data.val().is_first;
        self.made.d.next.is_last = self.closings.read_data.val().is_set;
        self.made.d.next.patch = self.openings.read_data.val().patch;
        if self.reading.q.val().valid {
            self.made.d.next.here = self.reading.q.val().is_set;
            self.made.d.next.above = self.above.val();
        }
        self.slice.next = self.made.q.val();

        self.entry.next.is_odd_row = self.note.val().is_odd_row;
        self.entry.next.run = self.note.val().first_run;
        self.first_at.parts[0].next = self.entry.val();
        self.entry.next.run = self.note.val().last_run;
        self.last_at.parts[0].next = self.entry.val();
        self.openings.writes.next = self.note.val().valid;
        self.openings.write_address.next = self.first_at.whole.val();
        self.openings.write_data.next.is_first = self.note.val().are_outermost;
        self.openings.write_data.next.patch = self.note.val().patch;
        self.closings.writes.next = self.note.val().valid;
        self.closings.write_address.next = self.last_at.whole.val();
        self.closings.write_data.next.is_set = self.note.val().are_outermost;
        self.closings.write_data.next.unstored = false;

        if self.reset.val() {
            self.reading.d.next.valid = false;
            self.made.d.next.valid = false;
            self.made.d.next.here = false;
            self.made.d.next.above = false;
        }
    }
}
