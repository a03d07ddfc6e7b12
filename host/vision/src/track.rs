//! One thing that is followed: where it is, how it moves, and where it has been.
//!
//! Motion is read from the edges of its box, and never from an edge that the picture cuts off.

use serde::{Deserialize, Serialize};

use crate::blobs::Blob;
use crate::bounds::{Bounds, Point, Shape, median, minus, norm};

/// The seconds over which velocity is smoothed.
const SMOOTHING: f64 = 0.25;
/// Below this many of its widths a second, a thing stands.
const STANDING: f64 = 0.25;
/// The most sightings of a path. Past it, every other one is dropped.
const MOST_SIGHTINGS: usize = 128;

/// A track's blob in a frame in which it touched no other.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub time: f64,
    pub blob: Blob,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Track {
    /// Given once it has moved as a vehicle does.
    pub id: Option<u64>,
    pub picture: Point,
    pub blob: Blob,
    /// In pixels a second.
    pub velocity: Point,
    /// The sum of its moves.
    pub travel: Point,
    /// Its greatest speed, in its widths a second.
    pub top_pace: f64,
    pub born: f64,
    pub seen: f64,
    pub frames: u32,
    pub birthplace: Bounds,
    /// It came over the picture's edge, and so was never part of the background.
    pub came_in: bool,
    /// How far it has gone while whole in the picture and touching no other.
    pub alone_for: f64,
    /// It shared its blob with another track when last seen.
    pub is_merged: bool,
    /// How far it has gone since its blob swelled.
    pub swollen_for: f64,
    pub standing_since: Option<f64>,
    /// Since when it has stood with no outline, as a ghost does.
    pub blank_since: Option<f64>,
    /// Whether this stop has been reported, or put down to a queue.
    pub is_stop_judged: bool,
    pub path: Vec<Sighting>,
    /// The time up to which changes of lane have been reported.
    pub judged_until: f64,
    /// Its least distance from the picture's middle, and when that was.
    pub nearest: (f64, f64),
}

impl Track {
    pub fn new(blob: Blob, picture: Point, now: f64, may_come_in: bool) -> Self {
        Self {
            picture,
            blob,
            born: now,
            seen: now,
            frames: 1,
            birthplace: blob.bounds,
            came_in: may_come_in && blob.bounds.is_cut(picture),
            path: vec![Sighting { time: now, blob }],
            nearest: (f64::MAX, now),
            ..Self::default()
        }
    }

    /// The way that it points, or zero if it has not moved.
    pub fn heading(&self) -> Point {
        if norm(self.travel) >= 2.0 { self.travel } else { [0.0; 2] }
    }

    pub fn shape(&self) -> Shape {
        self.blob.bounds.shape(self.blob.area, self.heading())
    }

    /// Its speed in its widths a second, which needs no scale.
    pub fn pace(&self) -> f64 {
        norm(self.velocity) / self.shape().width
    }

    /// Whether it drove to where it is. What a vehicle uncovers as it leaves, a ghost, did not.
    pub fn has_arrived(&self) -> bool {
        let widths = norm(self.travel) / self.shape().width.max(3.0);
        let has_left = self.birthplace.within(&self.blob.bounds) < 0.3;
        self.frames >= 3 && widths >= 0.5 && (self.came_in || has_left)
    }

    /// Whether the frame shows nothing where it stands.
    pub fn is_blank(&self) -> bool {
        self.blank_since.is_some_and(|since| self.seen - since > 0.25)
    }

    /// Whether it has shown itself to be a whole vehicle, and not a part of its neighbour.
    pub fn is_established(&self) -> bool {
        self.alone_for > 2.0 * self.shape().width
    }

    /// Whether it went far enough to have passed the camera.
    pub fn has_passed(&self) -> bool {
        let axis = usize::from(self.travel[1].abs() > self.travel[0].abs());
        let enough =
            (0.35 * self.picture[axis]).min(8.0 * self.size(self.heading()).width.max(4.0));
        self.id.is_some() && self.has_arrived() && self.frames >= 4 && norm(self.travel) >= enough
    }

    /// Where it should be seen at `now`.
    pub fn expected(&self, now: f64) -> Bounds {
        self.moved(self.velocity.map(|speed| speed * (now - self.seen)))
    }

    /// Its box after a move. More of it comes into the picture behind an edge that is cut off.
    fn moved(&self, by: Point) -> Bounds {
        let mut bounds = self.blob.bounds;
        for (axis, by) in by.into_iter().enumerate() {
            let cut = bounds.cut(axis, self.picture);
            bounds.low[axis] += if cut[0] { 0.0 } else { by };
            bounds.high[axis] += if cut[1] { 0.0 } else { by };
        }
        bounds.intersection(&Bounds { low: [0.0; 2], high: self.picture })
    }

    /// Takes a blob that no other track claims.
    pub fn see(&mut self, blob: Blob, now: f64) {
        // A blob that swells has touched something. Only if it stays so is it all one vehicle.
        let Shape { length, width } = self.shape();
        let expected = self.expected(now);
        let is_swollen =
            (0..2).any(|axis| blob.bounds.side(axis) > expected.side(axis) + 0.5 * width);
        if is_swollen && self.is_established() && self.swollen_for < 2.0 * length {
            self.swollen_for += norm(self.velocity) * (now - self.seen);
            return self.see_within(&blob.bounds, now);
        }
        self.swollen_for = 0.0;
        let by = self.movement(&blob.bounds, [[true; 2]; 2], now);
        if !blob.bounds.is_cut(self.picture) {
            self.alone_for += norm(by);
        }
        (self.blob, self.is_merged) = (blob, false);
        self.advance(by, now);
        let last = self.path.last().map_or([0.0; 2], |last| last.blob.bounds.centre());
        if norm(minus(blob.bounds.centre(), last)) >= 1.0 {
            if self.path.len() == MOST_SIGHTINGS {
                self.path = self.path.iter().copied().step_by(2).collect();
            }
            self.path.push(Sighting { time: now, blob });
        }
    }

