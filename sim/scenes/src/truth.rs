//! What really happens in a scene, read from the vehicles' own places. Times are in seconds.

use std::collections::BTreeMap;
use std::io::{self, Write};

use symbiote_vision::{Direction, EventKind, SizeClass};

use crate::camera::Camera;
use crate::traffic::Body;

/// Congestion is three vehicles that go one way at under 10 km/h, for two seconds.
const QUEUE: (usize, f64, f64) = (3, 10.0 / 3.6, 2.0);

/// A vehicle that is in the picture at some time.
#[derive(Clone, Debug, PartialEq)]
pub struct TrueVehicle {
    /// When it is nearest the picture's middle.
    pub time: f64,
    /// When it is last in the picture.
    pub leaves: f64,
    /// It is past the middle in the first frame, so it may be counted or not.
    pub is_optional: bool,
    /// The lane that it leaves in, from 1 at the left or top.
    pub lane: u32,
    /// The way it goes.
    pub direction: Direction,
    /// Its class.
    pub size_class: SizeClass,
    /// In metres.
    pub length: f64,
    /// Its mean speed in the picture, in kilometres an hour.
    pub speed: f64,
}

/// A change of lane, a queue or a crash. A crash of two vehicles is one event.
#[derive(Clone, Debug, PartialEq)]
pub struct TrueEvent {
    /// When it begins. For a change of lane, when the vehicle crosses the line.
    pub time: f64,
    /// When it ends.
    pub until: f64,
    /// What it is.
    pub kind: EventKind,
    /// Where it is, unless it takes up a whole way. For a change of lane, the new lane.
    pub lane: Option<u32>,
    /// The way that its vehicles go.
    pub direction: Direction,
}

/// Everything that a tracker should find, in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Truth {
    /// The vehicles.
    pub vehicles: Vec<TrueVehicle>,
    /// The events.
    pub events: Vec<TrueEvent>,
}

fn lane(body: &Body) -> u32 {
    (body.lane + 1.5) as u32
}

impl Truth {
    pub(crate) fn of(moments: &[Vec<Body>], rate: u32, camera: &Camera) -> Self {
        let mut truth = Self::default();
        let mut paths = BTreeMap::<usize, Vec<(f64, Body)>>::new();
        let mut slow = [Vec::new(), Vec::new()];
        for (bodies, frame) in moments.iter().zip(0..) {
            let (time, mut counts) = (f64::from(frame) / f64::from(rate), [0; 2]);
            for body in bodies.iter().filter(|body| camera.shows(body)) {
                paths.entry(body.id).or_default().push((time, *body));
                counts[usize::from(body.way > 0.0)] += usize::from(body.speed < QUEUE.1);
            }
            (0..2).filter(|&way| counts[way] >= QUEUE.0).for_each(|way| slow[way].push(time));
        }
        for path in paths.values() {
            truth.follow(path, camera.direction(path[0].1.way));
        }
        for (times, way) in slow.iter().zip([-1.0, 1.0]) {
            for run in times.chunk_by(|a, b| b - a < 5.0) {
                let (time, until, kind) = (run[0], run[run.len() - 1], EventKind::Congestion);
                let event =
                    TrueEvent { time, until, kind, lane: None, direction: camera.direction(way) };
                truth
                    .events
                    .extend((run.len() as f64 >= QUEUE.2 * f64::from(rate)).then_some(event));
            }
        }
        truth.vehicles.sort_by(|a, b| a.time.total_cmp(&b.time));
        truth.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        truth
    }

    fn follow(&mut self, path: &[(f64, Body)], direction: Direction) {
        let ((enters, first), (leaves, last)) = (path[0], path[path.len() - 1]);
        self.vehicles.push(TrueVehicle {
            time: path.iter().find(|(_, body)| body.past >= 0.0).map_or(leaves, |at| at.0),
            leaves,
            is_optional: first.past > 0.0,
            lane: lane(&last),
            direction,
            size_class: last.class,
            length: last.length,
            speed: 3.6 * (last.past - first.past) / (leaves - enters).max(1e-3),
        });
        let event = |kind, (time, body): &(f64, Body), until| TrueEvent {
            time: *time,
            until,
            kind,
            lane: Some(lane(body)),
            direction,
        };
        if let Some(crossing) = path.iter().find(|(_, body)| lane(body) != lane(&first)) {
            self.events.push(event(EventKind::LaneChange, crossing, crossing.0));
        }
        let mut at_rest = path.iter().filter(|(_, body)| body.has_crashed);
        let is_first = self.events.iter().all(|event| event.kind != EventKind::StoppedVehicle);
        if let (Some(start), Some(end), true) = (at_rest.next(), at_rest.next_back(), is_first) {
            self.events.push(event(EventKind::StoppedVehicle, start, end.0));
        }
    }

    /// Writes the vehicles as CSV.
    pub fn write_vehicles(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "seconds,lane,direction,size_class,length,speed,optional")?;
        for vehicle in &self.vehicles {
            let TrueVehicle { time, lane, length, speed, is_optional, .. } = vehicle;
            let (way, class) = (vehicle.direction.name(), vehicle.size_class.name());
            writeln!(out, "{time:.2},{lane},{way},{class},{length:.2},{speed:.1},{is_optional}")?;
        }
        out.flush()
    }

    /// Writes the events as CSV.
    pub fn write_events(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "seconds,until,kind,lane,direction")?;
        for TrueEvent { time, until, kind, lane, direction } in &self.events {
            let lane = lane.map_or(String::new(), |lane| lane.to_string());
            writeln!(out, "{time:.2},{until:.2},{},{lane},{}", kind.name(), direction.name())?;
        }
        out.flush()
    }
}
