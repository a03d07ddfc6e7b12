//! `+`, `-`, `*`, `/` and `%`, in 64 bits where the types allow it and otherwise in 128.

use super::vector::{Vector, store};
use crate::Arithmetic::{self, Add, Divide, Multiply, Remainder, Subtract};
use crate::Storage;

pub(super) fn compute(op: Arithmetic, a: &mut Vector, b: &mut Vector, out: &mut Vector) {
    out.inherit(a, b);
    match [a.storage(), b.storage(), out.storage()] {
        [.., Storage::Float] => floats(op, &a.floats, &b.floats, out),
        [Storage::Int, Storage::Int, Storage::Int] => ints(op, &a.ints, &b.ints, out),
        _ => wides(op, a.widened(), b.widened(), out),
    }
}

fn ints(op: Arithmetic, a: &[i64], b: &[i64], out: &mut Vector) {
    fn each(a: &[i64], b: &[i64], out: &mut Vector, apply: impl Fn(i64, i64) -> Option<i64>) {
        let range = out.data_type.range().expect("the type is exact");
        let range = *range.start() as i64..=*range.end() as i64;
        let values = pairs(a, b).map(|(a, b)| apply(a, b).filter(|value| range.contains(value)));
        store(&mut out.ints, &mut out.states, values);
    }
    match op {
        Add => each(a, b, out, i64::checked_add),
        Subtract => each(a, b, out, i64::checked_sub),
        Multiply => each(a, b, out, i64::checked_mul),
        Divide => each(a, b, out, i64::checked_div),
        // The least integer has a remainder by -1, although it has no quotient.
        Remainder => each(a, b, out, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
    }
}

fn wides(op: Arithmetic, a: &[i128], b: &[i128], out: &mut Vector) {
    let pairs = pairs(a, b);
    match op {
        Add => out.set_exact(pairs.map(|(a, b)| a.checked_add(b))),
        Subtract => out.set_exact(pairs.map(|(a, b)| a.checked_sub(b))),
        Multiply => out.set_exact(pairs.map(|(a, b)| a.checked_mul(b))),
        Divide => out.set_exact(pairs.map(|(a, b)| a.checked_div(b))),
        Remainder => out.set_exact(pairs.map(|(a, b)| a.checked_rem(b))),
    }
}

fn floats(op: Arithmetic, a: &[f64], b: &[f64], out: &mut Vector) {
    fn each(a: &[f64], b: &[f64], out: &mut Vector, apply: impl Fn(f64, f64) -> Option<f64>) {
        let values = pairs(a, b).map(|(a, b)| apply(a, b));
        store(&mut out.floats, &mut out.states, values);
    }
    match op {
        Add => each(a, b, out, |a, b| Some(a + b)),
        Subtract => each(a, b, out, |a, b| Some(a - b)),
        Multiply => each(a, b, out, |a, b| Some(a * b)),
        Divide => each(a, b, out, |a, b| (b != 0.0).then_some(a / b)),
        Remainder => each(a, b, out, |a, b| (b != 0.0).then_some(a % b)),
    }
}

#[inline]
fn pairs<T: Copy>(a: &[T], b: &[T]) -> impl Iterator<Item = (T, T)> {
    a.iter().copied().zip(b.iter().copied())
}
