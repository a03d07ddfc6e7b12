//! `INTERVAL` literals, and the units of time.

use sqlparser::ast::{self, Spanned, UnaryOperator};
use sqlparser::tokenizer::Span;
use symbiote_model::function::Period;
use symbiote_model::nanoseconds::{DAY, HOUR, MINUTE, SECOND};
use symbiote_model::number::power_of_ten;
use symbiote_model::text::parse_decimal;
use symbiote_model::{DataType, Expr, Interval};

use crate::error::{QueryError, Result};
use crate::typing::exact;

const MONTHS: [(&str, i64); 3] = [("YEAR", 12), ("QUARTER", 3), ("MONTH", 1)];
const UNITS: [(&str, i64); 8] = [
    ("WEEK", 7 * DAY),
    ("DAY", DAY),
    ("HOUR", HOUR),
    ("MINUTE", MINUTE),
    ("SECOND", SECOND),
    ("MILLISECOND", 1_000_000),
    ("MICROSECOND", 1_000),
    ("NANOSECOND", 1),
];

/// The units as messages print them, so that a length can be copied from one.
const SHORT_UNITS: [(&str, &str); 8] = [
    ("d", "day"),
    ("h", "hour"),
    ("min", "minute"),
    ("s", "second"),
    ("ms", "millisecond"),
    ("µs", "microsecond"),
    ("us", "microsecond"),
    ("ns", "nanosecond"),
];

/// The digits after the point to which an amount is read.
const SCALE: u8 = 18;

/// A unit's name in capitals, without the `S` of a plural.
pub fn singular(name: &str) -> String {
    let upper = name.to_uppercase();
    upper.strip_suffix('S').unwrap_or(&upper).into()
}

/// A unit of the clock or the calendar, singular or plural.
pub fn period(name: &str, span: Span) -> Result<Period> {
    let fixed = UNITS.iter().map(|(known, length)| (*known, Period::Fixed(*length)));
    let all = MONTHS.iter().map(|(known, months)| (*known, Period::Months(*months))).chain(fixed);
    let found = all.clone().find(|(known, _)| *known == singular(name));
    let unknown = || QueryError::unknown(span, "unit", name, all.map(|(known, _)| known));
    found.map(|(_, period)| period).ok_or_else(unknown)
}

/// The nanoseconds in a unit.
fn unit(name: &str, span: Span) -> Result<i128> {
    match period(name, span)? {
        Period::Fixed(length) => Ok(length.into()),
        Period::Months(_) => {
            let message = format!("a {} has no fixed length", singular(name));
            Err(QueryError::new(span, message)
                .help("add a whole number of them straight to a time, or count in DAY or WEEK"))
        }
    }
}

/// The months in an expression, if it is an interval of whole months, quarters or years.
pub fn months(expr: &ast::Expr) -> Option<i64> {
    let ast::Expr::Interval(interval @ ast::Interval { last_field: None, .. }) = expr else {
        return None;
    };
    let text = text(&interval.value)?;
    let (amount, name) = match &interval.leading_field {
        Some(field) => (text.as_str(), field.to_string()),
        None => text.split_once(' ').map(|(amount, name)| (amount, name.trim().into()))?,
    };
    let (_, months) = MONTHS.iter().find(|(known, _)| *known == singular(&name))?;
    Some(i64::from(amount.parse::<i32>().ok()?) * months)
}

pub fn bind(interval: &ast::Interval) -> Result<Expr> {
    let span = interval.value.span();
    let text = text(&interval.value).ok_or_else(|| {
        QueryError::new(span, "the length of an INTERVAL must be a literal")
            .help("multiply instead, as in `n * INTERVAL '1' SECOND`")
    })?;
    let unit_of = |field: &ast::DateTimeField| unit(&field.to_string(), span);
    let parts = match (&interval.leading_field, &interval.last_field) {
        (Some(only), None) => Some(vec![(text.as_str(), unit_of(only)?)]),
        (Some(first), Some(last)) => clock_parts(&text, unit_of(first)?, unit_of(last)?),
        (None, _) => spelt_parts(&text, span)?,
    };
    let nanoseconds = parts.and_then(|parts| total(&parts, text.starts_with('-')));
    let nanoseconds = nanoseconds.ok_or_else(|| {
        QueryError::new(span, format!("cannot read the interval '{text}'"))
            .help("write it as INTERVAL '1.5' SECOND, in whole nanoseconds and under 292 years")
    })?;
    Ok(exact(nanoseconds, DataType::Interval))
}

/// The nanoseconds in a text such as `1 hour 30 minutes`.
pub fn spelt(text: &str) -> Option<i128> {
    total(&spelt_parts(text, Span::empty()).ok()??, text.trim_start().starts_with('-'))
}

/// Reads the text of an `INTERVAL`, or one amount with a short unit, as in `90 s` or `1d`.
pub fn length(text: &str) -> Option<Interval> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let long = SHORT_UNITS.iter().find(|(short, _)| *short == unit.trim());
    let text = format!("{amount} {}", long.map_or(unit, |(_, long)| long));
    spelt(&text)?.try_into().ok().map(Interval)
}

/// The amount as it is written, with its sign.
fn text(amount: &ast::Expr) -> Option<String> {
    match amount {
        ast::Expr::Value(value) => match &value.value {
            ast::Value::SingleQuotedString(text) | ast::Value::Number(text, _) => {
                Some(text.trim().into())
            }
            _ => None,
        },
        ast::Expr::UnaryOp { op: UnaryOperator::Minus, expr } => Some(format!("-{}", text(expr)?)),
        _ => None,
    }
}

/// The amounts and units of `'1 02:30' DAY TO MINUTE`.
fn clock_parts(text: &str, first: i128, last: i128) -> Option<Vec<(&str, i128)>> {
    let units = UNITS.iter().map(|(_, length)| i128::from(*length));
    let units: Vec<_> = units.filter(|length| (last..=first).contains(length)).collect();
    let amounts: Vec<_> = text.split([' ', ':']).collect();
    (amounts.len() == units.len()).then(|| amounts.into_iter().zip(units).collect())
}

/// The amounts and units of `'1 hour 30 minutes'`.
fn spelt_parts(text: &str, span: Span) -> Result<Option<Vec<(&str, i128)>>> {
    let words: Vec<_> = text.split_whitespace().collect();
    let (pairs @ [_, ..], []) = words.as_chunks() else {
        return Ok(None);
    };
    let parts = pairs.iter().map(|[amount, name]| Ok((*amount, unit(name, span)?)));
    parts.collect::<Result<_>>().map(Some)
}

/// The sum of the parts in nanoseconds. Only the first has a sign, which is that of the whole.
fn total(parts: &[(&str, i128)], negative: bool) -> Option<i128> {
    let mut sum = 0_i128;
    for (index, (amount, unit)) in parts.iter().enumerate() {
        let amount = parse_decimal(amount, DataType::MAX_PRECISION, SCALE).ok();
        let amount = amount.filter(|amount| index == 0 || *amount >= 0)?;
        sum = sum.checked_add(amount.abs().checked_mul(*unit)?)?;
    }
    let one = power_of_ten(SCALE);
    let nanoseconds = i64::try_from(sum / one).ok().filter(|_| sum % one == 0)?;
    Some(if negative { -nanoseconds } else { nanoseconds }.into())
}
