//! The calendar and the clock, in UTC. Times are nanoseconds since 1970.

use std::fmt;
use std::ops::RangeInclusive;

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime};

use crate::Interval;
use crate::nanoseconds::{DAY, HOUR, MINUTE, SECOND};

/// Periods are counted from the first month of 2000, or from its first Monday.
const ORIGIN_YEAR: i32 = 2000;
const ORIGIN_MONDAY: i64 = 10_959 * DAY;

/// A number on the calendar or the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The year.
    Year,
    /// The year that the ISO week belongs to.
    IsoYear,
    /// From 1.
    Quarter,
    /// From 1.
    Month,
    /// The ISO week.
    Week,
    /// The day of the month.
    Day,
    /// The day of the year.
    Doy,
    /// The day of the week, from 0 for Sunday.
    Dow,
    /// The day of the week, from 1 for Sunday.
    DayOfWeek,
    /// The day of the week, from 1 for Monday.
    IsoDow,
    /// Of the day.
    Hour,
    /// Of the hour.
    Minute,
    /// Of the minute.
    Second,
    /// Of the minute.
    Millisecond,
    /// Of the minute.
    Microsecond,
    /// Of the minute.
    Nanosecond,
}

impl Part {
    /// For a part of the clock: the nanoseconds in one, and those after which it starts again.
    pub fn on_clock(self) -> Option<(i64, i64)> {
        Some(match self {
            Self::Hour => (HOUR, DAY),
            Self::Minute => (MINUTE, HOUR),
            Self::Second => (SECOND, MINUTE),
            Self::Millisecond => (1_000_000, MINUTE),
            Self::Microsecond => (1_000, MINUTE),
            Self::Nanosecond => (1, MINUTE),
            _ => return None,
        })
    }

    /// A range that holds its values.
    pub(crate) fn bounds(self) -> RangeInclusive<i128> {
        const LAST_YEAR: i64 = 2262;
        0..=self.on_clock().map_or(LAST_YEAR, |(unit, cycle)| cycle / unit).into()
    }

    #[inline]
    pub(crate) fn of(self, time: i64) -> i64 {
        if let Some((unit, cycle)) = self.on_clock() {
            return time.rem_euclid(cycle) / unit;
        }
        let date = civil(time).date();
        match self {
            Self::Year => date.year().into(),
            Self::IsoYear => date.iso_week().year().into(),
            Self::Quarter => date.quarter().into(),
            Self::Month => date.month().into(),
            Self::Week => date.iso_week().week().into(),
            Self::Day => date.day().into(),
            Self::Doy => date.ordinal().into(),
            Self::Dow => date.weekday().num_days_from_sunday().into(),
            Self::DayOfWeek => date.weekday().number_from_sunday().into(),
            _ => date.weekday().number_from_monday().into(),
        }
    }
}

/// A positive length by which time is cut up. Weeks start on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    /// So many nanoseconds.
    Fixed(i64),
    /// So many months.
    Months(i64),
}

impl Period {
    /// A day.
    pub const DAY: Self = Self::Fixed(DAY);

    /// Whether it keeps every time of the years 1678 to 2261 within 64 bits.
    pub(crate) fn is_short(self) -> bool {
        match self {
            Self::Fixed(length) => length <= 100 * DAY,
            Self::Months(months) => 12 % months == 0,
        }
    }

    /// The number of the period that holds a time.
    #[inline]
    pub(crate) fn number(self, time: i64) -> i128 {
        match self {
            Self::Fixed(length) => {
                let is_early = time.rem_euclid(length) < ORIGIN_MONDAY % length;
                i128::from(time.div_euclid(length)) - i128::from(is_early)
            }
            Self::Months(months) => month_number(civil(time)).div_euclid(months).into(),
        }
    }

    #[inline]
    pub(crate) fn floor(self, time: i64) -> Option<i64> {
        self.start(self.number(time))
    }

    #[inline]
    pub(crate) fn ceil(self, time: i64) -> Option<i64> {
        self.start(self.number(time.checked_sub(1)?) + 1)
    }

    #[inline]
    fn start(self, number: i128) -> Option<i64> {
        match self {
            Self::Fixed(length) => {
                (number * i128::from(length) + i128::from(ORIGIN_MONDAY % length)).try_into().ok()
            }
            Self::Months(months) => {
                let month = i32::try_from(number * i128::from(months)).ok()?;
                let (year, month) = (ORIGIN_YEAR + month.div_euclid(12), month.rem_euclid(12));
                nanoseconds(NaiveDate::from_ymd_opt(year, month as u32 + 1, 1)?.into())
            }
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Fixed(length) => write!(f, "INTERVAL '{}'", Interval(length)),
            Self::Months(months) => write!(f, "INTERVAL '{months}' MONTH"),
        }
    }
}

pub(crate) fn add_months(time: i64, months: i64) -> Option<i64> {
    let (time, step) = (civil(time), Months::new(months.unsigned_abs().try_into().ok()?));
    nanoseconds(if months < 0 {
        time.checked_sub_months(step)
    } else {
        time.checked_add_months(step)
    }?)
}

/// The most months that can be added to the earlier time without passing the later, with a sign.
pub(crate) fn whole_months(from: i64, to: i64) -> i64 {
    if to < from {
        return -whole_months(to, from);
    }
    let months = month_number(civil(to)) - month_number(civil(from));
    months - i64::from(add_months(from, months).is_none_or(|reached| reached > to))
}

fn month_number(time: NaiveDateTime) -> i64 {
    i64::from(time.year() - ORIGIN_YEAR) * 12 + i64::from(time.month0())
}

#[inline]
pub(super) fn civil(time: i64) -> NaiveDateTime {
    DateTime::from_timestamp_nanos(time).naive_utc()
}

pub(super) fn nanoseconds(time: NaiveDateTime) -> Option<i64> {
    time.and_utc().timestamp_nanos_opt()
}
