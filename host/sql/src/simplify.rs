//! Brings expressions to the plain forms that the offload compiler recognises.

use symbiote_model::number::power_of_ten;
use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind};

use crate::typing::{
    decimal, digits, exact, exact_literal, fold, is_exact_number, not, predicate, truth,
};

/// The simplified conjuncts of some conditions, without those that are always true.
pub fn conjuncts(conditions: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    // One that is always false does not swallow the rest: they may be a join's time bounds.
    let split = |condition: Expr| match condition.kind {
        ExprKind::And(all) => conjuncts(all),
        _ => match simplify(condition) {
            Expr { kind: ExprKind::And(all), .. } => all,
            always if always == truth(true) => vec![],
            other => vec![other],
        },
    };
    conditions.into_iter().flat_map(split).collect()
}

/// An expression of the same type and value, which fails on no more rows.
pub fn simplify(mut expr: Expr) -> Expr {
    for operand in expr.operands_mut() {
        *operand = simplify(std::mem::replace(operand, truth(true)));
    }
    let Expr { kind, data_type } = fold(expr);
    match kind {
        ExprKind::And(operands) => connect(true, operands),
        ExprKind::Or(operands) => connect(false, operands),
        ExprKind::Not(operand) => negate(*operand),
        ExprKind::Compare(op, a, b) => compare(op, unwiden(*a), unwiden(*b)),
        ExprKind::Arithmetic(op, a, b) => {
            let kind = ExprKind::Arithmetic(op, unwiden(*a).into(), unwiden(*b).into());
            Expr { kind, data_type }
        }
        kind => Expr { kind, data_type },
    }
}

/// A flat `AND` if `neutral` is true, and a flat `OR` if it is false.
fn connect(neutral: bool, operands: Vec<Expr>) -> Expr {
    let mut flat = Vec::new();
    for operand in operands {
        match operand.kind {
            ExprKind::And(inner) if neutral => flat.extend(inner),
            ExprKind::Or(inner) if !neutral => flat.extend(inner),
            _ if operand == truth(neutral) => {}
            _ if operand == truth(!neutral) => return operand,
            _ => flat.push(operand),
        }
    }
    match flat.len() {
        0 | 1 => flat.pop().unwrap_or(truth(neutral)),
        _ if neutral => predicate(ExprKind::And(flat)),
        _ => predicate(ExprKind::Or(flat)),
    }
}

/// `NOT`, moved inward so that it hides no conjunct or comparison.
fn negate(expr: Expr) -> Expr {
    match expr.kind {
        ExprKind::Not(operand) => *operand,
        ExprKind::And(all) => connect(false, all.into_iter().map(negate).collect()),
        ExprKind::Or(any) => connect(true, any.into_iter().map(negate).collect()),
        ExprKind::Compare(op, a, b) => predicate(ExprKind::Compare(op.negated(), a, b)),
        _ => fold(not(expr)),
    }
}

/// The operand of a cast between exact numbers that loses nothing, and the digits of scale added.
///
/// A cast to 38 digits counts even if it could overflow: it stands for a wider type that we lack.
fn widening(expr: &Expr) -> Option<(&Expr, u8)> {
    let ExprKind::Cast(operand) = &expr.kind else {
        return None;
    };
    let (from, to) = (operand.data_type, expr.data_type);
    let added = to.scale().checked_sub(from.scale())?;
    let holds = |value: i128| {
        let scaled = value.checked_mul(power_of_ten(added));
        scaled.zip(to.range()).is_some_and(|(scaled, range)| range.contains(&scaled))
    };
    let lossless = to == decimal(DataType::MAX_PRECISION, to.scale())
        || from.range().is_some_and(|range| holds(*range.start()) && holds(*range.end()));
    (is_exact_number(from) && is_exact_number(to) && lossless).then_some((operand, added))
}

/// Drops casts that leave the stored value as it is: such operands are alike already.
pub fn unwiden(expr: Expr) -> Expr {
    match (matches!(widening(&expr), Some((_, 0))), expr.kind) {
        (true, ExprKind::Cast(operand)) => unwiden(*operand),
        (_, kind) => Expr { kind, ..expr },
    }
}

/// A comparison with any literal on the right, and in the terms of the other operand.
fn compare(op: Comparison, a: Expr, b: Expr) -> Expr {
    let is_literal = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(_));
    if is_literal(&a) && !is_literal(&b) {
        return compare(op.mirrored(), b, a);
    }
    let Some(value) = exact_literal(&b).filter(|_| is_exact_number(a.data_type)) else {
        return predicate(ExprKind::Compare(op, a.into(), b.into()));
    };
    if let Some((operand, added)) = widening(&a)
        && let Some((op, value)) = divide_bound(op, value, power_of_ten(added))
    {
        return compare(op, unwiden(operand.clone()), literal_beside(value, operand));
    }
    if let Some(x) = operand_of_abs(&a)
        && !matches!(op, Comparison::Equal | Comparison::NotEqual)
    {
        let ends = [(op.mirrored(), -value), (op, value)];
        let ends = ends.map(|(op, end)| compare(op, x.clone(), literal_beside(end, x)));
        return connect(matches!(op, Comparison::Less | Comparison::LessOrEqual), ends.into());
    }
    let literal = literal_beside(value, &a);
    predicate(ExprKind::Compare(op, a.into(), literal.into()))
}

/// `x`, if the expression is the simplified `CASE` that stands for `ABS(x)`.
fn operand_of_abs(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Case(branches, otherwise) = &expr.kind else { return None };
    let [(when, then)] = branches.as_slice() else { return None };
    let ExprKind::Compare(Comparison::Less, x, zero) = &when.kind else { return None };
    let negated = unwiden(then.clone());
    let ExprKind::Arithmetic(Arithmetic::Subtract, from, y) = &negated.kind else { return None };
    let are_zero = [zero, from].iter().all(|it| exact_literal(it) == Some(0));
    (are_zero && x == y && **x == unwiden((**otherwise).clone())).then_some(x)
}

/// `x * unit op value` as a comparison of the integer `x`, if there is one.
fn divide_bound(op: Comparison, value: i128, unit: i128) -> Option<(Comparison, i128)> {
    let op = match op {
        _ if value % unit == 0 => op,
        Comparison::Less | Comparison::LessOrEqual => Comparison::LessOrEqual,
        Comparison::Greater | Comparison::GreaterOrEqual => Comparison::Greater,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    Some((op, value.div_euclid(unit)))
}

/// A literal at the scale of an expression, and of its very type if that holds the value.
fn literal_beside(value: i128, other: &Expr) -> Expr {
    let scale = other.data_type.scale();
    let data_type = match other.data_type.range() {
        Some(range) if range.contains(&value) => other.data_type,
        _ => decimal(digits(value).saturating_sub(scale), scale),
    };
    exact(value, data_type)
}
