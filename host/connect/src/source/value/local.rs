//! Times that have no offset, in a zone whose clocks change.

use serde::{Deserialize, Serialize};
use symbiote_model::{Instants, Zone, nanoseconds};

const MINUTE: i128 = nanoseconds::MINUTE as i128;

/// How far from a change of the clocks a time still shows which way a file runs through it.
const NEAR: i128 = 180 * MINUTE;

/// How far a row may be out of order in a repeated hour before it counts as the other pass: the
/// watermark's delay, within these bounds.
const DISORDER: (i128, i128) = (5 * MINUTE, 25 * MINUTE);

/// A zone's offset at a local time, unless its clocks change within hours of that.
pub fn steady_offset(zone: Zone, local: i128) -> Option<i128> {
    let Instants::Once(instant) = zone.instants(local) else { return None };
    let offset = local - instant;
    let has_offset = |instant| zone.local(instant) - instant == offset;
    (has_offset(instant - NEAR) && has_offset(instant + NEAR)).then_some(offset)
}

/// Follows a column through the hour that is repeated when the clocks are put back.
#[derive(Clone, Copy)]
pub struct WallClock {
    pub zone: Zone,
    disorder: i128,
    pub passage: Passage,
}

/// How far a column has come through a change of the clocks.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Passage {
    /// The last time that was resolved, and the last of those that the clocks show only once.
    last: Option<Run>,
    last_sure: Option<Run>,
}

/// Rows that follow one another with the same time.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Run {
    instant: i128,
    rows: u64,
}

impl WallClock {
    pub fn new(zone: Zone, delay: i64) -> Self {
        let disorder = i128::from(delay).clamp(DISORDER.0, DISORDER.1);
        Self { zone, disorder, passage: Passage::default() }
    }

    /// The instant of the next time that has no [`steady_offset`], unless the clocks skip it.
    pub fn resolve(&mut self, local: i128) -> Option<i128> {
        let (instant, is_sure) = match self.zone.instants(local) {
            Instants::Never => return None,
            Instants::Once(only) => (only, true),
            Instants::Twice(early, late) => (self.choose(early, late), false),
        };
        let earlier_rows =
            self.passage.last.filter(|it| it.instant == instant).map_or(0, |it| it.rows);
        self.passage.last = Some(Run { instant, rows: earlier_rows + 1 });
        self.passage.last_sure = if is_sure { self.passage.last } else { self.passage.last_sure };
        Some(instant)
    }

    /// The first of two instants that goes on in the direction in which the file entered the hour.
    fn choose(&self, early: i128, late: i128) -> i128 {
        let is_near = |run: &Run| (early - 2 * NEAR..late + 2 * NEAR).contains(&run.instant);
        let Some(last) = self.passage.last.filter(is_near) else { return early };
        let entry = self.passage.last_sure.filter(is_near);
        let runs_backward = entry.is_some_and(|entry| entry.instant > late);
        let (first, second) = if runs_backward { (late, early) } else { (early, late) };
        let steps_back = (last.instant - first) * (second - first).signum() > self.disorder;
        // Hourly rows never step back. Their hour is over once it has as many as the one before.
        let is_full = entry.is_some_and(|entry| {
            last.instant == first
                && first - entry.instant == second - first
                && last.rows >= entry.rows
        });
        if steps_back || is_full { second } else { first }
    }
}
