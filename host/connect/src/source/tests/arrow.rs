use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use tempfile::NamedTempFile;

use super::*;

pub fn batch_of(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn file_of(batches: &[RecordBatch], compression: Option<CompressionType>) -> Vec<u8> {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn stream_of(batches: &[RecordBatch]) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batches[0].schema()).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

/// Columns in another order and letter case than the table's, and one more.
pub fn cars() -> RecordBatch {
    batch_of(vec![
        ("N", Arc::new(Int64Array::from(vec![Some(1), None, Some(3)]))),
        ("extra", Arc::new(BinaryArray::from_iter_values([b"x"; 3]))),
        ("name", Arc::new(DictionaryArray::<Int8Type>::from_iter([Some("a"), Some(""), None]))),
    ])
}

pub const CARS: [&str; 3] = ["a|1|1", "|NULL|2", "NULL|3|3"];

/// A struct, whose second row is NULL though its fields have values there.
pub fn nested() -> RecordBatch {
    let field = |name| arrow_schema::Field::new(name, arrow_schema::DataType::Int32, true);
    let values = |values: [i32; 2]| Arc::new(Int32Array::from(values.to_vec())) as ArrayRef;
    let (fields, valid) = (vec![field("lon"), field("lat")], vec![true, false]);
    let position = StructArray::new(
        fields.into(),
        vec![values([13, 14]), values([52, 53])],
        Some(valid.into()),
    );
    batch_of(vec![("pos", Arc::new(position))])
}

fn file_holding(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn read_once(table: &Table, file: &NamedTempFile) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.take_ready(&mut open(table, file.path()).unwrap(), 16);
    outcome
}

/// Reads a file with each of its bytes changed in turn, in several ways.
pub fn with_each_byte_damaged(table: &Table, whole: &[u8]) -> Vec<Outcome> {
    let (file, mut outcomes) = (file_holding(whole), Vec::new());
    for (at, &byte) in (0..).zip(whole) {
        for flip in [1, 0x10, 0x80, 0xff] {
            file.as_file().write_all_at(&[byte ^ flip], at).unwrap();
            outcomes.push(read_once(table, &file));
        }
        file.as_file().write_all_at(&[byte], at).unwrap();
    }
    outcomes
}

/// Reads an array as the only column of a table that skips malformed rows.
fn read_as(data_type: DataType, array: impl Array + 'static) -> Outcome {
    let schema = Schema::new([Column::new("c", data_type)]);
    let table = Table { schema, scanned: vec![0], ..table(Format::Arrow, OnError::Skip) };
    let file = file_of(&[batch_of(vec![("c", Arc::new(array))])], None);
    let outcome = read(&table, &file);
    let unused = read(&Table { scanned: Vec::new(), ..table }, &file);
    assert_eq!((&unused.malformed, &unused.error), (&outcome.malformed, &outcome.error));
    outcome
}

#[test]
fn files_and_streams_read_alike_with_any_compression() {
    let batches = [cars(), cars().slice(0, 0), cars()];
    let compressions = [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)];
    for bytes in
        compressions.map(|it| file_of(&batches, it)).into_iter().chain([stream_of(&batches)])
    {
        let outcome = read(&table(Format::Arrow, OnError::Fail), bytes);
        assert_eq!(
            (&outcome.rows[..3], &*outcome.rows[5], &*outcome.error),
            (&CARS.map(String::from)[..], "NULL|3|6", "")
        );
    }
}

