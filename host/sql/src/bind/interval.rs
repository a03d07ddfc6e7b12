//! `INTERVAL` literals, and the units of time.

use sqlparser::ast::{self, Spanned, UnaryOperator};
use sqlparser::tokenizer::Span;
use symbiote_model::number::power_of_ten;
use symbiote_model::text::parse_decimal;
use symbiote_model::{DataType, Expr, Value};

use crate::error::{QueryError, Result};

const SECOND: i128 = 1_000_000_000;
const UNITS: [(&str, i128); 8] = [
    ("WEEK", 604_800 * SECOND),
    ("DAY", 86_400 * SECOND),
    ("HOUR", 3_600 * SECOND),
    ("MINUTE", 60 * SECOND),
    ("SECOND", SECOND),
    ("MILLISECOND", 1_000_000),
    ("MICROSECOND", 1_000),
    ("NANOSECOND", 1),
];

/// The digits after the point to which an amount is read.
const SCALE: u8 = 18;

/// The nanoseconds in a unit, singular or plural.
pub fn unit(name: &str, span: Span) -> Result<i128> {
    let upper = name.to_uppercase();
    let singular = upper.strip_suffix('S').unwrap_or(&upper);
    match UNITS.iter().find(|(known, _)| *known == singular) {
        Some((_, length)) => Ok(*length),
        None if ["MONTH", "QUARTER", "YEAR"].contains(&singular) => {
            let what = format!("the unit {singular}");
            Err(QueryError::unsupported(span, what, "its length varies: count in DAY or WEEK"))
        }
        None => Err(QueryError::unknown(span, "unit", name, UNITS.map(|(known, _)| known))),
    }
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
    Ok(Expr::literal(Value::Exact(nanoseconds), DataType::Interval))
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
    let units = UNITS.iter().map(|(_, length)| *length);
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
