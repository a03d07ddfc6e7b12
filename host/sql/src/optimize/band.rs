//! Finds a join's time bounds among its conditions, however they are arranged.

use sqlparser::tokenizer::Span;
use symbiote_model::{Comparison, DataType, Expr, ExprKind, Interval};

use crate::error::{QueryError, Result};
use crate::event_time::Difference;
use crate::relation::{Band, Join, Pairing, Relation, Source};
use crate::simplify::conjuncts;
use crate::typing::{self, exact_literal};

/// The pairs of times that are weighed as the one to join on. Any pair gives the right answer.
const CANDIDATES: usize = 16;

/// What is known of `right time - left time`, for one pair of event times. Both ends are inclusive.
#[derive(Clone, Copy)]
struct Bounds {
    time: [usize; 2],
    lower: Option<i128>,
    upper: Option<i128>,
}

/// Takes from `conditions` the narrowest bounds that they put on a pair of event times.
pub fn extract(join: &Join, conditions: &mut Vec<Expr>, span: Span) -> Result<Band> {
    let mut stated: Vec<Bounds> = Vec::new();
    for bounds in conditions.iter().filter_map(|condition| bounds(join, condition)) {
        match stated.iter_mut().find(|known| known.time == bounds.time) {
            Some(known) => *known = known.and(bounds),
            None => stated.push(bounds),
        }
    }
    stated.sort_by_key(|pair| join.inputs[0].is_window_start(pair.time[0]));
    stated.truncate(CANDIDATES);
    let implied = stated.iter().map(|pair| {
        stated.iter().fold(*pair, |all, other| all.and(other.carried_to(pair.time, join)))
    });
    let closed = implied.filter_map(|pair| Some((pair.time, pair.lower?, pair.upper?)));
    let Some((time, lower, upper)) = closed.min_by_key(|(_, lower, upper)| upper - lower) else {
        return Err(unbounded(join, stated.first(), span));
    };
    let length = |bound: i128| {
        let length = i64::try_from(bound).ok().filter(|&length| length != i64::MIN);
        length.map(Interval).ok_or_else(|| {
            QueryError::new(span, "the join's time bound is too long")
                .help("keep it under 292 years")
        })
    };
    let (lower, upper) = (length(lower)?, length(upper)?);
    if lower > upper {
        let [left, right] = names(join, time);
        let error = QueryError::new(span, "no pair of rows is within the join's time bounds");
        return Err(error.help(format!(
            "{right} - {left} must be at least {lower} and at most {upper}; are the bounds swapped?"
        )));
    }
    conditions.retain(|condition| bounds(join, condition).is_none_or(|bounds| bounds.time != time));
    Ok(Band { time, lower, upper })
}

/// Whether a join that is not yet optimized bounds one side's event time by the other's.
pub fn has_time_bounds(join: &Join) -> bool {
    extract(join, &mut conjuncts(join.conditions.clone()), Span::empty()).is_ok()
}

/// Whether a condition over a relation's fields is a time bound of one of its inner joins.
pub fn bounds_a_join(relation: &Relation, condition: &Expr) -> bool {
    let Source::Join(join) = &relation.source else {
        return false;
    };
    let source_column = |field: usize| relation.fields[field].expr.as_column();
    if condition.columns().into_iter().any(|field| source_column(field).is_none()) {
        return false;
    }
    let condition = condition.substitute(&|field, _| relation.fields[field].expr.clone());
    match (0..2).find(|&side| join.reads_only(side, &condition)) {
        Some(1) if join.marks => false,
        Some(side) => bounds_a_join(&join.inputs[side], &join.localize(&condition)),
        None => {
            matches!(join.pairing, Pairing::Within(_))
                && !join.marks
                && bounds(join, &condition).is_some()
        }
    }
}

impl Bounds {
    fn and(self, other: Self) -> Self {
        Self {
            time: self.time,
            lower: self.lower.max(other.lower),
            upper: self.upper.into_iter().chain(other.upper).min(),
        }
    }

