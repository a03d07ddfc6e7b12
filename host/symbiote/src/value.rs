//! One field of a result.

use std::fmt;

use symbiote_model::text::{print_decimal, print_double, print_interval, print_timestamp};
use symbiote_model::{DataType, Row};

/// One field of a result. It displays as in a table of results.
///
/// ```
/// use symbiote::Value;
///
/// assert_eq!(Value::Decimal { unscaled: 250, scale: 2 }.to_string(), "2.50");
/// assert_eq!(Value::Timestamp(1_500_000_000).to_string(), "1970-01-01T00:00:01.500Z");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// NULL, of any type.
    Null,
    /// A `BOOLEAN`.
    Boolean(bool),
    /// Any of `TINYINT` to `BIGINT`.
    Integer(i64),
    /// A `DECIMAL`.
    Decimal {
        /// The value times `10^scale`.
        unscaled: i128,
        /// Digits after the point.
        scale: u8,
    },
    /// A `DOUBLE`.
    Double(f64),
    /// A `VARCHAR`.
    Text(String),
    /// A `TIMESTAMP`, in nanoseconds since 1970, UTC.
    Timestamp(i64),
    /// An `INTERVAL`, in nanoseconds.
    Interval(i64),
}

impl Value {
    pub(crate) fn all_of(row: Row<'_>) -> impl Iterator<Item = Self> {
        (0..row.schema().width()).map(move |column| Self::of(row, column))
    }

    pub(crate) fn of(row: Row<'_>, column: usize) -> Self {
        let data_type = row.schema().data_type(column);
        match data_type {
            _ if row.is_null(column) => Self::Null,
            DataType::Boolean => Self::Boolean(row.int(column) != 0),
            DataType::TinyInt | DataType::SmallInt | DataType::Int | DataType::BigInt => {
                Self::Integer(row.int(column))
            }
            DataType::Decimal { scale, .. } => Self::Decimal { unscaled: row.exact(column), scale },
            DataType::Double => Self::Double(row.float(column)),
            DataType::Varchar => Self::Text(row.text(column).to_owned()),
            DataType::Timestamp => Self::Timestamp(row.int(column)),
            DataType::Interval => Self::Interval(row.int(column)),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        match *self {
            Self::Null => return f.pad("NULL"),
            Self::Boolean(value) => return value.fmt(f),
            Self::Integer(value) => return value.fmt(f),
            Self::Text(ref value) => return f.pad(value),
            Self::Decimal { unscaled, scale } => print_decimal(&mut text, unscaled, scale),
            Self::Double(value) => print_double(&mut text, value),
            Self::Timestamp(value) => print_timestamp(&mut text, value),
            Self::Interval(value) => print_interval(&mut text, value),
        }
        f.pad(&text)
    }
}
