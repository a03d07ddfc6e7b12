//! Shares the cores among a service's queries, by having their threads wait for [`Turns`].

mod turns;

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use symbiote_model::{Clock, Moment};
use symbiote_realtime::SystemClock;

use crate::lock;
pub use turns::{Seat, Turns};

/// How long a query waits before it looks whether it is to stop.
const LONGEST_NAP: Duration = Duration::from_millis(50);

pub struct Cores {
    turns: Mutex<Turns>,
    changed: Condvar,
    /// In nanoseconds. It is zero while no query has a deadline, and nobody then takes the lock.
    longest_turn: AtomicU64,
}

/// A running query's claim to the cores. Dropping it ends any turn.
pub struct Claim<'a> {
    cores: &'a Cores,
    seat: Seat,
    has_asked: Cell<bool>,
}

impl Cores {
    /// Those on which this process may run.
    pub fn available() -> Self {
        let turns = Turns::new(std::thread::available_parallelism().map_or(1, usize::from));
        Self { turns: Mutex::new(turns), changed: Condvar::new(), longest_turn: 0.into() }
    }

    pub fn claim(&self, deadline: Option<Duration>) -> Claim<'_> {
        let seat = self.reseat(|turns| turns.join(deadline));
        Claim { cores: self, seat, has_asked: Cell::new(false) }
    }

    fn reseat<T>(&self, change: impl FnOnce(&mut Turns) -> T) -> T {
        let mut turns = lock(&self.turns);
        let outcome = change(&mut turns);
        self.longest_turn.store(turns.longest_turn().map_or(0, |it| it.as_nanos() as u64), Relaxed);
        self.wake_queue(&turns);
        outcome
    }

    fn wake_queue(&self, turns: &Turns) {
        if turns.has_queue() {
            self.changed.notify_all();
        }
    }
}

impl Claim<'_> {
    /// Waits for a turn, or until the query `is_stopping`, when it goes on without one.
    pub fn take_turn(&self, due: Option<Moment>, is_stopping: impl Fn() -> bool) {
        if self.longest_turn().is_none() {
            return;
        }
        self.has_asked.set(true);
        let (mut turns, mut now) = (lock(&self.cores.turns), SystemClock.now());
        turns.ask(self.seat, due, now);
        while !turns.take(self.seat, now) {
            let nap = turns.next_lapse(now).map_or(LONGEST_NAP, |lapse| lapse.since(now));
            drop(self.cores.changed.wait_timeout(turns, nap.min(LONGEST_NAP)));
            // It takes the query's own lock, for which the other queries must not wait.
            let is_stopping = is_stopping();
            (turns, now) = (lock(&self.cores.turns), SystemClock.now());
            if is_stopping {
                turns.end(self.seat);
                break;
            }
        }
        // Those behind it now have another lapse to wait for, or are next.
        self.cores.wake_queue(&turns);
    }

    pub fn end_turn(&self) {
        if self.has_asked.take() {
            let mut turns = lock(&self.cores.turns);
            turns.end(self.seat);
            self.cores.wake_queue(&turns);
        }
    }

    pub fn longest_turn(&self) -> Option<Duration> {
        Some(Duration::from_nanos(self.cores.longest_turn.load(Relaxed))).filter(|it| !it.is_zero())
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.cores.reseat(|turns| turns.leave(self.seat));
    }
}
