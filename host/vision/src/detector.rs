//! What the pixel pipeline is given with each frame, and what it gives back.

use serde::{Deserialize, Serialize};

use crate::{Error, Frame};

/// Connected pixels of a mask. The box includes all four of its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Region {
    /// The first column.
    pub left: u8,
    /// The first row.
    pub top: u8,
    /// The last column.
    pub right: u8,
    /// The last row.
    pub bottom: u8,
    /// How many pixels it has.
    pub area: u16,
}

/// What a frame holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detection {
    /// The regions that differ from the background, and not as a shadow would.
    pub solid: Vec<Region>,
    /// The regions that differ in any way. A dark grey vehicle is found only here.
    pub changed: Vec<Region>,
    /// The frame's brightness against the background's, in 32nds of a doubling, plus 128.
    pub exposure: u8,
}

/// How to treat one frame. The tracker chooses, as it knows a stopped vehicle from a ghost.
///
/// Levels are those of a pixel, and ticks are the caller's unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Takes this frame for the background. A first frame, or one of a new size, always is.
    pub restart: bool,
    /// The levels of brightness by which any pixel may differ from the background.
    pub luma_floor: u8,
    /// The 256ths of the background's brightness by which it may differ besides.
    pub luma_slope: u8,
    /// The levels of U and V together by which a pixel may differ.
    pub chroma_floor: u8,
    /// A shadow leaves at least this many 256ths of the background's brightness.
    pub shadow: u8,
    /// The quarter levels by which the background moves toward an unchanged pixel.
    pub step: u8,
    /// The ticks since the last frame.
    pub ticks: u8,
    /// A changed pixel becomes background once still for more ticks than this. 255 is never.
    pub patience: u8,
    /// The left, top, right and bottom, inclusive, of a box that has a patience of its own.
    pub spot: [u8; 4],
    /// The patience in that box.
    pub spot_patience: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            restart: false,
            luma_floor: 8,
            luma_slope: 24,
            chroma_floor: 16,
            shadow: 120,
            step: 2,
            ticks: 1,
            patience: u8::MAX,
            spot: [0; 4],
            spot_patience: u8::MAX,
        }
    }
}

/// The pixel pipeline, which keeps the background from frame to frame.
pub trait Detector {
    /// Finds the regions of the next frame.
    fn detect(&mut self, frame: &Frame, settings: &Settings) -> Result<Detection, Error>;
}
