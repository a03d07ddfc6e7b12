//! An object on several lines, which a message or a body may be, though a file may not.

use serde::de::IgnoredAny;

use crate::source::line;

/// Whether a text's first line leaves a value open, and is not just a broken one of JSON Lines.
pub fn opens_long_object(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let (first, rest) = text.split_at(line::first(text).len());
    !rest.is_empty()
        && serde_json::from_slice::<IgnoredAny>(first).is_err_and(|error| error.is_eof())
        && (!rest.trim_ascii_start().starts_with(b"{") || first == b"[" || is_one_value(text))
}

pub fn is_one_value(text: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

/// Makes one line of a text. A line ending within a string is as invalid as it was.
pub fn join_lines(text: &mut [u8]) {
    text.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'\t');
}
