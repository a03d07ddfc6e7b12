//! Unpack: turns the columns of a frame into rows.
//!
//! It fetches one tile from the ring while it reads out the one before, so a tile takes the longer
//! of its words and its rows, in cycles. Everything moves only while `outlet` is ready.

use super::column::Column;
use super::tiler::Burst;
use super::{Delivery, RingPlace, Target, Tile};
use crate::prelude::*;

/// The row that is being read out.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Cursor {
    tile: Tile,
    half: bool,
    row: Bits<4>,
}

#[derive(Default, LogicBlock)]
pub struct Unpack {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub bursts: Inlet<Burst>,
    pub outlet: Outlet<Token>,
    pub read_place: Signal<Out, RingPlace>,
    pub reads: Signal<Out, bool>,
    pub read_data: Signal<In, Word>,
    pub freed: Signal<Out, RingPlace>,
    /// A word of the ring, for a column or for the mailbox.
    pub delivers: Signal<Out, bool>,
    pub delivery: Signal<Out, Delivery>,
    pub word: Signal<Out, Word>,
    /// The marker that last filled the mailbox has left the fabric.
    pub retires: Signal<In, bool>,
    columns: Vec<Column>,
    shapes: Split<Bits<32>, ColumnShape>,
    as_tag: Split<Bits<64>, Tag>,
    tag_shape: Constant<ColumnShape>,
    widened_index: Concat<Bits<8>, RingPlace>,
    eighths: Select<Bits<16>, 3>,
    wide: Concat<Bits<64>, WideSlots>,
    narrow: Concat<Bits<32>, NarrowSlots>,
    nulls: Concat<bool, Bits<SLOTS>>,
    deliveries: Pipe<Delivery>,
    early: Pipe<Cursor>,
    tiles: Pipe<Tile>,
    exit: Pipe<Token>,
    index: DFF<Bits<8>>,
    fetched: DFF<Word>,
    frees: DFF<RingPlace>,
    mailbox_is_full: DFF<bool>,
    cursor: DFF<Cursor>,
    is_reading: DFF<bool>,
    row_id: DFF<Bits<16>>,
    advance: Signal<Local, bool>,
    tile: Signal<Local, Tile>,
    reader_is_done: Signal<Local, bool>,
    ends_burst: Signal<Local, bool>,
    ends_tile: Signal<Local, bool>,
    needs_mailbox: Signal<Local, bool>,
    fetches: Signal<Local, bool>,
    tag: Signal<Local, Tag>,
}

