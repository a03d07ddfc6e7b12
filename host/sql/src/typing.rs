//! The types of expressions, and the conversions that make operands alike.
//!
//! A function that gives `None` has found types that do not go together. The caller knows where.

use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind, Value};

use DataType::{BigInt, Boolean, Decimal, Double, Interval, Timestamp, Varchar};

/// A bare `NULL`. It takes whatever type its place needs, and is `BOOLEAN` if none does.
pub fn null() -> Expr {
    Expr::literal(Value::Null, Boolean)
}

/// A literal of an exact type, from its stored value.
pub fn exact(value: impl Into<i128>, data_type: DataType) -> Expr {
    Expr::literal(Value::Exact(value.into()), data_type)
}

pub fn truth(value: bool) -> Expr {
    exact(value, Boolean)
}

pub fn predicate(kind: ExprKind) -> Expr {
    Expr { kind, data_type: Boolean }
}

pub fn not(operand: Expr) -> Expr {
    predicate(ExprKind::Not(operand.into()))
}

pub fn is_null(operand: Expr) -> Expr {
    predicate(ExprKind::IsNull(operand.into()))
}

/// The stored value of an exact literal.
pub fn exact_literal(expr: &Expr) -> Option<i128> {
    match expr.kind {
        ExprKind::Literal(Value::Exact(value)) => Some(value),
        _ => None,
    }
}

pub fn is_exact_number(data_type: DataType) -> bool {
    data_type.is_integer() || matches!(data_type, Decimal { .. })
}

pub fn is_number(data_type: DataType) -> bool {
    is_exact_number(data_type) || data_type == Double
}

/// The decimal type with this many digits before and after the point, as far as 38 go.
pub fn decimal(whole: u8, scale: u8) -> DataType {
    Decimal { precision: (whole + scale).clamp(1, DataType::MAX_PRECISION), scale }
}

pub fn digits(value: i128) -> u8 {
    value.unsigned_abs().checked_ilog10().map_or(0, |log| log as u8 + 1)
}

/// The most digits that an exact number has before its point.
fn whole_digits(expr: &Expr) -> u8 {
    let greatest = exact_literal(expr).or(expr.data_type.range().map(|range| *range.end()));
    greatest.map_or(0, digits).saturating_sub(expr.data_type.scale())
}

/// Whether `CAST` converts between these types.
pub fn castable(from: DataType, to: DataType) -> bool {
    match (from, to) {
        (Varchar, _) | (_, Varchar) => true,
        (Boolean, other) | (other, Boolean) if other.is_integer() => true,
        _ => from == to || is_number(from) && is_number(to),
    }
}

pub fn cast(expr: Expr, data_type: DataType) -> Expr {
    if expr.data_type == data_type {
        return expr;
    }
    if expr.kind == ExprKind::Literal(Value::Null) {
        return Expr::literal(Value::Null, data_type);
    }
    fold(Expr { kind: ExprKind::Cast(expr.into()), data_type })
}

/// Computes an operator whose operands are literals. One that fails is left to fail on a row.
pub fn fold(expr: Expr) -> Expr {
    let is_literal = |operand: &Expr| matches!(operand.kind, ExprKind::Literal(_));
    let foldable = expr.as_column().is_none() && expr.operands().into_iter().all(is_literal);
    match foldable.then(|| expr.constant()).flatten() {
        Some(value) => Expr::literal(value, expr.data_type),
        None => expr,
    }
}

/// The type that holds the values of all of these, for `CASE` and `UNION ALL`.
pub fn common_type<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Option<DataType> {
    let typed: Vec<&Expr> = exprs.into_iter().filter(|expr| **expr != null()).collect();
    let types = || typed.iter().map(|expr| expr.data_type);
    let first = types().next().unwrap_or(Boolean);
    if types().all(|other| other == first) {
        Some(first)
    } else if types().all(DataType::is_integer) {
        types().max_by_key(|integer| integer.range().map(|range| *range.end()))
    } else if types().all(is_exact_number) {
        let whole = typed.iter().map(|expr| whole_digits(expr)).max()?;
        Some(decimal(whole, types().map(DataType::scale).max()?))
    } else {
        types().all(is_number).then_some(Double)
    }
}

/// `CASE`, with its values brought to their [`common_type`].
pub fn case(branches: Vec<(Expr, Expr)>, otherwise: Expr, data_type: DataType) -> Expr {
    if branches.is_empty() {
        return cast(otherwise, data_type);
    }
    let branches = branches.into_iter().map(|(when, then)| (when, cast(then, data_type)));
    let kind = ExprKind::Case(branches.collect(), cast(otherwise, data_type).into());
    Expr { kind, data_type }
}

