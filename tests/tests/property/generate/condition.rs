//! Conditions that keep some rows and reject others.

use super::dice::Dice;
use super::number;
use super::scope::Scope;
use crate::naive;
use crate::tree::Comparison::{self, AtLeast, AtMost, Equal, Greater, Less, Unequal};
use crate::tree::Expr;
use crate::value::{Type, Value};

pub const COMPARISONS: [Comparison; 6] = [Equal, Unequal, Less, AtMost, Greater, AtLeast];

/// A few conjuncts, or now and then more than the fabric has tests.
pub fn conjuncts(dice: &mut Dice, scope: &Scope) -> Vec<Expr> {
    let count = dice.pick(&[1, 1, 1, 1, 2, 2, 2, 3, 4, 11]);
    (0..count).map(|_| lenient(dice, scope, count)).collect()
}

/// The most lenient of several conditions, so that a long conjunction still keeps rows.
fn lenient(dice: &mut Dice, scope: &Scope, candidates: usize) -> Expr {
    let kept = |condition: &Expr| {
        let sample = scope.rows.iter().step_by(scope.rows.len() / 16 + 1);
        sample.filter(|row| naive::value(condition, row) == Value::Boolean(true)).count()
    };
    let drawn = (0..candidates).map(|_| {
        let depth = dice.pick(&[0, 0, 0, 1, 1, 2]);
        condition(dice, scope, depth)
    });
    drawn.max_by_key(kept).expect("there is a candidate")
}

pub fn condition(dice: &mut Dice, scope: &Scope, depth: u32) -> Expr {
    if depth == 0 {
        return test(dice, scope);
    }
    let first = condition(dice, scope, depth - 1).into();
    match dice.percentile() {
        ..30 => Expr::Not(first),
        30..50 => Expr::And(first, condition(dice, scope, depth - 1).into()),
        _ => Expr::Or(first, condition(dice, scope, depth - 1).into()),
    }
}

/// A condition with no `AND` or `OR`.
pub fn test(dice: &mut Dice, scope: &Scope) -> Expr {
    let (subject, of) = match dice.percentile() {
        ..15 => number::exact(dice, scope, 1),
        15..20 => number::quotient(dice, scope),
        _ => scope.read(scope.any_column(dice)),
    };
    let literal = |dice: &mut Dice| scope.literal(dice, &subject, of);
    let how = dice.pick(&COMPARISONS);
    match dice.percentile() {
        ..4 => Expr::IsNull(subject.into()),
        4..10 => Expr::Not(Expr::IsNull(subject.into()).into()),
        10..70 if of == Type::Boolean => subject,
        10..22 => {
            let mut ends = [literal(dice), literal(dice)];
            ends.sort_by(Value::compare);
            let [low, high] = ends.map(|end| Expr::Literal(end).into());
            Expr::Between(subject.into(), low, high)
        }
        22..34 => {
            let mut values = dice.several(&[1, 2, 3, 4, 12], literal);
            values.extend(dice.chance(10).then_some(Value::Null));
            Expr::In(subject.into(), values)
        }
        34..52 if of != Type::Double => {
            let other = scope.column(dice, |c| c.of == of || c.of.is_exact() && of.is_exact());
            let other = other.map_or_else(|| Expr::Literal(literal(dice)), Expr::Column);
            subject.compare(how, other)
        }
        52..60 => Expr::Literal(literal(dice)).compare(how, subject),
        _ => {
            let value = Expr::Literal(literal(dice));
            let is_text_match = of == Type::Text && dice.chance(70);
            subject.compare(if is_text_match { dice.pick(&[Equal, Unequal]) } else { how }, value)
        }
    }
}
