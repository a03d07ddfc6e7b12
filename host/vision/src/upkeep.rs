//! Chooses each frame's settings, so that ghosts heal and vehicles that stop do not.

use serde::{Deserialize, Serialize};

use crate::background::EVEN_EXPOSURE;
use crate::bounds::{Point, norm};
use crate::track::Track;
use crate::{Detection, Settings};

/// The detector's ticks in a second.
const TICKS: f64 = 20.0;
/// The seconds after which anything still becomes background, while no vehicle is slow.
const PATIENCE: f64 = 4.0;
/// The seconds after which a ghost does.
const GHOST_PATIENCE: f64 = 0.5;
/// The seconds after which a stopped vehicle is parked, and becomes background too.
const PARKED: f64 = 600.0;
/// The quarter levels a second by which the background follows the light.
const DRIFT: f64 = 25.0;
/// The same while a vehicle is slow, lest one that is nearly the road's colour sink into it.
const SLOW_DRIFT: f64 = 8.0;
/// This many tiny regions in a frame are noise, and raise the thresholds.
const SPECKS: usize = 32;
/// The background holds four times its brightness, and this is a little over three.
const MOST_EXPOSURE: u8 = 54;
/// The seconds for which most of the picture may differ before it is taken for a new one.
const UPHEAVAL: f64 = 2.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Upkeep {
    /// When the background was taken, unless it must be taken again.
    pub started: Option<f64>,
    upheaval_since: Option<f64>,
    /// The levels by which noise has raised the thresholds.
    noise: f64,
    frames: usize,
}

impl Upkeep {
    /// The settings for the frame of `now`, which follows that of `before`.
    pub fn settings(&mut self, tracks: &[Track], before: f64, now: f64) -> Settings {
        let count = |rate: f64| ((now * rate).floor() - (before * rate).floor()) as u8;
        let stood = |track: &Track| track.standing_since.map_or(0.0, |since| now - since);
        let is_vehicle = |track: &Track| track.has_arrived() && stood(track) < PARKED;
        let lingers = |track: &Track| track.shape().length > norm(track.velocity) * PATIENCE / 2.0;
        let slow: Vec<&Track> = tracks.iter().filter(|t| is_vehicle(t) && lingers(t)).collect();
        let usual = Settings::default();
        let mut settings = Settings {
            restart: self.started.is_none(),
            luma_floor: usual.luma_floor + self.noise as u8,
            chroma_floor: usual.chroma_floor + (1.5 * self.noise) as u8,
            step: count(if slow.is_empty() { DRIFT } else { SLOW_DRIFT }).min(16),
            ticks: count(TICKS),
            ..usual
        };
        self.started.get_or_insert(now);
        if slow.is_empty() {
            settings.patience = (PATIENCE * TICKS) as u8;
        }
        let is_ghost = |track: &&Track| {
            // What has only just come in behind a slow vehicle is the tail of its queue.
            let is_near = |other: &&Track| {
                track.came_in || track.blob.bounds.within(&other.blob.bounds) > 0.0
            };
            track.is_blank()
                || !is_vehicle(track) && stood(track) > GHOST_PATIENCE && !slow.iter().any(is_near)
        };
        let ghosts: Vec<&Track> = tracks.iter().filter(is_ghost).collect();
        self.frames = self.frames.wrapping_add(1);
        // There is one spot a frame, so ghosts take turns. Its margin takes in their shadows.
        if let Some(ghost) = ghosts.get(self.frames % ghosts.len().max(1)) {
            let (bounds, margin) = (ghost.blob.bounds, 0.25 * ghost.shape().width);
            let ([left, top], [right, bottom]) = (bounds.low, bounds.high);
            let spot = [left - margin, top - margin, right + margin, bottom + margin];
            settings.spot = spot.map(|edge| edge as u8);
            let patience = if ghost.is_blank() { GHOST_PATIENCE } else { PATIENCE / 2.0 };
            settings.spot_patience = (patience * TICKS) as u8;
        }
        settings
    }

    /// Takes note of noise, and of a picture that the background no longer describes.
    pub fn review(&mut self, detection: &Detection, picture: Point, before: f64, now: f64) {
        let regions = detection.changed.iter().chain(&detection.solid);
        let specks = regions.filter(|region| region.area < 16).count();
        let changed: f64 = detection.changed.iter().map(|region| f64::from(region.area)).sum();
        let is_upheaval = changed > 0.7 * picture[0] * picture[1];
        let rise = match specks {
            _ if is_upheaval || specks >= SPECKS => 1.0,
            0..4 => before - now,
            _ => 0.1 * (before - now),
        };
        self.noise = (self.noise + rise).clamp(0.0, 60.0);
        self.upheaval_since = is_upheaval.then(|| self.upheaval_since.unwrap_or(now));
        if detection.exposure.abs_diff(EVEN_EXPOSURE) > MOST_EXPOSURE
            || self.upheaval_since.is_some_and(|since| now - since > UPHEAVAL)
        {
            self.started = None;
        }
    }
}
