//! Joins and subqueries: every row against every row.

use super::expression::{Conjunction, Evaluator, compare, is_in, not};
use super::{Row, call};
use crate::tree::{Comparison, Join, Pairing, Question, Subquery};
use crate::value::Value;

pub fn join(
    evaluator: &mut Evaluator,
    join: &Join,
    [left, right]: [&[Row]; 2],
    widths: [usize; 2],
) -> Vec<Row> {
    let condition = Conjunction::new(&join.conjuncts);
    let nulls = widths.map(|width| Row { values: vec![Value::Null; width], tainted: false });
    let mut right_matched = vec![false; right.len()];
    let mut rows = Vec::new();
    for a in left {
        let partners = partners(evaluator, join.pairing, &condition, a, right);
        if join.keeps_left && partners.is_empty() {
            rows.push(pair(a, &nulls[1]));
        }
        for (index, row) in partners {
            rows.push(row);
            right_matched[index] = true;
        }
    }
    for (b, matched) in right.iter().zip(right_matched) {
        if join.keeps_right && !matched {
            rows.push(pair(&nulls[0], b));
        }
    }
    rows
}

pub fn subquery(
    evaluator: &mut Evaluator,
    subquery: &Subquery,
    [left, right]: [&[Row]; 2],
) -> Vec<Row> {
    let condition = Conjunction::new(&subquery.conjuncts);
    let rows = left.iter().filter_map(|a| {
        let partners = partners(evaluator, subquery.pairing, &condition, a, right);
        let partners = partners.iter().map(|&(index, _)| &right[index]);
        let answer = match subquery.question {
            Question::Exists => Value::Boolean(partners.len() > 0),
            Question::In([sought, among]) => {
                let values: Vec<_> = partners.map(|b| b.values[among].clone()).collect();
                is_in(&a.values[sought], &values)
            }
            Question::Scalar(ref it) => {
                let values: Vec<_> = partners.map(|b| call::argument(evaluator, it, b)).collect();
                call::fold(it, values.iter())
            }
        };
        let answer = evaluator.note(if subquery.is_negated { not(answer) } else { answer });
        match subquery.filters {
            true => (answer == Value::Boolean(true)).then(|| a.clone()),
            false => Some(a.with([answer])),
        }
    });
    rows.collect()
}

/// The index of each right row that pairs with a left one, and the pair.
fn partners(
    evaluator: &mut Evaluator,
    pairing: Pairing,
    condition: &Conjunction,
    a: &Row,
    right: &[Row],
) -> Vec<(usize, Row)> {
    let timely = right.iter().enumerate().filter(|(_, b)| is_timely(pairing, a, b));
    let pairs = timely.filter_map(|(n, b)| Some((n, evaluator.admit(condition, pair(a, b))?)));
    let Pairing::AsOf { times: [_, time], how } = pairing else { return pairs.collect() };
    let rank = |&(index, _): &(usize, Row)| (right[index].values[time].time(), index);
    let looks_back = matches!(how, Comparison::AtLeast | Comparison::Greater);
    Vec::from_iter(if looks_back { pairs.max_by_key(rank) } else { pairs.min_by_key(rank) })
}

fn is_timely(pairing: Pairing, a: &Row, b: &Row) -> bool {
    match pairing {
        Pairing::Any => true,
        Pairing::Within { times: [left, right], low, high, strict } => {
            let (gap, margin) =
                (b.values[right].time() - a.values[left].time(), i128::from(strict));
            low + margin <= gap && gap <= high - margin
        }
        Pairing::AsOf { times: [left, right], how } => {
            compare(&a.values[left], how, &b.values[right]) == Value::Boolean(true)
        }
    }
}

fn pair(a: &Row, b: &Row) -> Row {
    Row { values: [&a.values[..], &b.values[..]].concat(), tainted: a.tainted || b.tainted }
}
