//! Why a value does not fit its column, and the option that would make it fit.

use symbiote_model::text::ParseError;
use symbiote_model::{Column, DataType, DecimalMark};

use super::{Fault, excerpt};
use crate::source::value::{Belief, Ground, Snag, number, time};

/// What programs write for a missing value, in lower case.
const NULL_WORDS: [&str; 9] = ["null", "na", "n/a", "#n/a", "\\n", "none", "nan", "nat", "-"];

impl Fault {
    #[cold]
    pub(in crate::source) fn of_value(column: &Column, value: &[u8], snag: Snag) -> Self {
        let Column { name, data_type } = column;
        let shown = excerpt(value);
        let but = format!("column `{name}` is {data_type}, but the value");
        match snag {
            Snag::Doubt(_) => {
                let (question, advice) = question(*data_type);
                Self::new(format!("{but} {shown} is ambiguous: {question}")).help(advice)
            }
            Snag::Contrary(Belief { convention, ground }) => {
                let why = if ground == Ground::Stated { "is" } else { "has so far been" };
                let manner = convention.manner();
                Self::new(format!("{but} is {shown}, and the column {why} read {manner}"))
                    .help(question(*data_type).1)
            }
            Snag::NoUnit => Self::new(format!("{but} is the number {shown}, of an unknown unit"))
                .help(unit_advice(value)),
            Snag::Skipped(zone) => Self::new(format!("{but} {shown} does not exist in {zone}"))
                .help(
                    "the clocks skip it: check 'timezone', or give a fixed offset such as '+01:00'",
                ),
            Snag::Unfit(ParseError::OutOfRange) => {
                Self::new(format!("{but} {shown} is out of its range"))
            }
            Snag::Unfit(ParseError::Malformed) | Snag::Lesson(_) => match str::from_utf8(value) {
                Ok(value) => {
                    let fault = Self::new(format!("{but} is {shown}"));
                    advice(*data_type, value.trim()).into_iter().fold(fault, Self::help)
                }
                Err(_) => Self::new(format!("{but} {shown} is not UTF-8")).help(ENCODING_ADVICE),
            },
        }
    }
}

/// Whether a value looks as if it stood for NULL.
pub fn is_null_word(value: &str) -> bool {
    NULL_WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub const ENCODING_ADVICE: &str =
    "save the file as UTF-8, or name its encoding, as in 'encoding' = 'windows-1252'";

/// What is open about a type's values, and how to settle it.
fn question(data_type: DataType) -> (&'static str, &'static str) {
    match data_type {
        DataType::Timestamp => (
            "its day and month could be in another order",
            "set 'date-order' = 'dmy' if the day comes first, 'mdy' if the month does, or 'ymd'",
        ),
        DataType::Varchar => ("its encoding is not known", ENCODING_ADVICE),
        _ => (
            "its mark could stand before a fraction or between thousands",
            "set 'decimal' = ',' for a decimal comma, or 'decimal' = '.' for a decimal point",
        ),
    }
}

fn unit_advice(number: &[u8]) -> String {
    let advice = "if it counts from 1970, set 'epoch-unit' = 's', 'ms', 'us' or 'ns'";
    let whole = number.trim_ascii().iter().take_while(|byte| byte.is_ascii_digit()).count();
    match time::likely_unit(whole) {
        Some(unit) => format!("{advice}; '{}' gives a date of our times", unit.name()),
        None if whole == 5 => {
            format!("if it is a spreadsheet's count of days, export it as a date; {advice}")
        }
        None => advice.into(),
    }
}

/// How to write a value that was likely meant for this type.
fn advice(data_type: DataType, value: &str) -> Option<String> {
    let is_number = value.replacen(',', ".", 1).parse::<f64>().is_ok();
    let is_grouped = number::respell(value.as_bytes(), DecimalMark::Comma).is_some();
    let advice = match data_type {
        _ if value.is_empty() => "NULL is an empty field in CSV, and a bare null in JSON",
        _ if is_null_word(value) => {
            return Some(format!("if it stands for NULL, set 'null' = '{value}'"));
        }
        DataType::Timestamp if has_unknown_zone(value) => {
            "its zone's name is unknown or has several meanings: write an offset such as +01:00, \
             or leave it out and set 'timezone'"
        }
        DataType::Timestamp => "write times as 2024-03-01 08:00:00 or 2024-03-01T09:00:00.5+01:00",
        DataType::Boolean => "write true or false",
        _ if data_type.is_integer() && value.contains('.') && is_grouped => {
            "set 'decimal' = ',' if points stand between thousands, or else declare it as DECIMAL"
        }
        _ if is_number && data_type.is_integer() => {
            "declare the column as DECIMAL or DOUBLE, if it can hold fractions"
        }
        _ if value.contains(|it: char| it.is_ascii_digit())
            && value.contains([' ', '%', '$', '€', '£', '(']) =>
        {
            "write the number alone, or declare the column as VARCHAR and convert it in the query"
        }
        _ => return None,
    };
    Some(advice.into())
}

/// Whether a text is a time but for a last word, such as `CST` or `Europe/Berlin`.
fn has_unknown_zone(value: &str) -> bool {
    value.rsplit_once(' ').is_some_and(|(time, word)| {
        let is_name = word.len() > 2 && word.starts_with(|it: char| it.is_ascii_uppercase());
        is_name && time::parse(time.as_bytes()).is_some()
    })
}
