//! What a pair must meet besides its times: keys, bands and other conditions.

use super::Sequel;
use crate::generate::condition::{self, COMPARISONS};
use crate::generate::dice::Dice;
use crate::generate::scope::Scope;
use crate::tree::{Arithmetic, Column, Comparison, Expr, Role};
use crate::value::Value;

/// A column of each side, numbered as in a pair.
fn opposite(
    dice: &mut Dice,
    [left, right]: &[Scope; 2],
    suits: impl Fn(usize, Column) -> bool,
) -> Option<(Expr, Expr)> {
    let (a, b) = (left.column(dice, |c| suits(0, c))?, right.column(dice, |c| suits(1, c))?);
    Some((Expr::Column(a), Expr::Column(left.columns.len() + b)))
}

pub fn keys(dice: &mut Dice, sides: &[Scope; 2], sequel: Sequel) -> Vec<Expr> {
    let counts: &[usize] = match sequel {
        Sequel::Fused => &[0, 1, 1, 1, 2],
        _ => &[0, 0, 1, 1, 1, 1, 2, 2, 3, 6],
    };
    let keys = dice.several(counts, |dice| {
        let pair = match dice.percentile() {
            ..5 => opposite(dice, sides, |_, column| column.of.is_exact()),
            5..12 => opposite(dice, sides, |side, column| column.role == Role::Key(side)),
            _ => {
                let key = dice.pick(&[0, 0, 1, 2, 2, 3]);
                opposite(dice, sides, |_, column| column.role == Role::Key(key))
            }
        };
        pair.map(|(a, b)| a.compare(Comparison::Equal, b))
    });
    keys.into_iter().flatten().collect()
}

/// Conditions that are no keys.
pub fn others(dice: &mut Dice, sides: &[Scope; 2], sequel: Sequel) -> Vec<Expr> {
    let mut conjuncts = bands(dice, sides);
    if sequel != Sequel::Fused && dice.chance(30) {
        conjuncts.push(cross_condition(dice, sides));
    }
    conjuncts
}

pub fn bands(dice: &mut Dice, sides: &[Scope; 2]) -> Vec<Expr> {
    dice.several(&[0, 0, 0, 1, 1, 2], |dice| band(dice, sides)).into_iter().flatten().collect()
}

/// Bounds a number of one side by a number of the other.
fn band(dice: &mut Dice, sides: &[Scope; 2]) -> Option<Expr> {
    let of = sides[0].columns[sides[0].column(dice, |column| column.of.is_exact())?].of;
    let mixes_types = dice.chance(35);
    let (a, b) = opposite(dice, sides, |_, c| c.of == of || mixes_types && c.of.is_exact())?;
    let (a, b) = if dice.chance(50) { (a, b) } else { (b, a) };
    let reach = Value::Integer(dice.pick(&[1, 2, 10, 10, 100, 20_000, 1 << 31, 1 << 33]));
    let moved = |how| a.clone().arithmetic(how, Expr::Literal(reach.clone()));
    let how = dice.pick(&COMPARISONS);
    Some(match dice.percentile() {
        ..45 => {
            let [low, high] = [Arithmetic::Subtract, Arithmetic::Add].map(moved);
            Expr::Between(b.into(), low.into(), high.into())
        }
        45..60 => b.compare(how, moved(Arithmetic::Add)),
        60..75 => b.arithmetic(Arithmetic::Subtract, a).compare(how, Expr::Literal(reach)),
        _ => b.compare(how, a),
    })
}

/// Any condition on a pair. It may well read only one side.
fn cross_condition(dice: &mut Dice, [left, right]: &[Scope; 2]) -> Expr {
    let pairs = Scope {
        columns: [&left.columns[..], &right.columns[..]].concat(),
        rows: left.rows.iter().zip(&right.rows).map(|(a, b)| [&a[..], &b[..]].concat()).collect(),
    };
    let depth = dice.pick(&[0, 1, 1]);
    condition::condition(dice, &pairs, depth)
}
