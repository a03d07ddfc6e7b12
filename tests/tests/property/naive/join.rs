//! The interval join: every row against every row.

use super::Row;
use super::expression::{Conjunction, Evaluator};
use crate::tree::Join;
use crate::value::Value;

pub fn join(
    evaluator: &mut Evaluator,
    join: &Join,
    [left, right]: [&[Row]; 2],
    widths: [usize; 2],
) -> Vec<Row> {
    let condition = Conjunction::new(&join.conjuncts);
    let margin = i128::from(join.strict);
    let (low, high) = (join.low + margin, join.high - margin);
    let nulls = widths.map(|width| Row { values: vec![Value::Null; width], tainted: false });
    let right_times: Vec<_> = right.iter().map(|b| b.values[join.right_time].time()).collect();
    let mut right_matched = vec![false; right.len()];
    let mut rows = Vec::new();
    for a in left {
        let (time, rows_before) = (a.values[join.left_time].time(), rows.len());
        for (index, &other_time) in right_times.iter().enumerate() {
            if other_time < time + low || other_time > time + high {
                continue;
            }
            if let Some(row) = evaluator.admit(&condition, pair(a, &right[index])) {
                rows.push(row);
                right_matched[index] = true;
            }
        }
        if join.keeps_left && rows.len() == rows_before {
            rows.push(pair(a, &nulls[1]));
        }
    }
    for (b, matched) in right.iter().zip(right_matched) {
        if join.keeps_right && !matched {
            rows.push(pair(&nulls[0], b));
        }
    }
    rows
}

fn pair(a: &Row, b: &Row) -> Row {
    Row { values: [&a.values[..], &b.values[..]].concat(), tainted: a.tainted || b.tainted }
}
