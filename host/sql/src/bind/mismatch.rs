//! The rules of `typing`, with a message for the types that they refuse. Callers add the place.

use sqlparser::tokenizer::Span;
use symbiote_model::{Arithmetic, Comparison, DataType, Expr};

use super::literal;
use crate::error::{QueryError, Result};
use crate::typing::{self, is_exact_number, null};

pub fn mismatch(message: String) -> QueryError {
    QueryError::unplaced(message).help("convert a value with CAST(… AS type)")
}

pub fn compare(op: Comparison, a: Expr, b: Expr) -> Result<Expr> {
    let a = literal::beside(a, b.data_type, Span::empty)?;
    let b = literal::beside(b, a.data_type, Span::empty)?;
    let types = [a.data_type, b.data_type];
    typing::compare(op, a, b).ok_or_else(|| {
        let error = mismatch(format!("cannot compare {} with {}", types[0], types[1]));
        suggest_time(error, types)
    })
}

pub fn arithmetic(op: Arithmetic, a: Expr, b: Expr) -> Result<Expr> {
    let types = [a.data_type, b.data_type];
    typing::arithmetic(op, a, b).ok_or_else(|| {
        let error = mismatch(format!("cannot compute {} {op} {}", types[0], types[1]));
        if types.into_iter().all(is_exact_number) {
            return error
                .help("the product has over 38 digits after the point: CAST a factor to fewer");
        }
        suggest_time(error, types)
    })
}

fn suggest_time(error: QueryError, types: [DataType; 2]) -> QueryError {
    let is_time = |data_type| matches!(data_type, DataType::Timestamp | DataType::Interval);
    if !types.into_iter().any(is_time) {
        return error;
    }
    error.help(
        "write a length as INTERVAL '5' SECOND, and a time as TIMESTAMP '2024-05-13 15:00:00'",
    )
}

/// The type that holds all of these values. `what` names them.
pub fn common_type<'a>(
    values: impl Iterator<Item = &'a Expr> + Clone,
    what: &str,
) -> Result<DataType> {
    typing::common_type(values.clone()).ok_or_else(|| {
        let mut types = Vec::new();
        for name in
            values.filter(|value| **value != null()).map(|value| value.data_type.to_string())
        {
            if !types.contains(&name) {
                types.push(name);
            }
        }
        mismatch(format!("{what} have no common type: {}", types.join(", ")))
    })
}

pub fn case(branches: Vec<(Expr, Expr)>, otherwise: Expr) -> Result<Expr> {
    let values = branches.iter().map(|(_, then)| then).chain([&otherwise]);
    let data_type = common_type(values, "the alternatives")?;
    Ok(typing::case(branches, otherwise, data_type))
}

pub fn cast(value: Expr, to: DataType) -> Result<Expr> {
    let from = value.data_type;
    if value == null() || typing::castable(from, to) {
        return Ok(typing::cast(value, to));
    }
    let help = match (from, to) {
        (DataType::Timestamp | DataType::Interval, _) => "count its seconds with EPOCH(x)",
        (_, DataType::Timestamp) => {
            "use TO_TIMESTAMP(n) for seconds since 1970, or EPOCH_MS(n) for milliseconds"
        }
        _ => "choose the value with CASE",
    };
    Err(QueryError::unplaced(format!("cannot cast {from} to {to}")).help(help))
}
