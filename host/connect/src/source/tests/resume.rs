//! Bookmarks. [`read`] also resumes every input of the other tests.

use std::fs::{self, File};
use std::io::Write;

use symbiote_model::{Error, Zone};
use tempfile::NamedTempFile;

use super::encoding::{gzip, utf16};
use super::*;

/// Reads a file to its end, and goes on with a new source after each read for which `breaks` says
/// so.
pub fn read_broken(
    (table, path): (&Table, &Path),
    (batch_rows, crew): (usize, Option<&Crew>),
    mut breaks: impl FnMut(usize) -> bool,
) -> Outcome {
    let (mut source, mut outcome) = (open_for(table, path, crew).unwrap(), Outcome::default());
    for reads in 1.. {
        if let Some(may_have_more) = outcome.take_one(&mut source, batch_rows) {
            assert!(!may_have_more);
            break;
        }
        if breaks(reads) {
            let bookmark = source.bookmark();
            source = open_for(table, path, crew).unwrap();
            source.resume(&bookmark).unwrap();
        }
    }
    outcome
}

fn file_of(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn append(file: &NamedTempFile, bytes: impl AsRef<[u8]>) {
    File::options().append(true).open(file).unwrap().write_all(bytes.as_ref()).unwrap();
}

/// The bookmark after one read of up to so many rows.
fn bookmark_after(table: &Table, file: &NamedTempFile, rows: usize) -> Stored {
    let mut source = open(table, file.path()).unwrap();
    assert_eq!(Outcome::default().take_one(&mut source, rows), None);
    source.bookmark()
}

fn rest(table: &Table, file: &NamedTempFile, bookmark: &Stored) -> Result<Outcome, Error> {
    let (mut source, mut outcome) = (open(table, file.path())?, Outcome::default());
    source.resume(bookmark)?;
    outcome.take_ready(&mut source, 100);
    Ok(outcome)
}

#[test]
fn what_early_rows_have_shown_holds_after_a_bookmark() {
    let columns = [("ts", DataType::Timestamp), ("v", DataType::Double), ("s", DataType::Varchar)];
    let schema = Schema::new(columns.map(|(name, data_type)| Column::new(name, data_type)));
    let mut table = Table { schema, scanned: vec![0, 1, 2], ..table(Format::Csv, OnError::Skip) };
    table.spelling.zone = Zone::named("Europe/Berlin");
    let file = file_of(
        "Title\nv;ts;s\n1,5;27/10/2024 02:50;é\n2;27/10/2024 02:10;a\n"
            .bytes()
            .chain(*b"1.234;27/10/2024 02:20;b\n3;01/11/2024 08:00;c\n4;01/11/2024 08:00;\xE9\n")
            .collect::<Vec<_>>(),
    );
    let outcome = rest(&table, &file, &bookmark_after(&table, &file, 4)).unwrap();
    assert_eq!(outcome.rows, ["2024-10-27T01:20:00Z|1234.0|b|5", "2024-11-01T07:00:00Z|3.0|c|6"]);
    assert_eq!(outcome.malformed_lines(), [7]);
}

#[test]
fn long_files_resume_after_any_read_however_they_are_packed() {
    let row = |n: usize| match n % 97 {
        0 => format!("\"two\nlines\",{n}\r\n"),
        1 => format!("bad,{n}x\n"),
        _ => format!("{},{n}\n", "ä".repeat(n % 200)),
    };
    let text = format!("name,n\n{}", (0..1500).map(row).collect::<String>());
    let (table, crew) = (table(Format::Csv, OnError::Skip), Crew::new(2).unwrap());
    let (plain, marked) = (text.as_bytes(), format!("\u{feff}{text}"));
    let whole = read(&table, plain);
    assert_eq!((whole.rows.len(), whole.malformed.len()), (1484, 16));
    let zstd = zstd::encode_all(plain, 1).unwrap();
    for bytes in [marked.clone().into(), gzip(plain), zstd, utf16(&marked, u16::to_le_bytes)] {
        let file = file_of(bytes);
        let broken = read_broken((&table, file.path()), (64, Some(&crew)), |it| it % 5 == 0);
        assert_eq!(broken, whole);
    }
}

#[test]
fn a_bookmark_on_the_way_to_another_is_that_one() {
    let table = table(Format::Csv, OnError::Fail);
    let file = file_of(gzip(format!("name,n\n{}", "a long name,1\n".repeat(40_000)).as_bytes()));
    let bookmark = bookmark_after(&table, &file, 39_000);
    let mut source = open(&table, file.path()).unwrap();
    source.resume(&bookmark).unwrap();
    assert!(matches!(source.read(1, &mut |_| Ok(())), Ok(Poll::Rows(rows)) if rows.is_empty()));
    assert_eq!(source.bookmark(), bookmark);
}

#[test]
fn a_file_may_grow_or_be_copied_but_not_change() {
    let (table, file) = (table(Format::Csv, OnError::Fail), file_of("name,n\na,1\nb,2\n"));
    let bookmark = bookmark_after(&table, &file, 100);
    append(&file, "c,3\n");
    let copy = file_of(fs::read(&file).unwrap());
    assert_eq!(rest(&table, &copy, &bookmark).unwrap().rows, ["c|3|4"]);
    for (text, fate) in [("name,n\na,7\nb,2\nc,3\n", "was changed"), ("name,n\n", "is shorter")] {
        let error = rest(&table, &file_of(text), &bookmark).unwrap_err();
        assert!(matches!(&error, Error::Checkpoint(why) if why.contains(fate)), "{error}");
    }
}

#[test]
fn a_last_line_may_gain_its_ending_but_no_more() {
    let table = table(Format::Csv, OnError::Fail);
    let grown = |more| {
        let file = file_of("name,n\na,1");
        let bookmark = bookmark_after(&table, &file, 100);
        append(&file, more);
        rest(&table, &file, &bookmark).unwrap()
    };
    assert_eq!(grown("\r\nb,2\n").rows, ["b|2|3"]);
    grown("0\nb,2\n").assert_error("cannot resume: FILE", "has more on its last line");
}

#[test]
fn a_row_that_stopped_the_query_is_read_again_once_it_is_mended() {
    let (table, file) = (table(Format::Csv, OnError::Fail), file_of("name,n\na,1\nb,x\nc,3\n"));
    let bookmark = bookmark_after(&table, &file, 100);
    let again = rest(&table, &file, &bookmark).unwrap();
    again.assert_error("FILE:3: ", "the value is \"x\"");
    assert_eq!((again.rows.len(), again.malformed.len()), (0, 0));
    fs::write(&file, "name,n\na,1\nb,2\nc,3\n").unwrap();
    assert_eq!(rest(&table, &file, &bookmark).unwrap().rows, ["b|2|3", "c|3|4"]);
}

#[test]
fn a_followed_file_resumes_in_the_middle_of_a_line() {
    let (mut table, file) = (table(Format::JsonLines, OnError::Fail), file_of("{\"n\":1}\n{\"n\""));
    table.reading.follows = true;
    let bookmark = bookmark_after(&table, &file, 100);
    let (mut source, mut outcome) = (open(&table, file.path()).unwrap(), Outcome::default());
    source.resume(&bookmark).unwrap();
    assert!(outcome.take_ready(&mut source, 100));
    append(&file, ":2}\n");
    assert!(outcome.take_ready(&mut source, 100));
    assert_eq!(
        (&outcome.rows[..], source.absent_columns()),
        (&["NULL|2|2".into()][..], vec!["name"])
    );

    // No bookmark may vouch for what was written over the rows that were read.
    fs::write(&file, "{\"n\":8}\n{\"n\":9}\n").unwrap();
    assert!(matches!(rest(&table, &file, &source.bookmark()), Err(Error::Checkpoint(_))));
}
