//! The window aggregate.

use std::collections::BTreeMap;

use rand::Rng;
use rand::seq::IndexedRandom;
use symbiote_model::plan::Call::{self, Avg, Count, CountRows, Max, Min, Sum};
use symbiote_model::plan::{Aggregate, Op};
use symbiote_model::{DataType, Interval, Operator, Result, Schema, Value, Watermark, Window};
use symbiote_operators::{Partial, WindowAggregate};

use crate::harness::*;

const END: usize = 1;

fn plan(slide: i64, size: i64, keys: &[usize], calls: &[Call]) -> Aggregate {
    let window = Window::new(Interval(slide), Interval(size));
    Aggregate { time: TIME, window, keys: keys.to_vec(), calls: calls.to_vec() }
}

fn random_plan(rng: &mut impl Rng, calls: &[Call]) -> Aggregate {
    let keys: [&[usize]; 5] = [&[], &[INT], &[TEXT, INT], &[DOUBLE, WIDE], &[ID]];
    let slide = rng.random_range(1..12);
    let size = *[slide, 4 * slide, rng.random_range(1..30)].choose(rng).unwrap();
    plan(slide, size, keys.choose(rng).unwrap(), calls)
}

fn output(plan: &Aggregate) -> Schema {
    let calls = plan.calls.iter().map(|call| match *call {
        CountRows | Count(_) => DataType::BigInt,
        Avg(_) => DataType::Double,
        Sum(column) | Min(column) | Max(column) => schema().data_type(column),
        _ => unreachable!("the property test has the others"),
    });
    let keys = plan.keys.iter().map(|&key| schema().data_type(key));
    schema_of([DataType::Timestamp; 2].into_iter().chain(keys).chain(calls))
}

/// Negative zero equals zero, which stands for both.
fn plain(value: &Value) -> Value {
    match value {
        Value::Float(value) => Value::Float(value + 0.0),
        other => other.clone(),
    }
}

fn evaluate(call: Call, rows: &[&Values]) -> Value {
    let column = call.columns().pop().unwrap_or(TIME);
    let values = rows.iter().map(|row| plain(&row[column])).filter(|value| *value != Value::Null);
    let count = values.clone().count();
    let sum = || {
        values.clone().reduce(|a, b| match (a, b) {
            (Value::Float(a), Value::Float(b)) => Value::Float(a + b),
            (a, b) => exact(number(&a) + number(&b)),
        })
    };
    let divisor = count as f64 * 10_f64.powi(schema().data_type(column).scale().into());
    let value = match call {
        CountRows | Count(_) => Some(exact(count as u64)),
        Sum(_) => sum(),
        Min(_) => values.min_by(order),
        Max(_) => values.max_by(order),
        Avg(_) => sum().map(|sum| match sum {
            Value::Float(sum) => Value::Float(sum / divisor),
            sum => Value::Float(number(&sum) as f64 / divisor),
        }),
        _ => unreachable!("the property test has the others"),
    };
    value.unwrap_or(Value::Null)
}

fn reference(plan: &Aggregate, rows: &[Values]) -> Vec<Values> {
    let mut groups = BTreeMap::new();
    for row in rows {
        for edges in windows_of(&row[TIME], plan.window.slide.0, plan.window.size.0) {
            let keys = plan.keys.iter().map(|&key| plain(&row[key]));
            let head: Values = edges.into_iter().chain(keys).collect();
            groups.entry(format!("{head:?}")).or_insert((head, Vec::new())).1.push(row);
        }
    }
    let finish = |(mut head, rows): (Values, Vec<_>)| {
        head.extend(plan.calls.iter().map(|&call| evaluate(call, &rows)));
        head
    };
    groups.into_values().map(finish).collect()
}

/// The result for rows that come in one batch.
fn run(plan: Aggregate, rows: Vec<Values>) -> Result<Vec<Values>> {
    let (output, mut reader) = (output(&plan), Reader::new(Some(END)));
    let step = Step { input: 0, rows, watermark: Watermark::END };
    reader.feed(&mut *build(Op::Aggregate(plan), output), &step)?;
    Ok(reader.rows)
}

#[test]
fn windows_agree_with_batch_sql_and_close_as_the_watermark_reaches_their_end() {
    let numbers = [INT, DOUBLE, WIDE].map(|column| [Sum, Avg, Min, Max].map(|call| call(column)));
    let calls = [&[CountRows, Count(TEXT), Min(TEXT), Max(TEXT)], numbers.as_flattened()].concat();
    for seed in 0..60 {
        let rng = &mut seeded(seed);
        let (plan, steps) = (random_plan(rng, &calls), stream(rng, 0, 150));
        let expected = reference(&plan, &rows_of(&steps, 0));
        let mut aggregate = build(Op::Aggregate(plan.clone()), output(&plan));
        let mut reader = Reader::new(Some(END));
        for step in &steps {
            reader.feed(&mut *aggregate, step).unwrap();
            let closed = |row: &&Values| number(&row[END]) <= step.watermark.time().into();
            assert_eq!(reader.rows.len(), expected.iter().filter(closed).count(), "seed {seed}");
            assert_eq!(reader.watermark, step.watermark);
        }
        assert!(reader.rows.is_sorted_by_key(|row| number(&row[END])));
        assert_eq!(unordered(&reader.rows), unordered(&expected), "seed {seed}");
    }
}

