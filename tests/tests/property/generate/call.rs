//! Aggregate calls.

use super::dice::Dice;
use super::scope::{Scope, is_reproducible};
use super::{condition, number};
use crate::tree::Function::{self, Avg, Count, FirstValue, LastValue, Max, Min, Sum};
use crate::tree::{Call, Expr};
use crate::value::Type;

/// One of those that the fabric has accumulators for.
pub fn basic(dice: &mut Dice, scope: &Scope) -> Call {
    if dice.chance(15) {
        return Call::new(Count, None, Type::BIGINT);
    }
    let function = dice.pick(&[Count, Sum, Sum, Sum, Min, Max, Avg]);
    typed(function, argument(dice, scope, matches!(function, Sum | Avg)))
}

/// Any call but `FIRST_VALUE` and `LAST_VALUE`.
pub fn orderless(dice: &mut Dice, scope: &Scope) -> Call {
    let call = match dice.percentile() {
        ..20 => distinct(dice, scope),
        20..50 => statistic(dice, scope),
        _ => None,
    };
    let call = call.unwrap_or_else(|| basic(dice, scope));
    Call { filter: dice.chance(20).then(|| condition::test(dice, scope)), ..call }
}

pub fn any(dice: &mut Dice, scope: &Scope) -> Call {
    match dice.chance(20) {
        true => typed(dice.pick(&[FirstValue, LastValue]), scope.read(scope.any_column(dice))),
        false => orderless(dice, scope),
    }
}

/// One that cannot fail, whichever rows it is given.
pub fn safe(dice: &mut Dice, scope: &Scope) -> Option<Call> {
    let argument = scope.read(scope.mild_column(dice)?);
    Some(typed(dice.pick(&[Count, Sum, Min, Max, Avg]), argument))
}

fn distinct(dice: &mut Dice, scope: &Scope) -> Option<Call> {
    let function = dice.pick(&[Count, Sum, Avg]);
    let argument = match function {
        Count => scope.read(scope.column(dice, is_reproducible)?),
        _ => argument(dice, scope, true),
    };
    Some(Call { is_distinct: true, ..typed(function, argument) })
}

fn statistic(dice: &mut Dice, scope: &Scope) -> Option<Call> {
    let percent = dice.pick(&[0, 10, 25, 50, 50, 95, 100]);
    let function = match dice.chance(50) {
        true => Function::Spread { is_sample: dice.chance(50), is_root: dice.chance(50) },
        false => Function::Percentile { percent, interpolates: dice.chance(50) },
    };
    let column = match function.is_approximate() {
        true => scope.mild_column(dice)?,
        false => scope.any_column(dice),
    };
    Some(typed(function, scope.read(column)))
}

fn typed(function: Function, (argument, of): (Expr, Type)) -> Call {
    let gives = match (function, of) {
        (Count, _) | (Sum, Type::Integer { .. }) => Type::BIGINT,
        (Sum, Type::Decimal { scale, .. }) => Type::widest_decimal(scale),
        _ if function == Avg || function.is_approximate() => Type::Double,
        _ => of,
    };
    Call::new(function, Some(argument), gives)
}

fn argument(dice: &mut Dice, scope: &Scope, is_summed: bool) -> (Expr, Type) {
    if dice.chance(20) {
        let column = scope.any_column(dice);
        if !is_summed || scope.columns[column].of == Type::Double && scope.sums_exactly(column) {
            return scope.read(column);
        }
    }
    let depth = u32::from(dice.chance(15));
    number::exact(dice, scope, depth)
}
