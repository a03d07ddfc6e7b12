//! Integers, decimals and doubles.

use super::ParseError::{self, Malformed, OutOfRange};
use crate::DataType;
use crate::number::power_of_ten;

/// Digits that always fit an `i64`, and so need no overflow checks.
const SHORT: usize = 18;

/// Parses an integer, with an optional sign, in the range of one of `TINYINT` to `BIGINT`.
#[inline]
pub fn parse_integer(text: impl AsRef<[u8]>, data_type: DataType) -> Result<i64, ParseError> {
    let value = integer(text.as_ref().trim_ascii())?;
    let fits = match data_type {
        DataType::TinyInt => i8::try_from(value).is_ok(),
        DataType::SmallInt => i16::try_from(value).is_ok(),
        DataType::Int => i32::try_from(value).is_ok(),
        _ => true,
    };
    if fits { Ok(value) } else { Err(OutOfRange) }
}

#[inline]
fn integer(text: &[u8]) -> Result<i64, ParseError> {
    let (negative, digits) = split_sign(text);
    if digits.is_empty() {
        return Err(Malformed);
    }
    if digits.len() > SHORT {
        return long_integer(negative, digits);
    }
    let value = short_digits(digits).ok_or(Malformed)?;
    Ok(if negative { -value } else { value })
}

#[cold]
fn long_integer(negative: bool, digits: &[u8]) -> Result<i64, ParseError> {
    if !digits.iter().all(u8::is_ascii_digit) {
        return Err(Malformed);
    }
    let value = long_digits(digits.iter()).ok_or(OutOfRange)?;
    i64::try_from(if negative { -value } else { value }).map_err(|_| OutOfRange)
}

/// Parses a number such as `-1.5`, `.5` or `2e-3`, as its value times `10^scale`.
///
/// Fraction digits past the scale round half away from zero.
#[inline]
pub fn parse_decimal(text: impl AsRef<[u8]>, precision: u8, scale: u8) -> Result<i128, ParseError> {
    let (negative, text) = split_sign(text.as_ref().trim_ascii());
    let value = match plain_decimal(text, scale) {
        Some(value) => value,
        None => any_decimal(text, scale)?,
    };
    if value >= power_of_ten(precision) {
        return Err(OutOfRange);
    }
    Ok(if negative { -value } else { value })
}

/// The usual case in one pass: few digits, no exponent, and nothing to round.
#[inline]
fn plain_decimal(text: &[u8], scale: u8) -> Option<i128> {
    if text.len() > SHORT || matches!(text, [] | [b'.']) {
        return None;
    }
    let mut value = 0;
    let mut places = None;
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some((text.len() - index - 1) as u8),
            _ => return None,
        }
    }
    let shift = scale.checked_sub(places.unwrap_or(0))?;
    (usize::from(shift) <= SHORT).then(|| i128::from(value) * power_of_ten(shift))
}

fn any_decimal(text: &[u8], scale: u8) -> Result<i128, ParseError> {
    let (mantissa, exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], integer(&text[at + 1..])?),
        None => (text, 0),
    };
    let (whole, fraction) = match mantissa.iter().position(|&byte| byte == b'.') {
        Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
        None => (mantissa, &[][..]),
    };
    let mut digits = whole.iter().chain(fraction);
    let count = whole.len() + fraction.len();
    if count == 0 || !digits.clone().all(u8::is_ascii_digit) {
        return Err(Malformed);
    }
    // How many digits stand before the point, once it has moved by the exponent and the scale.
    let kept = exponent.saturating_add(whole.len() as i64 + i64::from(scale));
    let Ok(kept) = usize::try_from(kept) else {
        return Ok(0);
    };
    let value = long_digits(digits.by_ref().take(kept)).ok_or(OutOfRange)?;
    let value = match digits.next() {
        Some(&dropped) => value.checked_add((dropped >= b'5').into()),
        None if value == 0 => Some(0),
        None => (count..kept).try_fold(value, |value, _| value.checked_mul(10)),
    };
    value.ok_or(OutOfRange)
}

/// Parses a double. `NaN` and `Infinity` are values, but a number too great to hold is not.
#[inline]
pub fn parse_double(text: impl AsRef<[u8]>) -> Result<f64, ParseError> {
    let text = text.as_ref().trim_ascii();
    let value: f64 = super::utf8(text)?.parse().map_err(|_| Malformed)?;
    if value.is_infinite() && text.iter().any(u8::is_ascii_digit) {
        return Err(OutOfRange);
    }
    Ok(value)
}

#[inline]
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// The value of at most [`SHORT`] bytes, if all are digits.
#[inline]
pub(super) fn short_digits(digits: &[u8]) -> Option<i64> {
    digits.iter().try_fold(0, |value, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then(|| value * 10 + i64::from(digit))
    })
}

/// The value of bytes that are known to be digits, if it fits.
fn long_digits<'a>(mut digits: impl Iterator<Item = &'a u8>) -> Option<i128> {
    digits.try_fold(0_i128, |value, byte| value.checked_mul(10)?.checked_add((byte - b'0').into()))
}

/// Appends an integer.
#[inline]
pub fn print_integer(out: &mut String, value: i64) {
    out.push_str(itoa::Buffer::new().format(value));
}

/// Appends a decimal, with exactly `scale` digits after the point.
pub fn print_decimal(out: &mut String, value: i128, scale: u8) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(value.unsigned_abs()) {
        Ok(short) => buffer.format(short),
        Err(_) => buffer.format(value.unsigned_abs()),
    };
    let scale = usize::from(scale);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    if value < 0 {
        out.push('-');
    }
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if scale > 0 {
        out.push('.');
        out.extend((fraction.len()..scale).map(|_| '0'));
        out.push_str(fraction);
    }
}

/// Appends the shortest text that parses to a double: `1.0`, `2.5e-9`, `NaN`, `-Infinity`.
pub fn print_double(out: &mut String, value: f64) {
    match value {
        f64::INFINITY => out.push_str("Infinity"),
        f64::NEG_INFINITY => out.push_str("-Infinity"),
        _ => out.push_str(ryu::Buffer::new().format(value)),
    }
}
