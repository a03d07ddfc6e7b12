//! Lanes as parts of the picture.

use std::ops::Range;

use super::{Lane, Lanes, Place, lanes_apart};
use crate::bounds::Point;
use crate::{Direction, LaneView};

impl Lanes {
    /// Each lane that is known, and that crosses the picture.
    pub fn views(&self, car_width: f64) -> Vec<LaneView> {
        let view = |(lane, strip)| LaneView {
            lane,
            direction: self.direction(&strip),
            outline: self.outline(&strip),
        };
        self.strips(car_width).into_iter().map(view).filter(|it| it.outline.len() > 2).collect()
    }

    /// The known lane that a point of the picture is in.
    pub fn number_at(&self, point: Point, car_width: f64) -> Option<u32> {
        let [along, across] =
            [self.axis, 1 - self.axis].map(|it| point[it] - self.picture[it] / 2.0);
        let offset = self.offset(&Place { time: 0.0, along, across });
        self.strips(car_width).into_iter().find(|it| it.1.contains(&offset)).map(|it| it.0)
    }

    /// Each lane's number and offsets. Learnt lanes meet half way, unless another would fit between.
    fn strips(&self, car_width: f64) -> Vec<(u32, Range<f64>)> {
        if !self.edges.is_empty() {
            return (1..).zip(self.edges.windows(2).map(|pair| pair[0]..pair[1])).collect();
        }
        let pitch = self.pitch(self.stretched(car_width));
        let reach = |lane: &Lane, neighbour: Option<&Lane>| {
            let gap = neighbour.map(|it| (it.offset - lane.offset).abs());
            gap.filter(|&gap| lanes_apart(gap, pitch) == 1).unwrap_or(pitch) / 2.0
        };
        let strip = |(at, lane): (usize, &Lane)| {
            let (before, after) = (self.lanes[..at].last(), self.lanes.get(at + 1));
            (lane.number, lane.offset - reach(lane, before)..lane.offset + reach(lane, after))
        };
        self.lanes.iter().enumerate().map(strip).collect()
    }

    /// The way that most of a strip's recent paths went.
    fn direction(&self, strip: &Range<f64>) -> Option<Direction> {
        let paths = self.paths.iter().filter(|path| strip.contains(&path.0));
        let lead: i32 = paths.map(|path| if path.2 { 1 } else { -1 }).sum();
        (lead != 0).then(|| Direction::along(self.axis, lead > 0))
    }

    fn outline(&self, strip: &Range<f64>) -> Vec<Point> {
        let (along, across) = (self.axis, 1 - self.axis);
        let corner = |(offset, end): (f64, f64)| {
            let mut point = self.heading(offset).map(|part| part * end * self.picture[along]);
            point[across] += offset;
            [0, 1].map(|axis| point[axis] + self.picture[axis] / 2.0)
        };
        let corners =
            [(strip.start, -0.5), (strip.start, 0.5), (strip.end, 0.5), (strip.end, -0.5)];
        let inside = clipped(&corners.map(corner), |point| point[across]);
        clipped(&inside, |point| self.picture[across] - point[across])
    }
}

/// The part of a convex polygon in which `depth`, the distance from a line, is not negative.
fn clipped(polygon: &[Point], depth: impl Fn(Point) -> f64) -> Vec<Point> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (here, there) = (depth(from), depth(to));
        kept.extend((here >= 0.0).then_some(from));
        if here * there < 0.0 {
            let share = here / (here - there);
            kept.push([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])));
        }
    }
    kept
}
