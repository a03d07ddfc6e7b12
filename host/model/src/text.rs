//! Values to and from text, for sources, sinks, literals and casts alike.
//!
//! Parsers take `&str` or bytes, ignore ASCII white space around the value, and allocate nothing.
//! Printers append to a buffer, and what they write parses back to the same value.

mod number;
mod timestamp;

pub use number::{
    parse_decimal, parse_double, parse_integer, print_decimal, print_double, print_integer,
};
pub use timestamp::{parse_interval, parse_timestamp, print_interval, print_timestamp};

use crate::{DataType, Row, Storage, Value};

/// Why a text is not a value of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// It is not written as the type's values are.
    #[error("malformed")]
    Malformed,
    /// It is well written, but the type cannot hold it.
    #[error("out of range")]
    OutOfRange,
}

/// Parses `true`, `t`, `yes`, `y`, `1` and their opposites, in any letter case.
pub fn parse_boolean(text: impl AsRef<[u8]>) -> Result<bool, ParseError> {
    let text = text.as_ref().trim_ascii();
    let among =
        |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if among(["true", "1", "t", "yes", "y"]) {
        Ok(true)
    } else if among(["false", "0", "f", "no", "n"]) {
        Ok(false)
    } else {
        Err(ParseError::Malformed)
    }
}

/// Parses the stored value of any type but `DOUBLE` and `VARCHAR`.
#[inline]
pub fn parse_exact(text: impl AsRef<[u8]>, data_type: DataType) -> Result<i128, ParseError> {
    match data_type {
        DataType::Boolean => parse_boolean(text).map(i128::from),
        DataType::Decimal { precision, scale } => parse_decimal(text, precision, scale),
        DataType::Timestamp => parse_timestamp(text).map(i128::from),
        DataType::Interval => parse_interval(text).map(i128::from),
        _ => parse_integer(text, data_type).map(i128::from),
    }
}

/// Parses a value of any type, for a literal.
pub fn parse_value(text: &str, data_type: DataType) -> Result<Value, ParseError> {
    match data_type.storage() {
        Storage::Int | Storage::Wide => parse_exact(text, data_type).map(Value::Exact),
        Storage::Float => parse_double(text).map(Value::Float),
        Storage::Text => Ok(Value::Text(text.to_owned())),
    }
}

fn utf8(text: &[u8]) -> Result<&str, ParseError> {
    str::from_utf8(text).map_err(|_| ParseError::Malformed)
}

/// Appends `true` or `false`.
pub fn print_boolean(out: &mut String, value: bool) {
    out.push_str(if value { "true" } else { "false" });
}

/// Appends the stored value of any type but `DOUBLE` and `VARCHAR`.
#[inline]
pub fn print_exact(out: &mut String, value: i128, data_type: DataType) {
    match data_type {
        DataType::Boolean => print_boolean(out, value != 0),
        DataType::Decimal { scale, .. } => print_decimal(out, value, scale),
        DataType::Timestamp => print_timestamp(out, value as i64),
        DataType::Interval => print_interval(out, value as i64),
        _ => print_integer(out, value as i64),
    }
}

/// Appends a column of a row. Text is not quoted, and NULL appends nothing.
#[inline]
pub fn print_column(out: &mut String, row: Row<'_>, column: usize) {
    if row.is_null(column) {
        return;
    }
    let data_type = row.schema().data_type(column);
    match data_type.storage() {
        Storage::Int => print_exact(out, row.int(column).into(), data_type),
        Storage::Wide => print_exact(out, row.wide(column), data_type),
        Storage::Float => print_double(out, row.float(column)),
        Storage::Text => out.push_str(row.text(column)),
    }
}

/// Appends a value of any type. Text is not quoted, and NULL is `NULL`.
pub fn print_value(out: &mut String, value: &Value, data_type: DataType) {
    match value {
        Value::Null => out.push_str("NULL"),
        Value::Exact(value) => print_exact(out, *value, data_type),
        Value::Float(value) => print_double(out, *value),
        Value::Text(value) => out.push_str(value),
    }
}
