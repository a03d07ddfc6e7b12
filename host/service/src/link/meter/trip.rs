//! How long an entry takes from its writing to its receipt, if it waits in no queue.

use std::time::Duration;

use symbiote_model::Moment;
use symbiote_realtime::Ratio;

use super::least::Least;

/// For how long the quickest crossing stands for the link's length.
const WINDOW: Duration = Duration::from_secs(5);
/// The most by which a usual crossing is taken to exceed the quickest.
const MOST_JITTER: Duration = Duration::from_millis(20);

pub struct Trip {
    sync: Ratio,
    /// These are of the time from an entry's leaving to its receipt.
    quickest: Least,
    usual: Ratio,
}

impl Trip {
    pub fn new() -> Self {
        Self { sync: Ratio::default(), quickest: Least::over(WINDOW), usual: Ratio::default() }
    }

    pub fn synced(&mut self, took: Duration) {
        self.sync.add(took.as_secs_f64(), 1.0);
    }

    /// Hears of a receipt. Only an entry that `found_it_empty` shows the link's usual time.
    pub fn crossed(&mut self, left: Moment, receipt: Moment, found_it_empty: bool) {
        let took = receipt.since(left);
        self.quickest.add(took, receipt);
        if found_it_empty {
            self.usual.add(took.as_secs_f64(), 1.0);
        }
    }

    /// An entry waits for the sync that is under way, and then for its own.
    pub fn whole(&self) -> Duration {
        let [sync, usual] = [self.sync, self.usual]
            .map(|mean| Duration::from_secs_f64(mean.get().unwrap_or_default()));
        2 * sync + usual.clamp(self.quickest.get(), self.quickest.get() + MOST_JITTER)
    }

    pub fn one_way(&self) -> Duration {
        self.quickest.get() / 2
    }
}
