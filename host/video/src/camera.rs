//! One video, as rows of both kinds and how far time has come.

mod bookmark;
mod rig;

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use symbiote_connect::Bell;
use symbiote_model::video::{Options, Rows, Source};
use symbiote_model::{Error, Moment, Result, RowBatch, Stored, Watermark};

use crate::buffer::Surplus;
use crate::rows::Sighting;
use crate::watcher::Step;
use crate::{Facts, Viewfinder, Vision};
use bookmark::{Bookmark, unresumable};
use rig::Rig;

/// How long opening waits for a first frame. A failure that takes longer comes with a read.
const OPENING: Duration = Duration::from_secs(5);

const OTHER_ROWS: &str = "no longer gives the rows that it gave before the checkpoint";

/// Watches a file or a camera. Dropping it ends its threads and its ffmpeg.
pub struct Camera {
    origin: String,
    /// There is none if the video had ended by its bookmark.
    rig: Option<Rig>,
    bell: Bell,
    /// A step that has been waited for, and not yet read.
    next: Option<Result<Step>>,
    /// The rest of the last step, and its promise.
    pending: VecDeque<Sighting>,
    promise: Watermark,
    captured: Option<Moment>,
    is_paced: bool,
    place: Bookmark,
    /// The place to which a file is watched again before it gives anything.
    replays_to: Option<Bookmark>,
    facts: Facts,
}

/// Rows in order of time, each batch with the whole schema of its kind. Both may be empty.
pub struct Sightings {
    /// As [`Rows::Vehicles`].
    pub vehicles: RowBatch,
    /// As [`Rows::Events`].
    pub events: RowBatch,
}

impl Camera {
    /// Starts to watch, after a bookmark if there is one. It waits a little for the first frame,
    /// so that a source which cannot be read fails here.
    pub fn open(
        source: &Source,
        options: &Options,
        vision: Vision,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        Self::start((source, false), options, vision, bookmark)
    }

    /// The same, but a camera that `is_paced` watches a frame only when a read finds none ready.
    pub(crate) fn start(
        (source, is_paced): (&Source, bool),
        options: &Options,
        vision: Vision,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let past: Option<Bookmark> = bookmark.map(Stored::read).transpose()?;
        let mut camera = Self {
            origin: source.origin(),
            rig: None,
            bell: Bell::new()?,
            next: None,
            pending: VecDeque::new(),
            promise: Watermark::START,
            captured: None,
            is_paced,
            place: past.unwrap_or(Bookmark::start(0)),
            replays_to: None,
            facts: Facts { detector: vision.name, ..Facts::default() },
        };
        if camera.place.has_ended {
            camera.promise = Watermark::END;
            return Ok(camera);
        }
        if let Source::File(path) = source {
            camera.place = Bookmark::start(length(path)?);
            if past.is_some_and(|past| past.length != camera.place.length) {
                return Err(unresumable(&camera.origin, "was changed after the checkpoint"));
            }
            camera.replays_to = past.filter(|past| past.rows > 0);
        }
        let live_past = past.filter(|_| source.is_live());
        let surplus = Surplus::of(source, is_paced);
        camera.rig = Some(Rig::start((source, surplus), options, vision, live_past, &camera.bell)?);
        camera.wait(OPENING);
        // A device's failure is for a read to give, as the engine can then go on without it.
        match camera.next.take_if(|next| matches!(next, Err(it) if !matches!(it, Error::Device(_))))
        {
            Some(Err(error)) => Err(error),
            _ => Ok(camera),
        }
    }

    /// Up to `rows` that one frame has settled, or `None` if no frame is ready. It never waits.
    pub fn read(&mut self, rows: usize, warn: &mut dyn FnMut(&str)) -> Result<Option<Sightings>> {
        if self.pending.is_empty() {
            self.wait(Duration::ZERO);
            let Some(step) = self.next.take() else { return Ok(None) };
            self.take(step?, warn)?;
        }
        let [mut vehicles, mut events] = Rows::NAMED.map(|(_, it)| RowBatch::new(&it.schema()));
        for sighting in self.pending.drain(..rows.min(self.pending.len())) {
            self.place.pass(&sighting);
            sighting.push_to(match sighting.kind() {
                Rows::Vehicles => &mut vehicles,
                Rows::Events => &mut events,
            });
        }
        match self.watermark() {
            Watermark::END => self.place.has_ended = true,
            watermark => self.place.reached = self.place.reached.max(watermark.time()),
        }
        Ok(Some(Sightings { vehicles, events }))
    }

