//! What host and fabric agree on: commands, programs, records, capacities and packets.
//!
//! Each layout is written once, inside a macro that hands it to another. This crate turns it into
//! a struct that packs into words, the cores turn it into a bundle of wires, and [`reference`]
//! turns it into the manual. So the three cannot drift apart.

#[macro_use]
mod layout;

mod command;
mod packet;
mod program;
mod record;
pub mod reference;
mod size;

pub use command::*;
pub use layout::Layout;
pub use packet::*;
pub use program::*;
pub use record::*;
pub use size::Size;

/// What travels on either stream in one cycle. In memory it is little-endian.
pub type Word = u128;

pub use limits::*;

/// The numbers that are the same for every size of the fabric.
pub mod limits {
    /// The version of all but the packets. Any change to a layout or its meaning raises it.
    pub const VERSION: u8 = 2;
    /// The first field of every command.
    pub const MAGIC: u16 = 0x5b10;
    /// The 64-bit slots of a row: slots 0 to 3.
    pub const WIDE_SLOTS: usize = 4;
    /// The 32-bit slots of a row: slots 4 to 7.
    pub const NARROW_SLOTS: usize = 4;
    /// The slots of a row.
    pub const SLOTS: usize = WIDE_SLOTS + NARROW_SLOTS;
    /// The arithmetic cells that a filter/map program describes.
    pub const CELLS: usize = 4;
    /// Cells work side by side in layers of this many, and read only earlier layers.
    pub const CELLS_A_LAYER: usize = 2;
    /// The range tests that a filter/map program describes.
    pub const TESTS: usize = 8;
    /// Tests from this one on compare only the low 32 bits of their operand.
    pub const WIDE_TESTS: usize = 3;
    /// The operand number of cell 0. Slots come before it.
    pub const FIRST_CELL: u8 = SLOTS as u8;
    /// The operand number of the high half of slot 0, which only narrow routes may name.
    pub const FIRST_HIGH_HALF: u8 = FIRST_CELL + CELLS as u8;
    /// The narrow slots that a join's lanes test against a range: all but the first.
    pub const RANGES: usize = NARROW_SLOTS - 1;
    /// The ways of the aggregate's table.
    pub const WAYS: usize = 4;
    /// The pane code that makes the aggregate eject a row.
    pub const HOST_PANE: u8 = 127;
    /// The most words that a command should carry, so that two fit the input buffer.
    pub const FRAME_WORDS: usize = 240;
    /// The most rows of a frame.
    pub const FRAME_ROWS: usize = 1024;
    /// The most rows between two `Sync` commands, so that row ids do not repeat.
    pub const BATCH_ROWS: usize = 1 << 16;
}
