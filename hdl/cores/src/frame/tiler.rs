//! Tiler: cuts each command into tiles, and says which words of the ring each tile needs.
//!
//! A frame lies in the ring column by column. A tile of 16 rows needs one burst from each of its
//! buffers. One burst a cycle, and one more cycle for each command.

use super::{Checked, RingPlace, Target, Tile};
use crate::prelude::*;

/// Validity and values for each slot, then the same for the tags, which have no validity.
const BUFFERS: usize = 2 * (SLOTS + 1);

/// Neighbouring words of the ring that go to one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Burst {
    pub first: RingPlace,
    pub last_index: Bits<8>,
    pub target: Target,
    pub column: Bits<4>,
    pub eighth: Bits<3>,
    pub ends_tile: bool,
    pub tile: Tile,
    /// The words before this place are not needed after this burst.
    pub frees: RingPlace,
}

/// One buffer of one tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Step {
    valid: bool,
    column: Bits<4>,
    is_values: bool,
    /// A word of the buffer holds `1 << shift` rows.
    shift: Bits<3>,
    first_row: Bits<10>,
    last_row: Bits<4>,
    ends_tile: bool,
    ends_command: bool,
}

#[derive(Default, LogicBlock)]
pub struct Tiler {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub commands: Inlet<Checked>,
    pub bursts: Outlet<Burst>,
    exit: Stage<Burst>,
    needed: Concat<bool, Bits<64>>,
    lowest: Lowest,
    sizes: Select<Bits<2>, 4>,
    size: Concat<Bits<2>, Bits<3>>,
    words: Concat<Bits<8>, RingPlace>,
    every_buffer: Constant<Bits<64>>,
    is_busy: DFF<bool>,
    command: DFF<Command>,
    kind: DFF<Kind>,
    last_row: DFF<Bits<10>>,
    buffers: DFF<Bits<64>>,
    unvisited: DFF<Bits<64>>,
    first_row: DFF<Bits<10>>,
    step: DFF<Step>,
    /// Where the command starts, and where the buffer of `step` does.
    start: DFF<RingPlace>,
    base: DFF<RingPlace>,
    advance: Signal<Local, bool>,
    arriving: Signal<Local, Command>,
    columns: Signal<Local, Bits<32>>,
    rows: Signal<Local, Bits<11>>,
    is_last_tile: Signal<Local, bool>,
    row: Signal<Local, Bits<10>>,
    last_index: Signal<Local, Bits<8>>,
    last_row_wide: Concat<Bits<4>, Bits<8>>,
    tile: Signal<Local, Tile>,
}

impl Tiler {
    pub fn new() -> Self {
        Self {
            needed: Concat::new(BUFFERS),
            lowest: Lowest::new(BUFFERS),
            sizes: Select::new(SLOTS + 1),
            words: Concat::new(1),
            last_row_wide: Concat::new(1),
            every_buffer: low_bits(BUFFERS),
            ..Self::default()
        }
    }
}

