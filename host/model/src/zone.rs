//! Time zones: between UTC and what a wall clock shows.
//!
//! Both are in nanoseconds since 1970, and 128 bits wide so that no offset overflows them.

use std::fmt;

use chrono::{DateTime, FixedOffset, LocalResult, NaiveDateTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

use crate::nanoseconds::{DAY, SECOND};

/// A zone of the IANA database, which is built in, or a fixed offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zone(Rule);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Named(Tz),
    Fixed(FixedOffset),
}

/// The instants at which a zone's clocks show some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instants {
    /// Exactly one.
    Once(i128),
    /// Two, the earlier first, because the clocks were put back.
    Twice(i128, i128),
    /// None, because the clocks were put forward past it.
    Never,
}

impl Zone {
    /// A zone by its name in any letter case, as in `Europe/Berlin`, or an offset such as `+05:30`.
    pub fn named(name: &str) -> Option<Self> {
        let named = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(name));
        let fixed = || {
            let offset = name.parse::<FixedOffset>().ok()?;
            let is_whole = name.bytes().skip(1).all(|byte| byte.is_ascii_digit() || byte == b':');
            (is_whole && name.len() <= "+05:30".len()).then_some(Rule::Fixed(offset))
        };
        named.map(|&zone| Rule::Named(zone)).or_else(fixed).map(Self)
    }

    /// Every name, for suggestions.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TZ_VARIANTS.iter().map(|zone| zone.name())
    }

    /// What the clocks show at an instant.
    pub fn local(self, utc: i128) -> i128 {
        let offset = match self.0 {
            Rule::Named(zone) => zone.offset_from_utc_datetime(&whole_seconds(utc)).fix(),
            Rule::Fixed(offset) => offset,
        };
        utc + nanoseconds(offset)
    }

    /// When the clocks show a time.
    pub fn instants(self, local: i128) -> Instants {
        let offsets = match self.0 {
            Rule::Named(zone) => {
                zone.offset_from_local_datetime(&whole_seconds(local)).map(|offset| offset.fix())
            }
            Rule::Fixed(offset) => LocalResult::Single(offset),
        };
        match offsets.map(|offset| local - nanoseconds(offset)) {
            LocalResult::Single(only) => Instants::Once(only),
            LocalResult::Ambiguous(one, other) => Instants::Twice(one.min(other), one.max(other)),
            LocalResult::None => Instants::Never,
        }
    }

    /// The first instant at which the clocks show a time. For one that they skip, it is when they
    /// would have shown it: a day whose midnight is skipped starts as the clocks are put forward.
    pub fn first_instant(self, local: i128) -> i128 {
        match self.instants(local) {
            Instants::Once(first) | Instants::Twice(first, _) => first,
            Instants::Never => {
                let day_before = local - i128::from(DAY);
                local - (self.local(day_before) - day_before)
            }
        }
    }
}

/// Offsets change only on whole seconds.
fn whole_seconds(time: i128) -> NaiveDateTime {
    let seconds = i64::try_from(time.div_euclid(SECOND.into())).ok();
    seconds.and_then(|it| DateTime::from_timestamp(it, 0)).unwrap_or_default().naive_utc()
}

fn nanoseconds(offset: FixedOffset) -> i128 {
    i128::from(offset.local_minus_utc()) * i128::from(SECOND)
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Rule::Named(zone) => f.write_str(zone.name()),
            Rule::Fixed(offset) => write!(f, "{offset}"),
        }
    }
}
