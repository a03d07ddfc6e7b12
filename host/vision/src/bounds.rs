//! Boxes in the picture, and the vehicles that fit in them. Lengths are in pixels.

use serde::{Deserialize, Serialize};

use crate::Region;

/// An x and a y, so that an axis is an index.
pub(crate) type Point = [f64; 2];

pub(crate) fn norm(vector: Point) -> f64 {
    vector[0].hypot(vector[1])
}

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// The value below which `share` of the values are.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let place = share * values.len().checked_sub(1)? as f64;
    let (below, above) = (values[place as usize], values[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// A box whose sides are parallel to the picture's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub low: Point,
    pub high: Point,
}

/// A vehicle's size along its heading and across it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub length: f64,
    pub width: f64,
}

impl From<&Region> for Bounds {
    fn from(region: &Region) -> Self {
        let high = [region.right, region.bottom].map(|last| f64::from(last) + 1.0);
        Self { low: [region.left, region.top].map(f64::from), high }
    }
}

impl Bounds {
    pub fn side(&self, axis: usize) -> f64 {
        (self.high[axis] - self.low[axis]).max(0.0)
    }

    pub fn area(&self) -> f64 {
        self.side(0) * self.side(1)
    }

    pub fn centre(&self) -> Point {
        [0, 1].map(|axis| (self.low[axis] + self.high[axis]) / 2.0)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].max(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].min(other.high[axis])),
        }
    }

    /// The share of this box that lies in the other.
    pub fn within(&self, other: &Self) -> f64 {
        self.intersection(other).area() / self.area().max(1e-9)
    }

    /// Intersection over union.
    pub fn likeness(&self, other: &Self) -> f64 {
        let shared = self.intersection(other).area();
        shared / (self.area() + other.area() - shared).max(1e-9)
    }

    /// Whether the picture's edge cuts off the low end, and the high end.
    pub fn cut(&self, axis: usize, picture: Point) -> [bool; 2] {
        [self.low[axis] < 1.0, self.high[axis] > picture[axis] - 1.0]
    }

    pub fn is_cut_on(&self, axis: usize, picture: Point) -> bool {
        self.cut(axis, picture) != [false; 2]
    }

    pub fn is_cut(&self, picture: Point) -> bool {
        self.is_cut_on(0, picture) || self.is_cut_on(1, picture)
    }

    /// The rectangle of about `area` pixels that points along `heading` and has this box.
    pub fn shape(&self, area: f64, heading: Point) -> Shape {
        let (x, y) = (self.side(0), self.side(1));
        if norm(heading) == 0.0 {
            return Shape { length: x.max(y).max(1.0), width: x.min(y).max(1.0) };
        }
        let [cos, sin] = heading.map(|part| part.abs() / norm(heading));
        let determinant = cos * cos - sin * sin;
        let (length, width) = if determinant.abs() > 0.5 {
            ((x * cos - y * sin) / determinant, (y * cos - x * sin) / determinant)
        } else {
            // Near a diagonal the box gives only the sum of the sides, and the area their product.
            let half = ((x + y) / (cos + sin) / 2.0).max(area.sqrt());
            let spread = (half * half - area).max(0.0).sqrt();
            (half + spread, half - spread)
        };
        let length = length.max(area / x.hypot(y).max(1.0)).max(1.0);
        // Mirrors and a skew widen the box, and windows lessen the area.
        Shape { length, width: (area / length).max(0.88 * width).max(1.0) }
    }
}
