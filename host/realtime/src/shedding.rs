//! How much to shed, and which rows.
//!
//! The share follows from how long rows have waited, and from nothing else. So it needs no model of
//! the load, and as a queue always stands while it sheds, the query never idles.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Cut;
use symbiote_model::{Moment, Window};

/// The shares of the deadline after which the first rows are shed, and all. The rest of the
/// deadline is for the batch in hand.
const RAMP: (f64, f64) = (0.2, 0.7);
/// The priorities that are remembered, and the most that one batch adds to them.
const REMEMBERED: usize = 256;
const SAMPLED: usize = 64;

/// The share of rows to drop, from 0 to 1, when they have waited for so long.
pub fn share_to_drop(waited: Duration, deadline: Duration) -> f64 {
    ((waited.div_duration_f64(deadline) - RAMP.0) / (RAMP.1 - RAMP.0)).clamp(0.0, 1.0)
}

/// Says whether the host must drop a device's rows, as those that the fabric drops are shipped first.
///
/// That is so when all of a batch must go, and once the fabric's shedding has proved no relief.
#[derive(Default)]
pub struct Relief {
    is_lasting: bool,
    /// Since when the share has spoken for the other place.
    doubted: Option<Moment>,
}

impl Relief {
    /// The share above which shedding has not helped, and the deadlines for which it must not have.
    const FUTILE: f64 = 0.8;
    const PATIENCE: u32 = 4;

    /// Whether the host drops this share of the next batch.
    pub fn is_needed(&mut self, share: f64, deadline: Duration, now: Moment) -> bool {
        let is_doubted = if self.is_lasting { share == 0.0 } else { share > Self::FUTILE };
        self.doubted = self.doubted.or(Some(now)).filter(|_| is_doubted);
        if self.doubted.take_if(|since| now.since(*since) >= deadline * Self::PATIENCE).is_some() {
            self.is_lasting = !self.is_lasting;
        }
        self.is_lasting || share >= 1.0
    }
}

/// The priorities of a source's recent rows. Without any, rows are dropped by chance alone.
#[derive(Default)]
pub struct Priorities {
    recent: VecDeque<i64>,
    /// Moves the sample along, so that it does not beat with a pattern in the rows.
    batches: usize,
}

impl Priorities {
    /// Takes some of a batch of `rows`, given the priority of each.
    pub fn sample(&mut self, rows: usize, priority: impl Fn(usize) -> i64) {
        let stride = rows.div_ceil(SAMPLED) | 1;
        self.batches += 1;
        self.recent.extend((self.batches % stride..rows).step_by(stride).map(priority));
        self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED));
    }

    /// The cut that drops this share of rows like the recent ones, the least first.
    pub fn cut(&self, share: f64) -> Cut {
        let chance = |share: f64| (share * f64::from(Cut::CERTAIN)) as u32;
        if share <= 0.0 || self.recent.is_empty() {
            return Cut { chance: chance(share), ..Cut::default() };
        }
        let mut values = Vec::from(self.recent.clone());
        let dropped = share * values.len() as f64;
        if dropped as usize >= values.len() {
            return Cut { low: i64::MIN, high: i64::MAX, chance: Cut::CERTAIN };
        }
        let high = *values.select_nth_unstable(dropped as usize).1;
        let count = |order| values.iter().filter(|it| (*it).cmp(&high) == order).count() as f64;
        let (below, level) = (count(std::cmp::Ordering::Less), count(std::cmp::Ordering::Equal));
        Cut { low: i64::MIN, high, chance: chance((dropped - below) / level) }
    }
}

/// The one stretch of event time whose rows are dropped, if any.
///
/// Its edges are set only where no row has come yet. So a window loses all its rows or none, but
/// for one that overlaps an edge, which is withheld.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct DroppedWindows(Option<(i64, i64)>);

impl DroppedWindows {
    /// The end of a stretch that is still growing.
    const OPEN: i64 = i64::MAX;

    /// Moves the stretch, before a batch. `latest` is the greatest time of any row or watermark
    /// so far, and every result up to the `watermark` is out.
    pub fn steer(&mut self, window: Window, is_behind: bool, latest: i64, watermark: i64) {
        let narrow = |time: i128| time.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let first = window.first_start(latest.into());
        let is_past = |end: i64| match window.size > window.slide {
            true => window.end(end.into()) <= watermark.into(),
            false => end <= watermark,
        };
        self.0 = match self.0.filter(|&(_, end)| end == Self::OPEN || !is_past(end)) {
            None => is_behind.then(|| (narrow(window.end(first)), Self::OPEN)),
            Some((start, end)) if is_behind && latest < end => Some((start, Self::OPEN)),
            Some((start, Self::OPEN)) if latest < start => None,
            Some((start, Self::OPEN)) => {
                // The first window that starts later is the first that ends a size later.
                let near = i128::from(latest) + window.lengths()[0] - i128::from(window.slide.0);
                let mut end = window.first_start(near);
                while end <= latest.into() {
                    end = window.next_start(end);
                }
                Some((start, narrow(end)))
            }
            closed => closed,
        };
    }

    /// The rows to drop, by their time.
    pub fn rows(self) -> Cut {
        self.0.map_or_else(Cut::default, |(low, high)| Cut { low, high, chance: 0 })
    }

    /// The windows to withhold, by their start.
    pub fn spoilt(self, window: Window) -> Cut {
        let Some((start, high)) = self.0 else { return Cut::default() };
        let low = window.first_start(start.into()).clamp(i64::MIN.into(), high.into()) as i64;
        Cut { low, high, chance: 0 }
    }
}
