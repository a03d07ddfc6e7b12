//! Copies of packed rows.

use symbiote_model::{Column, DataType, Row, RowBatch, Schema, Value};

/// One row of every storage in turn, with some NULLs.
fn sample(width: usize) -> RowBatch {
    let wide = DataType::Decimal { precision: 38, scale: 0 };
    let field = |index: usize| match index % 5 {
        0 => (DataType::Varchar, Value::Text(format!("é{width}.{index}"))),
        1 => (wide, Value::Exact(-(index as i128) << 80)),
        2 => (DataType::Varchar, Value::Null),
        3 => (DataType::Double, Value::Float(index as f64 / 2.0)),
        _ => (DataType::Int, Value::Exact(index as i128)),
    };
    let mut batch = RowBatch::new(&Schema::new((0..width).map(|at| Column::new("c", field(at).0))));
    let mut row = batch.push();
    (0..width).for_each(|column| row.set_value(column, &field(column).1));
    batch
}

fn values(row: Row<'_>) -> Vec<Value> {
    (0..row.schema().width()).map(|column| row.value(column)).collect()
}

#[test]
fn a_pair_keeps_its_values_on_either_side_of_64_columns() {
    for widths in [[0, 3], [3, 0], [5, 7], [30, 33], [30, 34], [64, 0], [70, 70]] {
        let [left, right] = widths.map(sample);
        let mut pairs = RowBatch::new(&left.schema().concat(right.schema()));
        pairs.push_pair(left.row(0), right.row(0));
        pairs.push_pair(left.row(0), right.row(0));
        let expected = [values(left.row(0)), values(right.row(0))].concat();
        assert_eq!(values(pairs.row(1)), expected, "{widths:?}");
    }
}

#[test]
fn a_copied_row_brings_its_text() {
    let source = sample(70);
    let mut copies = RowBatch::new(source.schema());
    copies.resize(1);
    copies.row_mut(0).set_text(0, "other");
    copies.push_row(source.row(0));
    copies.set_row(0, source.row(0));
    assert!(copies.rows().all(|row| values(row) == values(source.row(0))));
}
