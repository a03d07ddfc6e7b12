//! Window aggregates: `TUMBLE` and `HOP`, with keys and calls.

use super::dice::Dice;
use super::number;
use super::scope::{Scope, is_reproducible};
use crate::tree::{Aggregate, Call, Column, Expr, Function, Role};
use crate::value::Type;

/// An aggregate with no `HAVING` yet. A `lean` one reads few columns, as a fused one must, and
/// has many panes.
pub fn draw(
    dice: &mut Dice,
    tick: i128,
    scope: &Scope,
    lean: bool,
) -> Option<(Aggregate, Vec<Column>)> {
    let time = scope.column(dice, |column| column.role == Role::EventTime)?;
    let slides: &[i128] = if lean { &[1, 2, 5, 30] } else { &[1, 2, 5, 5, 12, 30, 30, 100, 1000] };
    let slide = dice.pick(slides);
    let size = match dice.percentile() {
        ..50 => slide,
        50..68 => slide * dice.within(2..=4),
        68..88 => slide + dice.within(1..=2 * slide),
        _ => dice.within(1..=slide),
    };
    let key_counts: &[usize] = if lean { &[0, 1, 1] } else { &[0, 0, 1, 1, 1, 1, 2, 2, 3, 5] };
    let mut keys: Vec<_> =
        dice.several(key_counts, |d| key(d, scope)).into_iter().flatten().collect();
    keys.sort_unstable();
    keys.dedup();
    let call_counts: &[usize] = if lean { &[1, 2] } else { &[1, 1, 2, 2, 3, 3, 4, 5, 6, 8] };
    let calls = dice.several(call_counts, |dice| call(dice, scope));

    let bounds = [Role::Measure, Role::WindowEnd, Role::EventTime];
    let mut columns = bounds.map(|role| Column { of: Type::Timestamp, role }).to_vec();
    columns.extend(keys.iter().map(|&key| match scope.columns[key] {
        column @ Column { role: Role::Key(_), .. } => column,
        column => Column { role: Role::Measure, ..column },
    }));
    columns.extend(calls.iter().map(|call| Column { of: call.gives, role: Role::Computed }));
    let (slide, size) = (slide * tick, size * tick);
    Some((Aggregate { time, slide, size, keys, calls, having: Vec::new() }, columns))
}

fn key(dice: &mut Dice, scope: &Scope) -> Option<usize> {
    match dice.percentile() {
        ..20 => scope.column(dice, |column| column.of == Type::Text),
        20..75 => scope.column(dice, |column| matches!(column.role, Role::Key(_))),
        _ => scope.column(dice, |c| is_reproducible(c) && c.role != Role::EventTime),
    }
}

fn call(dice: &mut Dice, scope: &Scope) -> Call {
    use Function::{Avg, Count, Max, Min, Sum};
    if dice.chance(15) {
        return Call { function: Count, argument: None, gives: Type::BIGINT };
    }
    let function = dice.pick(&[Count, Sum, Sum, Sum, Min, Max, Avg]);
    let (argument, of) = argument(dice, scope, matches!(function, Sum | Avg));
    let gives = match (function, of) {
        (Count, _) | (Sum, Type::Integer { .. }) => Type::BIGINT,
        (Sum, Type::Decimal { scale, .. }) => Type::widest_decimal(scale),
        (Avg, _) => Type::Double,
        _ => of,
    };
    Call { function, argument: Some(argument), gives }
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
