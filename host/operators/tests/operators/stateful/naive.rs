//! The three operators as the manual describes them, with lists and no thought of speed.

use std::cmp::Ordering;

use symbiote_model::Value;
use symbiote_model::plan::{Changes, Deadband, Fuse, Latest, Op, Tagged};

use crate::harness::{TIME, Values, number, order};

pub fn run(op: &Op, rows: &[Values]) -> Vec<Values> {
    match op {
        Op::Changes(plan) => changes(plan, rows),
        Op::Fuse(plan) => fuse(plan, rows),
        Op::Latest(plan) => latest(plan, rows),
        other => panic!("{other:?} has no model here"),
    }
}

pub fn compare(a: &Values, b: &Values, columns: &[usize]) -> Ordering {
    columns.iter().fold(Ordering::Equal, |so_far, &at| so_far.then(order(&a[at], &b[at])))
}

fn changes(Changes { keys, values, deadband }: &Changes, rows: &[Values]) -> Vec<Values> {
    let differs = |a: &Values, b: &Values| match (deadband, &a[values[0]], &b[values[0]]) {
        (Some(Deadband::Exact(least)), Value::Exact(a), Value::Exact(b)) => (a - b).abs() >= *least,
        (Some(Deadband::Float(least)), Value::Float(a), Value::Float(b)) => (a - b).abs() >= *least,
        _ => compare(a, b, values).is_ne(),
    };
    let mut passed: Vec<Values> = Vec::new();
    for row in rows {
        let last = passed.iter().rfind(|it| compare(it, row, keys).is_eq());
        if last.is_none_or(|last| differs(row, last)) {
            passed.push(row.clone());
        }
    }
    passed
}

fn fuse(Fuse { inputs, threshold, tolerance }: &Fuse, rows: &[Values]) -> Vec<Values> {
    let (mut waiting, mut results) = (Vec::<&Values>::new(), Vec::new());
    for moment in moments(inputs, rows) {
        let now = &moment[0];
        let age = |row: &Values| number(&now[TIME]) - number(&row[TIME]);
        waiting.extend(moment);
        waiting.retain(|row| tolerance.is_none_or(|tolerance| age(row) <= tolerance.0.into()));
        if let Some(result) = combined(inputs, &waiting, now, *threshold) {
            results.push(result);
            waiting.retain(|row| compare(row, now, &inputs.keys).is_ne());
        }
    }
    results
}

fn latest(Latest { inputs, values }: &Latest, rows: &[Values]) -> Vec<Values> {
    let (mut changes, mut results) = (Vec::<&Values>::new(), Vec::new());
    for moment in moments(inputs, rows) {
        let (now, before) = (&moment[0], changes.len());
        for (at, port) in inputs.ports.iter().enumerate() {
            let Some(new) = newest(inputs, &Vec::from_iter(moment), now, at) else { continue };
            let own: Vec<_> =
                values.iter().copied().filter(|it| port.columns.contains(it)).collect();
            if newest(inputs, &changes, now, at).is_none_or(|old| compare(old, new, &own).is_ne()) {
                changes.push(new);
            }
        }
        results.extend(combined(inputs, &changes, now, 0).filter(|_| changes.len() > before));
    }
    results
}

/// The rows of each time and key.
fn moments<'a>(inputs: &Tagged, rows: &'a [Values]) -> impl Iterator<Item = &'a [Values]> {
    rows.chunk_by(|a, b| a[TIME] == b[TIME] && compare(a, b, &inputs.keys).is_eq())
}

/// The last of some rows that has a port, and the key of `now`.
fn newest<'a>(
    inputs: &Tagged,
    rows: &[&'a Values],
    now: &Values,
    port: usize,
) -> Option<&'a Values> {
    let of_key = rows.iter().filter(|row| compare(row, now, &inputs.keys).is_eq());
    of_key.rev().find(|row| number(&row[inputs.tag]) == port as i128).copied()
}

fn combined(inputs: &Tagged, rows: &[&Values], now: &Values, threshold: usize) -> Option<Values> {
    let mut result: Values = [TIME].iter().chain(&inputs.keys).map(|&at| now[at].clone()).collect();
    let mut optional = 0;
    for (at, port) in inputs.ports.iter().enumerate() {
        let row = newest(inputs, rows, now, at);
        if row.is_none() && !port.is_optional {
            return None;
        }
        optional += usize::from(port.is_optional && row.is_some());
        result.extend(port.columns.iter().map(|&at| row.map_or(Value::Null, |it| it[at].clone())));
    }
    (optional >= threshold).then_some(result)
}
