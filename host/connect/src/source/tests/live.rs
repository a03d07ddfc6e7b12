use std::fs::{self, File};
use std::io::{self, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

pub fn pipe(table: &Table) -> (Source, PipeWriter) {
    let (reader, writer) = io::pipe().unwrap();
    let path = format!("/dev/fd/{}", reader.as_raw_fd());
    (open(table, Path::new(&path)).unwrap(), writer)
}

#[test]
fn whole_rows_leave_at_once_and_part_of_one_waits() {
    let (mut source, mut writer) = pipe(&table(Format::Csv, OnError::Fail));
    let mut outcome = Outcome::default();
    assert!(source.is_live());
    writer.write_all(b"name,n\na,1\nb,2").unwrap();
    assert!(outcome.take_ready(&mut source, 100));
    assert_eq!(outcome.rows, ["a|1|2"]);
    assert!(!Source::wait_for_any([&source], &[], Some(Duration::ZERO)).unwrap());

    writer.write_all(b"3").unwrap();
    drop(writer);
    assert!(Source::wait_for_any([&source], &[], None).unwrap());
    assert!(!outcome.take_ready(&mut source, 100));
    assert_eq!(outcome.rows, ["a|1|2", "b|23|3"]);
}

#[test]
fn any_text_reads_the_same_a_byte_at_a_time_as_from_a_file() {
    let pieces = ["a", "1", "a,1\n", ",", "\"", "\n", "\r", "\r\n", "é", "{\"n\":1}\n", "{"];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (format, start) in [(Format::Csv, "\u{feff}name,n\n"), (Format::JsonLines, "")] {
        let table = table(format, OnError::Skip);
        for _ in 0..200 {
            let mut text = String::from(start);
            for _ in 0..random.random_range(0..40) {
                text.push_str(pieces.choose(&mut random).unwrap());
            }
            let (mut source, mut writer) = pipe(&table);
            let mut outcome = Outcome::default();
            for byte in text.bytes() {
                writer.write_all(&[byte]).unwrap();
                assert!(outcome.take_ready(&mut source, 3));
            }
            drop(writer);
            assert!(!outcome.take_ready(&mut source, 3));
            assert_eq!(outcome, read(&table, &text), "{text:?}");
        }
    }
}

#[test]
fn neither_an_unclosed_quote_nor_a_wrong_header_waits_for_more() {
    let (mut source, mut writer) =
        pipe(&Table { on_error: OnError::Skip, ..timed_table(Format::Csv) });
    let mut outcome = Outcome::default();
    writer.write_all(b"ts,x\n2024-03-01,\"a\n2024-03-02,b\n").unwrap();
    assert!(outcome.take_ready(&mut source, 100));
    assert_eq!((outcome.malformed_lines(), outcome.rows.len()), (vec![2], 1));

    let (mut source, mut writer) = pipe(&table(Format::Csv, OnError::Skip));
    writer.write_all(b"name,m,x\na,1,2\n").unwrap();
    assert!(!outcome.take_ready(&mut source, 100));
    outcome.assert_error("FILE:1: ", "no column `n`");
}

/// A source that has read all there is of a file, which ends in half a line.
fn follow(path: &Path) -> (Source, Outcome) {
    fs::write(path, "name,n\na,1\nb,2").unwrap();
    let mut table = table(Format::Csv, OnError::Skip);
    table.reading.follows = true;
    let (mut source, mut outcome) = (open(&table, path).unwrap(), Outcome::default());
    assert!(source.is_live() && outcome.take_ready(&mut source, 100));
    assert!(!Source::wait_for_any([&source], &[], Some(Duration::from_millis(1))).unwrap());
    (source, outcome)
}

#[test]
fn a_followed_file_never_ends_and_half_a_line_waits() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut source, mut outcome) = follow(file.path());
    assert_eq!(outcome.rows, ["a|1|2"]);
    File::options().append(true).open(&file).unwrap().write_all(b"3\n").unwrap();
    assert!(Source::wait_for_any([&source], &[], None).unwrap());
    assert!(outcome.take_ready(&mut source, 100));
    assert_eq!(outcome.rows, ["a|1|2", "b|23|3"]);
}

#[test]
fn a_followed_file_that_does_anything_but_grow_is_an_error() {
    let check = |fate: &str, change: fn(&Path) -> io::Result<()>| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.csv");
        let (mut source, mut outcome) = follow(&path);
        change(&path).unwrap();
        assert!(Source::wait_for_any([&source], &[], None).unwrap());
        assert!(!outcome.take_ready(&mut source, 100));
        assert_eq!(outcome.rows, ["a|1|2"]);
        outcome.assert_error("FILE: the file was", fate);
    };
    check("truncated", |path| fs::write(path, ""));
    check("rewritten", |path| fs::write(path, "name,n\nc,3\nd,4\ne,5\n"));
    check("removed", |path| fs::remove_file(path));
    check("replaced", |path| fs::rename(path, path.with_extension("1")).and(fs::write(path, "")));
}