/// Adds rows of one pane and key as a device would report them.
fn add_as_partial(aggregate: &mut WindowAggregate, plan: &Aggregate, rows: &[&Values]) {
    let partial = |&call: &Call| Partial {
        count: number(&evaluate(Count(call.columns().pop().unwrap_or(TIME)), rows)) as u64,
        value: match evaluate(if let Avg(column) = call { Sum(column) } else { call }, rows) {
            Value::Exact(value) => value,
            _ => i128::MAX,
        },
    };
    let partials: Vec<_> = plan.calls.iter().map(partial).collect();
    let keys = schema_of(plan.keys.iter().map(|&key| schema().data_type(key)));
    let key = batch(&keys, &[plan.keys.iter().map(|&key| rows[0][key].clone()).collect()]);
    let pane = plan.window.pane(number(&rows[0][TIME]) as i64);
    aggregate.add_partial(pane, key.row(0), &partials);
}

#[test]
fn partials_and_single_rows_merge_into_the_same_windows() {
    let calls = [CountRows, Count(TEXT), Sum(INT), Avg(WIDE), Min(INT), Max(WIDE)];
    for seed in 0..40 {
        let rng = &mut seeded(seed);
        let (plan, steps) = (random_plan(rng, &calls), stream(rng, 0, 150));
        let mut aggregate = WindowAggregate::new(&plan, &schema(), &output(&plan), BATCH_ROWS);
        let mut reader = Reader::new(Some(END));
        let pane = |row: &Values| plan.window.pane(number(&row[TIME]) as i64);
        let alike = |a: &Values, b: &Values| {
            pane(a) == pane(b) && plan.keys.iter().all(|&key| a[key] == b[key])
        };
        for step in &steps {
            for rows in step.rows.chunk_by(alike) {
                if rng.random_bool(0.7) {
                    add_as_partial(&mut aggregate, &plan, &Vec::from_iter(rows));
                } else {
                    aggregate.add_batch(&batch(&schema(), rows));
                }
            }
            aggregate.watermark(0, step.watermark, &mut reader).unwrap();
        }
        let expected = reference(&plan, &rows_of(&steps, 0));
        assert_eq!(unordered(&reader.rows), unordered(&expected), "seed {seed}");
    }
}

#[test]
fn a_sum_overflows_only_if_its_final_value_does() {
    for (column, most) in [(INT, i64::MAX.into()), (WIDE, 10_i128.pow(38) - 1)] {
        let sum = |signs: &[i128]| {
            let mut rows = vec![row_at(0, 0); signs.len()];
            for (row, sign) in rows.iter_mut().zip(signs) {
                row[column] = exact(sign * most);
            }
            run(plan(5, 10, &[], &[Sum(column)]), rows).map(|rows| number(&rows[0][2]))
        };
        assert_eq!(sum(&[1, 1, 1, 1, 1, -1, -1, -1, -1]).unwrap(), most);
        for signs in [&[1, 1][..], &[-1, -1, -1], &[1, 1, 1, 1]] {
            let message = sum(signs).unwrap_err().to_string();
            assert!(message.starts_with(&format!("overflow in `SUM(c{column})`")), "{message}");
        }
    }
}

#[test]
fn empty_windows_in_a_gap_are_skipped() {
    let rows = vec![row_at(0, 1), row_at(1 << 60, 1)];
    assert_eq!(run(plan(1, 3, &[], &[CountRows]), rows).unwrap().len(), 6);
}

/// Merging every pane of every window would take 1.6 billion steps here.
#[test]
fn a_long_window_with_a_short_slide_costs_little_for_each_row() {
    const ROWS: i64 = 40_000;
    let rows = (0..ROWS).map(|time| row_at(time, time)).collect();
    let result = run(plan(1, ROWS, &[], &[Min(INT)]), rows).unwrap();
    let least = (1 - ROWS..ROWS).map(|start| exact(start.max(0)));
    assert!(result.iter().map(|row| row[2].clone()).eq(least));
}

#[test]
fn a_window_outside_the_range_of_time_is_an_error() {
    for time in [i64::MIN, i64::MAX] {
        let error = run(plan(10, 20, &[], &[CountRows]), vec![row_at(time, 0)]).unwrap_err();
        assert!(error.to_string().starts_with("overflow in a window"));
    }
}
