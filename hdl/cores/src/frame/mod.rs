//! Between words and tokens: commands come in, and records go out.

mod column;
mod ingress;
mod mailbox;
mod pack;
mod tiler;
mod unpack;

pub use ingress::Ingress;
pub use mailbox::Mailbox;
pub use pack::Pack;
pub use tiler::{Burst, Tiler};
pub use unpack::Unpack;

use crate::prelude::*;

/// A count of words that have passed through the input ring. Its low bits are an address.
pub type RingPlace = Bits<10>;

/// A command whose words are all in the ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Checked {
    pub command: Command,
    pub is_corrupt: bool,
}

/// Up to 16 rows of a frame, or one marker.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Tile {
    pub kind: Kind,
    pub opcode: Opcode,
    pub columns: Bits<{ SLOTS * ColumnShape::BITS }>,
    pub has_tags: bool,
    pub last_row: Bits<4>,
}

/// Where the words of a burst go.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Target {
    Validity,
    Values,
    Argument,
    Program,
}

/// One word on its way from the ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Delivery {
    pub target: Target,
    /// A slot, or `SLOTS` for the tags.
    pub column: Bits<4>,
    /// Which 16 bits of a validity word belong to the tile.
    pub eighth: Bits<3>,
    /// Which of the two tiles that a column holds.
    pub half: bool,
    /// The word's place in its burst.
    pub index: Bits<8>,
}
