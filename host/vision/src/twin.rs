//! The vision core in software: the same regions from the same frames.

use serde::{Deserialize, Serialize};

use crate::background::Background;
use crate::regions::regions;
use crate::{Detection, Detector, Error, Frame, Settings};

/// The pixel pipeline on the CPU.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Twin {
    background: Background,
    /// The width and height of the last frame.
    size: (usize, usize),
}

impl Detector for Twin {
    fn detect(&mut self, frame: &Frame, settings: &Settings) -> Result<Detection, Error> {
        let size = (frame.width(), frame.height());
        let restart = std::mem::replace(&mut self.size, size) != size || settings.restart;
        let masks = self.background.segment(frame, &Settings { restart, ..*settings });
        Ok(Detection {
            solid: regions(&masks.solid, frame.width()),
            changed: regions(&masks.changed, frame.width()),
            exposure: masks.exposure,
        })
    }
}
