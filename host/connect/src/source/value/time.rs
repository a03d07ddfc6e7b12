//! The usual spellings of a date with a time of day.
//!
//! One pass reads them all, where trying a list of patterns would take a pass for each.

mod cursor;
mod date;

use symbiote_model::EpochUnit;
use symbiote_model::nanoseconds::{HOUR, MINUTE, SECOND};

use cursor::Cursor;
pub use date::Date;

/// Hours ahead of UTC. Names that two regions share, such as `CST` and `IST`, are left out.
const ZONES: [(&str, i64); 21] = [
    ("Z", 0),
    ("UTC", 0),
    ("UT", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("KST", 9),
    ("AEST", 10),
    ("AEDT", 11),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

/// What a text says of a time. Lengths are in nanoseconds.
pub struct Written {
    pub date: Date,
    pub since_midnight: i64,
    /// How far it is ahead of UTC, if it says.
    pub offset: Option<i64>,
}

/// The unit in which a count of so many digits is a time from 2001 to 2286.
pub fn likely_unit(digits: usize) -> Option<EpochUnit> {
    let mut units = EpochUnit::NAMED.into_iter().map(|(_, unit)| unit);
    units.find(|unit| digits + unit.nanoseconds().ilog10() as usize == 19)
}

pub fn parse(text: &[u8]) -> Option<Written> {
    let mut cursor = Cursor::new(text);
    date::skip_weekday(&mut cursor);
    let whole = |form: fn(&mut Cursor) -> Option<Written>| {
        let mut cursor = cursor;
        form(&mut cursor).filter(|_| cursor.is_at_end())
    };
    whole(date_then_time).or_else(|| whole(compact)).or_else(|| whole(year_last))
}

/// As in `2024-03-01T08:00Z`, `1 March 2024, 8:00 am` or `01/Mar/2024:08:00:00 +0000`.
fn date_then_time(cursor: &mut Cursor) -> Option<Written> {
    let date = date::read(cursor)?;
    if cursor.is_at_end() {
        return Some(Written { date, since_midnight: 0, offset: None });
    }
    let has_mark = cursor.one_of(b"Tt_:,-").is_some();
    if !(cursor.spaces() | has_mark) {
        return None;
    }
    cursor.word_among(&[("at", ())]);
    cursor.spaces();
    let since_midnight = cursor.attempt(time_of_day).or_else(|| compact_time(cursor))?;
    Some(Written { date, since_midnight, offset: cursor.attempt(offset) })
}

/// As in `20240301T080000Z` or `20240301080000`.
fn compact(cursor: &mut Cursor) -> Option<Written> {
    let date = date::compact(cursor)?;
    if cursor.is_at_end() {
        return Some(Written { date, since_midnight: 0, offset: None });
    }
    cursor.one_of(b"Tt_- ");
    let since_midnight = cursor.attempt(time_of_day).or_else(|| compact_time(cursor))?;
    Some(Written { date, since_midnight, offset: cursor.attempt(offset) })
}

/// As `date` and `ctime` write it: `Mar  1 08:00:00 UTC 2024`.
fn year_last(cursor: &mut Cursor) -> Option<Written> {
    let (month, day) = date::month_and_day(cursor)?;
    cursor.spaces();
    let (since_midnight, offset) = (time_of_day(cursor)?, cursor.attempt(offset));
    cursor.spaces();
    Some(Written { date: Date::of(cursor.number(4..=4)?, month, day)?, since_midnight, offset })
}

/// As in `08:00`, `8:00:00,5`, `08.00.00` or `8 PM`.
fn time_of_day(cursor: &mut Cursor) -> Option<i64> {
    let hour = cursor.number(1..=2)?;
    let mark = cursor.one_of(b":.-");
    let mut rest = 0;
    if let Some(mark) = mark {
        rest = sixtieths(cursor.number(2..=2)?)? * MINUTE;
        if cursor.one_of(&[mark]).is_some() {
            rest += sixtieths(cursor.number(2..=2)?)? * SECOND + fraction(cursor);
        } else if mark != b':' {
            return None;
        }
    }
    let hour = match (cursor.attempt(half_day), hour) {
        (Some(half), 1..=12) => hour % 12 + half,
        (None, 0..=23) if mark.is_some() => hour,
        (None, 24) if mark.is_some() && rest == 0 => hour,
        _ => return None,
    };
    Some(i64::from(hour) * HOUR + rest)
}

/// `HHMM` or `HHMMSS`.
fn compact_time(cursor: &mut Cursor) -> Option<i64> {
    let hour = cursor.leading(2).filter(|&hour| hour < 24)?;
    let minutes = i64::from(hour) * HOUR + sixtieths(cursor.leading(2)?)? * MINUTE;
    match cursor.leading(2) {
        Some(second) => Some(minutes + sixtieths(second)? * SECOND + fraction(cursor)),
        None => Some(minutes),
    }
}

fn sixtieths(count: u32) -> Option<i64> {
    (count < 60).then_some(count.into())
}

/// The nanoseconds after a second's point or comma. Further digits are dropped.
fn fraction(cursor: &mut Cursor) -> i64 {
    let digits = cursor.attempt(|cursor| {
        cursor.one_of(b".,")?;
        Some(cursor.run(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())
    });
    let padded = digits.unwrap_or_default().iter().chain(&[b'0'; 9]).take(9);
    padded.fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}

/// The hours that `AM` or `PM` adds.
fn half_day(cursor: &mut Cursor) -> Option<u32> {
    cursor.spaces();
    let half = cursor.word_among(&[("am", 0), ("pm", 12)]);
    half.or_else(|| cursor.literal(b"a.m.").then_some(0))
        .or_else(|| cursor.literal(b"p.m.").then_some(12))
}

/// As in `Z`, `+01:00`, `CET`, `GMT+0100 (Central European Time)` or `+0100 CET`.
fn offset(cursor: &mut Cursor) -> Option<i64> {
    cursor.spaces();
    let named = cursor.word_among(&ZONES).map(|hours| hours * HOUR);
    let Some(numeric) = cursor.attempt(numeric_offset) else { return named };
    // Whatever else names the zone says no more than the number does.
    cursor.attempt(|cursor| {
        cursor.spaces();
        if cursor.one_of(b"([").is_none() {
            return (!cursor.run(u8::is_ascii_uppercase).is_empty()).then_some(());
        }
        cursor.run(|byte| !b")]".contains(byte));
        cursor.one_of(b")]").map(drop)
    });
    (named.unwrap_or(0) == 0).then_some(numeric)
}

fn numeric_offset(cursor: &mut Cursor) -> Option<i64> {
    let sign = if cursor.one_of(b"+-")? == b'+' { 1 } else { -1 };
    let hours = cursor.leading(2).or_else(|| cursor.leading(1)).filter(|&hours| hours < 24)?;
    let minutes = match cursor.one_of(b":") {
        Some(_) => cursor.leading(2)?,
        None => cursor.leading(2).unwrap_or(0),
    };
    Some(sign * (i64::from(hours) * HOUR + sixtieths(minutes)? * MINUTE))
}
