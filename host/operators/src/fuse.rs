//! Fuse: combines the newest waiting row of each input, when enough inputs have one.

use symbiote_model::plan;
use symbiote_model::{Interval, Row};

use crate::ports::{Held, Rule};
use crate::recency::Recency;

pub(crate) struct Fuse {
    time: usize,
    threshold: usize,
    tolerance: Option<Interval>,
    /// With a tolerance, the keys by the time of their newest row.
    recency: Recency,
}

impl Fuse {
    pub fn new(plan: &plan::Fuse) -> Self {
        let plan::Fuse { ref inputs, threshold, tolerance } = *plan;
        Self { time: inputs.time, threshold, tolerance, recency: Recency::default() }
    }

    /// A test of whether a row's time is too early for a result at `now`.
    fn has_expired(&self, now: i64) -> impl Fn(i64) -> bool + use<> {
        let earliest = self.tolerance.map_or(i64::MIN, |it| now.saturating_sub(it.0));
        move |time| time < earliest
    }
}

impl Rule for Fuse {
    fn accepts(&mut self, _: &Held, key: u32, _: usize, row: Row<'_>) -> bool {
        if self.tolerance.is_some() {
            self.recency.touch(key, row.int(self.time));
        }
        true
    }

    fn is_ready(&mut self, held: &mut Held, key: u32, time: i64) -> bool {
        held.drop_rows(key, self.has_expired(time));
        held.optional_rows(key).is_some_and(|rows| rows >= self.threshold)
    }

    fn given(&mut self, held: &mut Held, key: u32) {
        match self.tolerance {
            // The key itself goes when its time is up.
            Some(_) => held.drop_rows(key, |_| true),
            None => held.forget(key),
        }
    }

    fn advance(&mut self, held: &mut Held, time: i64) {
        while let Some((key, _)) = self.recency.pop_if(self.has_expired(time)) {
            held.forget(key);
        }
    }

    fn restored(&mut self, held: &Held) {
        let mut keys: Vec<_> = held.newest().filter(|_| self.tolerance.is_some()).collect();
        keys.sort_unstable();
        for (time, key) in keys {
            self.recency.touch(key, time);
        }
    }

    fn bytes(&self) -> usize {
        self.recency.bytes()
    }
}
