mod durable;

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
    batches.iter().for_each(|batch| sink.rows(&batch.clone().into()).unwrap());
    sink.finish().unwrap();
}

fn lines(bytes: &[u8]) -> Vec<&str> {
    str::from_utf8(bytes).unwrap().lines().collect()
}

#[test]
fn csv_tells_null_from_empty_text() {
    let mut out = Vec::new();
    pour(LineSink::csv(&schema(), &mut out), &[batch()]);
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
    pour(LineSink::json(&schema(), &mut out), &[batch()]);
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
    pour(LineSink::csv(&schema(), &mut csv), &[]);
    pour(TableSink::new(&schema(), &mut table), &[]);
    assert_eq!((lines(&csv).len(), lines(&table).len()), (1, 2));
}

#[test]
fn a_closed_pipe_is_told_from_other_failures() {
    let (_, writer) = io::pipe().unwrap();
    let closed = LineSink::csv(&schema(), writer).rows(&batch().into());
    assert!(matches!(closed, Err(Error::OutputClosed)));
    let full = LineSink::csv(&schema(), &mut [0; 4][..]).rows(&batch().into());
    assert!(matches!(full, Err(Error::Output(_))));
}

#[test]
fn the_quick_printers_agree_with_the_models() {
    use rand::{Rng, SeedableRng};
    let decimal = |precision, scale| DataType::Decimal { precision, scale };
    let types = [
        DataType::BigInt,
        DataType::Timestamp,
        decimal(18, 2),
        decimal(18, 7),
        decimal(38, 9),
        decimal(38, 1),
    ];
    let schema = Schema::new(types.map(|data_type| Column::new("c", data_type)));
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let (mut batch, mut expected) = (RowBatch::new(&schema), "c,c,c,c,c,c\n".to_owned());
    for _ in 0..5000 {
        let mut row = batch.push();
        for (column, data_type) in types.into_iter().enumerate() {
            let [any, round] =
                [40, 10].map(|most| 10_i128.pow(random.random_range(0..most).min(37)));
            let range = data_type.range().unwrap();
            let value = (random.random_range(-any..=any) / round * round)
                .clamp(*range.start(), *range.end());
            row.set_exact(column, value);
            symbiote_model::text::print_exact(&mut expected, value, data_type);
            expected.push(if column + 1 == types.len() { '\n' } else { ',' });
        }
    }
    let mut written = Vec::new();
    pour(LineSink::csv(&schema, &mut written), &[batch]);
    lines(&written).into_iter().zip(expected.lines()).for_each(|(got, line)| assert_eq!(got, line));
    assert_eq!(written.len(), expected.len());
}
