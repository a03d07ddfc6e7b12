//! Expressions that compute: mostly what the fabric's cells do, and some of what they cannot.

use super::condition;
use super::dice::Dice;
use super::scope::Scope;
use crate::tree::{Arithmetic, Expr};
use crate::value::{Type, Value};

/// Any computed column.
pub fn computed(dice: &mut Dice, scope: &Scope) -> (Expr, Type) {
    let depth = dice.pick(&[1, 1, 1, 2, 2, 3]);
    match dice.percentile() {
        ..4 => (condition::test(dice, scope), Type::Boolean),
        4..8 => (Expr::Cast(exact(dice, scope, depth - 1).0.into(), Type::Double), Type::Double),
        8..13 => quotient(dice, scope),
        _ => exact(dice, scope, depth),
    }
}

/// An integer or a decimal, with up to `depth` levels of operators.
pub fn exact(dice: &mut Dice, scope: &Scope, depth: u32) -> (Expr, Type) {
    if depth == 0 {
        let integers_only = dice.chance(40);
        let column =
            scope.column(dice, |c| if integers_only { c.of.is_integer() } else { c.of.is_exact() });
        return column.map_or_else(|| constant(dice), |column| scope.read(column));
    }
    let first = exact(dice, scope, depth - 1);
    match dice.percentile() {
        ..10 => cast(dice, first),
        10..17 => case(dice, scope, first),
        _ => {
            let second = operand(dice, scope, depth - 1);
            let (a, b) = if dice.chance(75) { (first, second) } else { (second, first) };
            combine(dice, a, b)
        }
    }
}

/// A division, whose divisor may be zero.
pub fn quotient(dice: &mut Dice, scope: &Scope) -> (Expr, Type) {
    let ((a, a_type), (b, b_type)) = (exact(dice, scope, 0), operand(dice, scope, 0));
    let gives =
        if a_type.is_integer() && b_type.is_integer() { Type::BIGINT } else { Type::Double };
    (a.arithmetic(Arithmetic::Divide, b), gives)
}

fn operand(dice: &mut Dice, scope: &Scope, deepest: u32) -> (Expr, Type) {
    let depth = dice.within(0..=deepest);
    if dice.chance(45) { constant(dice) } else { exact(dice, scope, depth) }
}

fn constant(dice: &mut Dice) -> (Expr, Type) {
    let digits = match dice.percentile() {
        ..90 => dice.pick(&[-7, -1, 0, 1, 2, 3, 10, 65, 1609]),
        _ => dice.pick(&[(1 << 31) - 1, 1 << 31, -1 << 31, 1 << 40]),
    };
    let of = if dice.chance(75) { Type::BIGINT } else { Type::widest_decimal(dice.within(1..=3)) };
    (Expr::Literal(of.holding(digits)), of)
}

fn combine(dice: &mut Dice, (a, a_type): (Expr, Type), (b, b_type): (Expr, Type)) -> (Expr, Type) {
    let product_scale = a_type.scale() + b_type.scale();
    let (how, scale) = match dice.percentile() {
        ..40 if product_scale <= 12 => (Arithmetic::Multiply, product_scale),
        ..70 => (Arithmetic::Add, a_type.scale().max(b_type.scale())),
        _ => (Arithmetic::Subtract, a_type.scale().max(b_type.scale())),
    };
    let are_integers = a_type.is_integer() && b_type.is_integer();
    (a.arithmetic(how, b), if are_integers { Type::BIGINT } else { Type::widest_decimal(scale) })
}

fn cast(dice: &mut Dice, (expr, _): (Expr, Type)) -> (Expr, Type) {
    let to = match dice.chance(50) {
        true => Type::Integer { bits: dice.pick(&[16, 32, 32, 64, 64, 64]) },
        false => Type::Decimal { precision: dice.pick(&[9, 18, 30]), scale: dice.within(0..=4) },
    };
    (Expr::Cast(expr.into(), to), to)
}

fn case(dice: &mut Dice, scope: &Scope, (then, then_type): (Expr, Type)) -> (Expr, Type) {
    let (otherwise, otherwise_type) = match dice.chance(20) {
        true => (Expr::Literal(Value::Null), then_type),
        false => operand(dice, scope, 1),
    };
    let (when, gives) = (condition::test(dice, scope).into(), then_type.common(otherwise_type));
    (Expr::Case { when, then: then.into(), otherwise: otherwise.into(), gives }, gives)
}
