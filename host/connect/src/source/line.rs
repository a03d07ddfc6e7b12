//! Line endings: LF, CRLF, or CR alone.

use super::decoder::{Edge, Window};

/// The bytes before the first line ending.
pub fn first(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())]
}

/// The offset just past the line that holds the offset `from`, if the window shows it.
#[inline]
pub fn end(window: Window<'_>, from: usize) -> Option<usize> {
    past_ending(window, from + first(&window.bytes[from..]).len())
}

/// The offset just past the line ending at `at`, if the window shows where that is.
#[inline]
pub fn past_ending(window: Window<'_>, at: usize) -> Option<usize> {
    match window.bytes[at..] {
        [b'\r', b'\n', ..] => Some(at + 2),
        [] | [b'\r'] => (window.edge == Edge::End).then_some(window.bytes.len()),
        _ => Some(at + 1),
    }
}

/// The number of line endings.
pub fn count(bytes: &[u8]) -> u64 {
    let ends_line = |&at: &usize| !bytes[at..].starts_with(b"\r\n");
    let endings = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line);
    endings.count() as u64
}

/// A record without its line ending.
pub fn without_ending(record: &[u8]) -> &[u8] {
    let record = record.strip_suffix(b"\n").unwrap_or(record);
    record.strip_suffix(b"\r").unwrap_or(record)
}
