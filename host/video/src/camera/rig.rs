//! The threads and the process behind a camera, which end when it is dropped.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use symbiote_connect::Bell;
use symbiote_model::video::{Options, Source};
use symbiote_model::{Error, Result};
use symbiote_vision::Tracker;

use super::Bookmark;
use crate::buffer::{FrameBuffer, Surplus};
use crate::feed::Feed;
use crate::ffmpeg::{Leash, Sampling};
use crate::watcher::{Step, Watcher};
use crate::{Facts, Viewfinder, Vision, spawn};

/// How many frames the detector may be ahead of the reader.
const STEPS: usize = 64;

pub struct Rig {
    /// It is dropped before the threads are joined, as one of them may be waiting to send.
    steps: Receiver<Result<Step>>,
    pub viewfinder: Viewfinder,
    /// Whether a step has been asked for, and has yet to be taken.
    has_asked: bool,
    threads: Threads,
}

struct Threads {
    buffer: Arc<FrameBuffer>,
    leash: Arc<Leash>,
    handles: Vec<JoinHandle<()>>,
}

impl Rig {
    /// `past` is where a camera's last run ended.
    pub fn start(
        (source, surplus): (&Source, Surplus),
        options: &Options,
        vision: Vision,
        past: Option<Bookmark>,
        bell: &Bell,
    ) -> Result<Self> {
        let (buffer, leash) = (Arc::new(FrameBuffer::new(surplus)), Arc::<Leash>::default());
        let mut threads =
            Threads { buffer: buffer.clone(), leash: leash.clone(), handles: Vec::new() };
        let (sender, steps) = mpsc::sync_channel(STEPS);
        let viewfinder = Viewfinder::default();
        let watcher = Watcher {
            tracker: tracker(options)?,
            buffer: buffer.clone(),
            leash: leash.clone(),
            steps: sender,
            bell: bell.clone(),
            viewfinder: viewfinder.clone(),
            is_live: source.is_live(),
            spent_ids: past.map_or(0, |past| past.greatest_id),
            origin: None,
            facts: Facts { detector: vision.name, ..Facts::default() },
        };
        let feed = Feed {
            source: source.clone(),
            sampling: Sampling::of(options),
            buffer,
            leash,
            start: options.start,
            resumed_at: past.map(|past| past.reached),
        };
        threads.handles.push(spawn("detector", move || watcher.run(vision))?);
        threads.handles.push(spawn("sampler", move || feed.run())?);
        Ok(Self { steps, viewfinder, has_asked: false, threads })
    }

    /// Asks for the next step, and waits for it no longer than `timeout`.
    pub fn step(&mut self, timeout: Duration) -> Result<Result<Step>, RecvTimeoutError> {
        if !std::mem::replace(&mut self.has_asked, true) {
            self.threads.buffer.ask();
        }
        self.steps.recv_timeout(timeout).inspect(|_| self.has_asked = false)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.buffer.close();
        self.leash.close();
        // A thread that has panicked has said so, and its reader has had an error.
        self.handles.drain(..).for_each(|handle| drop(handle.join()));
    }
}

fn tracker(options: &Options) -> Result<Tracker> {
    let mut told = symbiote_vision::Options {
        lanes: options.lanes.clone(),
        metres_across: options.scale,
        ..Default::default()
    };
    if let Some(lengths) = options.size_classes {
        [told.mid_size_from, told.large_from] = lengths;
    }
    if let Some(interval) = options.stopped_after {
        told.stopped_after = Duration::from_nanos(interval.0.unsigned_abs());
    }
    Tracker::new(told).map_err(|why| Error::Input(why.to_string()))
}
