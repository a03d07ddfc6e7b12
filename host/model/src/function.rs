//! The scalar functions that are no shorthand for other expressions.
//!
//! What the query must give as a constant, such as a pattern or a unit, is part of the function,
//! and is checked and compiled once.

mod calendar;
mod json_path;
mod like;
mod real;
mod regex;
mod rounding;
mod time_pattern;

pub use calendar::{Part, Period};
pub use json_path::JsonPath;
pub use like::Like;
pub use real::Real;
pub use regex::{Regex, Replacement};
pub use rounding::Rounding;
pub use time_pattern::{Notation, TimeReader, TimeWriter};

pub(crate) use calendar::{add_months, whole_months};
pub(crate) use like::Matcher;

use crate::Zone;

/// The most bytes by which a call's text may be longer than its longest argument.
pub const TEXT_GROWTH: usize = 64 << 10;

/// A function, described by its operands. Counts and places are `BIGINT`; a place in a text is in
/// characters, from 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Function {
    /// One that gives text.
    Edit(Edit),
    /// One that gives a number or a truth about text.
    Measure(Measure),
    /// `text, pattern`: whether the whole text fits.
    Like(Like),
    /// `text`: whether any of it matches.
    RegexpLike(Regex),
    /// `text`: this group of the first match, or NULL.
    RegexpExtract(Regex, usize),
    /// `text`, with matches replaced.
    RegexpReplace(Regex, Replacement),
    /// `json`: the scalar at the path as text, or NULL.
    JsonValue(JsonPath),
    /// `x`, a `DOUBLE`.
    Real(Real),
    /// `x, y`, both `DOUBLE`.
    Power,
    /// `y, x`, both `DOUBLE`.
    Atan2,
    /// `x`, any number, to this many digits after the point.
    Round(Rounding, i8),
    /// `x` as the type of the whole, or NULL where a cast would fail.
    TryCast,
    /// `time`: a part of it.
    Extract(Part),
    /// `time`: the start of its period.
    Floor(Period),
    /// `time`: the first start of a period that is not before it.
    Ceil(Period),
    /// `from, to`: how many periods start after the one and no later than the other.
    Boundaries(Period),
    /// `time, n`: the same day `n` months on, or the last of that month.
    AddMonths,
    /// `from, to`: the whole months between them.
    WholeMonths,
    /// `time`, as text.
    WriteTime(TimeWriter),
    /// `text`, as a time. One that does not fit the pattern fails.
    ReadTime(TimeReader),
    /// `text`, as a time, or NULL.
    TryReadTime(TimeReader),
    /// `time`: what the second zone's clocks show when those of the first show this.
    ConvertZone(Zone, Zone),
    /// `rows`: true, unless a subquery that stands for one value has more, which fails.
    AtMostOne,
}

/// A function that gives text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// `a, b, …`
    Concat,
    /// `separator, a, b, …`. It skips those after the separator that are NULL.
    ConcatWs,
    /// `text`
    Upper,
    /// `text`
    Lower,
    /// `text`, with a capital to start each run of letters and digits.
    Initcap,
    /// `text`
    Reverse,
    /// `text, from[, count]`
    Substring,
    /// `text, count`
    Left,
    /// `text, count`
    Right,
    /// `text, characters`
    Trim,
    /// `text, characters`
    Ltrim,
    /// `text, characters`
    Rtrim,
    /// `text, length, padding`
    Lpad,
    /// `text, length, padding`
    Rpad,
    /// `text, old, new`
    Replace,
    /// `text, count`
    Repeat,
    /// `text, separator, n`: counted from 1, or from the end if negative. Empty if there is none.
    SplitPart,
    /// `text, separator, n`: counted from 0. NULL if there is none.
    SplitIndex,
    /// `code`, which fails unless it is a character's.
    Chr,
}

/// A function that gives a number or a truth about text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// `text`
    Length,
    /// `text`: the code of its first character, or 0.
    Ascii,
    /// `text, part[, from]`: the first place of the part, or 0.
    Instr,
    /// `text, part`
    StartsWith,
    /// `text, part`
    EndsWith,
    /// `text, part`
    Contains,
}

/// A compiled constant. It equals another if they were written alike.
#[derive(Clone)]
struct Compiled<T>(std::sync::Arc<(String, T)>);

impl<T> Compiled<T> {
    fn new(source: &str, value: T) -> Self {
        Self((source.to_owned(), value).into())
    }

    fn source(&self) -> &str {
        &self.0.0
    }

    fn get(&self) -> &T {
        &self.0.1
    }
}

impl<T> PartialEq for Compiled<T> {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl<T> std::fmt::Debug for Compiled<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.source().fmt(f)
    }
}
