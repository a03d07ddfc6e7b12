//! Chooses between a frame's two masks, so that shadows are left out and dark vehicles are not.

use serde::{Deserialize, Serialize};

use crate::bounds::{Bounds, Point};
use crate::{Detection, Region};

/// A changed region with less than this share solid is a dark vehicle, and not a shadow's fringe.
const SOLID_SHARE: f64 = 0.4;
/// Smaller regions are noise.
const LEAST_AREA: u16 = 8;
/// The most blobs of a frame. The largest are kept.
const MOST_BLOBS: usize = 96;

/// A vehicle, a part of one, or several that touch.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub bounds: Bounds,
    pub area: f64,
}

impl Blob {
    fn of(region: &Region) -> Self {
        Self { bounds: region.into(), area: region.area.into() }
    }

    pub fn join(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(&other.bounds), area: self.area + other.area }
    }
}

/// How far shadows reach past vehicles on each side, learnt from those that are solid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shadows {
    low: Point,
    high: Point,
    seen: f64,
}

impl Shadows {
    /// The frame's blobs, largest first.
    pub fn blobs(&mut self, detection: &Detection, picture: Point) -> Vec<Blob> {
        let changed: Vec<Blob> = detection.changed.iter().map(Blob::of).collect();
        let mut parts = vec![Vec::new(); changed.len()];
        let mut blobs = Vec::new();
        for solid in detection.solid.iter().map(Blob::of) {
            let around = (0..changed.len())
                .filter(|&at| changed[at].area >= solid.area)
                .filter(|&at| solid.bounds.within(&changed[at].bounds) > 0.999)
                .min_by(|&a, &b| changed[a].area.total_cmp(&changed[b].area));
            around.map_or(&mut blobs, |at| &mut parts[at]).push(solid);
        }
        for (whole, parts) in changed.into_iter().zip(parts) {
            let solid = parts.iter().copied().reduce(Blob::join).unwrap_or_default();
            let trimmed = self.trim(whole, picture);
            if solid.area < SOLID_SHARE * whole.area {
                blobs.push(trimmed);
                continue;
            }
            if parts.len() == 1 && solid.area >= 30.0 && !whole.bounds.is_cut(picture) {
                self.learn(&whole.bounds, &solid.bounds);
            }
            blobs.extend(parts);
        }
        blobs.retain(|blob| blob.area >= LEAST_AREA.into());
        blobs.sort_by(|a, b| b.area.total_cmp(&a.area));
        blobs.truncate(MOST_BLOBS);
        blobs
    }

    fn learn(&mut self, whole: &Bounds, solid: &Bounds) {
        self.seen = (self.seen + 1.0).min(100.0);
        for axis in 0..2 {
            self.low[axis] += (solid.low[axis] - whole.low[axis] - self.low[axis]) / self.seen;
            self.high[axis] += (whole.high[axis] - solid.high[axis] - self.high[axis]) / self.seen;
        }
    }

    /// Takes the usual shadow off a dark vehicle.
    fn trim(&self, whole: Blob, picture: Point) -> Blob {
        let mut bounds = whole.bounds;
        for axis in 0..2 {
            let (cut, most) = (bounds.cut(axis, picture), 0.35 * bounds.side(axis));
            bounds.low[axis] += if cut[0] { 0.0 } else { self.low[axis].min(most) };
            bounds.high[axis] -= if cut[1] { 0.0 } else { self.high[axis].min(most) };
        }
        Blob { bounds, area: whole.area * bounds.area() / whole.bounds.area().max(1.0) }
    }
}
