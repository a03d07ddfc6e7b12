//! The clock of a trial. It runs with the wall clock while the host works, stands still for
//! Verilator and for bookkeeping, and leaps over waits.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use symbiote_model::lock;

/// Clones share the one clock. Times are seconds from its start.
#[derive(Clone)]
pub struct Timeline {
    start: Instant,
    offset: Arc<Mutex<f64>>,
}

impl Timeline {
    pub fn new() -> Self {
        Self { start: Instant::now(), offset: Arc::default() }
    }

    pub fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64() + *self.offset()
    }

    /// Lets modelled time pass.
    pub fn spend(&self, seconds: f64) {
        *self.offset() += seconds;
    }

    pub fn wait_until(&self, time: f64) {
        self.spend((time - self.now()).max(0.0));
    }

    /// Does work that is no part of what is timed.
    pub fn pause<T>(&self, work: impl FnOnce() -> T) -> T {
        let paused = Instant::now();
        let outcome = work();
        self.spend(-paused.elapsed().as_secs_f64());
        outcome
    }

    fn offset(&self) -> MutexGuard<'_, f64> {
        lock(&self.offset)
    }
}
