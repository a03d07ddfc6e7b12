//! Follows regions from frame to frame, and tells of vehicles and events.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Detector, Error, Frame, LaneView, Options, Rows, Settings, TrackView};

/// Watches one camera.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracker {
    options: Options,
    now: Option<Duration>,
}

impl Tracker {
    /// The most by which [`Self::settled`] is behind the last frame.
    pub const LAG: Duration = Duration::from_secs(4);

    /// Starts with no knowledge of the road but the options.
    pub fn new(options: Options) -> Result<Self, Error> {
        options.check()?;
        Ok(Self { options, now: None })
    }

    /// Has the detector look at the frame of `time`, and gives the rows that are now settled.
    pub fn watch(
        &mut self,
        detector: &mut dyn Detector,
        frame: &Frame,
        time: Duration,
    ) -> Result<Rows, Error> {
        detector.detect(frame, &Settings { restart: self.now.is_none(), ..Settings::default() })?;
        self.now = Some(time);
        Ok(Rows::default())
    }

    /// No row yet to be given is earlier than this. It never goes back.
    pub fn settled(&self) -> Duration {
        self.now.unwrap_or_default()
    }

    /// Ends the video, and gives the rest of the rows. A later frame starts a new background.
    pub fn finish(&mut self) -> Rows {
        Rows::default()
    }

    /// The lanes that are known.
    pub fn lanes(&self) -> Vec<LaneView> {
        Vec::new()
    }

    /// The vehicles in the picture.
    pub fn tracks(&self) -> Vec<TrackView> {
        Vec::new()
    }
}
