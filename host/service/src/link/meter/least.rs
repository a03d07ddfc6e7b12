//! The least of some recent times.

use std::time::Duration;

use symbiote_model::Moment;

/// It forgets a time after one or two windows.
pub struct Least {
    window: Duration,
    began: Moment,
    /// Of the last window, and of this one.
    times: [Option<Duration>; 2],
}

impl Least {
    pub fn over(window: Duration) -> Self {
        Self { window, began: Moment(0), times: [None; 2] }
    }

    pub fn add(&mut self, time: Duration, now: Moment) {
        if now.since(self.began) >= self.window {
            (self.times, self.began) = ([self.times[1], None], now);
        }
        self.times[1] = Some(self.times[1].map_or(time, |least| least.min(time)));
    }

    /// It is zero before the first.
    pub fn get(&self) -> Duration {
        self.times.into_iter().flatten().min().unwrap_or_default()
    }
}
