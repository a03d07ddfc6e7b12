//! Compares a result's rows with those of the naive evaluator.

use std::cmp::Ordering;

use crate::sql;
use crate::tree::Order;
use crate::value::Value;

const ROWS_SHOWN: usize = 5;

pub fn rows(
    expected: &[Vec<Value>],
    got: &[Vec<symbiote::Value>],
    order: Order,
) -> Result<(), String> {
    let got: Vec<Vec<_>> = got.iter().map(|row| row.iter().map(import).collect()).collect();
    same_multiset(expected, &got)?;
    let misplaced = match order {
        Order::Any => None,
        Order::Fixed => expected.iter().zip(&got).position(|(a, b)| compare(a, b).is_ne()),
        Order::Rising(end) => (1..got.len()).find(|&n| got[n][end].time() < got[n - 1][end].time()),
    };
    misplaced.map_or(Ok(()), |n| Err(format!("row {n} is out of order: {}", show(&got[n]))))
}

fn same_multiset(expected: &[Vec<Value>], got: &[Vec<Value>]) -> Result<(), String> {
    let [mut missing, mut extra] = [expected, got].map(|rows| {
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by(|a, b| compare(b, a));
        rows
    });
    let mut lines = Vec::new();
    while lines.len() < ROWS_SHOWN {
        let order = match (missing.last(), extra.last()) {
            (None, None) => break,
            (Some(a), Some(b)) => compare(a, b),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        match (missing.pop_if(|_| order.is_le()), extra.pop_if(|_| order.is_ge())) {
            (Some(row), None) => lines.push(format!("  missing: {}", show(row))),
            (None, Some(row)) => lines.push(format!("  extra:   {}", show(row))),
            _ => {}
        }
    }
    match lines.is_empty() {
        true => Ok(()),
        false => Err(format!("{} rows, for {}\n{}", got.len(), expected.len(), lines.join("\n"))),
    }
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
