//! How far a run has come.

use std::time::Duration;

use crate::units::{grouped, per_second};

/// How far a run has come. [`Run::on_progress`](crate::Run::on_progress) hears of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Rows read from all tables.
    pub rows: u64,
    /// The share of their files that has been read, from 0 to 1, if that can be known.
    pub share: Option<f64>,
}

impl Progress {
    /// One line for people, of a run that has taken this long.
    pub fn summary(self, elapsed: Duration) -> String {
        let share = self.share.map(|share| format!("{}%, ", (share * 100.0).floor()));
        let rate = per_second(self.rows as f64 / elapsed.as_secs_f64().max(f64::EPSILON));
        format!("{}{} rows, {rate} a second", share.unwrap_or_default(), grouped(self.rows))
    }
}