#[test]
fn a_value_is_taken_exactly_or_its_row_is_malformed() {
    let cents = DataType::Decimal { precision: 4, scale: 2 };
    let mills = Decimal128Array::from(vec![1005, 99_995]).with_precision_and_scale(9, 3).unwrap();
    let seconds = TimestampSecondArray::from(vec![1, i64::MAX / 2]).with_timezone("+02:00");
    let hidden = Int64Array::new(vec![i64::MAX, 128].into(), Some(vec![false, true].into()));
    for (outcome, first) in [
        (read_as(DataType::TinyInt, Int32Array::from(vec![-128, 128])), "-128"),
        (read_as(DataType::TinyInt, hidden), "NULL"),
        (read_as(DataType::BigInt, UInt64Array::from(vec![5, 1 << 63])), "5"),
        (read_as(DataType::Int, Float64Array::from(vec![3.0, 3.5])), "3"),
        (
            read_as(DataType::BigInt, Float64Array::from(vec![2_f64.powi(62), 1e19])),
            "4611686018427387904",
        ),
        (read_as(cents, Int16Array::from(vec![99, 100])), "99.00"),
        (read_as(cents, mills), "1.01"),
        (read_as(cents, Float32Array::from(vec![0.1, f32::NAN])), "0.10"),
        (read_as(DataType::Timestamp, seconds), "1970-01-01T00:00:01Z"),
        (
            read_as(DataType::Timestamp, Date32Array::from(vec![-1, i32::MAX])),
            "1969-12-31T00:00:00Z",
        ),
        (
            read_as(DataType::Timestamp, StringViewArray::from(vec!["2024-03-01", "May"])),
            "2024-03-01T00:00:00Z",
        ),
        (read_as(DataType::Boolean, Int8Array::from(vec![1, 2])), "true"),
    ] {
        assert_eq!(
            (&outcome.rows[..], outcome.malformed_lines()),
            (&[format!("{first}|1")][..], vec![2])
        );
    }
}

#[test]
fn times_follow_the_tables_zone_and_epoch_unit() {
    let mut table = timed_table(Format::Arrow);
    table.spelling.zone = symbiote_model::Zone::named("Europe/Berlin");
    table.spelling.epoch_unit = Some(symbiote_model::EpochUnit::Milliseconds);
    let times = |array: ArrayRef| read(&table, stream_of(&[batch_of(vec![("ts", array)])])).rows;
    assert_eq!(times(Arc::new(Int64Array::from(vec![1500]))), ["1970-01-01T00:00:01.500Z|1"]);
    assert_eq!(times(Arc::new(Date32Array::from(vec![1]))), ["1970-01-01T23:00:00Z|1"]);
    let instants = TimestampSecondArray::from(vec![0]).with_timezone("UTC");
    assert_eq!(times(Arc::new(instants)), ["1970-01-01T00:00:00Z|1"]);
    // 02:50 and then 02:10, in the hour that the clocks repeat.
    let local = TimestampSecondArray::from(vec![1_729_997_400, 1_729_995_000]);
    assert_eq!(times(Arc::new(local)), ["2024-10-27T00:50:00Z|1", "2024-10-27T01:10:00Z|2"]);
}

#[test]
fn local_times_read_as_their_text_does_across_a_change_of_the_clocks() {
    let zoned = |format| {
        let mut table = timed_table(format);
        table.spelling.zone = symbiote_model::Zone::named("Europe/Berlin");
        table
    };
    // Every ten minutes of 27 October 2024, in record batches of half an hour.
    let minutes: Vec<i64> = (0..180).chain(120..1440).step_by(10).collect();
    let batch = |minutes: &[i64]| {
        let seconds = minutes.iter().map(|minute| 1_729_987_200 + 60 * minute);
        batch_of(vec![("ts", Arc::new(TimestampSecondArray::from_iter_values(seconds)))])
    };
    let batches: Vec<_> = minutes.chunks(3).map(batch).collect();
    let line = |minute: &i64| format!("2024-10-27 {:02}:{:02}\n", minute / 60, minute % 60);
    let text = minutes.iter().map(line).fold("ts\n".to_owned(), |text, line| text + &line);
    let times = |outcome: Outcome| outcome.rows.into_iter().map(|row| row[..20].to_owned());
    let stored: Vec<_> = times(read(&zoned(Format::Arrow), stream_of(&batches))).collect();
    assert_eq!(stored.len(), 150);
    assert_eq!(stored, times(read(&zoned(Format::Csv), text)).collect::<Vec<_>>());
}

