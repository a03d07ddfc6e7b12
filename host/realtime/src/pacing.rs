//! Source pacing, after Guggi and Rinner: finds the bottleneck, and asks for rows just in time.
//!
//! Their source runs at the bottleneck's period and skips a turn for each row in excess. Ours aims
//! each row at the moment when the bottleneck will be free, which also drains a part of a row.

use std::time::Duration;

use symbiote_model::{Moment, Pace};

/// Rows aim to be early by this share of a period, so that jitter does not idle the bottleneck.
const EARLY: f64 = 0.05;
/// Rows are asked for at least this share of a period apart, so that a gap fills without a burst.
const CLOSEST: f64 = 0.9;
/// A fast bottleneck gets this many seconds of work at a time, as no timer is much finer.
const LEAST_WORK: f64 = 0.001;
/// The weight that a mean keeps at each new sample.
const MEMORY: f64 = 0.75;

/// The ratio of two sums, in which the last few samples count the most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio(f64, f64);

impl Ratio {
    /// Adds a sample.
    pub fn add(&mut self, above: f64, below: f64) {
        *self = Self(self.0 * MEMORY + above, self.1 * MEMORY + below);
    }

    /// Its value, once it has one.
    pub fn get(self) -> Option<f64> {
        (self.1 > 0.0).then(|| self.0 / self.1)
    }
}

/// Something that works beside the rest: a thread, or a link. Rows are those of the source.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// What it is called.
    pub name: &'a str,
    /// Its time for each row, in seconds.
    pub period: f64,
    /// The time that it takes a row which does not wait, in seconds.
    pub latency: f64,
    /// The rows that it holds.
    pub held: f64,
    /// How many of those are as good as done, counting the part of the one in hand.
    pub done: f64,
}

impl Stage<'_> {
    /// The pace before this stage, given that after it.
    pub fn before(self, after: Option<Pace>) -> Pace {
        match after {
            Some(pace) if pace.period >= self.period => Pace {
                lead: pace.lead + self.latency,
                in_flight: pace.in_flight + self.held,
                ..pace
            },
            _ => Pace {
                bottleneck: self.name.into(),
                period: self.period,
                lead: 0.0,
                in_flight: self.held - self.done,
            },
        }
    }
}

/// Says when one source should be asked, and for how many rows.
#[derive(Default)]
pub struct Pacer {
    /// When it was last asked, and the rows that it gave.
    last: (Moment, usize),
}

impl Pacer {
    /// The rows to ask for. It gets there by doubling, as the period may fall with the batch.
    pub fn rows(&self, pace: &Pace) -> usize {
        ((LEAST_WORK / pace.period) as usize).min(self.last.1 * 2).max(1)
    }

    /// When to ask.
    pub fn due(&self, pace: &Pace, now: Moment) -> Moment {
        let seconds = |it: f64| Duration::try_from_secs_f64(it).unwrap_or_default();
        let (asked, rows) = self.last;
        let turn = pace.period * rows as f64;
        let slack = pace.in_flight * pace.period - pace.lead - EARLY * turn;
        (asked + seconds(CLOSEST * turn)).max(now + seconds(slack))
    }

    /// Hears that the source has given rows.
    pub fn gave(&mut self, rows: usize, asked: Moment) {
        self.last = (asked, rows);
    }
}