impl Logic for Tiler {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, exit);
        dff_setup!(self, clock, is_busy, command, kind, last_row, buffers, unvisited, first_row);
        dff_setup!(self, clock, step, start, base);
        self.exit.reset.next = self.reset.val();
        Outlet::<Burst>::link(&mut self.bursts, &mut self.exit.outlet);
        self.advance.next = self.exit.inlet.ready.val();

        self.arriving.next = self.commands.data.val().command;
        self.columns.next = self.arriving.val().columns;
        for i in 0..SLOTS {
            self.needed.parts[2 * i].next =
                self.columns.val().get_bit(4 * i) && self.columns.val().get_bit(4 * i + 3);
            self.needed.parts[2 * i + 1].next = self.columns.val().get_bit(4 * i);
        }
        self.needed.parts[16].next = false;
        self.needed.parts[17].next = self.arriving.val().has_tags;
        self.rows.next = self.arriving.val().rows - 1;
        self.commands.ready.next = self.advance.val() && !self.is_busy.q.val();
        if self.advance.val() && !self.is_busy.q.val() {
            self.is_busy.d.next = self.commands.valid.val();
            self.command.d.next = self.arriving.val();
            self.first_row.d.next = 0.into();
            self.last_row.d.next = 0.into();
            self.buffers.d.next = 0.into();
            self.unvisited.d.next = 0.into();
            self.kind.d.next = Kind::Reply;
            if self.commands.data.val().is_corrupt {
                self.kind.d.next = Kind::Fault;
            } else if self.arriving.val().opcode == Opcode::Rows {
                self.kind.d.next = Kind::Row;
                self.last_row.d.next = self.rows.val().get_bits::<10>(0);
                self.buffers.d.next = self.needed.whole.val();
                self.unvisited.d.next = self.needed.whole.val();
            } else if self.arriving.val().opcode == Opcode::Load {
                // Two markers: the first empties the fabric, and the second brings the program.
                self.last_row.d.next = 16.into();
            }
        }

        self.lowest.mask.next = self.unvisited.q.val() & self.every_buffer.val();
        self.columns.next = self.command.q.val().columns;
        for i in 0..SLOTS {
            self.sizes.options[i].next = self.columns.val().get_bits::<2>(4 * i + 1);
        }
        self.sizes.options[8].next = 0.into();
        self.sizes.index.next = self.lowest.index.val().get_bits::<4>(1);
        self.size.parts[0].next = self.sizes.chosen.val();
        self.is_last_tile.next =
            self.first_row.q.val().get_bits::<6>(4) == self.last_row.q.val().get_bits::<6>(4);
        if self.advance.val() {
            self.step.d.next.valid = self.is_busy.q.val();
            self.step.d.next.column = self.lowest.index.val().get_bits::<4>(1);
            self.step.d.next.is_values = self.lowest.index.val().get_bit(0);
            self.step.d.next.shift = 7.into();
            if self.lowest.index.val().get_bit(0) {
                self.step.d.next.shift = 4 - self.size.whole.val();
            }
            self.step.d.next.first_row = self.first_row.q.val();
            self.step.d.next.last_row = 15.into();
            if self.is_last_tile.val() || (self.kind.q.val() != Kind::Row) {
                self.step.d.next.last_row = self.last_row.q.val().get_bits::<4>(0);
            }
            self.step.d.next.ends_tile = !self.lowest.rest.val().any();
            self.step.d.next.ends_command =
                !self.lowest.rest.val().any() && self.is_last_tile.val();
        }
        if self.advance.val() && self.is_busy.q.val() {
            self.unvisited.d.next = self.lowest.rest.val();
            if !self.lowest.rest.val().any() {
                self.unvisited.d.next = self.buffers.q.val();
                self.first_row.d.next = self.first_row.q.val() + 16;
                self.is_busy.d.next = !self.is_last_tile.val();
            }
        }

        self.tile.next.kind = self.kind.q.val();
        self.tile.next.opcode = self.command.q.val().opcode;
        self.tile.next.columns = self.command.q.val().columns;
        self.tile.next.has_tags = self.command.q.val().has_tags;
        self.tile.next.last_row = self.step.q.val().last_row;
        self.row.next = self.step.q.val().first_row;
        self.last_row_wide.parts[0].next = self.step.q.val().last_row;
        self.last_index.next = self.last_row_wide.whole.val() >> self.step.q.val().shift;
        self.exit.inlet.valid.next = self.step.q.val().valid;
        self.exit.inlet.data.next.tile = self.tile.val();
        self.exit.inlet.data.next.ends_tile = self.step.q.val().ends_tile;
        self.exit.inlet.data.next.column = self.step.q.val().column;
        self.exit.inlet.data.next.eighth = self.row.val().get_bits::<3>(4);
        self.exit.inlet.data.next.first =
            self.base.q.val() + (self.row.val() >> self.step.q.val().shift);
        self.exit.inlet.data.next.last_index = self.last_index.val();
        self.exit.inlet.data.next.target = Target::Validity;
        if self.step.q.val().is_values {
            self.exit.inlet.data.next.target = Target::Values;
        }
        if self.kind.q.val() == Kind::Reply {
            if (self.tile.val().opcode == Opcode::Load) && self.step.q.val().ends_command {
                self.exit.inlet.data.next.target = Target::Program;
                self.exit.inlet.data.next.last_index = self.command.q.val().words - 1;
            } else if (self.tile.val().opcode == Opcode::Load)
                || (self.tile.val().opcode == Opcode::Expire)
                || (self.tile.val().opcode == Opcode::Flush)
            {
                self.exit.inlet.data.next.target = Target::Argument;
            }
        }

        self.words.parts[0].next = self.command.q.val().words;
        self.exit.inlet.data.next.frees = self.start.q.val();
        if self.step.q.val().ends_command {
            self.exit.inlet.data.next.frees = self.start.q.val() + self.words.whole.val();
        }
        if self.advance.val() && self.step.q.val().valid {
            self.start.d.next = self.exit.inlet.data.val().frees;
            self.base.d.next =
                self.base.q.val() + (self.last_row.q.val() >> self.step.q.val().shift) + 1;
            if self.step.q.val().ends_tile {
                self.base.d.next = self.exit.inlet.data.val().frees;
            }
        }

        if self.reset.val() {
            self.is_busy.d.next = false;
            self.step.d.next.valid = false;
            self.start.d.next = 0.into();
            self.base.d.next = 0.into();
        }
    }
}