#[test]
fn a_fault_names_its_row_or_its_column() {
    let wide = batch_of(vec![
        ("name", Arc::new(NullArray::new(2))),
        ("n", Arc::new(Int64Array::from(vec![1, 1 << 40]))),
    ]);
    let outcome = read(&table(Format::Arrow, OnError::Fail), file_of(&[wide], None));
    assert_eq!(outcome.rows, ["NULL|1|1"]);
    outcome.assert_error("FILE:2: column `n` is INT", "\"1099511627776\" is out of its range");

    let times =
        batch_of(vec![("ts", Arc::new(TimestampNanosecondArray::from(vec![Some(0), None])))]);
    read(&timed_table(Format::Arrow), stream_of(&[times]))
        .assert_error("FILE:2:", "is the event time");
    read(&timed_table(Format::Arrow), stream_of(&[cars()]))
        .assert_error("FILE: the schema has no column `ts`", "\"N\"");
    read_as(DataType::Timestamp, Int64Array::from(vec![1]))
        .assert_error("FILE: column `c`", "a guess");
    read_as(DataType::Int, Date32Array::from(vec![1]))
        .assert_error("FILE: column `c`", "as TIMESTAMP");
    read_as(DataType::Varchar, BinaryArray::from_iter_values([b"x"]))
        .assert_error("FILE: column `c`", "Binary");
}

#[test]
fn what_is_not_arrow_is_named_and_so_is_arrow_read_as_text() {
    let arrow = table(Format::Arrow, OnError::Skip);
    for (bytes, part) in [
        (&b""[..], "empty"),
        (b"name,n\na,1\n", "not Arrow"),
        (b"n\n", "not Arrow"),
        (b"PAR1\x15\0\0\0\0", "Parquet"),
    ] {
        read(&arrow, bytes).assert_error("FILE: ", part);
    }
    read(&arrow, stream_of(&[cars()]).repeat(2)).assert_error("FILE: ", "follow the end");
    read(&arrow, b"\xff\xff\xff\xff\xff\xff\xff\x7f").assert_error("FILE: ", "limit of 1 GiB");
    read(&table(Format::Csv, OnError::Skip), file_of(&[cars()], None))
        .assert_error("FILE: ", "'format' = 'arrow'");
}

#[test]
fn a_file_that_is_cut_short_is_an_error_and_a_damaged_one_never_panics() {
    let table = table(Format::Arrow, OnError::Skip);
    for compression in [None, Some(CompressionType::LZ4_FRAME)] {
        let whole = file_of(&[cars(), cars()], compression);
        let file = file_holding(&whole);
        for length in (0..whole.len() as u64).rev() {
            file.as_file().set_len(length).unwrap();
            let cut = read_once(&table, &file);
            assert!(cut.rows.len() == 6 || !cut.error.is_empty(), "cut at {length}: {cut:?}");
        }
        let damaged = with_each_byte_damaged(&table, &file_of(&[cars()], compression));
        assert!(damaged.iter().all(|outcome| outcome.rows.len() <= CARS.len()));
    }
}

#[test]
fn a_record_batch_leaves_a_pipe_as_soon_as_it_is_whole() {
    let (reader, mut writer) = io::pipe().unwrap();
    let path = format!("/dev/fd/{}", reader.as_raw_fd());
    let mut source = open(&table(Format::Arrow, OnError::Fail), Path::new(&path)).unwrap();
    let (bytes, mut outcome) = (stream_of(&[cars()]), Outcome::default());
    let without_end = &bytes[..bytes.len() - 8];
    for byte in without_end {
        assert!(outcome.rows.is_empty());
        writer.write_all(&[*byte]).unwrap();
        assert!(outcome.take_ready(&mut source, 100));
    }
    drop(writer);
    assert!(!outcome.take_ready(&mut source, 100));
    assert_eq!((outcome.rows, &*outcome.error), (CARS.map(String::from).into(), ""));
}

#[test]
fn a_row_with_more_text_than_a_line_may_have_is_malformed() {
    let names = LargeStringArray::from(vec!["ß".into(), "x".repeat(2 << 20)]);
    let rows = batch_of(vec![("name", Arc::new(names)), ("n", Arc::new(NullArray::new(2)))]);
    let outcome = read(&table(Format::Arrow, OnError::Fail), stream_of(&[rows]));
    assert_eq!(outcome.rows, ["ß|NULL|1"]);
    outcome.assert_error("FILE:2: ", "limit of 1 MiB");
}
