//! The thread that puts what a camera sees into its channels.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use symbiote_model::{Error as VideoError, Watermark};
use symbiote_video::{Camera, Facts, Sightings, Vision};

use super::{DOCUMENT, Document, NodeCamera};
use crate::folder::Folder;
use crate::log::Log;
use crate::{CameraStatus, Error, ErrorKind, QueryState, Result, disk, lock};

/// The rows of one record at most. A query takes a record whole.
const ROWS: usize = 64;

/// The time between two commits while there are rows, and while only time goes on.
const BUSY: Duration = Duration::from_millis(100);
const IDLE: Duration = Duration::from_secs(1);

/// The time before a live camera that has failed is tried again.
const RETRY: Duration = Duration::from_secs(5);

struct Watch {
    shared: Arc<NodeCamera>,
    document: Document,
    vision: Vision,
    /// The folder stays locked for as long as any thread may write to it.
    _home: Arc<Folder>,
}

pub fn spawn(
    shared: Arc<NodeCamera>,
    document: Document,
    vision: Vision,
    _home: Arc<Folder>,
) -> Result<JoinHandle<()>> {
    let may_return = shared.source.is_live() && document.bookmark.is_some();
    let watch = Watch { shared, document, vision, _home };
    let camera = match watch.open() {
        Err(why) if !may_return => return Err(Error::new(ErrorKind::BadInput, why.to_string())),
        opened => opened,
    };
    let spawned = thread::Builder::new().name("camera".into()).spawn(move || watch.run(camera));
    spawned
        .map_err(|why| Error::new(ErrorKind::Unavailable, format!("cannot start a thread: {why}")))
}

impl Watch {
    fn open(&self) -> Result<Camera, VideoError> {
        let bookmark = self.document.bookmark.as_ref();
        Camera::open(&self.shared.source, &self.shared.options, self.vision, bookmark)
    }

    fn run(mut self, mut camera: Result<Camera, VideoError>) {
        while let Err(failure) = camera.and_then(|camera| self.follow(camera)) {
            tracing::error!(%failure, "the camera has failed");
            if matches!(failure, VideoError::Device(_)) && self.vision.name != Vision::TWIN.name {
                self.vision = Vision::TWIN;
            } else if !self.outlasts(&failure) {
                return;
            }
            camera = self.rewind().map_err(Error::into_output).and_then(|()| self.open());
        }
    }

    /// Shows a failure, and waits to try again if that may help.
    fn outlasts(&self, failure: &VideoError) -> bool {
        let mut status = lock(&self.shared.status);
        (status.state, status.error) = (QueryState::Failed, Some(failure.to_string()));
        drop(status);
        if !self.shared.source.is_live() {
            let what = format!("the camera has failed: {failure}");
            self.shared.end(Err(Error::new(ErrorKind::Failed, what)));
            return false;
        }
        self.shared.ring();
        thread::park_timeout(RETRY);
        !self.shared.is_closing.load(Relaxed)
    }

    fn rewind(&self) -> Result<()> {
        self.logs().zip(self.document.offsets).try_for_each(|(log, offset)| log.rewind(offset))
    }

    /// Goes on until the video ends or the node closes.
    fn follow(&mut self, mut camera: Camera) -> Result<(), VideoError> {
        *lock(&self.shared.viewfinder) = camera.viewfinder();
        let (before, mut last_commit) = (self.document.status.clone(), Instant::now());
        // There is none while nothing has been read since the last commit.
        let mut pause = None;
        loop {
            camera.wait(BUSY);
            let read = camera.read(ROWS, &mut |warning| tracing::warn!("{warning}"))?;
            if let Some(Sightings { vehicles, events }) = read {
                let all = self.shared.channels.iter().zip([vehicles, events]);
                pause.get_or_insert(IDLE);
                for (channel, batch) in all.filter(|(_, batch)| !batch.is_empty()) {
                    channel.add_rows(&batch, SystemTime::now()).map_err(Error::into_output)?;
                    pause = Some(BUSY);
                }
            }
            let is_over =
                camera.watermark() == Watermark::END || self.shared.is_closing.load(Relaxed);
            if is_over || pause.is_some_and(|pause| last_commit.elapsed() >= pause) {
                self.commit(&camera, &before).map_err(Error::into_output)?;
                (last_commit, pause) = (Instant::now(), None);
            }
            if is_over {
                return Ok(());
            }
        }
    }

    /// Makes all that has been read durable, and only then lets queries read it.
    fn commit(&mut self, camera: &Camera, before: &CameraStatus) -> Result<()> {
        let (watermark, mut offsets) = (camera.watermark(), [0; 2]);
        for (channel, offset) in self.shared.channels.iter().zip(&mut offsets) {
            if watermark != Watermark::END {
                channel.add_watermark(watermark, SystemTime::now())?;
            }
            *offset = channel.log.sync()?;
        }
        let mut status = counted(before, camera.facts(), self.shared.source.is_live());
        status.source = self.shared.source.origin();
        if watermark == Watermark::END {
            status.state = QueryState::Finished;
        }
        let bookmark = Some(camera.bookmark());
        let document = Document { offsets, bookmark, status, ..self.document.clone() };
        disk::save(&self.shared.folder.join(DOCUMENT), &document)?;
        self.document = document;
        lock(&self.shared.status).clone_from(&self.document.status);
        for (log, offset) in self.logs().zip(offsets) {
            log.commit(offset);
            while log.surplus(0).is_some() {
                log.shed()?;
            }
        }
        match watermark {
            Watermark::END => self.shared.end(Ok(())),
            _ => self.shared.ring(),
        }
        Ok(())
    }

    fn logs(&self) -> impl Iterator<Item = &Log> {
        self.shared.channels.iter().map(|channel| &*channel.log)
    }
}

/// A live camera's counts go on from those before. A clip is watched again, and catches up.
fn counted(before: &CameraStatus, facts: Facts, is_live: bool) -> CameraStatus {
    let total = |before: u64, now: u64| if is_live { before + now } else { before.max(now) };
    CameraStatus {
        detector: facts.detector.into(),
        width: facts.width,
        height: facts.height,
        frame_rate: facts.frame_rate(),
        frames: total(before.frames, facts.frames),
        dropped_frames: total(before.dropped_frames, facts.dropped_frames),
        bytes_read: total(before.bytes_read, facts.bytes),
        vehicles: total(before.vehicles, facts.vehicles),
        events: total(before.events, facts.events),
        ..CameraStatus::default()
    }
}
