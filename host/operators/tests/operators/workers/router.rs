//! Which worker gets a row.

use std::sync::Arc;

use symbiote_model::plan::{Aggregate, Op, Route};
use symbiote_model::{DataType, Interval, RowBatch, Value, Window};
use symbiote_operators::{Partition, Router, routes};

use super::nodes::keyless;
use crate::harness::*;

fn numbered(rows: i64) -> Arc<RowBatch> {
    batch(&schema(), &Vec::from_iter((0..rows).map(|id| row_at(0, id))))
}

#[test]
fn equal_keys_meet_wherever_their_columns_lie() {
    let doubles = [[0.0, -0.0], [f64::NAN, -f64::NAN], [1.5; 2]].map(|it| it.map(Value::Float));
    let types = [DataType::Double, DataType::Varchar];
    let schemas = [schema_of(types), schema_of([DataType::BigInt, types[1], types[0]])];
    let worker = |side: usize, columns: Vec<usize>, row: Values| {
        let mut router = Router::new(&Route::Key(columns), &schemas[side], 64);
        router.split(&batch(&schemas[side], &[row]))[0].0
    };
    let mut workers = Vec::new();
    for [a, b] in doubles.into_iter().chain([[Value::Null, Value::Null]]) {
        for text in [Value::Null, Value::Text("é".into())] {
            let first = worker(0, vec![0, 1], vec![a.clone(), text.clone()]);
            assert_eq!(worker(1, vec![2, 1], vec![exact(7), text, b.clone()]), first);
            workers.push(first);
        }
    }
    assert!(workers.iter().any(|&it| it != workers[0]));
}

#[test]
fn rows_spread_evenly_and_keep_their_order() {
    for route in [Route::Key(vec![INT]), Route::Key(vec![TEXT, INT]), Route::Dealt] {
        let parts = Router::new(&route, &schema(), 3).split(&numbered(900));
        assert_eq!(parts.iter().map(|(_, rows)| rows.len()).sum::<usize>(), 900);
        for (_, rows) in parts {
            assert!((250..350).contains(&rows.len()), "{route:?}");
            assert!(rows.rows().map(|row| row.int(INT)).is_sorted());
        }
    }
}

#[test]
fn a_worker_that_gets_every_row_gets_the_batch_itself() {
    let (rows, none) = (numbered(5), numbered(0));
    for (route, expected) in [
        (Route::Leader, &[0, 0][..]),
        (Route::All, &[0, 1, 0, 1]),
        (Route::Dealt, &[0, 1]),
        (Route::Key(vec![TIME]), &[0, 0]),
    ] {
        let mut router = Router::new(&route, &schema(), 2);
        let parts = [&rows, &none, &rows].map(|batch| router.split(batch)).concat();
        assert!(parts.iter().all(|(_, part)| Arc::ptr_eq(part, &rows)));
        assert_eq!(Vec::from_iter(parts.iter().map(|part| part.0)), expected);
    }
}

#[test]
fn the_keys_of_one_worker_spread_over_its_threads() {
    let window = Window::new(Interval(9), Interval(9));
    let plan = Aggregate { time: TIME, window, keys: vec![INT], calls: Vec::new() };
    let output = schema_of([DataType::Timestamp, DataType::Timestamp, DataType::BigInt]);
    let node = node(Op::Aggregate(plan), output);
    for (_, rows) in Router::new(&Route::Key(vec![INT]), &schema(), 2).split(&numbered(800)) {
        for mut thread in Partition::all(&node, 2, BATCH_ROWS).unwrap() {
            thread.rows(0, &rows, &mut Reader::new(None)).unwrap();
            assert!((170..230).contains(&thread.next_window().unwrap().1));
        }
    }
}

#[test]
fn a_join_with_no_key_never_copies_a_side_that_is_outer_or_marked() {
    use Route::{All, Dealt, Stripes};
    let (inner, left, right) = ([false; 2], [true, false], [false, true]);
    let of = |table, outer, marks, has_band| routes(&keyless(table, outer, marks, has_band));
    assert_eq!(of(None, right, false, false).unwrap(), [All, Dealt]);
    assert_eq!(of(Some(0), inner, false, true).unwrap(), [All, Dealt]);
    assert_eq!(of(Some(1), left, false, true).unwrap(), [Dealt, All]);
    assert_eq!(of(Some(0), inner, true, false).unwrap(), [Dealt, All]);
    assert_eq!(of(None, [true; 2], false, true), None);
    let striped = of(Some(1), right, false, true).unwrap();
    let [Stripes(copied), Stripes(single)] = striped[..] else { panic!("{striped:?}") };
    assert_eq!([copied.reach, single.reach], [[-1, 1], [0, 0]]);
}
