//! `'timeout'`: which partitions of a live source have been silent for too long.

use std::time::{Duration, Instant};

pub struct Silence {
    timeout: Duration,
    /// When each partition last gave rows, or `None` once it has timed out.
    heard: Vec<Option<Instant>>,
}

impl Silence {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, heard: Vec::new() }
    }

    /// Starts the time of partitions that are new.
    pub fn expect(&mut self, partitions: usize, now: Instant) {
        self.heard.resize(partitions, Some(now));
    }

    pub fn hear(&mut self, partition: usize, now: Instant) {
        self.heard[partition] = Some(now);
    }

    /// Starts the time of every partition again, if all have timed out.
    pub fn rouse(&mut self, now: Instant) {
        if self.is_total() {
            self.heard.fill(Some(now));
        }
    }

    pub fn is_overdue(&self, partition: usize, now: Instant) -> bool {
        self.heard[partition].is_some_and(|heard| now.duration_since(heard) >= self.timeout)
    }

    pub fn time_out(&mut self, partition: usize) {
        self.heard[partition] = None;
    }

    pub fn has_timed_out(&self, partition: usize) -> bool {
        self.heard.get(partition).is_some_and(Option::is_none)
    }

    /// Whether it has partitions, and all have timed out.
    pub fn is_total(&self) -> bool {
        !self.heard.is_empty() && self.heard.iter().all(Option::is_none)
    }

    /// The time until the next partition is overdue.
    pub fn left(&self) -> Option<Duration> {
        Some(self.timeout.saturating_sub(self.heard.iter().flatten().min()?.elapsed()))
    }
}
