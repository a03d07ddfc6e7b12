//! SQL types, and how each is stored in a row.

use std::fmt;
use std::ops::RangeInclusive;

/// A SQL type. Every type is nullable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// Stored as 0 or 1.
    Boolean,
    /// 8 bits, signed.
    TinyInt,
    /// 16 bits, signed.
    SmallInt,
    /// 32 bits, signed.
    Int,
    /// 64 bits, signed. Integer arithmetic gives this type.
    BigInt,
    /// An exact number, stored as its value times `10^scale`.
    Decimal {
        /// Digits in all, 1 to 38.
        precision: u8,
        /// Digits after the point.
        scale: u8,
    },
    /// IEEE 754 binary64.
    Double,
    /// UTF-8 text.
    Varchar,
    /// Nanoseconds since 1970, in UTC.
    Timestamp,
    /// A length of time, in nanoseconds.
    Interval,
}

/// The machine form of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// An `i64`: booleans, integers, times, and decimals of up to 18 digits.
    Int,
    /// An `i128`: decimals of 19 digits or more.
    Wide,
    /// An `f64`.
    Float,
    /// A span of the batch's text.
    Text,
}

impl DataType {
    /// The most digits that a decimal holds.
    pub const MAX_PRECISION: u8 = 38;

    /// How a row stores this type.
    pub fn storage(self) -> Storage {
        match self {
            Self::Decimal { precision: 19.., .. } => Storage::Wide,
            Self::Double => Storage::Float,
            Self::Varchar => Storage::Text,
            _ => Storage::Int,
        }
    }

    /// Digits after the point: zero for all but decimals.
    pub fn scale(self) -> u8 {
        match self {
            Self::Decimal { scale, .. } => scale,
            _ => 0,
        }
    }

    /// Whether this is one of `TINYINT` to `BIGINT`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    /// The stored values that the type allows, unless it is `DOUBLE` or text.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
        Some(match self {
            Self::Boolean => 0..=1,
            Self::TinyInt => signed(8),
            Self::SmallInt => signed(16),
            Self::Int => signed(32),
            Self::BigInt | Self::Timestamp | Self::Interval => signed(64),
            Self::Decimal { precision, .. } => {
                let greatest = 10_i128.pow(precision.into()) - 1;
                -greatest..=greatest
            }
            Self::Double | Self::Varchar => return None,
        })
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "BOOLEAN",
            Self::TinyInt => "TINYINT",
            Self::SmallInt => "SMALLINT",
            Self::Int => "INT",
            Self::BigInt => "BIGINT",
            Self::Decimal { precision, scale } => {
                return write!(f, "DECIMAL({precision}, {scale})");
            }
            Self::Double => "DOUBLE",
            Self::Varchar => "VARCHAR",
            Self::Timestamp => "TIMESTAMP",
            Self::Interval => "INTERVAL",
        })
    }
}
