//! A sampled picture, small enough for its background to fit the vision core's memory.

use crate::Error;

/// A colour in full-range YUV (ffmpeg's `yuvj444p`): black has `y` 0, and grey `u` and `v` 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    /// Brightness.
    pub y: u8,
    /// Blueness.
    pub u: u8,
    /// Redness.
    pub v: u8,
}

impl Pixel {
    /// A pixel with no colour.
    pub const fn grey(y: u8) -> Self {
        Self { y, u: 128, v: 128 }
    }

    /// Its red, green and blue, by BT.601 as JPEG has it.
    pub fn rgb(self) -> [u8; 3] {
        let (y, u, v) = (f32::from(self.y), f32::from(self.u) - 128.0, f32::from(self.v) - 128.0);
        [y + 1.402 * v, y - 0.3441 * u - 0.7141 * v, y + 1.772 * u].map(|it| it.round() as u8)
    }
}

/// Square pixels in raster order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    width: usize,
    height: usize,
    pixels: Vec<Pixel>,
}

impl Frame {
    /// The least width and height.
    pub const MIN_SIDE: usize = symbiote_vision_abi::MIN_SIDE;
    /// The greatest width and height.
    pub const MAX_SIDE: usize = symbiote_vision_abi::MAX_SIDE;
    /// The most pixels.
    pub const MAX_PIXELS: usize = symbiote_vision_abi::MAX_PIXELS;

    /// Checks the size against the limits and the pixels.
    pub fn new(width: usize, height: usize, pixels: Vec<Pixel>) -> Result<Self, Error> {
        let (least, most, area) = (Self::MIN_SIDE, Self::MAX_SIDE, Self::MAX_PIXELS);
        if width.min(height) < least || width.max(height) > most || width * height > area {
            return Err(Error::Frame(format!(
                "a frame is {width}×{height}, but its sides must be from {least} to {most}, \
                 with at most {area} pixels"
            )));
        }
        if pixels.len() != width * height {
            let count = pixels.len();
            return Err(Error::Frame(format!("a frame of {width}×{height} has {count} pixels")));
        }
        Ok(Self { width, height, pixels })
    }

    /// Reads three whole planes: Y, then U, then V.
    pub fn from_planes(width: usize, height: usize, planes: &[u8]) -> Result<Self, Error> {
        let count = planes.len().div_ceil(3);
        let plane = |index| planes.iter().skip(index * count);
        let pixels = plane(0).zip(plane(1)).zip(plane(2));
        Self::new(width, height, pixels.map(|((&y, &u), &v)| Pixel { y, u, v }).collect())
    }

    /// The size to sample a picture at: the largest of its shape that fits, and no larger than it.
    pub fn fit(width: usize, height: usize) -> (usize, usize) {
        let (width, height) = (width.max(1) as f64, height.max(1) as f64);
        let by_side = Self::MAX_SIDE as f64 / width.max(height);
        let by_area = (Self::MAX_PIXELS as f64 / (width * height)).sqrt();
        let scale = by_side.min(by_area).min(1.0);
        let side = |length: f64| ((length * scale + 1e-6) as usize).max(Self::MIN_SIDE);
        (side(width), side(height))
    }

    /// The pixels of a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The pixels, row by row from the top left.
    pub fn pixels(&self) -> &[Pixel] {
        &self.pixels
    }
}
