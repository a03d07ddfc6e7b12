//! Numbers, text, truth values and times, as they are written.

use sqlparser::ast::{self, TypedString, ValueWithSpan};
use sqlparser::tokenizer::Span;
use symbiote_model::text::{ParseError, parse_value};
use symbiote_model::{DataType, Expr, ExprKind, Value, Zone};

use super::data_type;
use crate::error::{QueryError, Result};
use crate::typing::{decimal, null, truth};
use crate::wording::nearest;

pub fn value(ValueWithSpan { value, span }: &ValueWithSpan) -> Result<Expr> {
    match value {
        ast::Value::Null => Ok(null()),
        ast::Value::Boolean(value) => Ok(truth(*value)),
        ast::Value::Number(digits, _) => number(digits, *span),
        ast::Value::SingleQuotedString(text) => parse(text, DataType::Varchar, *span),
        _ => Err(QueryError::unsupported(
            *span,
            "this kind of literal",
            "write a decimal number, or text in single quotes",
        )),
    }
}

/// A literal such as `TIMESTAMP '2024-05-13 15:00:00'`.
pub fn typed(TypedString { data_type, value, .. }: &TypedString) -> Result<Expr> {
    let data_type = match data_type {
        ast::DataType::Date => DataType::Timestamp,
        other => data_type::bind(other, value.span)?,
    };
    match &value.value {
        ast::Value::SingleQuotedString(text) => parse(text, data_type, value.span),
        _ => Err(QueryError::new(value.span, format!("expected a {data_type} in single quotes"))
            .help("if a column is meant, look for a missing operator, `,` or AS")),
    }
}

/// Reads literal text as a time if it stands beside one, as in `ts > '2024-05-13'`.
pub fn beside(operand: Expr, other: DataType, span: impl FnOnce() -> Span) -> Result<Expr> {
    match (&operand.kind, other) {
        (ExprKind::Literal(Value::Text(text)), DataType::Timestamp) => parse(text, other, span()),
        _ => Ok(operand),
    }
}

/// An exponent makes a `DOUBLE`. Any other number is exact, in the first type that holds it.
pub fn number(text: &str, span: Span) -> Result<Expr> {
    if text.contains(['e', 'E']) {
        return parse(text, DataType::Double, span);
    }
    let data_type = if text.parse::<i32>().is_ok() {
        DataType::Int
    } else if text.parse::<i64>().is_ok() {
        DataType::BigInt
    } else {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let whole = whole.trim_start_matches(['-', '0']);
        if whole.len() + fraction.len() > DataType::MAX_PRECISION.into() {
            let error = QueryError::new(span, "the number has more than 38 digits");
            return Err(error.help("write it with an exponent, as in 1.5e40, to make it a DOUBLE"));
        }
        decimal(whole.len() as u8, fraction.len() as u8)
    };
    parse(text, data_type, span)
}

fn parse(text: &str, data_type: DataType, span: Span) -> Result<Expr> {
    let (fault, help) = match (parse_value(text, data_type), data_type) {
        (Ok(value), _) => return Ok(Expr::literal(value, data_type)),
        (Err(fault @ ParseError::Malformed), DataType::Timestamp) => {
            (fault, "write it as '2024-05-13 15:00:00'")
        }
        (Err(fault), DataType::Timestamp) => (fault, "use a time in the years 1678 to 2261"),
        (Err(fault), _) => (fault, "correct the value, or give it another type"),
    };
    Err(QueryError::new(span, format!("the {data_type} '{text}' is {fault}")).help(help))
}

pub fn zone(name: &str, span: Span) -> Result<Zone> {
    Zone::named(name).ok_or_else(|| {
        let help = match nearest(name, Zone::names()) {
            Some(near) => format!("did you mean '{near}'?"),
            None => "write a name such as 'Europe/Berlin', or an offset such as '+05:30'".into(),
        };
        QueryError::new(span, format!("unknown time zone `{name}`")).help(help)
    })
}
