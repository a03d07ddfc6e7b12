//! Expressions and conditions, a row at a time, in three-valued logic.

use super::{Row, number};
use crate::tree::{Comparison, Expr};
use crate::value::Value;

/// A condition, split at each outermost `AND` and `BETWEEN`.
pub struct Conjunction(Vec<Expr>);

impl Conjunction {
    pub fn new(conjuncts: &[Expr]) -> Self {
        Self(conjuncts.iter().cloned().flat_map(split).collect())
    }
}

fn split(condition: Expr) -> Vec<Expr> {
    match condition {
        Expr::And(a, b) => [split(*a), split(*b)].concat(),
        Expr::Between(a, low, high) => {
            vec![a.clone().compare(Comparison::AtLeast, *low), a.compare(Comparison::AtMost, *high)]
        }
        _ => vec![condition],
    }
}

#[derive(Default)]
pub struct Evaluator {
    /// Whether there was a fault that the contract does not excuse.
    pub met_fault: bool,
}

impl Evaluator {
    /// Gives the row back unless a conjunct rejects it, which excuses the faults of the others.
    pub fn admit(&mut self, condition: &Conjunction, mut row: Row) -> Option<Row> {
        let (mut met_fault, mut rejected) = (false, false);
        for conjunct in &condition.0 {
            let mut alone = Self::default();
            match alone.value(conjunct, &row.values) {
                Value::Boolean(true) => {}
                Value::Fault => row.tainted = true,
                _ if alone.met_fault => rejected = true,
                _ => return None,
            }
            met_fault |= alone.met_fault;
        }
        self.met_fault |= met_fault;
        (!rejected).then_some(row)
    }

    pub fn value(&mut self, expr: &Expr, row: &[Value]) -> Value {
        let mut of = |part: &Expr| self.value(part, row);
        let value = match expr {
            Expr::Column(column) => row[*column].clone(),
            Expr::Literal(value) => value.clone(),
            Expr::Arithmetic(a, how, b) => number::arithmetic(&of(a), *how, &of(b)),
            Expr::Cast(a, to) => number::cast(&of(a), *to),
            Expr::Case { when, then, otherwise, gives } => match of(when) {
                Value::Fault => Value::Fault,
                Value::Boolean(true) => number::cast(&of(then), *gives),
                _ => number::cast(&of(otherwise), *gives),
            },
            Expr::Compare(a, how, b) => {
                let (a, b) = (of(a), of(b));
                self.met_fault |= may_overflow_beside(&a, &b) || may_overflow_beside(&b, &a);
                compare(&a, *how, &b)
            }
            Expr::Between(a, low, high) => and(
                compare(&of(a), Comparison::AtLeast, &of(low)),
                compare(&of(a), Comparison::AtMost, &of(high)),
            ),
            Expr::In(a, values) => is_in(&of(a), values),
            Expr::IsNull(a) => match of(a) {
                Value::Fault => Value::Fault,
                value => Value::Boolean(value == Value::Null),
            },
            Expr::Not(a) => not(of(a)),
            Expr::And(a, b) => and(of(a), of(b)),
            Expr::Or(a, b) => or(of(a), of(b)),
        };
        self.note(value)
    }

    pub fn note(&mut self, value: Value) -> Value {
        self.met_fault |= matches!(value, Value::Fault);
        value
    }
}

pub fn compare(a: &Value, how: Comparison, b: &Value) -> Value {
    let order = match (a, b) {
        (Value::Fault, _) | (_, Value::Fault) => return Value::Fault,
        (Value::Null, _) | (_, Value::Null) => return Value::Null,
        _ if overflows_beside(a, b) || overflows_beside(b, a) => return Value::Fault,
        _ => a.compare(b),
    };
    Value::Boolean(match how {
        Comparison::Equal => order.is_eq(),
        Comparison::Unequal => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::AtMost => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::AtLeast => order.is_ge(),
    })
}

/// Whether a decimal needs over 38 digits at the scale of another.
fn overflows_beside(a: &Value, b: &Value) -> bool {
    a.exact().zip(b.exact()).is_some_and(|((unscaled, scale), (_, other_scale))| {
        other_scale > scale && unscaled.abs() >= 10_i128.pow(38 - (other_scale - scale))
    })
}

/// A NULL does not tell its scale, to which a very long decimal is brought all the same.
fn may_overflow_beside(a: &Value, b: &Value) -> bool {
    *b == Value::Null && a.exact().is_some_and(|(unscaled, _)| unscaled.abs() >= 10_i128.pow(28))
}

pub fn is_in(value: &Value, list: &[Value]) -> Value {
    list.iter().map(|item| compare(value, Comparison::Equal, item)).fold(Value::Boolean(false), or)
}

pub fn not(a: Value) -> Value {
    if let Value::Boolean(a) = a { Value::Boolean(!a) } else { a }
}

/// NULL outranks a fault, since a planner may make either operand a conjunct of its own.
fn and(a: Value, b: Value) -> Value {
    let ranked = [Value::Boolean(false), Value::Null, Value::Fault];
    ranked.into_iter().find(|value| *value == a || *value == b).unwrap_or(Value::Boolean(true))
}

fn or(a: Value, b: Value) -> Value {
    not(and(not(a), not(b)))
}
