//! Follows regions from frame to frame, and tells of vehicles and events in order of time.

use std::mem::take;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::blobs::Shadows;
use crate::bounds::Bounds;
use crate::follow::{Tracks, View};
use crate::incidents::Incidents;
use crate::outline::has_outline;
use crate::road::{Road, duration};
use crate::track::Track;
use crate::upkeep::Upkeep;
use crate::{Detector, Error, EventKind, Frame, Options, Rows, Snapshot};

/// The most seconds by which a row's time is before its vehicle was last seen.
const HOLD: f64 = 4.0;
/// The seconds after which a change of lane is told though its vehicle has not left.
const CHANGE_SETTLES: f64 = 3.0;
/// The seconds for which a background is too new to tell what comes in from what was there.
const FRESH: f64 = 0.6;

/// A row that waits for the lanes to be numbered: a vehicle that has passed, or an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Finding {
    time: f64,
    kind: Option<EventKind>,
    track: Track,
}

/// Watches one camera. Its state is bounded, however long it runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tracker {
    options: Options,
    now: f64,
    settled: f64,
    upkeep: Upkeep,
    shadows: Shadows,
    tracks: Tracks,
    incidents: Incidents,
    road: Road,
    findings: Vec<Finding>,
    /// Rows that an earlier one may yet come before.
    unsettled: Rows,
}

impl Tracker {
    /// The most by which [`Self::settled`] is behind the last frame.
    ///
    /// Only the first rows wait so long, for the lanes to be numbered. Later ones wait for at most
    /// half of it, and time on an empty road is settled at once.
    pub const LAG: Duration = Duration::from_secs(10);

    /// Starts with no knowledge of the road but the options.
    pub fn new(options: Options) -> Result<Self, Error> {
        options.check()?;
        Ok(Self { options, ..Self::default() })
    }

    /// Has the detector look at the frame of `time`, and gives the rows that are now settled.
    ///
    /// A time before the last frame's is taken for the last frame's.
    pub fn watch(
        &mut self,
        detector: &mut dyn Detector,
        frame: &Frame,
        time: Duration,
    ) -> Result<Rows, Error> {
        let picture = [frame.width() as f64, frame.height() as f64];
        if picture != self.road.picture {
            self.close();
            self.road = Road::new(picture, &self.options);
        }
        let (before, now) = (self.now, time.as_secs_f64().max(self.now));
        let settings = self.upkeep.settings(&self.tracks.live, before, now);
        let detection = detector.detect(frame, &settings).inspect_err(|_| {
            self.upkeep.started = None;
        })?;
        self.now = now;
        self.upkeep.review(&detection, picture, before, now);
        let ended = match self.upkeep.started {
            None => take(&mut self.tracks.live),
            Some(started) => self.tracks.follow(&View {
                now,
                picture,
                blobs: self.shadows.blobs(&detection, picture, self.tracks.heading),
                changed: detection.changed.iter().map(Bounds::from).collect(),
                is_fresh: now - started < FRESH,
            }),
        };
        self.count(ended);
        for track in &mut self.tracks.live {
            let is_blank = track.standing_since.is_some()
                && !has_outline(frame, &track.blob, self.tracks.heading, &settings);
            track.blank_since = is_blank.then(|| track.blank_since.unwrap_or(now));
        }
        self.find_incidents();
        let oldest = self.findings.iter().map(|finding| self.earliest(&finding.track));
        let oldest = oldest.fold(now, f64::min);
        let is_due = now - oldest >= Self::LAG.as_secs_f64();
        if self.road.is_surveyed || is_due || self.findings.len() >= 24 {
            self.write_rows(false);
        }
        let waiting = self.findings.iter().map(|finding| &finding.track).chain(&self.tracks.live);
        self.settled = waiting.map(|track| self.earliest(track)).fold(now, f64::min);
        self.settled = self.settled.max(now - Self::LAG.as_secs_f64());
        Ok(self.release())
    }

    /// No row yet to be given is earlier than this. It never goes back.
    pub fn settled(&self) -> Duration {
        duration(self.settled)
    }

