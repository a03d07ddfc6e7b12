//! Tells text from the other things that people point a table at, by their first bytes.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use symbiote_model::Compression;

/// Whether these first bytes of an input are too few to tell what it is. A line is enough, so that
/// no row waits for the next.
pub fn is_undecided(start: &[u8]) -> bool {
    start.len() < 8 && !start.contains(&b'\n')
}

pub fn compression(start: &[u8]) -> Option<Compression> {
    match start {
        [0x1F, 0x8B, ..] => Some(Compression::Gzip),
        // The second is a frame to skip, with which parallel compressors start.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Some(Compression::Zstd)
        }
        _ => None,
    }
}

/// The encoding that an input shows, and the length of its byte-order mark.
pub fn unicode(start: &[u8]) -> Option<(&'static Encoding, usize)> {
    match start {
        [0xFF, 0xFE, 0, 0, ..] => None,
        [0, 1..=255, 0, 1..=255, ..] => Some((UTF_16BE, 0)),
        [1..=255, 0, 1..=255, 0, ..] => Some((UTF_16LE, 0)),
        _ => Encoding::for_bom(start),
    }
}

/// What an input is and what to do about it, if its first bytes show that it is not UTF-8 text.
pub fn kind(start: &[u8]) -> Option<(&'static str, &'static str)> {
    const UNPACK: &str = "unpack it first, or pipe it to a table that reads standard input";
    const EXPORT: &str = "export it as CSV, JSON Lines, Parquet or Arrow IPC";
    Some(match start {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32", "save it as UTF-8"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => ("UTF-16 text", "set 'format' = 'csv' or 'json'"),
        [0x1F, 0x8B, ..] => ("compressed with gzip", UNPACK),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("compressed with zstd", UNPACK),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", UNPACK),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => ("compressed with bzip2", UNPACK),
        [0x04, 0x22, 0x4D, 0x18, ..] => ("compressed with LZ4", UNPACK),
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a spreadsheet", EXPORT),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => ("a spreadsheet", EXPORT),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..] => {
            ("Arrow IPC", "set 'format' = 'arrow'")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("Parquet", "set 'format' = 'parquet'"),
        _ => return None,
    })
}
