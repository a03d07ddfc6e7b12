//! Keeps a frame ready to be looked at.
//!
//! The watcher hands over each frame that it is done with, so no pixel is copied or converted
//! until somebody asks.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use symbiote_vision::{Frame, LaneView, Snapshot, TrackView};

use crate::lock;

/// A frame as the detector saw it, and what was found in it. This serializes to an HTTP reply.
#[derive(Clone, Debug, Serialize)]
pub struct Still {
    /// Red, green and blue of each pixel, row by row from the top left.
    #[serde(skip)]
    pub rgb: Vec<u8>,
    /// The pixels of a row.
    pub width: usize,
    /// The rows.
    pub height: usize,
    /// Its time as rows have it, in milliseconds since 1970.
    pub time_ms: i64,
    /// Its number among the frames watched since the video was opened, from 1.
    pub frame: u64,
    /// The lanes that are known.
    pub lanes: Vec<LaneView>,
    /// What is followed in it.
    pub detections: Vec<TrackView>,
}

/// Shows a frame of a camera that someone else owns, or has dropped. Clones are the same.
#[derive(Clone, Default)]
pub struct Viewfinder(Arc<Mutex<Shots>>);

#[derive(Default)]
struct Shots {
    shown: Option<Arc<Shot>>,
    /// The last of those that show the most.
    telling: Option<Arc<Shot>>,
}

#[derive(Clone)]
pub(crate) struct Shot {
    pub frame: Frame,
    pub snapshot: Snapshot,
    pub number: u64,
    /// In nanoseconds since 1970.
    pub time: i64,
    /// The ids that earlier runs have used.
    pub spent_ids: u64,
}

impl Viewfinder {
    /// The latest frame. Of a video that has ended, it is the last with a whole vehicle in it, or
    /// else with a part of one.
    pub fn still(&self) -> Option<Still> {
        let shot = lock(&self.0).shown.clone()?;
        let Shot { frame, snapshot, number, time, spent_ids } = &*shot;
        let as_in_rows = |it: TrackView| TrackView { id: it.id.map(|id| spent_ids + id), ..it };
        Some(Still {
            rgb: frame.pixels().iter().flat_map(|pixel| pixel.rgb()).collect(),
            width: frame.width(),
            height: frame.height(),
            time_ms: time.div_euclid(1_000_000),
            frame: *number,
            lanes: snapshot.lanes(),
            detections: snapshot.tracks().into_iter().map(as_in_rows).collect(),
        })
    }

    pub(crate) fn show(&self, shot: Shot) {
        let (interest, shot, mut shots) = (shot.snapshot.interest(), Arc::new(shot), lock(&self.0));
        if shots.telling.as_ref().is_none_or(|it| it.snapshot.interest() <= interest) {
            shots.telling = Some(shot.clone());
        }
        shots.shown = Some(shot);
    }

    /// Goes back to the telling frame. It gets the lanes of the end, as a short clip has no others.
    pub(crate) fn end(&self, last: Snapshot) {
        let mut shots = lock(&self.0);
        if let Some(mut telling) = shots.telling.take() {
            Arc::make_mut(&mut telling).snapshot.learn_from(last);
            shots.shown = Some(telling);
        }
    }
}
