//! Wall-clock time: what a query asks of it, and what its parts tell each other of it.

use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Column, DataType, RowBatch, Schema, Table, Value};

/// A reading of a [`Clock`], in nanoseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub i64);

impl Moment {
    /// The time since an earlier moment, or none since a later one.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0.saturating_add(time.as_nanos().try_into().unwrap_or(i64::MAX)))
    }
}

impl Sub<Duration> for Moment {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self(self.0.saturating_sub(time.as_nanos().try_into().unwrap_or(i64::MAX)))
    }
}

/// Tells the time. It never goes back.
pub trait Clock: Send + Sync {
    /// The present.
    fn now(&self) -> Moment;
}

/// What a script's `SET` statements ask of the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    /// The longest time from a row's arrival at its source to the results that it releases.
    pub deadline: Option<Duration>,
    /// How old, by its event time, the newest row of each live source may be.
    pub freshness: Option<Duration>,
    /// The fewest results a second.
    pub min_rate: Option<f64>,
}

/// One of the bounds of a [`Timing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    /// [`Timing::deadline`].
    Deadline,
    /// [`Timing::freshness`].
    Freshness,
    /// [`Timing::min_rate`].
    MinRate,
}

impl Bound {
    /// All three. `bound as usize` is the place of each.
    pub const ALL: [Self; 3] = [Self::Deadline, Self::Freshness, Self::MinRate];

    /// What `SET` calls it.
    pub fn name(self) -> &'static str {
        ["deadline", "freshness", "min-rate"][self as usize]
    }
}

/// A bound that was not kept, over a short stretch of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// When it was reported.
    pub at: Moment,
    /// Which bound.
    pub bound: Bound,
    /// The table whose rows were late or stale.
    pub source: Option<String>,
    /// The bound: seconds, or for a rate rows a second.
    pub required: f64,
    /// The worst that was seen, in the same unit.
    pub observed: f64,
    /// The rows that missed a deadline, or else 0.
    pub rows: u64,
}

impl Violation {
    /// How often the watermark of their table moves on, so that windows over it close.
    pub const TICK: Duration = Duration::from_millis(100);

    /// The columns of a table with `'connector' = 'violations'`. The first is its event time.
    pub fn schema() -> Schema {
        Schema::new([
            Column::new("seen", DataType::Timestamp),
            Column::new("query", DataType::Varchar),
            Column::new("node", DataType::Varchar),
            Column::new("kind", DataType::Varchar),
            Column::new("source", DataType::Varchar),
            Column::new("required", DataType::Double),
            Column::new("observed", DataType::Double),
            Column::new("late_rows", DataType::BigInt),
        ])
    }

    /// Adds it to a batch of a table's scan, as the row of this number. Only a service has names
    /// for its query and its node.
    pub fn push(
        &self,
        [query, node]: [Option<&str>; 2],
        number: i64,
        table: &Table,
        batch: &mut RowBatch,
    ) {
        let text = |text: Option<&str>| text.map_or(Value::Null, |it| Value::Text(it.into()));
        let values = [
            Value::Exact(self.at.0.into()),
            text(query),
            text(node),
            text(Some(self.bound.name())),
            text(self.source.as_deref()),
            Value::Float(self.required),
            Value::Float(self.observed),
            Value::Exact(self.rows.into()),
        ];
        let mut row = batch.push();
        (0..).zip(&table.scanned).for_each(|(at, &column)| row.set_value(at, &values[column]));
        row.set_int(table.scanned.len(), number);
    }
}

/// The slowest stage downstream of some point, in terms of the rows that pass that point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// What that stage is called.
    pub bottleneck: String,
    /// Its time for each row, in seconds.
    pub period: f64,
    /// The time that a row which never waits takes to reach it, in seconds.
    pub lead: f64,
    /// The rows that are past the point and that it has yet to finish.
    pub in_flight: f64,
}
