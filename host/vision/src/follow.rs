//! Gives each frame's blobs to tracks: one each, several to one, or one to several.

use serde::{Deserialize, Serialize};

use crate::blobs::{Blob, TOUCHING, WINDOW};
use crate::bounds::{Bounds, Point, minus, norm};
use crate::track::Track;

/// The most tracks at once. Past it, the smallest blobs start none.
const MOST_TRACKS: usize = 96;
/// The seconds for which a vehicle that is not seen is still expected.
const COAST: f64 = 1.0;

/// No vehicle follows another by fewer seconds.
const HEADWAY: f64 = 0.12;

/// One frame, as the tracks see it.
pub(crate) struct View {
    pub now: f64,
    pub picture: Point,
    pub blobs: Vec<Blob>,
    /// Every changed region. A dark vehicle hides in one when a shadow joins it to a solid one.
    pub changed: Vec<Bounds>,
    /// The background is so new that what appears at an edge may have been there all along.
    pub is_fresh: bool,
}

/// Everything in the picture, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tracks {
    pub live: Vec<Track>,
    /// The way that the last whole vehicle went.
    pub heading: Option<Point>,
    ids: u64,
}

impl Tracks {
    /// Moves every track on to the view, and gives those that have ended.
    pub fn follow(&mut self, view: &View) -> Vec<Track> {
        let expected: Vec<Bounds> = self.live.iter().map(|t| t.expected(view.now)).collect();
        let mut owners = self.pair(view, &expected);
        self.share(view, &expected, &mut owners);
        let mut blobs = view.blobs.clone();
        let strays = self.gather_parts(view, &expected, &owners, &mut blobs);
        for (blob, owners) in blobs.iter().zip(&owners) {
            for &owner in owners {
                if owners.len() == 1 {
                    self.live[owner].see(*blob, view.now);
                } else {
                    let edges = outer_edges(&expected[owner], owners.iter().map(|&o| &expected[o]));
                    self.live[owner].see_among(&blob.bounds, edges, view.now);
                }
            }
        }
        self.find_hidden(view, &expected);
        let ended = self.live.extract_if(.., |track| has_ended(track, view.now)).collect();
        let born = strays.into_iter().take(MOST_TRACKS - self.live.len());
        self.live.extend(born.map(|blob| Track::new(blob, view.picture, view.now, !view.is_fresh)));
        self.fuse(view);
        let whole = self.live.iter().rfind(|track| track.is_established());
        self.heading = whole.map(Track::heading).or(self.heading);
        for track in self.live.iter_mut().filter(|track| track.id.is_none()) {
            if track.has_arrived() && norm(track.travel) > 1.2 * track.shape().width.max(4.0) {
                self.ids += 1;
                track.id = Some(self.ids);
            }
        }
        ended
    }

    /// For each blob, the track that is most like it. The likest pairs choose first.
    fn pair(&self, view: &View, expected: &[Bounds]) -> Vec<Vec<usize>> {
        let mut pairs = Vec::new();
        for (t, track) in self.live.iter().enumerate() {
            let scores = view.blobs.iter().map(|blob| affinity(track, &expected[t], blob));
            pairs.extend(scores.enumerate().filter(|pair| pair.1 > 0.0).map(|(b, s)| (s, t, b)));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut owners, mut paired) =
            (vec![vec![]; view.blobs.len()], vec![false; expected.len()]);
        for (_, track, blob) in pairs {
            if owners[blob].is_empty() && !std::mem::replace(&mut paired[track], true) {
                owners[blob].push(track);
            }
        }
        owners
    }

    /// A track that is left over shares the blob in which it should be.
    fn share(&self, view: &View, expected: &[Bounds], owners: &mut [Vec<usize>]) {
        for (t, track) in self.live.iter().enumerate() {
            if track.frames < 3 || owners.iter().any(|owners| owners.contains(&t)) {
                continue;
            }
            let covers = view.blobs.iter().map(|blob| expected[t].within(&blob.bounds));
            let best = covers.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((blob, _)) = best.filter(|best| best.1 > 0.6) {
                owners[blob].push(t);
            }
        }
    }

    /// Joins each blob that has no track to the vehicle that it is a part of, or else gives it.
    fn gather_parts(
        &self,
        view: &View,
        expected: &[Bounds],
        owners: &[Vec<usize>],
        blobs: &mut [Blob],
    ) -> Vec<Blob> {
        let mut strays = Vec::new();
        for (_, &part) in view.blobs.iter().enumerate().filter(|(at, _)| owners[*at].is_empty()) {
            let whole = (0..blobs.len()).find(|&at| {
                owners[at].iter().any(|&owner| {
                    let was_inside = part.bounds.within(&expected[owner]) > 0.6;
                    let track = &self.live[owner];
                    track.has_arrived() && are_one(&blobs[at], &part, track, was_inside, view)
                })
            });
            match whole {
                Some(at) => blobs[at] = blobs[at].join(part),
                None => strays.push(part),
            }
        }
        strays
    }

