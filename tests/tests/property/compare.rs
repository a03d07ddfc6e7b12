//! Compares a result's rows with those of the naive evaluator.

use std::cmp::Ordering;

use crate::sql;
use crate::tree::{Order, Relation};
use crate::value::Value;

const ROWS_SHOWN: usize = 5;
/// For the doubles of a query that has a variance or interpolates.
const TOLERANCE: f64 = 1e-9;

pub fn rows(
    expected: &[Vec<Value>],
    got: &[Vec<symbiote::Value>],
    query: &Relation,
) -> Result<(), String> {
    let got: Vec<Vec<_>> = got.iter().map(|row| row.iter().map(import).collect()).collect();
    let is_approximate = query.has(|it| it.calls().iter().any(|it| it.function.is_approximate()));
    let agree = |a: &[Value], b: &[Value]| compare(a, b).is_eq() || is_approximate && is_near(a, b);
    same_multiset(expected, &got, agree)?;
    let misplaced = match query.order() {
        Order::Any => None,
        Order::Fixed => expected.iter().zip(&got).position(|(a, b)| !agree(a, b)),
        Order::Rising(end) => (1..got.len()).find(|&n| got[n][end].time() < got[n - 1][end].time()),
    };
    misplaced.map_or(Ok(()), |n| Err(format!("row {n} is out of order: {}", show(&got[n]))))
}

fn same_multiset(
    expected: &[Vec<Value>],
    got: &[Vec<Value>],
    agree: impl Fn(&[Value], &[Value]) -> bool,
) -> Result<(), String> {
    let [mut missing, mut extra] = [expected, got].map(|rows| {
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by(|a, b| compare(a, b));
        rows
    });
    // Both are sorted, so a row's twin is nearly always the first that is left.
    missing.retain(|row| {
        let twin = extra.iter().position(|other| agree(row, other));
        twin.map(|twin| extra.remove(twin)).is_none()
    });
    let lines =
        [("missing:", missing), ("extra:  ", extra)].into_iter().flat_map(|(label, rows)| {
            rows.into_iter().take(ROWS_SHOWN).map(move |row| format!("\n  {label} {}", show(row)))
        });
    match lines.collect::<String>() {
        lines if lines.is_empty() => Ok(()),
        lines => Err(format!("{} rows, for {}{lines}", got.len(), expected.len())),
    }
}

fn is_near(a: &[Value], b: &[Value]) -> bool {
    let is_near = |pair| match pair {
        (&Value::Double(a), &Value::Double(b)) => (a - b).abs() <= TOLERANCE * a.abs().max(1.0),
        (a, b) => a == b,
    };
    a.len() == b.len() && a.iter().zip(b).all(is_near)
}

/// An order in which rows are equal if their values have the same types, scales and digits.
fn compare(a: &[Value], b: &[Value]) -> Ordering {
    let mut orders = a.iter().zip(b).map(|pair| match pair {
        (Value::Double(a), Value::Double(b)) => rounded(*a).total_cmp(&rounded(*b)),
        (a, b) => kind(a).cmp(&kind(b)).then_with(|| a.compare(b)),
    });
    orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

/// Drops the last 12 bits. The odd threshold keeps round values from straddling a step.
fn rounded(value: f64) -> f64 {
    f64::from_bits(((value + 0.0).to_bits() + 0x6b5) & !0xfff)
}

fn kind(value: &Value) -> u32 {
    match value {
        Value::Null => 0,
        Value::Fault => 1,
        Value::Boolean(_) => 2,
        Value::Integer(_) => 3,
        Value::Double(_) => 4,
        Value::Text(_) => 5,
        Value::Timestamp(_) => 6,
        Value::Decimal(_, scale) => 7 + scale,
    }
}

fn import(value: &symbiote::Value) -> Value {
    match *value {
        symbiote::Value::Null => Value::Null,
        symbiote::Value::Boolean(value) => Value::Boolean(value),
        symbiote::Value::Integer(value) => Value::Integer(value.into()),
        symbiote::Value::Decimal { unscaled, scale } => Value::Decimal(unscaled, scale.into()),
        symbiote::Value::Double(value) => Value::Double(value),
        symbiote::Value::Text(ref text) => Value::Text(text.clone()),
        symbiote::Value::Timestamp(time) => Value::Timestamp(time.into()),
        _ => Value::Fault,
    }
}

fn show(row: &[Value]) -> String {
    sql::list(row.iter().map(sql::literal))
}