    /// Sleeps until a read has something to give, but no longer than `timeout`.
    pub fn wait(&mut self, timeout: Duration) {
        let is_needed = self.next.is_none() && self.pending.is_empty();
        let rig = self.rig.as_mut().filter(|_| is_needed && self.promise != Watermark::END);
        match rig.map(|rig| rig.step(timeout)) {
            Some(Ok(step)) => self.next = Some(step),
            Some(Err(RecvTimeoutError::Disconnected)) => {
                let what = format!("cannot read {}: its detector has stopped", self.origin);
                self.next = Some(Err(Error::Machine(what)));
            }
            Some(Err(RecvTimeoutError::Timeout)) | None => {}
        }
    }

    /// A promise about all the rows not yet read. It is [`Watermark::END`] after the last.
    pub fn watermark(&self) -> Watermark {
        self.pending.front().map_or(self.promise, |next| Watermark::at(next.time).min(self.promise))
    }

    /// When the frame that gave the last rows was captured, if a frame gave them.
    pub fn captured(&self) -> Option<Moment> {
        self.captured
    }

    /// It rings when a read may give something. The reader hushes it before it reads.
    pub fn bell(&self) -> &Bell {
        &self.bell
    }

    /// The place after the last row that was read.
    pub fn bookmark(&self) -> Stored {
        Stored::of(&self.replays_to.unwrap_or(self.place))
    }

    /// What has been read so far.
    pub fn facts(&self) -> Facts {
        self.facts
    }

    /// Shows its frames, which may be a little ahead of the rows that have been read.
    pub fn viewfinder(&self) -> Viewfinder {
        self.rig.as_ref().map(|rig| rig.viewfinder.clone()).unwrap_or_default()
    }

    fn take(&mut self, step: Step, warn: &mut dyn FnMut(&str)) -> Result<()> {
        step.warning.iter().for_each(|warning| warn(warning));
        self.captured = step.captured;
        if !self.is_paced && self.facts.dropped_frames == 0 && step.facts.dropped_frames > 0 {
            warn(&format!(
                "{} gives frames faster than they are watched, so some are dropped\n  \
                 help: lower 'frame-rate' or 'frame-size'",
                self.origin
            ));
        }
        (self.pending, self.promise, self.facts) =
            (step.sightings.into(), step.watermark, step.facts);
        let Some(goal) = self.replays_to else { return Ok(()) };
        let repeated = self.pending.len().min((goal.rows - self.place.rows) as usize);
        self.pending.drain(..repeated).for_each(|sighting| self.place.pass(&sighting));
        match self.place.rows == goal.rows {
            true if self.place.checksum == goal.checksum => self.replays_to = None,
            false if self.promise.time() <= goal.reached => {}
            _ => return Err(unresumable(&self.origin, OTHER_ROWS)),
        }
        Ok(())
    }
}

/// The length of a file that is worth giving to ffmpeg, whose own messages say less.
fn length(path: &Path) -> Result<u64> {
    let refusal = |cause: &str| Error::Input(format!("cannot read {}: {cause}", path.display()));
    let metadata = path.metadata().map_err(|why| refusal(&why.to_string()))?;
    if !metadata.is_file() {
        return Err(refusal(
            "it is not a regular file\n  \
             help: name one video file, a camera such as /dev/video0, or an rtsp:// URL",
        ));
    }
    File::open(path).map_err(|why| refusal(&why.to_string()))?;
    Some(metadata.len()).filter(|&length| length > 0).ok_or_else(|| refusal("it is empty"))
}
