//! Filter, map, union and windows.

use std::sync::Arc;

use rand::Rng;
use symbiote_model::plan::Op;
use symbiote_model::{
    Arithmetic, Comparison, DataType, Expr, ExprKind, Interval, Value, Watermark, Window,
};
use symbiote_operators::{Filter, Map};

use crate::harness::*;

fn column(index: usize) -> Expr {
    Expr::column(index, schema().data_type(index))
}

fn quotient() -> Expr {
    let kind = ExprKind::Arithmetic(Arithmetic::Divide, column(ID).into(), column(INT).into());
    Expr { kind, data_type: DataType::BigInt }
}

fn above(expr: Expr, limit: i64) -> Expr {
    let limit = Expr::literal(exact(limit), DataType::BigInt);
    let kind = ExprKind::Compare(Comparison::Greater, expr.into(), limit.into());
    Expr { kind, data_type: DataType::Boolean }
}

/// More rows than the evaluator takes at once.
fn many_rows() -> Vec<Values> {
    rows_of(&stream(&mut seeded(1), 0, 2500), 0)
}

#[test]
fn a_filter_raises_nothing_for_rows_that_a_later_conjunct_rejects() {
    let conjuncts = vec![above(quotient(), 20), above(column(INT), 0)];
    let steps = stream(&mut seeded(0), 0, 300);
    let mut expected = rows_of(&steps, 0);
    expected.retain(|row| matches!(row[INT], Value::Exact(n @ 1..) if number(&row[ID]) / n > 20));
    let mut filter = build(Op::Filter(conjuncts), schema());
    assert_eq!(Reader::new(Some(TIME)).run(&mut *filter, &steps), expected);
}

#[test]
fn a_filter_copies_only_if_it_drops_a_row() {
    let input = batch(&schema(), &many_rows());
    let apply = |limit| Filter::new(&[above(column(ID), limit)], &schema()).apply(input.clone());
    assert!(Arc::ptr_eq(&apply(-1).unwrap(), &input));
    let kept = apply(999).unwrap();
    assert!(kept.rows().map(|row| row.int(ID)).eq(1000..input.len() as i64));
}

#[test]
fn a_map_copies_and_computes_columns_of_a_long_batch() {
    let mut rows = many_rows();
    rows.retain(|row| row[INT] != exact(0));
    let exprs = [column(TEXT), quotient(), column(WIDE)];
    let output = schema_of(exprs.iter().map(|expr| expr.data_type));
    let result = Map::new(&exprs, &schema(), &output).apply(batch(&schema(), &rows)).unwrap();
    assert_eq!(result.len(), rows.len());
    for (got, row) in result.rows().zip(&rows) {
        let quotient = match row[INT] {
            Value::Exact(divisor) => exact(number(&row[ID]) / divisor),
            _ => Value::Null,
        };
        let expected = [row[TEXT].clone(), quotient, row[WIDE].clone()];
        assert_eq!([0, 1, 2].map(|column| got.value(column)), expected);
    }
}

#[test]
fn a_map_names_the_first_row_that_fails() {
    let rows = many_rows();
    let id = number(&rows.iter().find(|row| row[INT] == exact(0)).unwrap()[ID]);
    let mut map = Map::new(&[quotient()], &schema(), &schema_of([DataType::BigInt]));
    let message = map.apply(batch(&schema(), &rows)).unwrap_err().to_string();
    assert!(message.starts_with(&format!("division by zero in `c5 / c1`: {id} / 0")), "{message}");
}

#[test]
fn a_union_gives_every_row_under_the_lesser_watermark() {
    let steps = two_streams(&mut seeded(2), 100);
    let (mut union, mut reader) = (build(Op::Union, schema()), Reader::new(Some(TIME)));
    let mut watermarks = [Watermark::START; 2];
    for step in &steps {
        reader.feed(&mut *union, step).unwrap();
        watermarks[step.input] = step.watermark;
        assert_eq!(reader.watermark, watermarks[0].min(watermarks[1]));
    }
    let expected: Vec<_> = steps.into_iter().flat_map(|step| step.rows).collect();
    assert_eq!(reader.rows, expected);
}

#[test]
fn a_row_is_repeated_for_each_window_that_holds_it() {
    for seed in 0..30 {
        let rng = &mut seeded(seed);
        let (slide, size) = (rng.random_range(1..9), rng.random_range(1..20));
        let steps = stream(rng, 0, 60);
        let mut expected = Vec::new();
        for row in rows_of(&steps, 0) {
            let windows = windows_of(&row[TIME], slide, size);
            expected.extend(windows.map(|edges| [&row[..], &edges].concat()));
        }
        let window = Window::new(Interval(slide), Interval(size));
        let output = schema().concat(&schema_of([DataType::Timestamp; 2]));
        let mut windows = build(Op::Windows { time: TIME, window }, output);
        assert_eq!(Reader::new(Some(TIME)).run(&mut *windows, &steps), expected, "seed {seed}");
    }
}
