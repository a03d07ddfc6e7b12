//! Turns tracks into rows, with what has been learnt of the road: its lanes and its scale.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::bounds::{Point, Shape, median, norm, quantile};
use crate::lanes::Lanes;
use crate::track::Track;
use crate::{Direction, Event, EventKind, LaneView, Options, SizeClass, Vehicle};

/// The metres that a car is taken to be wide, when no scale is given.
const CAR_WIDTH: f64 = 1.8;
/// The vehicles from which a car's width in pixels is taken.
const MOST_WIDTHS: usize = 64;
/// The pixels that blur adds to each of a vehicle's sides.
const BLUR: f64 = 0.3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Road {
    pub picture: Point,
    /// For traffic along each axis.
    lanes: [Lanes; 2],
    /// The axis of the last vehicle, which decides for one that goes diagonally.
    axis: Option<usize>,
    widths: VecDeque<f64>,
    /// In pixels.
    car_width: Option<f64>,
    pub is_surveyed: bool,
}

pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::from_micros((seconds * 1e6).round() as u64)
}

impl Road {
    pub fn new(picture: Point, options: &Options) -> Self {
        let lanes = [0, 1].map(|axis| Lanes::new(axis, picture, &options.lanes));
        Self { picture, lanes, ..Self::default() }
    }

    fn axis(&self, track: &Track) -> usize {
        let [x, y] = track.travel.map(f64::abs);
        self.axis.filter(|_| x.max(y) < 1.3 * x.min(y)).unwrap_or(usize::from(y > x))
    }

    pub fn direction(&self, track: &Track) -> Direction {
        let axis = self.axis(track);
        Direction::along(axis, track.travel[axis] > 0.0)
    }

    fn car_width(&self, track: &Track) -> f64 {
        self.car_width.unwrap_or_else(|| track.size(track.heading()).width)
    }

    /// Whether something of this size could be a vehicle, beside those that have passed.
    pub fn admits(&self, size: Shape) -> bool {
        let car = self.car_width.unwrap_or(0.0);
        let is_big =
            size.width >= (0.3 * car).max(2.5) && size.length * size.width >= 0.22 * car * car;
        is_big && size.length >= 0.55 * size.width
    }

    /// Learns from a vehicle's path.
    pub fn learn(&mut self, track: &Track) {
        if self.widths.len() == MOST_WIDTHS {
            self.widths.pop_front();
        }
        self.widths.push_back(track.size(track.heading()).width);
        // People and bicycles say nothing of a car's width, however many they are.
        let wide = quantile(self.widths.iter().copied(), 0.9).unwrap_or(0.0);
        self.car_width = median(self.widths.iter().copied().filter(|&width| width > 0.45 * wide));
        let (axis, car_width) = (self.axis(track), self.car_width(track));
        self.axis = Some(axis);
        let places = self.lanes[axis].places(track);
        self.lanes[axis].learn_flow(&places, car_width);
    }

    /// Numbers the lanes that the first vehicles took.
    pub fn survey(&mut self, tracks: &[&Track], is_final: bool) {
        for axis in 0..2 {
            let (lanes, car_width) = (&self.lanes[axis], self.car_width.unwrap_or(1.0));
            let mut offsets = Vec::new();
            for track in tracks.iter().filter(|track| self.axis(track) == axis) {
                let places = lanes.places(track);
                let change = lanes.change(&places, car_width);
                offsets.push(change.map_or(lanes.usual_offset(&places), |change| change.from));
            }
            self.lanes[axis].survey(offsets, car_width, is_final);
        }
        self.is_surveyed = true;
    }

    /// The lane that a vehicle is in, and the way that the road runs there.
    fn lane(&mut self, track: &Track) -> (u32, Point) {
        let car_width = self.car_width(track);
        let lanes = &mut self.lanes[self.axis(track)];
        let mut places = lanes.places(track);
        let last = lanes.last_offset(&places);
        places.retain(|place| place.time >= track.judged_until);
        let is_steady = !places.is_empty() && lanes.change(&places, car_width).is_none();
        let offset = if is_steady { lanes.usual_offset(&places) } else { last };
        (lanes.number(offset, car_width), lanes.heading(offset))
    }

    pub fn event(&mut self, kind: EventKind, track: &Track, time: f64) -> Event {
        let (id, direction) = (track.id.unwrap_or(0), self.direction(track));
        Event {
            time: duration(time),
            kind,
            id,
            lane: self.lane(track).0,
            from_lane: None,
            direction,
        }
    }

    /// A change of lane that was half made by the time `by`, and has not been told.
    pub fn lane_change(&mut self, track: &mut Track, by: f64) -> Option<Event> {
        let (car_width, direction) = (self.car_width(track), self.direction(track));
        let lanes = &mut self.lanes[self.axis(track)];
        let mut places = lanes.places(track);
        places.retain(|place| place.time >= track.judged_until);
        let change = lanes.change(&places, car_width).filter(|change| change.time <= by)?;
        track.judged_until = track.seen;
        let [from, lane] = [change.from, change.to].map(|offset| lanes.number(offset, car_width));
        let (time, kind, id) = (duration(change.time), EventKind::LaneChange, track.id?);
        (from != lane).then_some(Event { time, kind, id, lane, from_lane: Some(from), direction })
    }

    pub fn vehicle(&mut self, track: &Track, time: f64, options: &Options) -> Vehicle {
        let (lane, heading) = self.lane(track);
        let by_cars = CAR_WIDTH / (self.car_width(track) - BLUR);
        let metres = options.metres_across.map_or(by_cars, |across| across / self.picture[0]);
        let round = |value: f64| (value * 100.0).round() / 100.0;
        let length = round((track.size(heading).length - BLUR) * metres);
        let size_class = match length {
            _ if length >= options.large_from => SizeClass::Large,
            _ if length >= options.mid_size_from => SizeClass::MidSize,
            _ => SizeClass::Small,
        };
        let speed = round(3.6 * metres * norm(track.travel) / (track.seen - track.born).max(1e-3));
        let (id, direction) = (track.id.unwrap_or(0), self.direction(track));
        Vehicle { time: duration(time), id, lane, direction, size_class, length, speed }
    }

    /// The lanes of the traffic that last passed.
    pub fn views(&self) -> Vec<LaneView> {
        let known = self.axis.zip(self.car_width);
        known.map_or(Vec::new(), |(axis, car_width)| self.lanes[axis].views(car_width))
    }

    /// Which of those a point of the picture is in.
    pub fn lane_at(&self, point: Point) -> Option<u32> {
        self.lanes[self.axis?].number_at(point, self.car_width?)
    }
}
