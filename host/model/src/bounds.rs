//! Closed ranges of exact values.

use crate::Comparison;

/// The least and the greatest that a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The least.
    pub low: i128,
    /// The greatest.
    pub high: i128,
}

impl Bounds {
    /// From `low` to `high`.
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    /// The values that have a comparison with `value`. For `<>`, those that do not.
    pub fn of(comparison: Comparison, value: i128) -> Self {
        match comparison {
            Comparison::Equal | Comparison::NotEqual => Self::new(value, value),
            Comparison::Less => Self::new(-i128::MAX, value - 1),
            Comparison::LessOrEqual => Self::new(-i128::MAX, value),
            Comparison::Greater => Self::new(value + 1, i128::MAX),
            Comparison::GreaterOrEqual => Self::new(value, i128::MAX),
        }
    }

    /// Whether every value of `other` lies within these.
    pub fn holds(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The values that lie within both.
    pub fn within(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Whether no value lies within these.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// The values that lie within these bounds once multiplied by a positive factor.
    pub fn divided_by(self, factor: i128) -> Self {
        Self::new(-(-self.low).div_euclid(factor), self.high.div_euclid(factor))
    }

    /// The bounds of a product of two values that fit 64 bits.
    pub fn times(self, other: Self) -> Self {
        let corners = [self.low, self.high].map(|a| [a * other.low, a * other.high]);
        let corners = corners.as_flattened();
        corners.iter().fold(Self::new(corners[0], corners[0]), |all, &corner| {
            Self::new(all.low.min(corner), all.high.max(corner))
        })
    }

    /// The bounds of the negated values, if `negates`.
    pub fn negated_if(self, negates: bool) -> Self {
        if negates { Self::new(-self.high, -self.low) } else { self }
    }
}