pub fn compare(op: Comparison, a: Expr, b: Expr) -> Option<Expr> {
    let data_type = common_type([&a, &b])?;
    let [a, b] = [a, b].map(|operand| alike(operand, data_type).into());
    Some(predicate(ExprKind::Compare(op, a, b)))
}

/// Converts an operand no more than it takes to be alike with values of a type.
fn alike(expr: Expr, like: DataType) -> Expr {
    if !is_exact_number(expr.data_type) || !is_exact_number(like) {
        cast(expr, like)
    } else if expr.data_type.scale() == like.scale() {
        expr
    } else {
        let rescaled = decimal(whole_digits(&expr), like.scale());
        cast(expr, rescaled)
    }
}

pub fn arithmetic(op: Arithmetic, a: Expr, b: Expr) -> Option<Expr> {
    use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
    let beside = |other: &Expr| match other.data_type {
        Timestamp => Interval,
        Interval if op != Multiply => Interval,
        number if is_number(number) => number,
        _ => BigInt,
    };
    let a = if a == null() { cast(a, beside(&b)) } else { a };
    let b = if b == null() { cast(b, beside(&a)) } else { b };
    let data_type = match (a.data_type, op, b.data_type) {
        (Timestamp, Add | Subtract, Interval) | (Interval, Add, Timestamp) => Timestamp,
        (Timestamp, Subtract, Timestamp) | (Interval, Add | Subtract | Remainder, Interval) => {
            Interval
        }
        (Interval, Multiply | Divide, n) | (n, Multiply, Interval) if n.is_integer() => Interval,
        (Interval, Divide, Interval) => {
            return Some(in_doubles(op, cast(a, BigInt), cast(b, BigInt)));
        }
        (x, _, y) if x.is_integer() && y.is_integer() => BigInt,
        (x, _, y) if is_exact_number(x) && is_exact_number(y) => return in_decimals(op, a, b),
        (x, _, y) if is_number(x) && is_number(y) => return Some(in_doubles(op, a, b)),
        _ => return None,
    };
    Some(apply(op, a, b, data_type))
}

fn in_doubles(op: Arithmetic, a: Expr, b: Expr) -> Expr {
    apply(op, cast(a, Double), cast(b, Double), Double)
}

fn in_decimals(op: Arithmetic, a: Expr, b: Expr) -> Option<Expr> {
    let (a_whole, b_whole) = (whole_digits(&a), whole_digits(&b));
    let (a_scale, b_scale) = (a.data_type.scale(), b.data_type.scale());
    let whole = match op {
        Arithmetic::Divide => return Some(in_doubles(op, a, b)),
        Arithmetic::Multiply if a_scale + b_scale > DataType::MAX_PRECISION => return None,
        Arithmetic::Multiply => {
            return Some(apply(op, a, b, decimal(a_whole + b_whole, a_scale + b_scale)));
        }
        Arithmetic::Add | Arithmetic::Subtract => a_whole.max(b_whole) + 1,
        Arithmetic::Remainder => a_whole.min(b_whole),
    };
    let data_type = decimal(whole, a_scale.max(b_scale));
    Some(apply(op, alike(a, data_type), alike(b, data_type), data_type))
}

fn apply(op: Arithmetic, a: Expr, b: Expr, data_type: DataType) -> Expr {
    fold(Expr { kind: ExprKind::Arithmetic(op, a.into(), b.into()), data_type })
}

/// The zero of a type that has a sign.
pub fn zero(data_type: DataType) -> Option<Expr> {
    let value = if data_type == Double { Value::Float(0.0) } else { Value::Exact(0) };
    (is_number(data_type) || data_type == Interval).then(|| Expr::literal(value, data_type))
}

pub fn negate(expr: Expr) -> Option<Expr> {
    if expr == null() {
        return Some(cast(expr, BigInt));
    }
    let data_type = if expr.data_type.is_integer() { BigInt } else { expr.data_type };
    Some(apply(Arithmetic::Subtract, zero(data_type)?, expr, data_type))
}

/// `ABS`, as a `CASE` that holds its operand three times.
pub fn abs(expr: Expr) -> Option<Expr> {
    let expr = if expr == null() { cast(expr, BigInt) } else { expr };
    let is_negative = compare(Comparison::Less, expr.clone(), zero(expr.data_type)?)?;
    let negated = negate(expr.clone())?;
    let data_type = negated.data_type;
    Some(case(vec![(is_negative, negated)], expr, data_type))
}
