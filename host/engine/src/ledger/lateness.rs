//! Why a row is late: the row that moved the watermark past it, and whether that one leapt.

use serde::{Deserialize, Serialize};
use symbiote_model::nanoseconds::{DAY, HOUR, MINUTE};
use symbiote_model::{Interval, Row};

/// A leap stands out if it is this many times the delay, and any other step of its file.
const OUTSTANDING: i64 = 10;

const ROUND_LENGTHS: [(i64, &str); 3] = [(DAY, "1 day"), (HOUR, "1 hour"), (MINUTE, "1 minute")];

/// What made a row late.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Lateness {
    /// How far it is behind the peak.
    pub behind: Interval,
    /// The row before it that has the greatest time.
    pub peak: Mark,
    /// The one leap without which it would have been on time, if there is one.
    pub leap: Option<Leap>,
}

/// A row, by its event time and its position.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub time: i64,
    pub position: u64,
}

/// The longest step forward in a file's time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Leap {
    pub to: Mark,
    pub length: Interval,
    /// The longest of the other steps.
    pub runner_up: Interval,
}

impl Mark {
    pub fn of(row: Row<'_>, time: usize) -> Self {
        Self { time: row.int(time), position: row.int(row.schema().width() - 1) as u64 }
    }
}

impl Leap {
    /// That of a file with only this row.
    pub fn none(first: Mark) -> Self {
        Self { to: first, length: Interval(0), runner_up: Interval(0) }
    }

    /// Takes a step that is longer than the runner-up.
    #[inline]
    pub fn compare(&mut self, to: Mark, step: Interval) {
        self.runner_up = step.min(self.length);
        if step > self.length {
            (self.to, self.length) = (to, step);
        }
    }

    pub fn is_to_blame(self, late: i64, delay: Interval) -> bool {
        let watermark_before = self.to.time.saturating_sub(self.length.0).saturating_sub(delay.0);
        // A file's first few steps may be unusually short, so none counts as under a minute.
        let stands_out = self.length.0 / OUTSTANDING > self.runner_up.max(delay).0.max(MINUTE);
        stands_out && (watermark_before..self.to.time).contains(&late)
    }

    /// A `'max-jump'` that refuses this leap, and no other step so far.
    pub fn limit(self) -> String {
        let between = self.runner_up.0..self.length.0;
        let round = ROUND_LENGTHS.into_iter().find(|(length, _)| between.contains(length));
        round.map_or_else(|| Interval(self.length.0 / 2).to_string(), |(_, text)| text.into())
    }
}
