//! When the rows of one read arrived.

use std::time::Duration;

use symbiote_model::{Clock, Moment};
use symbiote_realtime::SystemClock;

pub struct Arrival {
    /// A row that is older than this run has not waited for it.
    started: Moment,
    span: Option<(Moment, Moment)>,
}

impl Arrival {
    pub fn start() -> Self {
        Self { started: SystemClock.now(), span: None }
    }

    /// Begins a read.
    pub fn clear(&mut self) {
        self.span = None;
    }

    /// Hears of some rows that arrived so long ago.
    pub fn add(&mut self, age: Duration) {
        let at = self.started.max(SystemClock.now() - age);
        self.span = Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
    }

    /// The first and the last.
    pub fn span(&self) -> Option<(Moment, Moment)> {
        self.span
    }
}