    fn find_hidden(&mut self, view: &View, expected: &[Bounds]) {
        for (track, expected) in self.live.iter_mut().zip(expected) {
            if track.seen == view.now || !track.is_established() {
                continue;
            }
            if let Some(around) = view.changed.iter().find(|around| expected.within(around) > 0.8) {
                track.see_within(around, view.now);
            }
        }
    }

    /// Makes one track of two that are parts of one vehicle.
    fn fuse(&mut self, view: &View) {
        let mut junior = 1;
        while junior < self.live.len() {
            let part = &self.live[junior];
            match self.live[..junior].iter().position(|senior| move_as_one(senior, part, view)) {
                Some(senior) => {
                    let part = self.live.remove(junior);
                    let senior = &mut self.live[senior];
                    let mut blob = senior.blob.join(part.blob);
                    blob.area = blob.area.min(blob.bounds.area());
                    if norm(part.travel) > norm(senior.travel) {
                        *senior = Track { id: senior.id.or(part.id), ..part };
                    }
                    senior.blob = blob;
                }
                None => junior += 1,
            }
        }
    }
}

/// How well a blob suits a track, or 0 if it does not.
fn affinity(track: &Track, expected: &Bounds, blob: &Blob) -> f64 {
    let likeness = expected.likeness(&blob.bounds);
    if likeness > 0.1 || expected.within(&blob.bounds).max(blob.bounds.within(expected)) > 0.6 {
        // When a vehicle parts from its ghost, the track goes with the vehicle.
        let stays = !track.came_in && track.birthplace.within(&blob.bounds) > 0.5;
        let is_leaving = stays && norm(track.travel) > 3.0 && track.standing_since.is_none();
        return likeness * if is_leaving { 0.4 } else { 1.0 };
    }
    // A new track has no velocity yet, so a fast vehicle is clear of where it is expected.
    let step = minus(blob.bounds.centre(), expected.centre());
    let axis = usize::from(step[1].abs() > step[0].abs());
    let (before, after) = (expected.side(1 - axis), blob.bounds.side(1 - axis));
    let is_in_line =
        step[1 - axis].abs() < 0.5 * after && before.min(after) > 0.7 * before.max(after);
    let reach = 1.5 * blob.bounds.side(0).max(blob.bounds.side(1));
    if track.frames <= 2 && is_in_line { 0.05 * (1.0 - norm(step) / reach).max(0.0) } else { 0.0 }
}

/// Which edges of a box are the outermost of a group's.
fn outer_edges<'a>(own: &Bounds, group: impl Iterator<Item = &'a Bounds>) -> [[bool; 2]; 2] {
    let all = group.fold(*own, |all, bounds| all.union(bounds));
    [0, 1].map(|axis| [own.low[axis] < all.low[axis] + 1.0, own.high[axis] > all.high[axis] - 1.0])
}

fn has_ended(track: &Track, now: f64) -> bool {
    let is_out = track.expected(now).area() < 1.0;
    let coast =
        if track.id.is_none() || track.blob.bounds.is_cut(track.picture) { 0.25 } else { COAST };
    let is_lost = track.seen < now && (is_out || track.frames == 1 || now - track.seen > coast);
    // A vehicle that turns out to be a ghost has gone on without its track.
    is_lost || track.is_blank() && track.has_arrived()
}

/// Whether two blobs are one vehicle. One that is cut off may be the front of the next.
fn are_one(a: &Blob, b: &Blob, track: &Track, were_one: bool, view: &View) -> bool {
    let lesser = if a.area < b.area { a } else { b };
    let reach = if lesser.bounds.is_cut(track.picture) { TOUCHING } else { WINDOW };
    let both = a.bounds.union(&b.bounds);
    let are_joined = view.changed.iter().any(|around| both.within(around) > 0.99);
    let least = if are_joined { HEADWAY * norm(track.velocity) } else { 0.0 };
    a.is_one_with(b, track.heading(), if were_one { 1.7 * WINDOW } else { reach }, least)
}

fn move_as_one(senior: &Track, junior: &Track, view: &View) -> bool {
    if senior.seen < view.now || junior.seen < view.now || junior.frames < 3 {
        return false;
    }
    let speed = norm(senior.velocity).max(norm(junior.velocity));
    let (a, b) = (&senior.blob, &junior.blob);
    let in_step = norm(minus(senior.velocity, junior.velocity)) < 0.35 * speed;
    let coincide = a.bounds.within(&b.bounds).max(b.bounds.within(&a.bounds)) > 0.8;
    // Whole vehicles come as close as parts do only when they are slow.
    let are_whole = senior.is_established() && junior.is_established() && senior.pace() < 4.0;
    in_step
        && if are_whole { coincide && senior.is_merged } else { are_one(a, b, senior, false, view) }
}
