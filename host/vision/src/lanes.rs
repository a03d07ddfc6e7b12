//! The lanes of a straight road, learnt from the paths of its vehicles.
//!
//! Lanes are lines that are parallel, or that meet at one point as perspective makes them. A lane
//! is known by its offset: where its line crosses the picture's middle.

mod strips;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::bounds::{Point, median, minus};
use crate::track::Track;

/// The paths that are remembered.
const MOST_PATHS: usize = 48;
/// The most lanes. Past it, a vehicle is in the nearest.
const MOST_LANES: usize = 16;
/// A lane's width in cars' widths, until two lanes are known.
const PITCH: f64 = 1.95;
/// A path within this many cars' widths of a lane's centre is in the lane.
const TOLERANCE: f64 = 0.9;
/// A move across the road of this many cars' widths is a change of lane.
const CHANGE: f64 = 1.1;

/// A place on a path, from the picture's middle.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Place {
    pub time: f64,
    along: f64,
    across: f64,
}

/// A move from one offset to another.
pub(crate) struct Change {
    pub time: f64,
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Lane {
    number: u32,
    offset: f64,
    vehicles: f64,
}

/// The lanes of the traffic that goes along one axis of the picture.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lanes {
    axis: usize,
    picture: Point,
    /// The user's edges, as offsets.
    edges: Vec<f64>,
    /// The offset and slope of recent paths, and whether each went right or down.
    paths: VecDeque<(f64, f64, bool)>,
    /// A lane's slope is the first, plus the second times its offset.
    flow: (f64, f64),
    lanes: Vec<Lane>,
}

impl Lanes {
    pub fn new(axis: usize, picture: Point, edges: &[f64]) -> Self {
        let edges = edges.iter().map(|edge| (edge - 0.5) * picture[1 - axis]).collect();
        Self { axis, picture, edges, ..Self::default() }
    }

    /// The places of a path at which enough of the vehicle was seen to tell its centre line.
    pub fn places(&self, track: &Track) -> Vec<Place> {
        let (along, across) = (self.axis, 1 - self.axis);
        let width = track.size(track.heading()).width;
        let all = track.path.iter();
        let mut clear: Vec<_> = all
            .filter(|sighting| {
                let (bounds, area) = (sighting.blob.bounds, sighting.blob.area);
                let is_long = bounds.side(along) > 1.2 * bounds.side(across);
                let is_wide =
                    (0.55..1.6).contains(&(bounds.shape(area, track.heading()).width / width));
                let is_whole = !bounds.is_cut(self.picture);
                is_wide && (is_whole || is_long && !bounds.is_cut_on(across, self.picture))
            })
            .collect();
        if clear.is_empty() {
            clear.extend(&track.path);
        }
        let middle = self.picture.map(|side| side / 2.0);
        let places = clear.into_iter().map(|s| (s.time, minus(s.blob.bounds.centre(), middle)));
        places.map(|(time, at)| Place { time, along: at[along], across: at[across] }).collect()
    }

    /// Learns which way the road runs from a path. Medians leave out those that change lane.
    pub fn learn_flow(&mut self, places: &[Place], car_width: f64) {
        let Some(whole) = slope(places) else { return };
        let quarter = places.len().div_ceil(4);
        let ends = slope(&places[..quarter]).zip(slope(&places[places.len() - quarter..]));
        // A path that is bent like an S shows the road's way only at its ends.
        let is_bent = |(a, b): &(f64, f64)| 2.0 * (a - b).abs() < (whole - (a + b) / 2.0).abs();
        let slope = ends.filter(is_bent).map_or(whole, |(a, b)| (a + b) / 2.0);
        let offset = median(places.iter().map(|at| at.across - slope * at.along)).unwrap_or(0.0);
        if self.paths.len() == MOST_PATHS {
            self.paths.pop_front();
        }
        self.paths.push_back((offset, slope, places[0].along < places[places.len() - 1].along));
        let spreads = self.paths.iter().filter_map(|a| {
            let apart = self.paths.iter().filter(|b| (b.0 - a.0).abs() > car_width);
            median(apart.map(|b| (b.1 - a.1) / (b.0 - a.0)))
        });
        // The lanes meet outside the picture, or near its edge.
        let most = 2.0 / self.picture[self.axis];
        let spread = median(spreads).unwrap_or(0.0).clamp(-most, most);
        let tilt = median(self.paths.iter().map(|path| path.1 - spread * path.0));
        self.flow = (tilt.unwrap_or(0.0), spread);
    }

    fn offset(&self, place: &Place) -> f64 {
        (place.across - self.flow.0 * place.along) / (1.0 + self.flow.1 * place.along).max(0.25)
    }

    /// The offset at which a path ends.
    pub fn last_offset(&self, places: &[Place]) -> f64 {
        let last = places.iter().rev().take((places.len() / 6).max(3));
        median(last.map(|place| self.offset(place))).unwrap_or(0.0)
    }

    /// The offset of most of a path.
    pub fn usual_offset(&self, places: &[Place]) -> f64 {
        median(places.iter().map(|place| self.offset(place))).unwrap_or(0.0)
    }

