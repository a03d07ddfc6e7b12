//! What travels between the vision core's blocks, and the layouts of its words as wires.

use crate::prelude::*;

/// A column or a row. The scanner's margins fit too.
pub type Coordinate = Bits<8>;
/// A pixel's place in raster order.
pub type Address = Bits<15>;

const _: () = assert!(symbiote_vision_abi::MAX_SIDE + crate::scanner::SPARE_COLUMNS <= 1 << 8);
const _: () = assert!(symbiote_vision_abi::MAX_PIXELS < 1 << 15);

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Pixel {
    pub y: Bits<8>,
    pub u: Bits<8>,
    pub v: Bits<8>,
}

/// One step of a pass over the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Probe {
    pub pixel: Pixel,
    pub address: Address,
    pub x: Coordinate,
    pub y: Coordinate,
    /// It is of the pass that meters the exposure, which has no `x` or `y`.
    pub meters: bool,
    /// It is in the frame, and not in the margin to its right or below.
    pub has_pixel: bool,
    /// It ends its pass.
    pub is_last: bool,
}

/// One place of a mask, or of its margins, where nothing is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Dot {
    pub valid: bool,
    pub is_set: bool,
    pub x: Coordinate,
    pub y: Coordinate,
    pub is_last: bool,
}

macro_rules! bundles {
    ($($(#[$doc:meta])* struct $name:ident {
        $($(#[$meaning:meta])* $field:ident: $type:ty = $width:expr,)*
    })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
        pub struct $name {
            $(pub $field: <$type as Wires<{ $width }>>::Type,)*
        }
    )*};
}

symbiote_vision_abi::vision_layouts!(bundles);
