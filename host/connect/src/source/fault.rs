//! What is wrong with a piece of input, in words.

mod value;

use std::fmt;

use symbiote_model::Column;

use super::decoder::{Doubt, MAX_RECORD_BYTES};
pub use value::{ENCODING_ADVICE, is_null_word};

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
    cost: Cost,
}

/// What a fault in a row costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// That row.
    Row,
    /// The query, even one that skips malformed rows, for the other rows are as doubtful.
    Query,
    /// The query, unless the rest of the input settles a doubt.
    Doubt(Doubt),
}

impl Fault {
    /// What is wrong, in one line.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// A fault that costs its row.
    #[cold]
    pub fn new(reason: impl Into<String>) -> Self {
        Self(Box::new(Wording { reason: reason.into(), help: Vec::new(), cost: Cost::Row }))
    }

    /// Adds a line that says what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    pub(super) fn cost(&self) -> Cost {
        self.0.cost
    }

    pub(super) fn costing(mut self, cost: Cost) -> Self {
        self.0.cost = cost;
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
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())?;
        let mut help = self.0.help.iter();
        help.try_for_each(|help| write!(f, "\n  help: {help}"))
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