    /// The way that the road runs at an offset.
    pub fn heading(&self, offset: f64) -> Point {
        let mut heading = [self.flow.0 + self.flow.1 * offset; 2];
        heading[self.axis] = 1.0;
        heading
    }

    /// A car's width as a difference of offsets, which a slanting road stretches.
    fn stretched(&self, car_width: f64) -> f64 {
        car_width * self.flow.0.hypot(1.0)
    }

    /// The change of lane between a path's start and its end, timed when it was half made.
    pub fn change(&self, places: &[Place], car_width: f64) -> Option<Change> {
        let first = places.iter().take((places.len() / 6).max(3));
        let (from, to) = (median(first.map(|at| self.offset(at)))?, self.last_offset(places));
        let before =
            places.iter().filter(|at| (self.offset(at) - from) / (to - from) < 0.5).count();
        let is_change = (to - from).abs() > CHANGE * self.stretched(car_width);
        let time = places.get(before).filter(|_| is_change && places.len() >= 6)?.time;
        Some(Change { time, from, to })
    }

    /// Numbers the first lanes in order, all at once. With little seen, leaves room before them.
    pub fn survey(&mut self, mut offsets: Vec<f64>, car_width: f64, is_final: bool) {
        let width = self.stretched(car_width);
        offsets.sort_by(f64::total_cmp);
        let mut groups: Vec<Vec<f64>> = Vec::new();
        for offset in offsets {
            match groups.last_mut() {
                Some(group) if offset - group[group.len() / 2] < TOLERANCE * width => {
                    group.push(offset)
                }
                _ => groups.push(vec![offset]),
            }
        }
        groups.truncate(MOST_LANES);
        let lane = |(group, number): (&Vec<f64>, u32)| Lane {
            number,
            offset: group[group.len() / 2],
            vehicles: group.len() as f64,
        };
        self.lanes = groups.iter().zip(1..).map(lane).collect();
        let (pitch, is_sparse) = (self.pitch(width), groups.len() < 2 && !is_final);
        let mut before = None;
        for lane in &mut self.lanes {
            lane.number = match before {
                None if is_sparse => room(lane.offset, self.picture[1 - self.axis], pitch),
                None => 1,
                Some((number, offset)) => number + lanes_apart(lane.offset - offset, pitch),
            };
            before = Some((lane.number, lane.offset));
        }
    }

    /// The width of a lane.
    fn pitch(&self, width: f64) -> f64 {
        let gaps = self.lanes.windows(2).map(|pair| pair[1].offset - pair[0].offset);
        median(gaps.filter(|gap| (1.2 * width..3.0 * width).contains(gap))).unwrap_or(PITCH * width)
    }

    /// The number of the lane at an offset. A lane keeps its number for good.
    pub fn number(&mut self, offset: f64, car_width: f64) -> u32 {
        if let [_, inner @ .., _] = self.edges.as_slice() {
            return 1 + inner.iter().filter(|&&edge| edge <= offset).count() as u32;
        }
        let width = self.stretched(car_width);
        let (pitch, is_full) = (self.pitch(width), self.lanes.len() >= MOST_LANES);
        let distance = |lane: &Lane| (lane.offset - offset).abs();
        let wanted = match self.lanes.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        {
            Some(lane) if is_full || distance(lane) < (TOLERANCE * width).max(0.6 * pitch) => {
                lane.vehicles = (lane.vehicles + 1.0).min(20.0);
                lane.offset += (offset - lane.offset) / lane.vehicles;
                return lane.number;
            }
            Some(lane) if offset > lane.offset => lane.number + lanes_apart(distance(lane), pitch),
            Some(lane) => lane.number.saturating_sub(lanes_apart(distance(lane), pitch)),
            None => room(offset, self.picture[1 - self.axis], pitch),
        };
        let numbers = || self.lanes.iter().map(|lane| lane.number);
        let is_free = wanted > 0 && numbers().all(|number| number != wanted);
        let number = if is_free { wanted } else { numbers().max().unwrap_or(0) + 1 };
        self.lanes.push(Lane { number, offset, vehicles: 1.0 });
        self.lanes.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        number
    }
}

/// The number of a lane if lanes fill the picture before it.
fn room(offset: f64, span: f64, pitch: f64) -> u32 {
    ((offset + span / 2.0) / pitch + 0.85).max(1.0) as u32
}

/// How many lanes a distance is. A central reservation is not a lane.
fn lanes_apart(distance: f64, pitch: f64) -> u32 {
    (distance / pitch + 0.3).max(1.0) as u32
}

/// The slope of the least-squares line, if the places are far enough apart to have one.
fn slope(places: &[Place]) -> Option<f64> {
    let mean = places.iter().map(|at| at.along).sum::<f64>() / places.len() as f64;
    let spread: f64 = places.iter().map(|at| (at.along - mean).powi(2)).sum();
    let together: f64 = places.iter().map(|at| (at.along - mean) * at.across).sum();
    (places.len() >= 3 && spread > 20.0).then(|| together / spread)
}
