//! How a table's values are written, as far as its options say.

use crate::Zone;

/// What the options say of an input's spelling. What they leave open, the input must show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spelling {
    /// The zone of times that have no offset, and of the days that windows follow.
    pub zone: Option<Zone>,
    /// What a number in a `TIMESTAMP` column counts.
    pub epoch_unit: Option<EpochUnit>,
}

/// The unit of a time that is written as a count from 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EpochUnit {
    /// `'s'`
    Seconds,
    /// `'ms'`
    Milliseconds,
    /// `'us'`
    Microseconds,
    /// `'ns'`
    Nanoseconds,
}

impl EpochUnit {
    /// Each, by the name that `'epoch-unit'` gives it.
    pub const NAMED: [(&str, Self); 4] = [
        ("s", Self::Seconds),
        ("ms", Self::Milliseconds),
        ("us", Self::Microseconds),
        ("ns", Self::Nanoseconds),
    ];

    /// Its length, in nanoseconds.
    pub fn nanoseconds(self) -> i64 {
        match self {
            Self::Seconds => 1_000_000_000,
            Self::Milliseconds => 1_000_000,
            Self::Microseconds => 1_000,
            Self::Nanoseconds => 1,
        }
    }
}
