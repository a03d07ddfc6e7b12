//! The test's own types and values, which owe nothing to the product's.

use std::cmp::Ordering;

pub const SECOND: i128 = 1_000_000_000;
pub const HOUR: i128 = 3600 * SECOND;
pub const DAY: i128 = 24 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Boolean,
    Integer { bits: u32 },
    Decimal { precision: u32, scale: u32 },
    Double,
    Text,
    Timestamp,
}

impl Type {
    pub const INT: Self = Self::Integer { bits: 32 };
    pub const BIGINT: Self = Self::Integer { bits: 64 };

    pub fn widest_decimal(scale: u32) -> Self {
        Self::Decimal { precision: 38, scale }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal { .. })
    }

    pub fn scale(self) -> u32 {
        if let Self::Decimal { scale, .. } = self { scale } else { 0 }
    }

    /// The least and greatest unscaled values of an exact type.
    pub fn limits(self) -> (i128, i128) {
        match self {
            Self::Integer { bits } => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            Self::Decimal { precision, .. } => (1 - ten_to(precision), ten_to(precision) - 1),
            _ => unreachable!("{self:?} is not exact"),
        }
    }

    /// The value of an exact type with these digits, or a fault if they do not fit.
    pub fn holding(self, unscaled: i128) -> Value {
        let (least, greatest) = self.limits();
        match self {
            _ if !(least..=greatest).contains(&unscaled) => Value::Fault,
            Self::Decimal { scale, .. } => Value::Decimal(unscaled, scale),
            _ => Value::Integer(unscaled),
        }
    }

    /// The type where two branches of a `CASE` or a union meet.
    pub fn common(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer { bits: a }, Self::Integer { bits: b }) => {
                Self::Integer { bits: a.max(b) }
            }
            _ => Self::widest_decimal(self.scale().max(other.scale())),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    /// What an overflow or a division by zero gives.
    Fault,
    Boolean(bool),
    Integer(i128),
    /// The unscaled value, then the scale.
    Decimal(i128, u32),
    Double(f64),
    Text(String),
    /// Nanoseconds since 1970.
    Timestamp(i128),
}

impl Value {
    /// The unscaled value and the scale of an integer or a decimal.
    pub fn exact(&self) -> Option<(i128, u32)> {
        match *self {
            Self::Integer(value) => Some((value, 0)),
            Self::Decimal(unscaled, scale) => Some((unscaled, scale)),
            _ => None,
        }
    }

    pub fn double(&self) -> f64 {
        match (self, self.exact()) {
            (Self::Double(value), _) => *value,
            (_, Some((unscaled, scale))) => unscaled as f64 / ten_to(scale) as f64,
            _ => unreachable!("{self:?} is not a number"),
        }
    }

    pub fn time(&self) -> i128 {
        let Self::Timestamp(time) = self else { unreachable!("{self:?} is not a time") };
        *time
    }

    /// A total order on values that SQL can compare. NULL is least.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Fault, Self::Fault) => Ordering::Equal,
            (Self::Null, _) => Ordering::Less,
            (_, Self::Null) => Ordering::Greater,
            (Self::Fault, _) => Ordering::Less,
            (_, Self::Fault) => Ordering::Greater,
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Integer(a), Self::Integer(b)) | (Self::Timestamp(a), Self::Timestamp(b)) => {
                a.cmp(b)
            }
            _ => match (self.exact(), other.exact()) {
                (Some(a), Some(b)) => whole_and_fraction(a).cmp(&whole_and_fraction(b)),
                _ => (self.double() + 0.0).total_cmp(&(other.double() + 0.0)),
            },
        }
    }
}

pub fn ten_to(power: u32) -> i128 {
    10_i128.pow(power)
}

/// Brings any decimal to 38 places, without overflow.
fn whole_and_fraction((unscaled, scale): (i128, u32)) -> (i128, i128) {
    let one = ten_to(scale);
    (unscaled.div_euclid(one), unscaled.rem_euclid(one) * ten_to(38 - scale))
}
