//! Timestamps as ISO 8601, and intervals as seconds.

use chrono::{Datelike, NaiveDate};

use super::ParseError::{self, Malformed, OutOfRange};
use super::number::{parse_decimal, print_decimal, short_digits};
use crate::nanoseconds::SECOND;
use crate::number::power_of_ten;

const SECONDS_A_DAY: i64 = 86_400;
/// 1970-01-01, counting 0001-01-01 as day 1.
const EPOCH_DAY: i32 = 719_163;

/// Parses `YYYY-MM-DD[( |T)HH:MM[:SS[.f]][zone]]`, as nanoseconds since 1970.
///
/// The fraction has one to nine digits. The zone is `Z`, `±HH`, `±HHMM` or `±HH:MM`, and UTC if
/// there is none.
#[inline]
pub fn parse_timestamp(text: impl AsRef<[u8]>) -> Result<i64, ParseError> {
    let (seconds, nanoseconds) = instant(text.as_ref().trim_ascii()).ok_or(Malformed)?;
    let time = i128::from(seconds) * i128::from(SECOND) + i128::from(nanoseconds);
    i64::try_from(time).map_err(|_| OutOfRange)
}

/// Seconds since 1970, and nanoseconds more.
fn instant(text: &[u8]) -> Option<(i64, i64)> {
    let (date, rest) = text.split_first_chunk()?;
    let midnight = day(date)? * SECONDS_A_DAY;
    let (minute, rest) = match *rest {
        [] => return Some((midnight, 0)),
        [b' ' | b'T' | b't', h0, h1, b':', m0, m1, ref rest @ ..] => {
            (minutes([h0, h1], [m0, m1])?, rest)
        }
        _ => return None,
    };
    let (second, (nanoseconds, rest)) = match *rest {
        [b':', s0, s1, b'.', ref rest @ ..] => (below(60, [s0, s1])?, fraction(rest)?),
        [b':', s0, s1, ref rest @ ..] => (below(60, [s0, s1])?, (0, rest)),
        _ => (0, (0, rest)),
    };
    Some((midnight + (minute - zone(rest)?) * 60 + second, nanoseconds))
}

/// Days since 1970.
#[inline]
fn day(text: &[u8; 10]) -> Option<i64> {
    let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = *text else {
        return None;
    };
    let date = NaiveDate::from_ymd_opt(
        short_digits(&[y0, y1, y2, y3])? as i32,
        short_digits(&[m0, m1])? as u32,
        short_digits(&[d0, d1])? as u32,
    )?;
    Some((date.num_days_from_ce() - EPOCH_DAY).into())
}

/// The nanoseconds in the digits that open a text, and the rest of it.
#[inline]
fn fraction(text: &[u8]) -> Option<(i64, &[u8])> {
    let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if !(1..=9).contains(&count) {
        return None;
    }
    let (digits, rest) = text.split_at(count);
    let unit = power_of_ten(9 - count as u8) as i64;
    Some((short_digits(digits)? * unit, rest))
}

/// Minutes ahead of UTC.
#[inline]
fn zone(text: &[u8]) -> Option<i64> {
    let (sign, offset) = match text.trim_ascii_start() {
        [] | [b'Z' | b'z'] => return Some(0),
        [b'+', offset @ ..] => (1, offset),
        [b'-', offset @ ..] => (-1, offset),
        _ => return None,
    };
    let offset = match *offset {
        [h0, h1] => minutes([h0, h1], *b"00"),
        [h0, h1, m0, m1] | [h0, h1, b':', m0, m1] => minutes([h0, h1], [m0, m1]),
        _ => None,
    };
    Some(sign * offset?)
}

#[inline]
fn minutes(hour: [u8; 2], minute: [u8; 2]) -> Option<i64> {
    Some(below(24, hour)? * 60 + below(60, minute)?)
}

#[inline]
fn below(limit: i64, digits: [u8; 2]) -> Option<i64> {
    short_digits(&digits).filter(|&value| value < limit)
}

/// Appends a time as in `2024-05-13T15:00:00Z`, with 3, 6 or 9 fraction digits if it needs them.
pub fn print_timestamp(out: &mut String, time: i64) {
    let (seconds, nanoseconds) = (time.div_euclid(SECOND), time.rem_euclid(SECOND));
    let (day, second) = (seconds.div_euclid(SECONDS_A_DAY), seconds.rem_euclid(SECONDS_A_DAY));
    let date = NaiveDate::from_num_days_from_ce_opt(day as i32 + EPOCH_DAY)
        .expect("64 bits of nanoseconds span only the years 1677 to 2262");
    let mut text = *b"0000-00-00T00:00:00.000000000";
    fill(&mut text[0..4], date.year().into());
    fill(&mut text[5..7], date.month().into());
    fill(&mut text[8..10], date.day().into());
    fill(&mut text[11..13], second / 3600);
    fill(&mut text[14..16], second / 60 % 60);
    fill(&mut text[17..19], second % 60);
    fill(&mut text[20..], nanoseconds);
    let length = match nanoseconds {
        0 => 19,
        _ if nanoseconds % 1_000_000 == 0 => 23,
        _ if nanoseconds % 1_000 == 0 => 26,
        _ => 29,
    };
    out.push_str(str::from_utf8(&text[..length]).expect("digits are ASCII"));
    out.push('Z');
}

#[inline]
fn fill(digits: &mut [u8], value: i64) {
    let mut value = value as u32;
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
}

/// Parses a number of seconds, as nanoseconds.
pub fn parse_interval(text: impl AsRef<[u8]>) -> Result<i64, ParseError> {
    i64::try_from(parse_decimal(text, 19, 9)?).map_err(|_| OutOfRange)
}

/// Appends nanoseconds as seconds, with only the fraction digits that they need: `90`, `-0.04`.
pub fn print_interval(out: &mut String, nanoseconds: i64) {
    let (mut value, mut scale) = (nanoseconds, 9);
    while scale > 0 && value % 10 == 0 {
        value /= 10;
        scale -= 1;
    }
    print_decimal(out, value.into(), scale);
}
