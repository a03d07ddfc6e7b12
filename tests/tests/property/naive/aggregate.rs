//! Groups: a copy of each row for each of its windows, and no panes.

use super::expression::{Conjunction, Evaluator};
use super::sort::ascending;
use super::{Row, call, windows};
use crate::tree::{Aggregate, Column};
use crate::value::Value;

/// A row in one group.
struct Member {
    group: Vec<Value>,
    time: Option<i128>,
    arguments: Vec<Value>,
    tainted: bool,
}

pub fn aggregate(
    evaluator: &mut Evaluator,
    aggregate: &Aggregate,
    rows: &[Row],
    columns: &[Column],
) -> Vec<Row> {
    let mut members = members(evaluator, aggregate, rows, columns);
    members.sort_by(|a, b| ascending(&a.group, &b.group).then(a.time.cmp(&b.time)));
    let mut groups: Vec<_> = members.chunk_by(|a, b| a.group == b.group).collect();
    if groups.is_empty() && aggregate.windows.is_none() && aggregate.keys.is_empty() {
        groups.push(&[]);
    }
    let having = Conjunction::new(&aggregate.having);
    let groups = groups.into_iter().filter_map(|members| {
        let mut values = members.first().map(|first| first.group.clone()).unwrap_or_default();
        for (index, it) in aggregate.calls.iter().enumerate() {
            let arguments = members.iter().map(|member| &member.arguments[index]);
            values.push(evaluator.note(call::fold(it, arguments)));
        }
        let tainted = members.iter().any(|member| member.tainted);
        evaluator.admit(&having, Row { values, tainted })
    });
    groups.collect()
}

pub fn distinct(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|a, b| ascending(&a.values, &b.values));
    rows.dedup_by(|a, b| a.values == b.values);
    rows
}

fn members(
    evaluator: &mut Evaluator,
    aggregate: &Aggregate,
    rows: &[Row],
    columns: &[Column],
) -> Vec<Member> {
    let (edges, time) = match &aggregate.windows {
        Some(by) => (windows::edges(by, rows), Some(by.time)),
        None => {
            (vec![vec![Vec::new()]; rows.len()], columns.iter().position(|c| c.is_event_time()))
        }
    };
    let filter = Conjunction::new(&aggregate.filter);
    let mut members = Vec::new();
    for (row, windows) in rows.iter().zip(edges) {
        let Some(row) = evaluator.admit(&filter, row.clone()) else { continue };
        let arguments = aggregate.calls.iter().map(|it| call::argument(evaluator, it, &row));
        let arguments: Vec<_> = arguments.collect();
        let time = time.map(|time| row.values[time].time());
        members.extend(windows.into_iter().map(|edges| {
            let group = [edges, row.key(&aggregate.keys)].concat();
            let tainted = row.tainted || group.contains(&Value::Fault);
            Member { group, time, arguments: arguments.clone(), tainted }
        }));
    }
    members
}
