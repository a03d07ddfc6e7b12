//! Comparisons, three-valued logic and `CASE`.

use super::Node;
use super::vector::{FAILED, NULL, VALID, Vector, assign};
use crate::number::rank;
use crate::{Comparison, Storage};

pub(super) fn compare(op: Comparison, a: &mut Vector, b: &mut Vector, out: &mut Vector) {
    out.inherit(a, b);
    let out = &mut out.ints;
    match (a.storage(), b.storage()) {
        (Storage::Int, Storage::Int) => order(op, a.ints.iter().zip(&b.ints), out),
        (Storage::Text, _) => order(op, a.texts.iter().zip(b.texts.iter()), out),
        (Storage::Float, _) => {
            let pairs = a.floats.iter().zip(&b.floats);
            order(op, pairs.map(|(&a, &b)| (rank(a), rank(b))), out);
        }
        _ => order(op, a.widened().iter().zip(b.widened()), out),
    }
}

fn order<T: Ord>(op: Comparison, pairs: impl Iterator<Item = (T, T)>, out: &mut [i64]) {
    match op {
        Comparison::Equal => assign(out, pairs.map(|(a, b)| (a == b).into())),
        Comparison::NotEqual => assign(out, pairs.map(|(a, b)| (a != b).into())),
        Comparison::Less => assign(out, pairs.map(|(a, b)| (a < b).into())),
        Comparison::LessOrEqual => assign(out, pairs.map(|(a, b)| (a <= b).into())),
        Comparison::Greater => assign(out, pairs.map(|(a, b)| (a > b).into())),
        Comparison::GreaterOrEqual => assign(out, pairs.map(|(a, b)| (a >= b).into())),
    }
}

/// `AND` or `OR`: one operand with the `decisive` value decides, whatever the others are.
pub(super) fn connect(decisive: bool, operands: &[Node], out: &mut Vector) {
    let decisive = i64::from(decisive);
    out.ints.fill(1 - decisive);
    out.states.fill(VALID);
    for Node { values, .. } in operands {
        let results = out.ints.iter_mut().zip(&mut out.states);
        let operand = values.ints.iter().zip(&values.states);
        for ((result, result_state), (&value, &state)) in results.zip(operand) {
            let decided = (*result == decisive) | ((value == decisive) & (state == VALID));
            *result = if decided { decisive } else { 1 - decisive };
            *result_state = if decided { VALID } else { *result_state | state };
        }
    }
}

pub(super) fn not(operand: &Vector, out: &mut Vector) {
    out.states.copy_from_slice(&operand.states);
    assign(&mut out.ints, operand.ints.iter().map(|value| value ^ 1));
}

pub(super) fn is_null(operand: &Vector, out: &mut Vector) {
    let states = operand.states.iter();
    assign(&mut out.states, states.clone().map(|state| state & FAILED));
    assign(&mut out.ints, states.map(|&state| (state == NULL).into()));
}

pub(super) fn case(operands: &[Node], out: &mut Vector) {
    let storage = out.storage();
    for row in 0..out.states.len() {
        let chosen = &operands[choice(operands, row)].values;
        out.states[row] = chosen.states[row];
        match storage {
            Storage::Text if chosen.failed(row) => out.texts.push(""),
            Storage::Text => out.texts.push(chosen.texts.get(row)),
            _ if chosen.failed(row) => {}
            Storage::Int => out.ints[row] = chosen.ints[row],
            Storage::Wide => out.wides[row] = chosen.wides[row],
            Storage::Float => out.floats[row] = chosen.floats[row],
        }
    }
}

/// The operand that decides a `CASE` for a row: a branch's value, or a condition that failed.
#[inline]
pub(super) fn choice(operands: &[Node], row: usize) -> usize {
    let otherwise = operands.len() - 1;
    for when in (0..otherwise).step_by(2) {
        let condition = &operands[when].values;
        if condition.failed(row) {
            return when;
        }
        if condition.states[row] == VALID && condition.ints[row] != 0 {
            return when + 1;
        }
    }
    otherwise
}
