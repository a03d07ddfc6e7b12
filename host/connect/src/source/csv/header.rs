//! Matches a CSV header to the declared columns, and explains a mismatch.

use crate::source::Fault;
use crate::source::decoder::Target;
use crate::source::fault::listed;

const JSON_HELP: &str = "this looks like JSON Lines: set 'format' = 'json'";

pub struct Header {
    /// Fields in every record.
    pub width: usize,
    /// The field that holds each declared column.
    pub positions: Vec<usize>,
}

impl Header {
    pub fn new(names: &[String], targets: &[Target]) -> Result<Self, Fault> {
        let position = |target: &Target| {
            let mut matches = target.places_among(names);
            match (matches.next(), matches.next()) {
                (Some(position), None) => Ok(position),
                (None, _) => Err(missing(target, names, targets)),
                (Some(first), Some(second)) => Err(repeated(target, first, second)),
            }
        };
        Ok(Self {
            width: names.len(),
            positions: targets.iter().map(position).collect::<Result<_, _>>()?,
        })
    }
}

/// Explains a header that cannot be split into fields.
pub fn unreadable(fault: Fault, bytes: &[u8]) -> Fault {
    match bytes {
        [b'{', ..] => Fault::new("the first line is not a CSV header").help(JSON_HELP),
        _ => fault,
    }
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
    let header = names.join(",");
    let is_declared = |name: &String| targets.iter().any(|target| target.is_named(name));
    if header.contains(char::REPLACEMENT_CHARACTER) {
        "the header is not UTF-8: save the file as UTF-8"
    } else if header.starts_with('{') {
        JSON_HELP
    } else if names.iter().any(is_declared) {
        "columns match by name: declare this one as the header spells it"
    } else {
        "the first line must name the columns: remove any title above it, or add a header"
    }
}
