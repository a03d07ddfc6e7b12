//! The background model, and the two masks that it makes of a frame.
//!
//! This is the vision core's arithmetic, bit for bit: integers only, one [`Cell`] a pixel, in
//! raster order. A sparse pass first meters the exposure. Each pixel is then scaled to the
//! background's exposure, so a change of exposure changes nothing that is stored.

use serde::{Deserialize, Serialize};
pub use symbiote_vision_abi::EVEN_EXPOSURE;
use symbiote_vision_abi::{BLOWN_OUT, GAIN, LOG, MAJORITY, METER_STRIDE, METER_VOTES};

use crate::{Frame, Pixel, Settings};

/// What is kept of one pixel: 53 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Cell {
    /// The background in quarter levels: twelve bits of Y, and eleven signed of U and of V.
    colour: [i16; 3],
    /// The brightness, in whole levels, at which the pixel has been still: ten bits.
    anchor: i16,
    /// The ticks for which it has been both changed and still.
    still: u8,
    changed: bool,
}

/// One flag a pixel, in raster order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Masks {
    /// Differs from the background, and not as a shadow would.
    pub solid: Vec<bool>,
    /// Differs from the background.
    pub changed: Vec<bool>,
    /// What the frame was metered at.
    pub exposure: u8,
}

/// The picture with nothing passing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Background {
    cells: Vec<Cell>,
}

impl Background {
    /// Gives the frame's cleaned masks, and learns from it. A restart's masks are empty.
    pub fn segment(&mut self, frame: &Frame, settings: &Settings) -> Masks {
        let (width, pixels) = (frame.width(), frame.pixels());
        self.cells.resize(pixels.len(), Cell::default());
        let exposure = if settings.restart { EVEN_EXPOSURE } else { self.meter(pixels) };
        let gain = i32::from(GAIN[usize::from(exposure)]);
        let [left, top, right, bottom] = settings.spot.map(usize::from);
        let (mut solid, mut changed) = (vec![false; pixels.len()], vec![false; pixels.len()]);
        for y in 0..frame.height() {
            for x in 0..width {
                let in_spot = left <= x && x <= right && top <= y && y <= bottom;
                let patience = if in_spot { settings.spot_patience } else { settings.patience };
                let at = y * width + x;
                (solid[at], changed[at]) = self.cells[at].see(pixels[at], gain, patience, settings);
            }
        }
        Masks { solid: clean(&solid, width), changed: clean(&changed, width), exposure }
    }

    /// The median ratio of pixel to background: the first bin by which half of the votes are cast.
    fn meter(&self, pixels: &[Pixel]) -> u8 {
        let (mut bins, mut total) = ([0; 256], 0);
        for (pixel, cell) in pixels.iter().zip(&self.cells).step_by(METER_STRIDE) {
            let ratio = i32::from(LOG[usize::from(pixel.y)])
                - i32::from(LOG[(cell.colour[0] >> 2) as usize & 1023]);
            let votes = if cell.changed { 1 } else { METER_VOTES };
            bins[(ratio + i32::from(EVEN_EXPOSURE)).clamp(0, 255) as usize] += votes;
            total += votes;
        }
        let mut cast = 0;
        let median = bins.iter().position(|votes| {
            cast += votes;
            2 * cast >= total
        });
        median.map_or(EVEN_EXPOSURE, |bin| bin as u8)
    }
}

impl Cell {
    /// Says whether the pixel is solid and whether it is changed, and learns from it.
    fn see(&mut self, pixel: Pixel, gain: i32, patience: u8, settings: &Settings) -> (bool, bool) {
        let quarters = |levels: i32| (levels * gain) >> 6;
        let chroma = |level: u8| quarters(i32::from(level) - 128).clamp(-1024, 1023);
        let seen = [quarters(pixel.y.into()).min(4095), chroma(pixel.u), chroma(pixel.v)];
        let known = self.colour.map(i32::from);
        let mut gap = [seen[0] - known[0], seen[1] - known[1], seen[2] - known[2]];
        if pixel.y >= BLOWN_OUT && gap[0] < 0 {
            gap[0] = 0;
        }
        let share = |parts: u8| (known[0] * i32::from(parts)) >> 8;
        let tolerance = quarters(settings.luma_floor.into()) + share(settings.luma_slope);
        let tinted = gap[1].abs() + gap[2].abs() > quarters(settings.chroma_floor.into());
        let changed = !settings.restart && (tinted || gap[0].abs() > tolerance);
        let solid = changed && (tinted || gap[0] > 0 || seen[0] < share(settings.shadow));

        let steady = changed && (seen[0] - 4 * i32::from(self.anchor)).abs() <= tolerance;
        if steady {
            self.still = self.still.saturating_add(settings.ticks);
        } else {
            (self.still, self.anchor) = (0, (seen[0] >> 2) as i16);
        }
        if settings.restart || self.still > patience {
            self.colour = seen.map(|level| level as i16);
        } else if !changed {
            let step = i32::from(settings.step);
            self.colour = std::array::from_fn(|c| (known[c] + gap[c].clamp(-step, step)) as i16);
        }
        self.changed = changed;
        (solid, changed)
    }
}

/// Removes specks and thin lines, and fills pinholes. Beyond the frame's edge nothing is set.
fn clean(mask: &[bool], width: usize) -> Vec<bool> {
    let mut cleaned = Vec::with_capacity(mask.len());
    let (rows, mut columns) = (mask.len() / width, vec![0; width + 2]);
    for y in 0..rows {
        columns.fill(0);
        for row in mask[y.saturating_sub(1) * width..rows.min(y + 2) * width].chunks(width) {
            columns[1..].iter_mut().zip(row).for_each(|(sum, &set)| *sum += u8::from(set));
        }
        cleaned.extend(columns.windows(3).map(|sums| sums[0] + sums[1] + sums[2] >= MAJORITY));
    }
    cleaned
}
