//! What is wrong with a piece of input, in words.

use std::fmt;

use symbiote_model::text::ParseError;
use symbiote_model::{Column, DataType};

use super::decoder::MAX_RECORD_BYTES;

/// Characters of a value that a message shows.
const EXCERPT_CHARS: usize = 60;

/// Names of an input's columns that a message lists.
const LISTED_NAMES: usize = 30;

/// What is wrong with a piece of input, and what to do about it.
///
/// It is boxed so that the result of parsing a field fits in a register.
#[derive(Clone, Debug)]
pub struct Fault(Box<Wording>);

#[derive(Clone, Debug)]
struct Wording {
    reason: String,
    help: Vec<String>,
}

impl Fault {
    /// What is wrong, in one line.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    #[cold]
    pub(super) fn new(reason: impl Into<String>) -> Self {
        Self(Box::new(Wording { reason: reason.into(), help: Vec::new() }))
    }

    pub(super) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    #[cold]
    pub(super) fn too_long() -> Self {
        let limit = MAX_RECORD_BYTES >> 20;
        Self::new(format!("the row is longer than the limit of {limit} MiB"))
    }

    #[cold]
    pub(super) fn no_event_time(Column { name, .. }: &Column) -> Self {
        Self::new(format!("column `{name}` is the event time, but it has no value"))
    }

    #[cold]
    pub(super) fn bad_value(column: &Column, value: &[u8], error: ParseError) -> Self {
        let Column { name, data_type } = column;
        let but = format!("column `{name}` is {data_type}, but the value");
        let shown = excerpt(value);
        let Ok(value) = str::from_utf8(value) else {
            return Self::new(format!("{but} {shown} is not UTF-8")).help("save the file as UTF-8");
        };
        if error == ParseError::OutOfRange {
            return Self::new(format!("{but} {shown} is out of its range"));
        }
        let fault = Self::new(format!("{but} is {shown}"));
        match advice(*data_type, value.trim()) {
            Some(advice) => fault.help(advice),
            None => fault,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())?;
        let mut help = self.0.help.iter();
        help.try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

/// How to write a value that was likely meant for this type.
fn advice(data_type: DataType, value: &str) -> Option<&'static str> {
    let is_null = |word: &&str| value.eq_ignore_ascii_case(word);
    if ["", "null", "na", "n/a", "\\n", "none"].iter().any(is_null) {
        return Some("NULL is an empty field in CSV, and a bare null in JSON");
    }
    match data_type {
        DataType::Timestamp => Some("write times as 2024-03-01 08:00:00 or 2024-03-01T08:00:00.5Z"),
        DataType::Boolean => Some("write true or false"),
        _ if value.contains(',') => Some("write numbers with a decimal point, and no commas"),
        _ if data_type.is_integer() && value.parse::<f64>().is_ok() => {
            Some("declare the column as DECIMAL or DOUBLE, if it can hold fractions")
        }
        _ => None,
    }
}

/// The first names of an input's columns.
pub fn listed(names: &[String]) -> String {
    let shown = names.iter().take(LISTED_NAMES).map(|name| excerpt(name.as_bytes()));
    let more =
        (names.len() > LISTED_NAMES).then(|| format!("and {} more", names.len() - LISTED_NAMES));
    shown.chain(more).collect::<Vec<_>>().join(", ")
}

/// A value in quotes, short, and safe to print on a terminal.
pub fn excerpt(value: &[u8]) -> String {
    let value = String::from_utf8_lossy(value);
    match value.char_indices().nth(EXCERPT_CHARS) {
        Some((cut, _)) => format!("{:?}…", &value[..cut]),
        None => format!("{value:?}"),
    }
}
