//! What the vision core, its driver and its software twin agree on.
//!
//! It is apart from `symbiote-abi`, so that a change here leaves the query fabric as it is.

mod tables;
mod words;

pub use tables::{GAIN, LOG};
pub use words::*;

/// The least width and height of a frame.
pub const MIN_SIDE: usize = 16;
/// The greatest width and height.
pub const MAX_SIDE: usize = 192;
/// The most pixels.
pub const MAX_PIXELS: usize = 192 * 128;

/// Pixels 0, 13, 26 and so on, in raster order, meter the exposure.
pub const METER_STRIDE: usize = 13;
/// The votes of a metered pixel that was unchanged in the last frame. Any other has one.
pub const METER_VOTES: u32 = 8;
/// The exposure of a frame that is as bright as the background.
pub const EVEN_EXPOSURE: u8 = 128;
/// From this level on, a pixel may be brighter than it says.
pub const BLOWN_OUT: u8 = 250;
/// A pixel is in a cleaned mask if this many of the nine around it are in the raw one.
pub const MAJORITY: u8 = 5;

/// The pixels of the smallest region that is given.
pub const MIN_AREA: u16 = 8;
/// No mask has more regions than this. Grown by a pixel to the right and below, regions still do
/// not overlap, and each gains at least its box's width and height, and one more.
pub const MAX_REGIONS: usize =
    (MAX_PIXELS + 2 * MAX_SIDE + 1) / (MIN_AREA as usize + 2 * (MIN_AREA as usize).isqrt() + 1);
