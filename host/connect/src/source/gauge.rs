//! Estimates how far into a text file a line lies, from the lines in a few samples of it.

use super::encoding;
use super::input::Input;

const SAMPLES: u64 = 16;
const SAMPLE_BYTES: usize = 4 << 10;

/// A shorter file is read before anyone would look.
const FEWEST_BYTES: u64 = 1 << 20;

pub struct Gauge {
    lines: f64,
}

impl Gauge {
    /// There is none for a pipe, or for a long file that is compressed.
    pub fn new(input: &Input) -> Option<Self> {
        let length = input.length()?;
        if length < FEWEST_BYTES {
            return Some(Self { lines: f64::INFINITY });
        }
        let (mut sample, mut endings) = ([0; SAMPLE_BYTES], 1);
        for offset in (0..SAMPLES).map(|part| part * (length / SAMPLES)) {
            input.read_at(&mut sample, offset).ok()?;
            if offset == 0 && encoding::compression(&sample).is_some() {
                return None;
            }
            endings += super::line::count(&sample);
        }
        Some(Self {
            lines: endings as f64 * length as f64 / (SAMPLES * SAMPLE_BYTES as u64) as f64,
        })
    }

    /// From 0 to 1.
    pub fn share_before(&self, line: u64) -> f64 {
        (line as f64 / self.lines).min(1.0)
    }
}