    /// What these bounds imply for another pair, given how earlier joins tie times together.
    fn carried_to(self, time: [usize; 2], join: &Join) -> Self {
        let ([left, right], [from_left, from_right]) = (&join.inputs, self.time);
        let least = right.least_gap(time[1], from_right) + left.least_gap(from_left, time[0]);
        let most = -right.least_gap(from_right, time[1]) - left.least_gap(time[0], from_left);
        Self {
            time,
            lower: self.lower.map(|lower| lower + least),
            upper: self.upper.map(|upper| upper + most),
        }
    }
}

/// The bounds that a condition states, if it says nothing else.
fn bounds(join: &Join, condition: &Expr) -> Option<Bounds> {
    let ExprKind::Compare(op, a, b) = &condition.kind else {
        return None;
    };
    match (absolute(a), op) {
        (Some((positive, negative)), Comparison::Less | Comparison::LessOrEqual) => {
            exact_literal(b)?;
            Some(comparison(join, *op, positive, b)?.and(comparison(join, *op, negative, b)?))
        }
        _ => comparison(join, *op, a, b),
    }
}

/// `x` and `-x`, if the expression is `ABS(x)`.
fn absolute(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Case(branches, x) = &expr.kind else {
        return None;
    };
    let [(_, negated)] = branches.as_slice() else {
        return None;
    };
    (typing::abs((**x).clone())? == *expr).then_some((x, negated))
}

fn comparison(join: &Join, op: Comparison, a: &Expr, b: &Expr) -> Option<Bounds> {
    let Difference { time, op, bound } = Difference::of(join, op, a, b)?;
    let (lower, upper) = match op {
        Comparison::Equal => (Some(bound), Some(bound)),
        Comparison::Less => (None, Some(bound - 1)),
        Comparison::LessOrEqual => (None, Some(bound)),
        Comparison::Greater => (Some(bound + 1), None),
        Comparison::GreaterOrEqual => (Some(bound), None),
        Comparison::NotEqual => return None,
    };
    let event_times = (0..2).all(|side| join.inputs[side].is_event_time(time[side]));
    event_times.then_some(Bounds { time, lower, upper })
}

fn names(join: &Join, time: [usize; 2]) -> [String; 2] {
    [0, 1].map(|side| join.inputs[side].fields[time[side]].path())
}

/// The refusal of a join that would keep its rows for ever, with the bound to add.
fn unbounded(join: &Join, stated: Option<&Bounds>, span: Span) -> QueryError {
    let time = match (stated, event_time(join, 0, span), event_time(join, 1, span)) {
        (Some(stated), ..) => stated.time,
        (_, Ok(left), Ok(right)) => [left, right],
        (_, Err(error), _) | (_, _, Err(error)) => return error,
    };
    let [left, right] = names(join, time);
    let minute = "INTERVAL '1' MINUTE";
    let (missing, bound) = match stated.map(|stated| stated.lower) {
        None => ("time bounds", format!("BETWEEN {left} - {minute} AND {left} + {minute}")),
        Some(Some(_)) => ("upper time bound", format!("<= {left} + {minute}")),
        Some(None) => ("lower time bound", format!(">= {left} - {minute}")),
    };
    let clause = if join.outer == [false; 2] { "ON or WHERE" } else { "ON" };
    let or_table = stated.is_none() && join.inputs.iter().any(Relation::is_finite);
    let or_table =
        if or_table { ", or make one side a table by removing its WATERMARK" } else { "" };
    QueryError::new(span, format!("the join has no {missing}, so it would keep rows for ever"))
        .help(format!("add to {clause} a condition such as `{right} {bound}`{or_table}"))
}

/// An event time of one side.
fn event_time(join: &Join, side: usize, span: Span) -> Result<usize> {
    let input = &join.inputs[side];
    let is_time = |&field: &usize| input.fields[field].expr.data_type == DataType::Timestamp;
    let mut times = (0..input.fields.len()).filter(is_time);
    input.best_event_time(times.clone()).ok_or_else(|| {
        let help = times.next().and_then(|field| input.why_not_event_time(field));
        let side = ["left", "right"][side];
        QueryError::new(
            span,
            format!("the {side} side of the join has no event time to bound it by"),
        )
        .help(help.unwrap_or("give it a TIMESTAMP column that has a WATERMARK clause".into()))
    })
}
