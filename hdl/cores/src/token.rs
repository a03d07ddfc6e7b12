//! What travels between cores.

use crate::prelude::*;

/// A word of either stream.
pub type Word = Bits<128>;
/// The 64-bit slots of a row.
pub type WideSlots = Bits<{ WIDE_SLOTS * 64 }>;
/// The 32-bit slots of a row.
pub type NarrowSlots = Bits<{ NARROW_SLOTS * 32 }>;

/// A row, news of one, or a marker.
///
/// A core works on tokens of kind `Row`, and hands on all others in order. A *marker* has kind
/// `Reply`, and carries a command's opcode past every core, so that the command takes effect
/// between the rows before it and those after.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Token {
    pub wide: WideSlots,
    pub narrow: NarrowSlots,
    pub row: Bits<16>,
    pub address: Bits<16>,
    pub wide_nulls: Bits<WIDE_SLOTS>,
    pub narrow_nulls: Bits<NARROW_SLOTS>,
    pub kind: Kind,
    pub opcode: Opcode,
    pub side: bool,
    pub pane: Bits<7>,
}

/// A token on its way out, with the counts that a partial has.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Outcome {
    pub token: Token,
    pub counts: Counts,
}

/// What a core did in one cycle, for its meter.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Pulse {
    pub took: bool,
    pub gave: bool,
    pub busy: bool,
}