    /// Keeps its size in a larger region, and follows the edges that are where it expects its own.
    pub fn see_within(&mut self, around: &Bounds, now: f64) {
        let (expected, slack) = (self.expected(now), 0.4 * self.shape().width);
        let own_edges = [0, 1].map(|axis| {
            [around.low[axis] - expected.low[axis], around.high[axis] - expected.high[axis]]
                .map(|gap| gap.abs() < slack)
        });
        self.see_among(around, own_edges, now);
    }

    /// Keeps its size in a blob that it shares, and follows those edges that are its own.
    pub fn see_among(&mut self, shared: &Bounds, own_edges: [[bool; 2]; 2], now: f64) {
        let by = self.movement(shared, own_edges, now);
        let mut bounds = self.moved(by);
        for axis in 0..2 {
            let inward = (shared.low[axis] - bounds.low[axis]).max(0.0)
                + (shared.high[axis] - bounds.high[axis]).min(0.0);
            bounds.low[axis] += inward;
            bounds.high[axis] += inward;
        }
        let bounds = bounds.intersection(shared);
        let area = self.blob.area * bounds.area() / self.blob.bounds.area().max(1.0);
        (self.blob, self.is_merged) = (Blob { bounds, area }, true);
        self.advance(by, now);
    }

    /// How far it has moved. An edge that jumps, as a part is lost or found, is not believed.
    fn movement(&self, to: &Bounds, own_edges: [[bool; 2]; 2], now: f64) -> Point {
        let from = &self.blob.bounds;
        [0, 1].map(|axis| {
            let expected = self.velocity[axis] * (now - self.seen);
            let moves = [to.low[axis] - from.low[axis], to.high[axis] - from.high[axis]];
            let (was_cut, is_cut) = (from.cut(axis, self.picture), to.cut(axis, self.picture));
            let [low, high] = [0, 1].map(|end| {
                (own_edges[axis][end] && !was_cut[end] && !is_cut[end]).then_some(moves[end])
            });
            let surprise = |by: f64| (by - expected).abs();
            let by = match (low, high) {
                (Some(low), Some(high)) if (low - high).abs() <= 2.0 => (low + high) / 2.0,
                (Some(low), Some(high)) if surprise(high) < surprise(low) => high,
                (low, high) => low.or(high).unwrap_or(expected),
            };
            let most = if self.frames < 4 { f64::MAX } else { 2.5 + 0.5 * expected.abs() };
            expected + (by - expected).clamp(-most, most)
        })
    }

    fn advance(&mut self, by: Point, now: f64) {
        let elapsed = (now - self.seen).max(1e-3);
        let weight = (elapsed / (elapsed + SMOOTHING)).max(1.0 / f64::from(self.frames));
        for (axis, by) in by.into_iter().enumerate() {
            self.velocity[axis] += weight * (by / elapsed - self.velocity[axis]);
            self.travel[axis] += by;
        }
        (self.seen, self.frames) = (now, self.frames.saturating_add(1));
        let pace = self.pace();
        if self.frames > 4 && !self.blob.bounds.is_cut(self.picture) {
            self.top_pace = self.top_pace.max(pace);
        }
        if pace < STANDING {
            self.standing_since.get_or_insert(now);
        } else if pace > 2.5 * STANDING {
            (self.standing_since, self.is_stop_judged) = (None, false);
        }
        let distance = self.off_middle(&self.blob.bounds);
        if distance < self.nearest.0 || self.id.is_none() {
            self.nearest = (distance, now);
        }
    }

    /// How far a box is before or past the picture's middle, along the heading.
    fn off_middle(&self, bounds: &Bounds) -> f64 {
        let [x, y] = minus(bounds.centre(), self.picture.map(|side| side / 2.0));
        let heading = self.heading();
        if norm(heading) == 0.0 {
            return x.hypot(y);
        }
        (x * heading[0] + y * heading[1]).abs() / norm(heading)
    }

    /// Its size near the picture's middle. If it was never whole, the most that was seen of it.
    pub fn size(&self, heading: Point) -> Shape {
        let shape = |blob: &Blob| blob.bounds.shape(blob.area, heading);
        let blobs = || self.path.iter().map(|sighting| &sighting.blob);
        let mut whole: Vec<&Blob> = blobs().filter(|b| !b.bounds.is_cut(self.picture)).collect();
        whole.sort_by(|a, b| self.off_middle(&a.bounds).total_cmp(&self.off_middle(&b.bounds)));
        whole.truncate((whole.len() / 2).max(5));
        let length = median(whole.iter().map(|blob| shape(blob).length));
        let width = median(whole.iter().map(|blob| shape(blob).width));
        let largest = blobs().max_by(|a, b| a.area.total_cmp(&b.area)).unwrap_or(&self.blob);
        length.zip(width).map_or(shape(largest), |(length, width)| Shape { length, width })
    }
}
