//! Aggregate calls, over the values of a group, a frame or a subquery.

use super::Row;
use super::expression::Evaluator;
use crate::tree::{Call, Function};
use crate::value::{Value, ten_to};

/// What a row gives to a call: NULL if its `FILTER` rejects the row.
pub fn argument(evaluator: &mut Evaluator, call: &Call, row: &Row) -> Value {
    let [value, passes] = [&call.argument, &call.filter].map(|expr| match expr {
        Some(expr) => evaluator.value(expr, &row.values),
        None => Value::Boolean(true),
    });
    match passes {
        Value::Boolean(true) => value,
        Value::Fault => Value::Fault,
        _ => Value::Null,
    }
}

/// Skips NULLs.
pub fn fold<'a>(call: &Call, arguments: impl Iterator<Item = &'a Value>) -> Value {
    let mut values: Vec<_> = arguments.filter(|value| **value != Value::Null).collect();
    if call.is_distinct || matches!(call.function, Function::Percentile { .. }) {
        values.sort_by(|a, b| a.compare(b));
    }
    if call.is_distinct {
        values.dedup();
    }
    let all = values.iter().copied();
    match call.function {
        _ if values.contains(&&Value::Fault) => Value::Fault,
        Function::Count => Value::Integer(values.len() as i128),
        _ if values.is_empty() => Value::Null,
        Function::Min => all.min_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null),
        Function::Max => all.max_by(|a, b| a.compare(b)).cloned().unwrap_or(Value::Null),
        Function::Sum if call.gives.is_exact() => match exact_sum(&values) {
            (0, sum) => call.gives.holding(sum),
            _ => Value::Fault,
        },
        Function::Sum => Value::Double(double_sum(&values)),
        Function::Avg => Value::Double(double_sum(&values) / values.len() as f64),
        Function::Spread { is_sample: true, .. } if values.len() == 1 => Value::Null,
        Function::Spread { is_sample, is_root } => {
            let variance = squares(&values) / (values.len() - usize::from(is_sample)) as f64;
            Value::Double(if is_root { variance.sqrt() } else { variance })
        }
        Function::Percentile { percent, interpolates: false } => {
            values[(values.len() * percent).div_ceil(100).max(1) - 1].clone()
        }
        Function::Percentile { percent, interpolates: true } => {
            let place = (values.len() - 1) * percent;
            let [low, high] = [place / 100, place.div_ceil(100)].map(|at| values[at].double());
            Value::Double(low + (high - low) * (place % 100) as f64 / 100.0)
        }
        Function::FirstValue => values[0].clone(),
        Function::LastValue => values[values.len() - 1].clone(),
    }
}

/// The sum of the squared distances from the mean.
fn squares(values: &[&Value]) -> f64 {
    let mean = double_sum(values) / values.len() as f64;
    values.iter().map(|value| (value.double() - mean).powi(2)).sum()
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
