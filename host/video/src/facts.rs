//! What has been read of a video.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::{Counters, lock};

/// What has been read of a video since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The name of its [`Vision`](crate::Vision).
    pub detector: &'static str,
    /// The pixels in a row of a sampled frame.
    pub width: u32,
    /// Its rows.
    pub height: u32,
    /// Frames that the detector has seen.
    pub frames: u64,
    /// Sampled frames that a camera dropped, because the frame buffer was full or it is paced.
    pub dropped_frames: u64,
    /// Bytes of compressed video that ffmpeg has read.
    pub bytes: u64,
    /// Vehicles found.
    pub vehicles: u64,
    /// Events found.
    pub events: u64,
    /// The time from the first frame to the last.
    pub span: Duration,
    /// The counters of the vision core, if one runs.
    pub core: Option<Counters>,
}

impl Facts {
    /// The frames that the detector has seen in a second of video, on average.
    pub fn frame_rate(&self) -> f64 {
        if self.span.is_zero() { 0.0 } else { (self.frames - 1) as f64 / self.span.as_secs_f64() }
    }
}

/// Shows the facts of a source that someone else owns. Clones are the same gauge.
#[derive(Clone, Debug, Default)]
pub struct Gauge(Arc<Mutex<Facts>>);

impl Gauge {
    /// The facts after the last read.
    pub fn read(&self) -> Facts {
        *lock(&self.0)
    }

    pub(crate) fn set(&self, facts: Facts) {
        *lock(&self.0) = facts;
    }
}
