//! Random expressions over integers, and their meaning one row at a time.

use rand::Rng;
use rand::seq::IndexedRandom;
use symbiote_model::DataType::{BigInt, Boolean, Int, TinyInt};
use symbiote_model::function::{Function, Rounding};
use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind, Value};

pub const COLUMNS: [DataType; 3] = [TinyInt, Int, BigInt];
const FLOOR_TO_TENS: Function = Function::Round(Rounding::Floor, -1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failed;

pub fn random_value(rng: &mut impl Rng, data_type: DataType) -> Value {
    let (least, most) = data_type.range().unwrap().into_inner();
    let value = [None, Some(least), Some(most), Some(-1), Some(0), Some(1), Some(2), Some(-7)];
    value.choose(rng).unwrap().map_or(Value::Null, Value::Exact)
}

pub fn random_number(rng: &mut impl Rng, depth: u32) -> Expr {
    use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
    let choice = rng.random_range(0..if depth == 0 { 3 } else { 9 });
    let column = rng.random_range(0..COLUMNS.len());
    let op = *[Add, Subtract, Multiply, Divide, Remainder].choose(rng).unwrap();
    let operand = |rng: &mut _| Box::new(random_number(rng, depth - 1));
    let (kind, data_type) = match choice {
        0 => (ExprKind::Literal(random_value(rng, Int)), Int),
        1 | 2 => (ExprKind::Column(column), COLUMNS[column]),
        3 => (ExprKind::Cast(operand(rng)), COLUMNS[column]),
        4 => {
            let when = random_condition(rng, depth - 1);
            let [then, otherwise] =
                [(); 2].map(|()| Expr { kind: ExprKind::Cast(operand(rng)), data_type: BigInt });
            (ExprKind::Case(vec![(when, then)], otherwise.into()), BigInt)
        }
        5 => (ExprKind::Call(FLOOR_TO_TENS, vec![*operand(rng)]), BigInt),
        _ => (ExprKind::Arithmetic(op, operand(rng), operand(rng)), BigInt),
    };
    Expr { kind, data_type }
}

pub fn random_condition(rng: &mut impl Rng, depth: u32) -> Expr {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let op = *[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual].choose(rng).unwrap();
    let number = |rng: &mut _| Box::new(random_number(rng, depth));
    let condition = |rng: &mut _| random_condition(rng, depth - 1);
    let kind = match rng.random_range(0..if depth == 0 { 3 } else { 6 }) {
        0 => ExprKind::IsNull(number(rng)),
        1 | 2 => ExprKind::Compare(op, number(rng), number(rng)),
        3 => ExprKind::Not(condition(rng).into()),
        4 => ExprKind::And(vec![condition(rng), condition(rng)]),
        _ => ExprKind::Or(vec![condition(rng), condition(rng)]),
    };
    Expr { kind, data_type: Boolean }
}

pub fn evaluate(expr: &Expr, row: &[Value]) -> Result<Option<i128>, Failed> {
    let exact = |value: &Value| match value {
        Value::Exact(value) => Some(*value),
        _ => None,
    };
    let both = |a, b| Ok(evaluate(a, row)?.zip(evaluate(b, row)?));
    let value = match &expr.kind {
        ExprKind::Column(index) => exact(&row[*index]),
        ExprKind::Literal(value) => exact(value),
        ExprKind::Arithmetic(op, a, b) => both(a, b)?.map(|pair| compute(*op, pair)).transpose()?,
        ExprKind::Compare(op, a, b) => both(a, b)?.map(|pair| compare(*op, pair).into()),
        ExprKind::And(all) => connect(0, all, row)?,
        ExprKind::Or(all) => connect(1, all, row)?,
        ExprKind::Not(a) => evaluate(a, row)?.map(|value| 1 - value),
        ExprKind::IsNull(a) => Some(evaluate(a, row)?.is_none().into()),
        ExprKind::Cast(a) => evaluate(a, row)?,
        ExprKind::Call(_, all) => evaluate(&all[0], row)?.map(|it| it - it.rem_euclid(10)),
        ExprKind::Case(branches, otherwise) => {
            for (when, then) in branches {
                if evaluate(when, row)? == Some(1) {
                    return evaluate(then, row);
                }
            }
            evaluate(otherwise, row)?
        }
    };
    let fits = value.is_none_or(|value| expr.data_type.range().unwrap().contains(&value));
    fits.then_some(value).ok_or(Failed)
}

fn compute(op: Arithmetic, (a, b): (i128, i128)) -> Result<i128, Failed> {
    match op {
        Arithmetic::Add => Ok(a + b),
        Arithmetic::Subtract => Ok(a - b),
        Arithmetic::Multiply => Ok(a * b),
        Arithmetic::Divide => a.checked_div(b).ok_or(Failed),
        Arithmetic::Remainder => a.checked_rem(b).ok_or(Failed),
    }
}

fn compare(op: Comparison, (a, b): (i128, i128)) -> bool {
    match op {
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::LessOrEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterOrEqual => a >= b,
    }
}

fn connect(decisive: i128, all: &[Expr], row: &[Value]) -> Result<Option<i128>, Failed> {
    let values: Vec<_> = all.iter().map(|expr| evaluate(expr, row)).collect();
    let strongest = [Ok(Some(decisive)), Err(Failed), Ok(None)];
    let found = strongest.into_iter().find(|value| values.contains(value));
    found.unwrap_or(Ok(Some(1 - decisive)))
}
