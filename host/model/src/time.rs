//! Event time: lengths of it, and how far it has come.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::nanoseconds::{DAY, HOUR, MINUTE, SECOND};

/// A length of event time, in nanoseconds. It may be negative.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Interval(pub i64);

impl Interval {
    /// The nearest length that fits.
    pub fn saturating(nanoseconds: i128) -> Self {
        Self(nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

impl fmt::Display for Interval {
    /// Writes the length in the largest unit that divides it, as in `15 min`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [(i64, &str); 6] = [
            (DAY, "d"),
            (HOUR, "h"),
            (MINUTE, "min"),
            (SECOND, "s"),
            (1_000_000, "ms"),
            (1_000, "µs"),
        ];
        if self.0 == 0 {
            return f.write_str("0 s");
        }
        let divides = |(length, _): &(i64, &str)| self.0 % length == 0;
        let (length, unit) = UNITS.into_iter().find(divides).unwrap_or((1, "ns"));
        write!(f, "{} {unit}", self.0 / length)
    }
}

/// A promise that no later row of a stream has an earlier event time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Watermark(i64);

impl Watermark {
    /// Nothing is promised yet.
    pub const START: Self = Self(i64::MIN);
    /// The stream has ended. Every stream gives this last, whether or not it has an event time.
    pub const END: Self = Self(i64::MAX);

    /// The watermark at a time, in nanoseconds since 1970. It is never [`Watermark::END`].
    pub fn at(time: i64) -> Self {
        Self(time.min(i64::MAX - 1))
    }

    /// Nanoseconds since 1970.
    pub fn time(self) -> i64 {
        self.0
    }

    /// Whether a window or a pane that ends here can get no more rows.
    #[inline]
    pub fn closes(self, end: i128) -> bool {
        self == Self::END || end <= self.0.into()
    }

    /// The watermark moved by an interval. The start and the end stay where they are.
    pub fn shifted(self, by: Interval) -> Self {
        match self {
            Self::START | Self::END => self,
            Self(time) => Self::at(time.saturating_add(by.0)),
        }
    }
}