    /// Ends the video, and gives the rest of the rows. A later frame starts a new background.
    pub fn finish(&mut self) -> Rows {
        self.close();
        self.settled = self.now;
        self.release()
    }

    /// The lanes, and what the last frame shows that could be a vehicle.
    pub fn snapshot(&self) -> Snapshot {
        let is_shown = |track: &&Track| {
            track.seen == self.now && !track.is_blank() && self.road.admits(track.shape())
        };
        let tracks = self.tracks.live.iter().filter(is_shown).cloned().collect();
        Snapshot { options: self.options.clone(), road: self.road.clone(), tracks }
    }

    /// The earliest time that a row about this track may have.
    fn earliest(&self, track: &Track) -> f64 {
        track.born.max(track.seen - HOLD).max(self.settled)
    }

    fn close(&mut self) {
        let ended = take(&mut self.tracks.live);
        self.count(ended);
        if !self.findings.is_empty() {
            self.write_rows(true);
        }
        self.upkeep.started = None;
    }

    fn count(&mut self, ended: Vec<Track>) {
        for track in ended {
            if track.has_passed() && self.road.admits(track.size(track.heading())) {
                self.road.learn(&track);
                self.incidents.note(&track);
                let time = track.nearest.1.max(self.earliest(&track));
                self.findings.push(Finding { time, kind: None, track });
            }
        }
    }

    fn find_incidents(&mut self) {
        let mut by_direction: [Vec<&mut Track>; 4] = Default::default();
        for track in &mut self.tracks.live {
            if track.id.is_some() && track.has_arrived() && self.road.admits(track.shape()) {
                by_direction[self.road.direction(track) as usize].push(track);
            }
        }
        let (stopped_after, time) = (self.options.stopped_after.as_secs_f64(), self.now);
        for (direction, tracks) in by_direction.iter_mut().enumerate() {
            for (kind, at) in self.incidents.judge(direction, tracks, stopped_after, time) {
                self.findings.push(Finding { time, kind: Some(kind), track: tracks[at].clone() });
            }
        }
    }

    fn write_rows(&mut self, is_final: bool) {
        if !self.road.is_surveyed {
            let live = self.tracks.live.iter().filter(|track| track.has_passed());
            // Half a path may be half a change of lane, so only a queue's paths are learnt early.
            live.clone()
                .filter(|t| t.seen - t.born > HOLD)
                .for_each(|track| self.road.learn(track));
            let is_vehicle = |track: &Track| self.road.admits(track.size(track.heading()));
            self.findings.retain(|finding| is_vehicle(&finding.track));
            let live: Vec<&Track> = live.filter(|track| is_vehicle(track)).collect();
            let found = self.findings.iter().map(|finding| &finding.track);
            self.road.survey(&found.chain(live).collect::<Vec<_>>(), is_final);
        }
        let events = &mut self.unsettled.events;
        for Finding { time, kind, mut track } in take(&mut self.findings) {
            if let Some(kind) = kind {
                events.push(self.road.event(kind, &track, time));
            } else {
                events.extend(self.road.lane_change(&mut track, self.now));
                self.unsettled.vehicles.push(self.road.vehicle(&track, time, &self.options));
            }
        }
        let by = self.now - CHANGE_SETTLES;
        for track in self.tracks.live.iter_mut().filter(|t| t.born < by && t.is_established()) {
            events.extend(self.road.lane_change(track, by));
        }
        events.iter_mut().for_each(|event| event.time = event.time.max(duration(self.settled)));
    }

    fn release(&mut self) -> Rows {
        let (settled, Rows { vehicles, events }) = (duration(self.settled), &mut self.unsettled);
        vehicles.sort_by_key(|vehicle| (vehicle.time, vehicle.id));
        events.sort_by_key(|event| (event.time, event.id));
        Rows {
            vehicles: vehicles.extract_if(.., |vehicle| vehicle.time <= settled).collect(),
            events: events.extract_if(.., |event| event.time <= settled).collect(),
        }
    }
}
