//! Tells UTF-8 text from the other things that people point a table at.

use super::Fault;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Whether these first bytes of an input are too few to tell a byte-order mark from text.
pub fn is_undecided(start: &[u8]) -> bool {
    start.len() < BYTE_ORDER_MARK.len() && BYTE_ORDER_MARK.starts_with(start)
}

/// The offset at which the text starts, or why the input is not UTF-8 text.
pub fn text_start(start: &[u8]) -> Result<usize, Fault> {
    const UNPACK: &str = "unpack it first, or pipe it to a table that reads standard input";
    const EXPORT: &str = "export it as CSV or JSON Lines";
    let (what, help) = match start {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32", "save it as UTF-8"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, 0, 1..=255, ..] | [1..=255, 0, _, 0, ..] => {
            ("UTF-16", "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`")
        }
        [0x1F, 0x8B, ..] => ("compressed with gzip", UNPACK),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("compressed with zstd", UNPACK),
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a spreadsheet", EXPORT),
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("Parquet", EXPORT),
        _ if start.starts_with(BYTE_ORDER_MARK) => return Ok(BYTE_ORDER_MARK.len()),
        _ => return Ok(0),
    };
    Err(Fault::new(format!("the input is {what}, not UTF-8 text")).help(help))
}
