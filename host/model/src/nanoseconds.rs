//! The units of the clock, in nanoseconds.

/// A second.
pub const SECOND: i64 = 1_000_000_000;
/// A minute.
pub const MINUTE: i64 = 60 * SECOND;
/// An hour.
pub const HOUR: i64 = 60 * MINUTE;
/// A day in which the clocks do not change.
pub const DAY: i64 = 24 * HOUR;
