//! The window aggregate: a copy of each row for each of its windows, and no panes.

use super::Row;
use super::expression::{Conjunction, Evaluator};
use crate::tree::{Aggregate, Call, Function};
use crate::value::{Value, compare_rows, ten_to};

/// A row in one window.
struct Member {
    group: Vec<Value>,
    arguments: Vec<Value>,
    tainted: bool,
}

pub fn aggregate(
    evaluator: &mut Evaluator,
    aggregate: &Aggregate,
    rows: impl Iterator<Item = Row>,
) -> Vec<Row> {
    let mut members: Vec<_> = rows.flat_map(|row| members(evaluator, aggregate, &row)).collect();
    members.sort_by(|a, b| compare_rows(&a.group, &b.group));
    let having = Conjunction::new(&aggregate.having);
    let groups = members.chunk_by(|a, b| a.group == b.group).filter_map(|members| {
        let mut values = members[0].group.clone();
        for (index, call) in aggregate.calls.iter().enumerate() {
            let arguments = members.iter().map(|member| &member.arguments[index]);
            let present: Vec<_> = arguments.filter(|value| **value != Value::Null).collect();
            values.push(evaluator.note(fold(call, &present)));
        }
        let tainted = members.iter().any(|member| member.tainted);
        evaluator.admit(&having, Row { values, tainted })
    });
    groups.collect()
}

fn members(evaluator: &mut Evaluator, aggregate: &Aggregate, row: &Row) -> Vec<Member> {
    let argument = |call: &Call| match &call.argument {
        Some(argument) => evaluator.value(argument, &row.values),
        None => Value::Boolean(true),
    };
    let arguments: Vec<_> = aggregate.calls.iter().map(argument).collect();
    let time = row.values[aggregate.time].time();
    let mut start = time - time.rem_euclid(aggregate.slide);
    let mut members = Vec::new();
    while start + aggregate.size > time {
        let end = start + aggregate.size;
        let mut group = [start, end, end - 1].map(Value::Timestamp).to_vec();
        group.extend(aggregate.keys.iter().map(|&key| row.values[key].clone()));
        let tainted = row.tainted || group.contains(&Value::Fault);
        members.push(Member { group, arguments: arguments.clone(), tainted });
        start -= aggregate.slide;
    }
    members
}

fn fold(call: &Call, values: &[&Value]) -> Value {
    let all = values.iter().copied();
    match call.function {
        _ if values.contains(&&Value::Fault) => Value::Fault,
        Function::Count => Value::Integer(values.len() as i128),
        _ if values.is_empty() => Value::Null,
        Function::Min => all.min_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null),
        Function::Max => all.max_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null),
        Function::Sum if call.gives.is_exact() => match exact_sum(values) {
            (0, sum) => call.gives.holding(sum),
            _ => Value::Fault,
        },
        Function::Sum => Value::Double(double_sum(values)),
        Function::Avg => Value::Double(double_sum(values) / values.len() as f64),
    }
}

/// The sum of the unscaled values, as how many times 2^128, and the rest.
fn exact_sum(values: &[&Value]) -> (i128, i128) {
    values.iter().filter_map(|value| value.exact()).fold((0, 0), |(wraps, sum), (term, _)| {
        let (sum, wrapped) = i128::overflowing_add(sum, term);
        (wraps + i128::from(wrapped) * term.signum(), sum)
    })
}

fn double_sum(values: &[&Value]) -> f64 {
    let Some((_, scale)) = values[0].exact() else {
        return values.iter().map(|value| value.double()).sum();
    };
    let (wraps, rest) = exact_sum(values);
    (wraps as f64 * 2_f64.powi(128) + rest as f64) / ten_to(scale) as f64
}
