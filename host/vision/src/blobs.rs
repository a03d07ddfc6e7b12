//! Chooses between a frame's two masks, so that shadows are left out and dark vehicles are not.

use serde::{Deserialize, Serialize};

use crate::bounds::{Bounds, Point, minus, norm};
use crate::{Detection, Region};

/// A changed region with less than this share solid is a dark vehicle, and not a shadow's fringe.
const SOLID_SHARE: f64 = 0.4;
/// The most that a window parts a vehicle by, in its widths.
pub(crate) const WINDOW: f64 = 0.65;
/// A gap that is as good as none, in a vehicle's widths.
pub(crate) const TOUCHING: f64 = 0.15;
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

    /// Whether two blobs are in line, and no further apart than the parts of one vehicle.
    ///
    /// A part too short to be a vehicle may be `reach` widths away, as a window leaves it.
    /// Any part may be `least` pixels away.
    pub fn is_one_with(&self, other: &Self, heading: Point, reach: f64, least: f64) -> bool {
        if norm(heading) == 0.0 {
            return false;
        }
        let [cos, sin] = heading.map(|part| part / norm(heading));
        let [x, y] = minus(self.bounds.centre(), other.bounds.centre());
        let [a, b] = [self, other].map(|blob| blob.bounds.shape(blob.area, heading));
        let width = a.width.max(b.width);
        let gap = (x * cos + y * sin).abs() - (a.length + b.length) / 2.0;
        let reach = if a.length.min(b.length) < 1.25 * width { reach } else { TOUCHING };
        (y * cos - x * sin).abs() < 0.6 * width && gap < (reach * width).max(least.min(1.5 * width))
    }
}

/// Joins the parts of a changed region that windows have split.
fn assemble(mut parts: Vec<Blob>, whole: &Bounds, heading: Option<Point>) -> Vec<Blob> {
    let is_long = |axis| f64::from(whole.side(axis) > 1.5 * whole.side(1 - axis));
    let heading = heading.unwrap_or([is_long(0), is_long(1)]);
    parts.sort_by(|a, b| b.area.total_cmp(&a.area));
    parts.truncate(MOST_BLOBS);
    let mut vehicles = Vec::new();
    while !parts.is_empty() {
        let mut vehicle = parts.remove(0);
        while let Some(at) = parts.iter().position(|p| vehicle.is_one_with(p, heading, WINDOW, 0.0))
        {
            vehicle = vehicle.join(parts.remove(at));
        }
        vehicles.push(vehicle);
    }
    vehicles
}

/// How far shadows reach past vehicles on each side, learnt from those that are solid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shadows {
    low: Point,
    high: Point,
    seen: f64,
}

impl Shadows {
    /// The frame's blobs, largest first. `heading` is the way that the road runs, if that is known.
    pub fn blobs(
        &mut self,
        detection: &Detection,
        picture: Point,
        heading: Option<Point>,
    ) -> Vec<Blob> {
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
            let mut parts = assemble(parts, &whole.bounds, heading);
            if let [only] = parts.as_mut_slice() {
                // Windows are holes in the solid mask, but not in the changed one.
                only.area = only.area.max(whole.area * only.bounds.area() / whole.bounds.area());
                if only.area >= 30.0 && !whole.bounds.is_cut(picture) {
                    self.learn(&whole.bounds, &only.bounds);
                }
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
