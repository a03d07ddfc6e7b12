//! Tells UTF-8 text from the other things that people point a table at.

use super::Fault;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Whether these first bytes of an input are too few to tell a byte-order mark from text.
pub fn is_undecided(start: &[u8]) -> bool {
    start.len() < BYTE_ORDER_MARK.len() && BYTE_ORDER_MARK.starts_with(start)
}

/// The offset at which the text starts, or why the input is not UTF-8 text.
pub fn text_start(start: &[u8]) -> Result<usize, Fault> {
    match kind(start) {
        Some((what, help)) => {
            Err(Fault::new(format!("the input is {what}, not UTF-8 text")).help(help))
        }
        None if start.starts_with(BYTE_ORDER_MARK) => Ok(BYTE_ORDER_MARK.len()),
        None => Ok(0),
    }
}

/// What an input is and what to do about it, if its first bytes show that it is not UTF-8 text.
pub fn kind(start: &[u8]) -> Option<(&'static str, &'static str)> {
    const UNPACK: &str = "unpack it first, or pipe it to a table that reads standard input";
    const EXPORT: &str = "export it as CSV, JSON Lines or Arrow IPC";
    Some(match start {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32", "save it as UTF-8"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, 0, 1..=255, ..] | [1..=255, 0, _, 0, ..] => {
            ("UTF-16", "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`")
        }
        [0x1F, 0x8B, ..] => ("compressed with gzip", UNPACK),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("compressed with zstd", UNPACK),
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a spreadsheet", EXPORT),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..] => {
            ("Arrow IPC", "set 'format' = 'arrow'")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("Parquet", EXPORT),
        _ => return None,
    })
}
