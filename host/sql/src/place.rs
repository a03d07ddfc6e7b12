//! A stretch of a script, as an editor marks it.

use sqlparser::tokenizer::{Location, Span};

/// Lines and columns count from 1, in characters. The end is exclusive, and may be the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line and the column of its first character.
    pub start: (u64, u64),
    /// Those of the character after its last.
    pub end: (u64, u64),
}

impl Place {
    /// Where a span is in the text as it was given. The tokenizer never saw its byte order mark.
    pub(crate) fn of(span: Span, text: &str) -> Option<Self> {
        let has_mark = text.starts_with('\u{feff}');
        let at = |Location { line, column }| (line, column + u64::from(has_mark && line == 1));
        let (start, end) = (at(span.start), at(span.end));
        (span.start.line != 0).then_some(Self { start, end: end.max(start) })
    }
}
