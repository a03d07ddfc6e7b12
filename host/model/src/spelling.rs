//! How a table's values are written, as far as its options say.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::Zone;

/// What the options say of an input's spelling. What they leave open, the input must show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spelling {
    /// The zone of times that have no offset, and of the days that windows follow.
    pub zone: Option<Zone>,
    /// What a number in a `TIMESTAMP` column counts.
    pub epoch_unit: Option<EpochUnit>,
    /// The order of a date such as `03/04/2024`.
    pub date_order: Option<DateOrder>,
    /// What stands before a number's fraction.
    pub decimal_mark: Option<DecimalMark>,
    /// A value that stands for NULL.
    pub null: Option<String>,
    /// The ASCII character between the fields of CSV.
    pub delimiter: Option<u8>,
    /// The encoding of text that has no byte-order mark.
    pub encoding: Option<&'static Encoding>,
}

/// The order of a date's three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
    /// Year, month, day.
    YearFirst,
}

impl DateOrder {
    /// Each, by the name that `'date-order'` gives it.
    pub const NAMED: [(&str, Self); 3] =
        [("dmy", Self::DayFirst), ("mdy", Self::MonthFirst), ("ymd", Self::YearFirst)];
}

/// What stands before a number's fraction. The other mark may then stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl DecimalMark {
    /// Each, by the name that `'decimal'` gives it.
    pub const NAMED: [(&str, Self); 2] = [(".", Self::Point), (",", Self::Comma)];

    /// The mark itself.
    pub fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }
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

    /// Its name in [`EpochUnit::NAMED`].
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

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
