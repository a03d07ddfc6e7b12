use std::io;

use symbiote_model::{Column, DataType, Schema, Value};

use super::*;

fn schema() -> Schema {
    Schema::new([
        Column::new("at", DataType::Timestamp),
        Column::new("toll", DataType::Decimal { precision: 5, scale: 2 }),
        Column::new("mean", DataType::Double),
        Column::new("a \"name\"", DataType::Varchar),
    ])
}

fn batch() -> RowBatch {
    use Value::{Exact, Float, Null, Text};
    let mut batch = RowBatch::new(&schema());
    for values in [
        [Exact(0), Exact(250), Float(1.5), Text("a,\u{1b}".into())],
        [Null, Exact(-5), Float(f64::NAN), Text(String::new())],
        [Null, Null, Null, Null],
    ] {
        let mut row = batch.push();
        for (column, value) in values.iter().enumerate() {
            row.set_value(column, value);
        }
    }
    batch
}

fn pour(mut sink: impl Sink, batches: &[RowBatch]) {
    batches.iter().for_each(|batch| sink.rows(batch).unwrap());
    sink.finish().unwrap();
}

fn lines(bytes: &[u8]) -> Vec<&str> {
    str::from_utf8(bytes).unwrap().lines().collect()
}

#[test]
fn csv_tells_null_from_empty_text() {
    let mut out = Vec::new();
    pour(CsvSink::new(&schema(), &mut out), &[batch()]);
    let expected = [
        r#"at,toll,mean,"a ""name""""#,
        "1970-01-01T00:00:00Z,2.50,1.5,\"a,\u{1b}\"",
        ",-0.05,NaN,\"\"",
        ",,,",
    ];
    assert_eq!(lines(&out), expected);
}

#[test]
fn json_keeps_the_order_of_columns_and_stays_valid() {
    let mut out = Vec::new();
    pour(JsonSink::new(&schema(), &mut out), &[batch()]);
    let expected = [
        r#"{"at":"1970-01-01T00:00:00Z","toll":2.50,"mean":1.5,"a \"name\"":"a,\u001b"}"#,
        r#"{"at":null,"toll":-0.05,"mean":"NaN","a \"name\"":""}"#,
        r#"{"at":null,"toll":null,"mean":null,"a \"name\"":null}"#,
    ];
    assert_eq!(lines(&out), expected);
}

#[test]
fn a_table_aligns_numbers_right_and_escapes_control_characters() {
    let mut out = Vec::new();
    pour(TableSink::new(&schema(), &mut out), &[batch()]);
    let expected = [
        "at                     toll  mean  a \"name\"",
        "────────────────────  ─────  ────  ────────",
        "1970-01-01T00:00:00Z   2.50   1.5  a,\\u{1b}",
        "NULL                  -0.05   NaN  ",
        "NULL                   NULL  NULL  NULL",
    ];
    assert_eq!(lines(&out), expected);
}

#[test]
fn no_rows_still_give_a_header() {
    let (mut csv, mut table) = (Vec::new(), Vec::new());
    pour(CsvSink::new(&schema(), &mut csv), &[]);
    pour(TableSink::new(&schema(), &mut table), &[]);
    assert_eq!((lines(&csv).len(), lines(&table).len()), (1, 2));
}

#[test]
fn a_closed_pipe_is_told_from_other_failures() {
    let (_, writer) = io::pipe().unwrap();
    let closed = CsvSink::new(&schema(), writer).rows(&batch());
    assert!(matches!(closed, Err(Error::OutputClosed)));
    let full = CsvSink::new(&schema(), &mut [0; 4][..]).rows(&batch());
    assert!(matches!(full, Err(Error::Output(_))));
}