impl Unpack {
    pub fn new() -> Self {
        Self {
            columns: (0..=SLOTS).map(Column::new).collect(),
            eighths: Select::new(8),
            deliveries: Pipe::new(2),
            early: Pipe::new(1),
            tiles: Pipe::new(2),
            exit: Pipe::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Unpack {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, deliveries, early, tiles, exit);
        dff_setup!(self, clock, index, fetched, frees, mailbox_is_full, cursor, is_reading, row_id);
        self.advance.next = self.outlet.ready.val();
        self.deliveries.reset.next = self.reset.val();
        self.deliveries.advance.next = self.advance.val();
        self.early.reset.next = self.reset.val();
        self.early.advance.next = self.advance.val();
        self.tiles.reset.next = self.reset.val();
        self.tiles.advance.next = self.advance.val();
        self.exit.reset.next = self.reset.val();
        self.exit.advance.next = self.advance.val();

        // The last word of a tile waits for the last row of the tile before, and then they swap.
        self.tile.next = self.cursor.q.val().tile;
        self.reader_is_done.next =
            !self.is_reading.q.val() || (self.cursor.q.val().row == self.tile.val().last_row);
        self.ends_burst.next = self.index.q.val() == self.bursts.data.val().last_index;
        self.ends_tile.next = self.ends_burst.val() && self.bursts.data.val().ends_tile;
        self.needs_mailbox.next = (self.bursts.data.val().target == Target::Argument)
            || (self.bursts.data.val().target == Target::Program);
        self.fetches.next = self.bursts.valid.val()
            && (self.reader_is_done.val() || !self.ends_tile.val())
            && !(self.needs_mailbox.val() && self.mailbox_is_full.q.val());
        self.bursts.ready.next = self.advance.val() && self.fetches.val() && self.ends_burst.val();
        self.widened_index.parts[0].next = self.index.q.val();
        self.read_place.next = self.bursts.data.val().first + self.widened_index.whole.val();
        self.reads.next = self.advance.val();
        self.freed.next = self.frees.q.val();
        self.deliveries.d_valid.next = self.fetches.val();
        self.deliveries.d.next.target = self.bursts.data.val().target;
        self.deliveries.d.next.column = self.bursts.data.val().column;
        self.deliveries.d.next.eighth = self.bursts.data.val().eighth;
        self.deliveries.d.next.half = !self.cursor.q.val().half;
        self.deliveries.d.next.index = self.index.q.val();
        if self.retires.val() {
            self.mailbox_is_full.d.next = false;
        }
        if self.advance.val() {
            self.fetched.d.next = self.read_data.val();
            self.cursor.d.next.row = self.cursor.q.val().row + 1;
            self.is_reading.d.next = !self.reader_is_done.val();
            if self.fetches.val() {
                self.index.d.next = self.index.q.val() + 1;
                if self.ends_burst.val() {
                    self.index.d.next = 0.into();
                    self.frees.d.next = self.bursts.data.val().frees;
                }
                if self.ends_tile.val() {
                    self.is_reading.d.next = true;
                    self.cursor.d.next.tile = self.bursts.data.val().tile;
                    self.cursor.d.next.half = !self.cursor.q.val().half;
                    self.cursor.d.next.row = 0.into();
                    if self.needs_mailbox.val() {
                        self.mailbox_is_full.d.next = true;
                    }
                }
            }
        }
        // A stalled word is written again and again, which keeps `advance` off the write enables.
        self.delivers.next = self.deliveries.q_valid.val();
        self.delivery.next = self.deliveries.q.val();
        self.word.next = self.fetched.q.val();
        for i in 0..8_usize {
            self.eighths.options[i].next = self.fetched.q.val().get_bits::<16>(16 * i);
        }
        self.eighths.index.next = self.deliveries.q.val().eighth;

        self.early.d.next = self.cursor.q.val();
        self.early.d_valid.next = self.is_reading.q.val();
        self.tile.next = self.early.q.val().tile;
        self.tiles.d.next = self.tile.val();
        self.tiles.d_valid.next = self.early.q_valid.val();
        self.shapes.whole.next = self.tile.val().columns;
        for i in 0..self.columns.len() {
            self.columns[i].clock.next = self.clock.val();
            self.columns[i].advance.next = self.advance.val();
            self.columns[i].delivers.next = self.delivers.val();
            self.columns[i].delivery.next = self.deliveries.q.val();
            self.columns[i].word.next = self.fetched.q.val();
            self.columns[i].validity.next = self.eighths.chosen.val();
            self.columns[i].half.next = self.early.q.val().half;
            self.columns[i].row.next = self.early.q.val().row;
        }
        self.columns[8].shape.next = self.tag_shape.val();
        for i in 0..SLOTS {
            self.columns[i].shape.next = self.shapes.parts[i].val();
            self.nulls.parts[i].next = self.columns[i].is_null.val();
        }
        for i in 0..WIDE_SLOTS {
            self.wide.parts[i].next = self.columns[i].value.val();
            self.narrow.parts[i].next = self.columns[i + 4].value.val().get_bits::<32>(0);
        }
        self.as_tag.whole.next = 0.into();
        if self.tiles.q.val().has_tags {
            self.as_tag.whole.next = self.columns[8].value.val();
        }
        self.tag.next = self.as_tag.parts[0].val();

        self.exit.d_valid.next = self.tiles.q_valid.val();
        self.exit.d.next.wide = self.wide.whole.val();
        self.exit.d.next.narrow = self.narrow.whole.val();
        self.exit.d.next.row = self.row_id.q.val();
        self.exit.d.next.address = 0.into();
        self.exit.d.next.wide_nulls = self.nulls.whole.val().get_bits::<4>(0);
        self.exit.d.next.narrow_nulls = self.nulls.whole.val().get_bits::<4>(4);
        self.exit.d.next.kind = self.tiles.q.val().kind;
        self.exit.d.next.opcode = self.tiles.q.val().opcode;
        self.exit.d.next.side = self.tag.val().side;
        self.exit.d.next.pane = self.tag.val().pane;
        if self.advance.val() && self.tiles.q_valid.val() {
            if self.tiles.q.val().kind == Kind::Row {
                self.row_id.d.next = self.row_id.q.val() + 1;
            } else if self.tiles.q.val().opcode == Opcode::Sync {
                self.row_id.d.next = 0.into();
            }
        }
        self.outlet.data.next = self.exit.q.val();
        self.outlet.valid.next = self.exit.q_valid.val();

        if self.reset.val() {
            self.index.d.next = 0.into();
            self.frees.d.next = 0.into();
            self.mailbox_is_full.d.next = false;
            self.is_reading.d.next = false;
            self.row_id.d.next = 0.into();
        }
    }
}
