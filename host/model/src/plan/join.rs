//! The joins. Each gives the columns of the left input, then those of the right.
//!
//! Arrays of two are indexed by input: left, then right.

use crate::{Comparison, Expr, Interval, Watermark};

/// An interval join.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    /// Whether a row of each side that has no match is given once, beside NULLs.
    pub outer: [bool; 2],
    /// Pairs of columns, of one [`Storage`](crate::Storage) and scale, that must be equal.
    pub keys: Vec<[usize; 2]>,
    /// The event-time columns.
    pub time: [usize; 2],
    /// The least that the right time less the left time may be, inclusive.
    pub lower: Interval,
    /// The most that it may be, inclusive.
    pub upper: Interval,
    /// Further conjuncts, over the columns of a pair, with the rules of a filter.
    pub conditions: Vec<Expr>,
    /// Whether it gives, in place of pairs, each left row once and whether that has a match.
    pub marks: bool,
    /// What to add to each input's watermark for the time that the join's reader waits on:
    /// `[0, -upper]` for the left time, and `[lower, 0]` for the right.
    pub watermark_shift: [Interval; 2],
}

impl Join {
    /// The watermark of the result.
    pub fn watermark(&self, inputs: [Watermark; 2]) -> Watermark {
        let [left, right] = self.watermark_shift;
        inputs[0].shifted(left).min(inputs[1].shifted(right))
    }

    /// For each side, the time below which its rows can match no row that is still to come.
    pub fn horizons(&self, [left, right]: [Watermark; 2]) -> [Watermark; 2] {
        [right.shifted(Interval(self.upper.0.saturating_neg())), left.shifted(self.lower)]
    }
}

/// A join to a table, which is held whole. The result has the watermarks of the other input.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    /// The input that is the table.
    pub table: usize,
    /// As [`Join::outer`].
    pub outer: [bool; 2],
    /// As [`Join::keys`].
    pub keys: Vec<[usize; 2]>,
    /// As [`Join::conditions`].
    pub conditions: Vec<Expr>,
    /// As [`Join::marks`].
    pub marks: bool,
}

/// An `ASOF` join, of inputs that are sorted by their times. Its watermark is the left time's.
#[derive(Clone, Debug, PartialEq)]
pub struct AsOf {
    /// Whether a left row that has no match is given beside NULLs.
    pub is_outer: bool,
    /// As [`Join::keys`].
    pub keys: Vec<[usize; 2]>,
    /// The right rows of which the nearest is taken.
    pub nearest: Nearest,
}

/// The condition of an `ASOF` join on its times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// The columns that are compared, both [`Storage::Int`](crate::Storage::Int).
    pub time: [usize; 2],
    /// How the left time must compare with the right one plus the offset. It is an inequality.
    pub comparison: Comparison,
    /// What is added to the right time.
    pub offset: Interval,
}
