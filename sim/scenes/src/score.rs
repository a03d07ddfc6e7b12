//! Precision and recall of a tracker's rows against the truth.

use std::fmt;

use symbiote_vision::{Event, EventKind, Rows, SizeClass, Vehicle};

use crate::{TrueEvent, TrueVehicle, Truth};

/// The seconds by which a row's time may be wrong.
const SLACK: f64 = 1.5;
/// A vehicle's row is timed at most this many seconds before it leaves.
const HOLD: f64 = 4.0;
const CLASSES: [SizeClass; 3] = [SizeClass::Small, SizeClass::MidSize, SizeClass::Large];
const KINDS: [EventKind; 3] =
    [EventKind::LaneChange, EventKind::Congestion, EventKind::StoppedVehicle];

/// The counts of one kind of thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many there are.
    pub truth: usize,
    /// How many rows say so.
    pub found: usize,
    /// How many of those rows are right.
    pub right: usize,
}

impl Tally {
    /// The share of the rows that are right, or 0 if there are none.
    pub fn precision(&self) -> f64 {
        self.right as f64 / self.found.max(1) as f64
    }

    /// The share of the truth that is found, or 0 if there is none.
    pub fn recall(&self) -> f64 {
        self.right as f64 / self.truth.max(1) as f64
    }

    fn add(&mut self, is_true: bool, is_found: bool) {
        self.truth += usize::from(is_true);
        self.found += usize::from(is_found);
        self.right += usize::from(is_true && is_found);
    }
}

/// The tallies of any number of scenes. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// Vehicles with the right direction, at the right time.
    pub vehicles: Tally,
    /// Those of each class that are also given that class: small, mid-size and large.
    pub classes: [Tally; 3],
    /// Changes of lane, congestion and stopped vehicles, with the right direction and time.
    pub events: [Tally; 3],
    /// The right vehicles whose lane has exactly the true number.
    pub right_lanes: usize,
    /// The sums of the right vehicles' relative errors in length and in speed.
    errors: [f64; 2],
}

impl Score {
    /// Scores one more scene. Each row answers for at most one truth, and the reverse.
    pub fn add(&mut self, truth: &Truth, rows: &Rows) {
        for (truth, row) in pair(&truth.vehicles, &rows.vehicles, vehicle_distance) {
            if truth.is_some_and(|truth| truth.is_optional) {
                continue;
            }
            self.vehicles.add(truth.is_some(), row.is_some());
            let (is, said) = (truth.map(|truth| truth.size_class), row.map(|row| row.size_class));
            for (tally, class) in self.classes.iter_mut().zip(CLASSES) {
                tally.add(is == Some(class), said == Some(class));
            }
            if let Some((truth, row)) = truth.zip(row) {
                self.right_lanes += usize::from(truth.lane == row.lane);
                self.errors[0] += (row.length / truth.length - 1.0).abs();
                self.errors[1] += (row.speed / truth.speed - 1.0).abs();
            }
        }
        for (truth, row) in pair(&truth.events, &rows.events, event_distance) {
            let (is, said) = (truth.map(|truth| truth.kind), row.map(|row| row.kind));
            for (tally, kind) in self.events.iter_mut().zip(KINDS) {
                tally.add(is == Some(kind), said == Some(kind));
            }
        }
    }

    /// Each tally with its name, and the least precision and recall that it should have.
    pub fn lines(&self) -> Vec<(&'static str, Tally, f64)> {
        let classes = CLASSES.map(SizeClass::name).into_iter().zip(self.classes);
        let events = KINDS.map(EventKind::name).into_iter().zip(self.events);
        let rest = classes.chain(events).map(|(name, tally)| (name, tally, 0.9));
        [("vehicles", self.vehicles, 0.95)].into_iter().chain(rest).collect()
    }

    /// Whether every precision and recall reaches its goal.
    pub fn meets_goals(&self) -> bool {
        self.lines().iter().all(|(_, tally, goal)| tally.precision().min(tally.recall()) >= *goal)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "                  true  found  precision  recall  goal")?;
        for (name, tally, goal) in self.lines() {
            let (Tally { truth, found, .. }, precision, recall) =
                (tally, tally.precision(), tally.recall());
            writeln!(f, "{name:16}{truth:6}{found:7}{precision:11.3}{recall:8.3}{goal:6.2}")?;
        }
        let percent = |sum: f64| 100.0 * sum / self.vehicles.right.max(1) as f64;
        let (lanes, [length, speed]) = (percent(self.right_lanes as f64), self.errors.map(percent));
        write!(f, "right lane {lanes:.1}%; mean error in length {length:.1}%, in speed {speed:.1}%")
    }
}

fn vehicle_distance(truth: &TrueVehicle, row: &Vehicle) -> Option<f64> {
    let late = (row.time.as_secs_f64() - truth.time.max(truth.leaves - HOLD)).abs();
    let other_lane = f64::from(truth.lane.abs_diff(row.lane));
    (truth.direction == row.direction && late <= SLACK).then_some(late + other_lane)
}

fn event_distance(truth: &TrueEvent, row: &Event) -> Option<f64> {
    let time = row.time.as_secs_f64();
    let is_during = (truth.time - SLACK..=truth.until + SLACK).contains(&time);
    let is_same = truth.kind == row.kind && truth.direction == row.direction;
    (is_during && is_same).then_some((time - truth.time).abs())
}

/// Pairs the nearest first, and then lists what is left of each side alone.
fn pair<'a, T, R>(
    truths: &'a [T],
    rows: &'a [R],
    distance: fn(&T, &R) -> Option<f64>,
) -> Vec<(Option<&'a T>, Option<&'a R>)> {
    let mut near = Vec::new();
    for (t, truth) in truths.iter().enumerate() {
        near.extend(
            rows.iter().enumerate().filter_map(|(r, row)| Some((distance(truth, row)?, t, r))),
        );
    }
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs: Vec<_> = truths.iter().map(|truth| (Some(truth), None)).collect();
    let mut spare: Vec<_> = rows.iter().map(Some).collect();
    for (_, t, r) in near {
        pairs[t].1 = pairs[t].1.or_else(|| spare[r].take());
    }
    pairs.extend(spare.into_iter().flatten().map(|row| (None, Some(row))));
    pairs
}
