//! Fills the frame buffer: from a file once, and from a camera again after each break.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use symbiote_model::video::Source;
use symbiote_model::{Clock, Error, Result};
use symbiote_realtime::SystemClock;

use crate::buffer::{FrameBuffer, Item};
use crate::ffmpeg::{Exit, Ffmpeg, Leash, Sampling};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub struct Feed {
    pub source: Source,
    pub sampling: Sampling,
    pub buffer: Arc<FrameBuffer>,
    pub leash: Arc<Leash>,
    /// The time of the first frame, if the user says.
    pub start: Option<i64>,
    /// How far a camera had come, if it has been read before.
    pub resumed_at: Option<i64>,
}

/// The times of the frames so far.
#[derive(Clone, Copy)]
struct Timeline {
    origin: i64,
    began: Instant,
    last: Option<Duration>,
}

impl Feed {
    pub fn run(self) {
        let end = if self.source.is_live() { self.follow() } else { self.read_once() };
        self.buffer.put(Item::End(end));
    }

    fn read_once(&self) -> Result<Option<String>> {
        let (Exit { failure, complaints }, frames) = self.decode(&mut None)?;
        let origin = self.source.origin();
        match (failure, complaints.first) {
            (Some(cause), _) if frames > 0 => {
                Err(Error::Input(format!("cannot read {origin} past frame {frames}: {cause}")))
            }
            (Some(cause), _) => Err(self.unreadable(&cause)),
            (None, _) if frames == 0 => Err(self.unreadable("none of its frames can be decoded")),
            (None, complaint) => Ok(complaint.map(|complaint| {
                format!(
                    "{origin} is damaged or cut short, so vehicles may be missing\n  \
                     note: ffmpeg says \"{complaint}\""
                )
            })),
        }
    }

    /// A camera that has never answered is most likely a mistake, and so an error.
    fn follow(&self) -> Result<Option<String>> {
        let (mut timeline, mut pause) = (None, Duration::ZERO);
        while !self.buffer.is_closed_within(pause) {
            let (exit, frames) = self.decode(&mut timeline)?;
            let cause = exit.failure.unwrap_or_else(|| "its video has ended".into());
            if timeline.is_none() && self.resumed_at.is_none() {
                return Err(self.unreadable(&cause));
            }
            if frames > 0 || pause.is_zero() {
                let origin = self.source.origin();
                self.buffer.put(Item::Break(format!("lost {origin}: {cause}; trying again")));
            }
            pause = if frames > 0 { FIRST_PAUSE } else { pause * 2 };
            pause = pause.clamp(FIRST_PAUSE, LONGEST_PAUSE);
        }
        Err(Error::Stopped)
    }

    /// Runs ffmpeg once, and counts its frames.
    fn decode(&self, timeline: &mut Option<Timeline>) -> Result<(Exit, u64)> {
        let mut ffmpeg = Ffmpeg::start(&self.source, self.sampling, &self.leash)?;
        let (mut first, mut frames) = (None, 0);
        let ended = loop {
            let (frame, stamp) = match ffmpeg.output.frame() {
                Ok(Some(frame)) => frame,
                Ok(None) => break Ok(true),
                Err(why) if why.kind() == ErrorKind::UnexpectedEof => break Ok(true),
                Err(why) => break Err(why),
            };
            self.leash.hear_frame();
            let line = timeline.get_or_insert_with(|| self.timeline(ffmpeg.output.created));
            // Each run of ffmpeg counts time from somewhere else.
            let (zero, offset) = *first.get_or_insert_with(|| (stamp, line.now()));
            let time = offset + stamp.saturating_sub(zero);
            if line.last.is_some_and(|last| time <= last) {
                continue;
            }
            (line.last, frames) = (Some(time), frames + 1);
            let (origin, captured) = (line.origin, SystemClock.now());
            if !self.buffer.put(Item::Frame { frame, time, origin, captured }) {
                break Ok(false);
            }
        };
        let mut exit = ffmpeg.finish(matches!(ended, Ok(true)));
        if let Err(why) = ended {
            exit.failure = Some(format!("ffmpeg's output makes no sense: {why}"));
        }
        Ok((exit, frames))
    }

    fn timeline(&self, created: Option<i64>) -> Timeline {
        let usual = if self.source.is_live() { clock() } else { created.unwrap_or(0) };
        let origin = self.start.unwrap_or(usual).max(self.resumed_at.unwrap_or(i64::MIN));
        Timeline { origin, began: Instant::now(), last: None }
    }

    fn unreadable(&self, cause: &str) -> Error {
        let help = match self.source {
            Source::File(_) => "name a whole video file, such as an MP4, MKV, AVI or MPEG-TS",
            Source::Device(_) => "see that the camera is there, and that nothing else uses it",
            Source::Rtsp(_) => "check the URL, and that the camera takes RTSP over TCP",
        };
        Error::Input(format!("cannot read {}: {cause}\n  help: {help}", self.source.origin()))
    }
}

impl Timeline {
    /// The time for a frame that comes now, and is the first of its run.
    fn now(&self) -> Duration {
        let after = |last| self.began.elapsed().max(last + FIRST_PAUSE);
        self.last.map_or(Duration::ZERO, after)
    }
}

/// Now, to the millisecond, as frames are timed.
fn clock() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64 * 1_000_000)
}
