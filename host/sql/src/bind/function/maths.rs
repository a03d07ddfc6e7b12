//! Functions of numbers.

use std::f64::consts;

use symbiote_model::DataType::{BigInt, Decimal, Double, Int};
use symbiote_model::function::{Function, Real, Rounding};
use symbiote_model::{Arithmetic, Comparison, Expr, Value};

use super::call::apply;
use super::{Call, Definition};
use crate::bind::mismatch::{arithmetic, case, compare, mismatch};
use crate::error::{QueryError, Result};
use crate::typing::{self, cast, exact, null};

pub const FUNCTIONS: &[Definition] = &[
    ("ABS", "x", abs),
    ("SIGN", "x", sign),
    ("MOD", "a, b", |it| arithmetic(Arithmetic::Remainder, it.any(0)?, it.any(1)?)),
    ("ROUND", "x[, digits]", |it| round(it, Rounding::Nearest)),
    ("TRUNCATE TRUNC", "x[, digits]", |it| round(it, Rounding::Truncate)),
    ("FLOOR", "x[, digits]", |it| round(it, Rounding::Floor)),
    ("CEIL CEILING", "x[, digits]", |it| round(it, Rounding::Ceil)),
    ("SQRT CBRT EXP LN LOG10 LOG2 DEGREES RADIANS", "x", |it| Ok(real(it.name, it.double(0)?))),
    ("SIN COS TAN COT ASIN ACOS ATAN SINH COSH TANH", "x", |it| Ok(real(it.name, it.double(0)?))),
    ("POWER POW", "x, y", |it| Ok(apply(Function::Power, [it.double(0)?, it.double(1)?], Double))),
    ("ATAN2", "y, x", |it| Ok(apply(Function::Atan2, [it.double(0)?, it.double(1)?], Double))),
    ("LOG", "base or x[, x]", log),
    ("PI", "", |_| Ok(double(consts::PI))),
    ("E", "", |_| Ok(double(consts::E))),
    ("ISNAN IS_NAN", "x", |it| compare(Comparison::Equal, it.double(0)?, double(f64::NAN))),
];

/// The most digits to round to, on either side of the point. A double holds such a power of ten.
const MOST_DIGITS: i8 = 21;

fn double(value: f64) -> Expr {
    Expr::literal(Value::Float(value), Double)
}

fn real(name: &str, x: Expr) -> Expr {
    apply(Function::Real(Real::named(name).expect("the function exists")), [x], Double)
}

fn abs(call: &mut Call) -> Result<Expr> {
    let x = call.any(0)?;
    let data_type = x.data_type;
    call.scope.again(&x).and(call.scope.again(&x))?;
    typing::abs(x).ok_or_else(|| mismatch(format!("cannot compute ABS({data_type})")))
}

fn sign(call: &mut Call) -> Result<Expr> {
    let x = call.number(0)?;
    let signs = [(Comparison::Greater, 1), (Comparison::Less, -1), (Comparison::Equal, 0)];
    let branch =
        |(op, sign)| Ok((compare(op, call.scope.again(&x)?, exact(0, Int))?, exact(sign, Int)));
    case(signs.into_iter().map(branch).collect::<Result<_>>()?, null())
}

fn log(call: &mut Call) -> Result<Expr> {
    let first = call.double(0)?;
    if !call.has(1) {
        return Ok(real("LN", first));
    }
    arithmetic(Arithmetic::Divide, real("LOG10", call.double(1)?), real("LOG10", first))
}

fn round(call: &mut Call, rounding: Rounding) -> Result<Expr> {
    let x = call.number(0)?;
    let digits = if call.has(1) { call.scope.integer(call.arguments[1])? } else { Some(0) };
    let digits = digits.filter(|digits| digits.abs() <= MOST_DIGITS.into()).ok_or_else(|| {
        QueryError::unplaced(format!("{} needs a constant number of digits", call.name))
            .help(format!("give one from -{MOST_DIGITS} to {MOST_DIGITS}"))
    })? as i8;
    let data_type = match x.data_type {
        Double => Double,
        exact if exact.scale() as i8 <= digits => return Ok(x),
        Decimal { precision, scale } => typing::decimal(precision - scale + 1, digits.max(0) as u8),
        _ => BigInt,
    };
    Ok(match (rounding, data_type) {
        (Rounding::Nearest, Decimal { .. }) if digits >= 0 => cast(x, data_type),
        _ => apply(Function::Round(rounding, digits), [x], data_type),
    })
}
