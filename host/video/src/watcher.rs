//! Takes frames from the buffer, and shows each to the detector and the tracker.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use symbiote_connect::Bell;
use symbiote_model::{Error, Moment, Result, Watermark};
use symbiote_vision::{Frame, Rows, Tracker};

use crate::buffer::{FrameBuffer, Item};
use crate::ffmpeg::Leash;
use crate::rows::{Sighting, instant};
use crate::still::Shot;
use crate::{Core, Facts, Viewfinder, Vision};

/// A camera that gives no frame for this long is taken to be lost.
const SILENCE: Duration = Duration::from_secs(15);
const GLANCE: Duration = Duration::from_secs(1);

/// What came of a frame, a break or the end.
pub struct Step {
    pub sightings: Vec<Sighting>,
    /// A promise about the sightings of later steps.
    pub watermark: Watermark,
    pub warning: Option<String>,
    /// When its frame was captured, if it came of one.
    pub captured: Option<Moment>,
    pub facts: Facts,
}

pub struct Watcher {
    pub tracker: Tracker,
    pub buffer: Arc<FrameBuffer>,
    pub leash: Arc<Leash>,
    pub steps: SyncSender<Result<Step>>,
    pub bell: Bell,
    pub viewfinder: Viewfinder,
    pub is_live: bool,
    /// The ids that earlier runs have used.
    pub spent_ids: u64,
    /// The time of the first frame, once that has come.
    pub origin: Option<i64>,
    pub facts: Facts,
}

impl Watcher {
    /// Runs until the video ends, or nobody takes its steps.
    pub fn run(mut self, vision: Vision) {
        if let Err(error) = (vision.start)().and_then(|mut core| self.watch(&mut *core)) {
            // The reader may have gone, and then needs no reason.
            let _ = self.steps.send(Err(error));
        }
        drop(self.steps);
        self.bell.ring();
    }

    fn watch(&mut self, core: &mut dyn Core) -> Result<()> {
        while !self.buffer.is_closed_within(Duration::ZERO) {
            let mut captured = None;
            let (rows, warning, is_last) = match self.buffer.take(GLANCE) {
                Some(Item::Frame { frame, time, origin, captured: at }) => {
                    (self.origin, captured) = (Some(origin), Some(at));
                    let rows = self.see(core, &frame, time)?;
                    self.show(frame, instant(origin, time));
                    (rows, None, false)
                }
                Some(Item::Break(warning)) => (self.tracker.finish(), Some(warning), false),
                Some(Item::End(end)) => {
                    let rows = self.tracker.finish();
                    self.viewfinder.end(self.tracker.snapshot());
                    (rows, end?, true)
                }
                None if self.is_live => {
                    self.leash.kill_if_silent_for(SILENCE);
                    continue;
                }
                None => continue,
            };
            let step = Step { captured, ..self.step(rows, warning, is_last) };
            self.steps.send(Ok(step)).map_err(|_| Error::Stopped)?;
            self.bell.ring();
            if is_last {
                break;
            }
        }
        Ok(())
    }

    fn see(&mut self, core: &mut dyn Core, frame: &Frame, time: Duration) -> Result<Rows> {
        let rows = self.tracker.watch(core, frame, time).map_err(|why| match why {
            symbiote_vision::Error::Device(_) => Error::Device(why.to_string()),
            _ => Error::Input(why.to_string()),
        })?;
        let facts = &mut self.facts;
        (facts.width, facts.height) = (frame.width() as u32, frame.height() as u32);
        (facts.frames, facts.span, facts.core) = (facts.frames + 1, time, core.counters());
        Ok(rows)
    }

    fn show(&self, frame: Frame, time: i64) {
        let (snapshot, number) = (self.tracker.snapshot(), self.facts.frames);
        self.viewfinder.show(Shot { frame, snapshot, number, time, spent_ids: self.spent_ids });
    }

    fn step(&mut self, rows: Rows, warning: Option<String>, is_last: bool) -> Step {
        let facts = &mut self.facts;
        facts.vehicles += rows.vehicles.len() as u64;
        facts.events += rows.events.len() as u64;
        (facts.bytes, facts.dropped_frames) = (self.leash.bytes(), self.buffer.dropped());
        let watermark = match self.origin {
            _ if is_last => Watermark::END,
            Some(origin) => Watermark::at(instant(origin, self.tracker.settled())),
            None => Watermark::START,
        };
        let sightings = Sighting::all_of(&rows, self.origin.unwrap_or(0), self.spent_ids);
        Step { sightings, watermark, warning, captured: None, facts: self.facts }
    }
}
