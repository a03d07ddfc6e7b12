//! Tells congestion from a stopped vehicle: a queue is one event, and not many accidents.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::EventKind;
use crate::bounds::{minus, norm, quantile};
use crate::track::Track;

/// This many slow vehicles that go one way are a queue.
const QUEUE: usize = 3;
/// The seconds that a queue lasts before it is congestion.
const ONSET: f64 = 1.5;
/// The seconds with at most one slow vehicle after which congestion is over.
const CLEARING: f64 = 4.0;
/// A vehicle is slow below this share of the pace of free traffic.
const SLOW_SHARE: f64 = 0.4;
/// Whatever that pace, slow is between these, in widths a second: about 6 and 16 km/h.
const SLOW_PACES: (f64, f64) = (0.9, 2.5);
/// The vehicles from which the pace of free traffic is taken.
const MOST_PACES: usize = 64;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Queue {
    since: Option<f64>,
    /// When it was last seen, once it has been reported.
    reported: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Incidents {
    /// One for each direction.
    queues: [Queue; 4],
    paces: VecDeque<f64>,
}

impl Incidents {
    /// Takes note of how fast a vehicle passed.
    pub fn note(&mut self, passed: &Track) {
        if self.paces.len() == MOST_PACES {
            self.paces.pop_front();
        }
        self.paces.push_back(passed.top_pace);
    }

    /// What has newly happened to the vehicles that go one way, and to which of them.
    pub fn judge(
        &mut self,
        direction: usize,
        vehicles: &mut [&mut Track],
        stopped_after: f64,
        now: f64,
    ) -> Vec<(EventKind, usize)> {
        let paces = self.paces.iter().copied().chain(vehicles.iter().map(|track| track.top_pace));
        let free = quantile(paces, 0.75).unwrap_or(0.0);
        let limit = (SLOW_SHARE * free).clamp(SLOW_PACES.0, SLOW_PACES.1);
        let slow: Vec<usize> =
            (0..vehicles.len()).filter(|&v| vehicles[v].pace() < limit).collect();
        let queue = &mut self.queues[direction];
        let mut found = Vec::new();
        queue.since = (slow.len() >= QUEUE).then(|| queue.since.unwrap_or(now));
        queue.reported = match queue.reported {
            Some(_) if slow.len() > 1 => Some(now),
            Some(last) => (now - last < CLEARING).then_some(last),
            None if queue.since.is_some_and(|since| now - since >= ONSET) => {
                found.push((EventKind::Congestion, slow[0]));
                Some(now)
            }
            None => None,
        };
        for &at in &slow {
            let track = &*vehicles[at];
            let Some(since) = track.standing_since.filter(|_| !track.is_stop_judged) else {
                continue;
            };
            let others =
                || slow.iter().filter(|&&other| other != at).map(|&other| &*vehicles[other]);
            let is_queue = queue.since.is_some() || queue.reported.is_some();
            // What holds up a vehicle at the far edge cannot be seen, so a queue gets time to form.
            let sees_ahead = sees_ahead(track);
            let wait = if sees_ahead { stopped_after } else { 3.0 * stopped_after };
            let is_queueing = is_queue && (now - since < 1.0 || !sees_ahead);
            let is_due = now - since >= wait;
            let is_held = others().any(|other| is_behind(track, other));
            if is_due && !is_queueing && !is_held {
                found.push((EventKind::StoppedVehicle, at));
            }
            vehicles[at].is_stop_judged = is_queueing || is_due;
        }
        found
    }
}

/// Whether the picture shows the road ahead for as far as a vehicle queues behind another.
fn sees_ahead(track: &Track) -> bool {
    let axis = usize::from(track.travel[1].abs() > track.travel[0].abs());
    let bounds = &track.blob.bounds;
    let forward = track.travel[axis] > 0.0;
    let room = if forward { track.picture[axis] - bounds.high[axis] } else { bounds.low[axis] };
    room > (2.5 * track.shape().width).min(0.15 * track.picture[axis])
}

/// Whether a vehicle is close behind another, in its lane.
fn is_behind(track: &Track, other: &Track) -> bool {
    let [cos, sin] = track.travel.map(|part| part / norm(track.travel).max(1e-9));
    let [x, y] = minus(other.blob.bounds.centre(), track.blob.bounds.centre());
    let (shape, ahead) = (track.shape(), x * cos + y * sin);
    let gap = ahead - (shape.length + other.shape().length) / 2.0;
    ahead > 0.0 && gap < 4.0 * shape.width && (y * cos - x * sin).abs() < shape.width
}
