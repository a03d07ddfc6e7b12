//! What the tracker makes of one frame, to draw over it.

use serde::Serialize;

use crate::road::Road;
use crate::track::Track;
use crate::{Direction, Options, SizeClass};

/// A copy of what the tracker knew at one frame. No geometry is worked out until it is asked for.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) options: Options,
    pub(crate) road: Road,
    /// Those that the frame shows.
    pub(crate) tracks: Vec<Track>,
}

/// A lane, in pixels from the picture's top left corner.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LaneView {
    /// Its number in rows.
    pub lane: u32,
    /// The way that most of its recent vehicles went.
    pub direction: Option<Direction>,
    /// A polygon within the picture.
    pub outline: Vec<[f64; 2]>,
}

/// The box of something that is followed, in pixels from the picture's top left corner.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackView {
    /// Its left edge.
    pub x: f64,
    /// Its top edge.
    pub y: f64,
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
    /// The id that its row will have, once it has moved as a vehicle does.
    pub id: Option<u64>,
    /// The known lane that its middle is in.
    pub lane: Option<u32>,
    /// Its class so far, once it has an id and has been whole in the picture.
    pub size_class: Option<SizeClass>,
}

/// How much a frame shows, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    /// No vehicle.
    EmptyRoad,
    /// Only vehicles that the picture's edge cuts off.
    CutVehicle,
    /// A vehicle from end to end.
    WholeVehicle,
}

impl Snapshot {
    /// The lanes that are known.
    pub fn lanes(&self) -> Vec<LaneView> {
        let mut lanes = self.road.views();
        let corners = lanes.iter_mut().flat_map(|lane| &mut lane.outline);
        corners.for_each(|corner| *corner = corner.map(rounded));
        lanes
    }

    /// What is followed in the picture.
    pub fn tracks(&self) -> Vec<TrackView> {
        // Making a row teaches the road, which must not show in the lanes.
        let mut scratch = self.road.clone();
        let view = |track: &Track| {
            let bounds = track.blob.bounds;
            let was_whole = track.path.iter().any(|it| !it.blob.bounds.is_cut(track.picture));
            let row = (track.id.is_some() && was_whole)
                .then(|| scratch.vehicle(track, track.seen, &self.options));
            let [x, y, width, height] =
                [bounds.low[0], bounds.low[1], bounds.side(0), bounds.side(1)].map(rounded);
            let (lane, size_class) =
                (self.road.lane_at(bounds.centre()), row.map(|it| it.size_class));
            TrackView { x, y, width, height, id: track.id, lane, size_class }
        };
        self.tracks.iter().map(view).collect()
    }

    /// How much its frame shows.
    pub fn interest(&self) -> Interest {
        let vehicles = self.tracks.iter().filter(|it| it.id.is_some() && it.has_arrived());
        let interest = |track: &Track| match track.blob.bounds.is_cut(track.picture) {
            true => Interest::CutVehicle,
            false => Interest::WholeVehicle,
        };
        vehicles.map(interest).max().unwrap_or(Interest::EmptyRoad)
    }

    /// Takes the lanes and the scale of a later snapshot, unless the picture's size has changed.
    pub fn learn_from(&mut self, later: Self) {
        if later.road.picture == self.road.picture {
            self.road = later.road;
        }
    }
}

/// To a hundredth of a pixel. Adding zero makes a negative zero plain.
fn rounded(pixels: f64) -> f64 {
    (pixels * 100.0).round() / 100.0 + 0.0
}
