//! Finds the fields of a CSV record.
//!
//! The `csv` crate cannot serve: it does not say whether an empty field was quoted, and it reads
//! an unclosed quote as a value.

use wide::u8x16;

use super::dialect::Dialect;
use crate::source::decoder::{Edge, Extent, MAX_RECORD_BYTES, Step, Window};
use crate::source::value::decode_name;
use crate::source::{Fault, line};

/// Where a field's value lies in a window, without its quotes.
#[derive(Clone, Copy)]
pub struct Field {
    pub start: usize,
    pub end: usize,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Quoted,
    /// Quoted, with doubled quotes inside.
    Escaped,
}

impl Field {
    fn bare(start: usize, end: usize) -> Self {
        Self { start, end, quoting: Quoting::Bare }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.start == self.end && self.quoting == Quoting::Bare
    }

    /// The value, built in `room` only if it has doubled quotes.
    #[inline]
    pub fn value<'a>(&self, bytes: &'a [u8], room: &'a mut Vec<u8>) -> &'a [u8] {
        let written = &bytes[self.start..self.end];
        if self.quoting != Quoting::Escaped {
            return written;
        }
        room.clear();
        // Every second piece is the second quote of a pair.
        for piece in written.split_inclusive(|&byte| byte == b'"').step_by(2) {
            room.extend_from_slice(piece);
        }
        room
    }
}

/// The fields of the record at hand.
#[derive(Clone, Default)]
pub struct Record {
    pub fields: Vec<Field>,
    /// Room for a field whose quotes are doubled.
    pub unescaped: Vec<u8>,
}

impl Record {
    /// Finds the fields of the record at the start of a window, or the step to take instead.
    #[inline]
    pub fn split(&mut self, window: Window<'_>, dialect: Dialect) -> Result<Extent, Step> {
        self.fields.clear();
        let (rest, ending) = if dialect.is_spaced {
            (0, None)
        } else {
            leading_bare_fields(window.bytes, dialect.separator, &mut self.fields)
        };
        let (ending, lines) = match ending {
            Some(ending) => (ending, 1),
            None => {
                let ending = any_fields(window, dialect, rest, &mut self.fields)?;
                (ending, 1 + line::count(&window.bytes[rest..ending]))
            }
        };
        let bytes = line::past_ending(window, ending).ok_or_else(|| window.overrun())?;
        Ok(Extent { bytes, lines })
    }

    /// Whether it is a blank line, or nothing but separators, in a file of so many columns.
    #[inline]
    pub fn is_wholly_empty(&self, bytes: &[u8], width: usize) -> bool {
        match &self.fields[..] {
            // In a file of one column, spaces are a value.
            [only] if width > 1 => {
                only.quoting == Quoting::Bare && bytes[only.start..only.end].trim_ascii().is_empty()
            }
            fields => fields.iter().all(Field::is_null),
        }
    }

    /// Whether it is an empty row as it is saved with every field in quotes.
    pub fn has_only_empty_fields(&self) -> bool {
        self.fields.len() > 1 && self.fields.iter().all(|field| field.start == field.end)
    }

    /// Its fields, as the names in a header.
    pub fn names(&mut self, bytes: &[u8]) -> Vec<String> {
        let is_padding = |it: char| it.is_whitespace() || it == '\u{feff}';
        let name = |field: &Field| {
            let name = decode_name(field.value(bytes, &mut self.unescaped));
            name.trim_matches(is_padding).to_owned()
        };
        self.fields.iter().map(name).collect()
    }
}

/// Whether a line ends inside a quoted field.
pub fn leaves_quote_open(line: &[u8], dialect: Dialect) -> bool {
    let window = Window { bytes: line, edge: Edge::Unread };
    matches!(any_fields(window, dialect, 0, &mut Vec::new()), Err(Step::Incomplete))
}

/// The usual case, sixteen bytes at a time. It stops at a quote, or near the end of the bytes.
///
/// Gives the offset of the field at which it stopped, and that of the line ending if it got there.
#[inline]
fn leading_bare_fields(
    bytes: &[u8],
    separator: u8,
    fields: &mut Vec<Field>,
) -> (usize, Option<usize>) {
    let mut start = 0;
    for (index, &block) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let is = |byte| u8x16::new(block).cmp_eq(u8x16::splat(byte));
        let mut marks = (is(separator) | is(b'"') | is(b'\n') | is(b'\r')).move_mask();
        while marks != 0 {
            let at = index * 16 + marks.trailing_zeros() as usize;
            if bytes[at] == b'"' {
                return (start, None);
            }
            fields.push(Field::bare(start, at));
            if bytes[at] != separator {
                return (start, Some(at));
            }
            start = at + 1;
            marks &= marks - 1;
        }
    }
    (start, None)
}

/// Finds the fields from `start` on, and gives the offset at which the last one ends.
fn any_fields(
    window: Window<'_>,
    dialect: Dialect,
    mut start: usize,
    fields: &mut Vec<Field>,
) -> Result<usize, Step> {
    let bytes = window.bytes;
    loop {
        let (field, after) = if bytes.get(start) == Some(&b'"') {
            let field = quoted_field(window, start)?;
            (field, field.end + 1)
        } else {
            let length = memchr::memchr3(dialect.separator, b'\n', b'\r', &bytes[start..]);
            let end = length.map_or(bytes.len(), |length| start + length);
            (Field::bare(start, end), end)
        };
        fields.push(field);
        match bytes.get(after) {
            Some(&byte) if byte == dialect.separator => {
                start = after + 1;
                while dialect.is_spaced && bytes.get(start) == Some(&b' ') {
                    start += 1;
                }
            }
            Some(b'\n' | b'\r') | None => return Ok(after),
            Some(_) => return Err(Step::Broken(start, stray_quote(&bytes[start..after]))),
        }
    }
}

fn quoted_field(window: Window<'_>, open: usize) -> Result<Field, Step> {
    let start = open + 1;
    let mut quoting = Quoting::Quoted;
    let mut from = start;
    while let Some(offset) = memchr::memchr(b'"', &window.bytes[from..]) {
        let end = from + offset;
        if window.bytes.get(end + 1) != Some(&b'"') {
            return Ok(Field { start, end, quoting });
        }
        quoting = Quoting::Escaped;
        from = end + 2;
    }
    Err(match window.edge {
        Edge::Unread => Step::Incomplete,
        Edge::End => Step::Broken(open, unclosed_quote("is never closed")),
        Edge::Limit => {
            let limit = MAX_RECORD_BYTES >> 20;
            let how = format!("is not closed within the limit of {limit} MiB a row");
            Step::Broken(open, unclosed_quote(&how))
        }
    })
}

pub fn unclosed_quote(how: &str) -> Fault {
    Fault::new(format!("a quote opens on this line and {how}"))
}

/// A quoted field that other text follows. If it spans lines, its last quote likely opens another.
fn stray_quote(field: &[u8]) -> Fault {
    if line::count(field) > 0 {
        return unclosed_quote("is not closed");
    }
    Fault::new("text follows the closing quote of a field")
        .help("write a quote inside a quoted field twice, as in \"5\"\" nail\"")
}
