use std::io::{self, Write};
use std::os::fd::AsRawFd;

use ::parquet::arrow::ArrowWriter;
use ::parquet::basic::Compression;
use ::parquet::file::properties::WriterProperties;
use arrow_array::*;

use super::arrow::{CARS, batch_of, cars, file_of, nested, with_each_byte_damaged};
use super::*;
use crate::source::stored_columns;

/// A row group for every two rows.
fn parquet_of(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_max_row_group_row_count(Some(2));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_usual_compression_is_read() {
    let (gzip, zstd) =
        (Compression::GZIP(Default::default()), Compression::ZSTD(Default::default()));
    for codec in [Compression::UNCOMPRESSED, Compression::SNAPPY, Compression::LZ4_RAW, gzip, zstd]
    {
        let outcome = read(&table(Format::Parquet, OnError::Fail), parquet_of(&cars(), codec));
        assert_eq!((outcome.rows, &*outcome.error), (CARS.map(String::from).into(), ""));
    }
}

#[test]
fn a_field_of_a_struct_is_null_where_the_struct_is() {
    let schema = Schema::new([Column::new("Pos.Lat", DataType::Int)]);
    let parquet = parquet_of(&nested(), Compression::SNAPPY);
    for (format, bytes) in [(Format::Parquet, parquet), (Format::Arrow, file_of(&[nested()], None))]
    {
        let table =
            Table { schema: schema.clone(), scanned: vec![0], ..table(format, OnError::Fail) };
        assert_eq!(read(&table, bytes).rows, ["52|1", "NULL|2"]);
    }
}

#[test]
fn the_stored_columns_are_declared_or_said_to_be_left_out() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let columns = |format, bytes| {
        std::fs::write(&file, bytes).unwrap();
        let columns = stored_columns(&Location::File(file.path().into()), format).unwrap();
        let declared = |it: Column| format!("{} {}", it.name, it.data_type);
        columns.into_iter().map(|it| it.map_or_else(|why| why, declared)).collect::<Vec<_>>()
    };
    let parquet = parquet_of(&cars(), Compression::SNAPPY);
    assert_eq!(
        columns(Format::Parquet, parquet),
        ["N BIGINT", "\"extra\": it holds Binary", "name VARCHAR"]
    );
    assert_eq!(columns(Format::Arrow, file_of(&[nested()], None)), ["pos.lon INT", "pos.lat INT"]);
}

#[test]
fn a_pipe_is_read_once_it_has_ended() {
    let (reader, mut writer) = io::pipe().unwrap();
    let path = format!("/dev/fd/{}", reader.as_raw_fd());
    let mut source = open(&table(Format::Parquet, OnError::Fail), Path::new(&path)).unwrap();
    let mut outcome = Outcome::default();
    writer.write_all(&parquet_of(&cars(), Compression::SNAPPY)).unwrap();
    assert!(outcome.take_ready(&mut source, 100));
    drop(writer);
    assert!(!outcome.take_ready(&mut source, 100));
    assert_eq!(outcome.rows, CARS);
}

#[test]
fn a_mistaken_format_is_named() {
    let (parquet, bytes) =
        (table(Format::Parquet, OnError::Skip), parquet_of(&cars(), Compression::SNAPPY));
    read(&parquet, "name,n\na,1\n").assert_error("FILE: the input is not Parquet", "'csv'");
    read(&parquet, file_of(&[cars()], None)).assert_error("FILE: ", "'format' = 'arrow'");
    read(&parquet, &bytes[..bytes.len() - 1]).assert_error("FILE: ", "cut short");
    read(&table(Format::Csv, OnError::Skip), bytes)
        .assert_error("FILE: the input is Parquet", "'format' = 'parquet'");
}

#[test]
fn a_damaged_file_never_panics() {
    let rows = batch_of(vec![
        ("n", Arc::new(Int64Array::from(vec![Some(1), None, Some(3)]))),
        ("name", Arc::new(StringArray::from(vec!["a", "b", "a"]))),
    ]);
    let whole = parquet_of(&rows, Compression::UNCOMPRESSED);
    let outcomes = with_each_byte_damaged(&table(Format::Parquet, OnError::Skip), &whole);
    let errors = outcomes.iter().filter(|it| it.error.contains("the Parquet file is corrupt"));
    assert!(errors.count() > whole.len());
}
