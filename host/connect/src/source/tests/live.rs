use std::io::{self, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn pipe(table: &Table) -> (Source, PipeWriter) {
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
    assert!(!Source::wait_for_any([&source], Some(Duration::ZERO)).unwrap());

    writer.write_all(b"3").unwrap();
    drop(writer);
    assert!(Source::wait_for_any([&source], None).unwrap());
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
