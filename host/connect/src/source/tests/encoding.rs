//! Encodings and compression.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use symbiote_model::Encoding;

use super::*;
use crate::source::decoder::MAX_RECORD_BYTES;

const TEXT: &str = "name,n\r\nStraße,1\r\n😀,2\r\n";
const ROWS: [&str; 2] = ["Straße|1|2", "😀|2|3"];

fn lenient(bytes: impl AsRef<[u8]>) -> Outcome {
    read(&table(Format::Csv, OnError::Skip), bytes)
}

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

type Packer = fn(&[u8]) -> Vec<u8>;

const PACKERS: [Packer; 2] = [gzip, |bytes| zstd::encode_all(bytes, 1).unwrap()];

#[test]
fn utf16_is_read_in_either_order_with_or_without_its_mark() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for mark in ["", "\u{feff}"] {
            assert_eq!(lenient(utf16(&format!("{mark}{TEXT}"), order)).rows, ROWS);
        }
    }
}

#[test]
fn damaged_utf16_costs_its_row() {
    let mut bytes = utf16("name,n\nx,1\nb,2\n", u16::to_le_bytes);
    bytes[15] = 0xD8;
    let outcome = lenient(bytes);
    assert_eq!((outcome.malformed_lines(), outcome.rows), (vec![2], vec!["b|2|3".into()]));
}

#[test]
fn windows_1252_is_read_however_late_it_shows() {
    let ascii = format!("name,n\n{}", "a long row of plain text,1\n".repeat(500));
    let outcome = lenient([ascii.as_bytes(), b"Stra\xDFe \x80,1\xA0234\n"].concat());
    assert_eq!(outcome.rows[500], "Straße €|1234|502");
}

#[test]
fn windows_1252_may_have_a_run_of_umlauts_or_a_pair_that_is_utf8() {
    for name in ["äöüßÄÖÜ€", "„Fuß“"] {
        let text = format!("name,n\n{name},1\n");
        let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(&text);
        assert_eq!(lenient(bytes).rows, [format!("{name}|1|2")]);
    }
}

#[test]
fn a_byte_that_is_not_utf8_among_utf8_is_damage() {
    let inputs: [(&[u8], _); 6] = [
        (b"name,n\n\xC3\xA9,1\n\xE9,2\n", 3),
        (b"name,n\n\xE9,1\n\xC3\xA9,2\n", 2),
        (b"\xEF\xBB\xBFname,n\n\xE9,1\na,2\n", 2),
        (b"name,n,\xC3\xA9\n\xE9,1,\na,2,\n", 2),
        (b"name,n\nStra\xC3e,1\na,2\n", 2),
        (b"name,n\n\xCC\xEE\xF1\xEA\xE2\xE0,1\na,2\n", 2),
    ];
    for (bytes, line) in inputs {
        let outcome = lenient(bytes);
        assert_eq!((outcome.malformed_lines(), outcome.rows.len()), (vec![line], 1));
    }
}

#[test]
fn utf8_after_rows_were_read_as_windows_1252_stops_the_query() {
    let (mut source, mut writer) = live::pipe(&table(Format::Csv, OnError::Skip));
    let mut outcome = Outcome::default();
    writer.write_all(b"name,n\n\xE9,1\n\xC3\xA9,2\n").unwrap();
    assert!(!outcome.take_ready(&mut source, 100));
    outcome.assert_error("FILE:3: ", "'encoding'");
}

#[test]
fn any_other_encoding_is_read_by_its_name() {
    let mut table = table(Format::JsonLines, OnError::Fail);
    table.spelling.encoding = Encoding::for_label(b"windows-1251");
    assert_eq!(read(&table, b"{\"name\":\"\xCC\xE8\xF0\"}").rows, ["Мир|NULL|1"]);
}

#[test]
fn what_is_not_text_is_named_for_what_it_is() {
    let inputs: [(&[u8], _); 3] =
        [(b"\xFF\xFE\0\0", "UTF-32"), (b"PK\x03\x04", "spreadsheet"), (b"PAR1\x15", "'parquet'")];
    for format in [Format::Csv, Format::JsonLines] {
        for (bytes, what) in inputs {
            read(&table(format, OnError::Skip), bytes).assert_error("FILE: the input is", what);
        }
    }
}

#[test]
fn an_archive_of_several_members_reads_the_same_from_a_file_and_a_slow_pipe() {
    for pack in PACKERS {
        for text in [TEXT.into(), utf16(TEXT, u16::to_le_bytes)] {
            let bytes = [pack(&text[..13]), pack(&text[13..])].concat();
            assert_eq!(lenient(&bytes).rows, ROWS);
            let (mut source, mut writer) = live::pipe(&table(Format::Csv, OnError::Fail));
            let mut outcome = Outcome::default();
            for byte in bytes {
                writer.write_all(&[byte]).unwrap();
                assert!(outcome.take_ready(&mut source, 3), "{outcome:?}");
            }
            assert_eq!(outcome.rows, ROWS);
            drop(writer);
            assert!(!outcome.take_ready(&mut source, 3) && outcome.error.is_empty());
        }
    }
}

#[test]
fn a_doubt_in_an_archive_is_settled_by_a_later_row() {
    let text = "name,n\n".to_owned() + &"a,1\n".repeat(40_000) + "b,1.234\nc,\"1.234.567\"\n";
    assert_eq!(lenient(gzip(text.as_bytes())).rows[40_000], "b|1234|40002");
}

#[test]
fn a_damaged_archive_is_an_error_after_the_rows_before_the_damage() {
    for pack in PACKERS {
        let (whole, next) = (pack(b"name,n\na,1\nb,2"), pack(b"3\nc,4\n"));
        for (rest, what) in [(&next[..5], "cut short"), (b"not an archive at all", "corrupt")] {
            let outcome = lenient([&whole, rest].concat());
            assert_eq!(outcome.rows, ["a|1|2"]);
            outcome.assert_error("FILE: the compressed data", what);
        }
    }
}

#[test]
fn a_bomb_meets_the_limit_on_rows() {
    let bomb = gzip(&vec![b'x'; MAX_RECORD_BYTES]).repeat(2_000);
    lenient(bomb).assert_error("FILE:1: ", "limit of 1 MiB");
}
