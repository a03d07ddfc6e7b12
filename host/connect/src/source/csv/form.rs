//! The spelling that the fast way through CSV expects of a field.

use symbiote_model::{DataType, DecimalMark, Storage};

use super::scan::{self, Clock, LOOKAHEAD};
use crate::source::decoder::Target;

/// A value of any other spelling is read by the general rules.
#[derive(Clone)]
// A tag of its own is quicker to match than one in the spare values of a field.
#[repr(u8)]
pub enum Form {
    Integer {
        least: i64,
        greatest: i64,
    },
    Decimal {
        scale: u8,
        greatest: i64,
        mark: Option<u8>,
    },
    Timestamp(Clock),
    /// Text, which is taken as it stands if it is ASCII.
    Text,
    /// A double, in a column that has decimal points.
    Double,
    /// Nothing, after a separator that ends each line.
    Padding,
    Other,
}

impl Form {
    pub fn of(target: &Target, separator: u8) -> Self {
        let Target { reader, null, .. } = target;
        let data_type = target.column.data_type;
        match (data_type, reader.decimal_mark(), null) {
            (DataType::Varchar, _, None) => return Self::Text,
            (DataType::Double, Some(DecimalMark::Point), None) => return Self::Double,
            _ => {}
        }
        let null_has_digits = null.iter().any(|null| null.bytes().any(|it| it.is_ascii_digit()));
        let is_scanned = data_type.storage() == Storage::Int && !null_has_digits;
        let range = data_type.range().filter(|_| is_scanned);
        let Some((least, greatest)) = range.map(|it| (*it.start() as i64, *it.end() as i64)) else {
            return Self::Other;
        };
        match data_type {
            DataType::Timestamp if reader.has_sure_dates => {
                Clock::new(reader.zone()).map_or(Self::Other, Self::Timestamp)
            }
            DataType::Decimal { scale, .. } => {
                let mark = reader.decimal_mark().map(DecimalMark::byte);
                Self::Decimal { scale, greatest, mark: mark.filter(|&mark| mark != separator) }
            }
            _ if data_type.is_integer() => Self::Integer { least, greatest },
            _ => Self::Other,
        }
    }

    /// A value that these bytes open with, and its length.
    #[inline]
    pub fn read(&mut self, ahead: &[u8; LOOKAHEAD]) -> Option<(i64, usize)> {
        match self {
            Self::Integer { least, greatest } => {
                scan::integer(ahead).filter(|(value, _)| (*least..=*greatest).contains(value))
            }
            Self::Decimal { scale, greatest, mark } => {
                scan::decimal(ahead, *scale, *mark).filter(|(value, _)| value.abs() <= *greatest)
            }
            Self::Timestamp(clock) => clock.read(ahead),
            Self::Text | Self::Double | Self::Padding | Self::Other => None,
        }
    }
}
