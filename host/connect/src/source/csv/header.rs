//! Matches a CSV header to the declared columns, and rows to the header.

use serde::{Deserialize, Serialize};
use symbiote_model::Schema;

use super::dialect::Dialect;
use super::split::{Field, Record};
use crate::source::Fault;
use crate::source::decoder::Target;
use crate::source::fault::{ENCODING_ADVICE, listed};

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub dialect: Dialect,
    names: Vec<String>,
    /// Its fields, and how many of them it takes to hold every name.
    pub width: usize,
    named_width: usize,
    /// The fields of the first row, which shows whether lines end in a separator.
    usual_width: Option<usize>,
    /// The field that holds each declared column.
    pub positions: Vec<usize>,
    /// Whether the input has none, and the table stands in for it.
    #[serde(skip)]
    is_implied: bool,
}

impl Header {
    pub fn new(names: &[String], dialect: Dialect, targets: &[Target]) -> Result<Self, Fault> {
        let position = |target: &Target| {
            let mut matches = target.places_among(names);
            match (matches.next(), matches.next()) {
                (Some(position), None) => Ok(position),
                (None, _) => Err(missing(target, names, targets)),
                (Some(first), Some(second)) => Err(repeated(target, first, second)),
            }
        };
        let positions: Vec<_> = targets.iter().map(position).collect::<Result<_, _>>()?;
        let last_named = names.iter().rposition(|name| !name.is_empty());
        let last_needed = positions.iter().copied().chain(last_named).max();
        Ok(Self {
            dialect,
            names: names.into(),
            width: names.len(),
            named_width: last_needed.map_or(0, |last| last + 1),
            usual_width: None,
            positions,
            is_implied: false,
        })
    }

    /// The header that would name the declared columns in their order.
    pub fn implied(schema: &Schema, dialect: Dialect) -> Self {
        let width = schema.width();
        Self {
            dialect,
            names: schema.columns().iter().map(|column| column.name.to_string()).collect(),
            width,
            named_width: width,
            usual_width: None,
            positions: (0..width).collect(),
            is_implied: true,
        }
    }

    /// Whether it has a field for each of these columns.
    pub fn fits(&self, targets: &[Target]) -> bool {
        self.positions.len() == targets.len()
            && self.positions.iter().all(|&position| position < self.named_width)
    }

    /// Makes the next row the first.
    pub fn forget(&mut self) {
        self.usual_width = None;
    }

    pub fn usual_width(&self) -> Option<usize> {
        self.usual_width
    }

    /// Whether a row may have this many fields.
    ///
    /// It may have more than the header only as the first row did. One that alone ends in a
    /// separator may as well have one in a value, which has shifted the rest.
    #[inline]
    pub fn allows(&self, fields: usize) -> bool {
        (self.named_width..=self.width).contains(&fields) || Some(fields) == self.usual_width
    }

    /// Checks that a row's fields line up with the names.
    #[inline]
    pub fn admit(&mut self, fields: &[Field]) -> Result<(), Fault> {
        let rest_is_empty = fields.iter().skip(self.width).all(Field::is_null);
        if rest_is_empty && fields.len() >= self.named_width {
            self.usual_width.get_or_insert(fields.len());
        }
        if rest_is_empty && self.allows(fields.len()) {
            return Ok(());
        }
        Err(wrong_width(fields.len(), self.width, if self.is_implied { "table" } else { "header" }))
    }

    pub fn is_repeated_in(&self, record: &mut Record, bytes: &[u8]) -> bool {
        record.fields.len() == self.width && record.names(bytes) == self.names
    }
}

#[cold]
fn wrong_width(fields: usize, expected: usize, norm: &str) -> Fault {
    let plural = if fields == 1 { "" } else { "s" };
    let fault =
        Fault::new(format!("the row has {fields} field{plural}, but the {norm} has {expected}"));
    if fields > expected {
        return fault.help("put a value that holds the separator in double quotes");
    }
    fault
}

fn repeated(target: &Target, first: usize, second: usize) -> Fault {
    let (name, first, second) = (&target.column.name, first + 1, second + 1);
    Fault::new(format!("the header names column `{name}` twice, as fields {first} and {second}"))
        .help("rename one of them")
}

fn missing(target: &Target, names: &[String], targets: &[Target]) -> Fault {
    let (name, listed) = (&target.column.name, listed(names));
    Fault::new(format!("the header has no column `{name}`; it has {listed}"))
        .help(likely_cause(names, targets))
}

fn likely_cause(names: &[String], targets: &[Target]) -> &'static str {
    let is_declared = |name: &String| targets.iter().any(|target| target.is_named(name));
    match names {
        _ if names.concat().contains(char::REPLACEMENT_CHARACTER) => ENCODING_ADVICE,
        _ if names.iter().any(is_declared) => {
            "columns match by name: declare this one as the header spells it"
        }
        [only] if targets.len() > 1 && only.contains(&*targets[0].column.name) => {
            "name the character between the fields, as in 'delimiter' = ' '"
        }
        _ => "a line above the rows must name the columns; `symbiote describe` shows what it finds",
    }
}
