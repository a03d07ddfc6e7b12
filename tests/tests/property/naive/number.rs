//! Arithmetic and casts.

use crate::tree::Arithmetic;
use crate::value::{Type, Value, ten_to};

pub fn arithmetic(a: &Value, how: Arithmetic, b: &Value) -> Value {
    if *a == Value::Fault || *b == Value::Fault {
        return Value::Fault;
    }
    let (Some((x, x_scale)), Some((y, y_scale))) = (a.exact(), b.exact()) else {
        return Value::Null;
    };
    let are_integers = matches!((a, b), (Value::Integer(_), Value::Integer(_)));
    let scale = match how {
        Arithmetic::Multiply => x_scale + y_scale,
        _ => x_scale.max(y_scale),
    };
    let sum = |y| rescale(x, x_scale, scale)?.checked_add(rescale(y, y_scale, scale)?);
    let unscaled = match how {
        Arithmetic::Add => sum(y),
        Arithmetic::Subtract => sum(-y),
        Arithmetic::Multiply => x.checked_mul(y),
        Arithmetic::Divide if are_integers || y == 0 => x.checked_div(y),
        Arithmetic::Divide => return Value::Double(a.double() / b.double()),
    };
    let gives = if are_integers { Type::BIGINT } else { Type::widest_decimal(scale) };
    unscaled.map_or(Value::Fault, |unscaled| gives.holding(unscaled))
}

/// Converts an exact number. Any other value is only ever cast to the type that it has.
pub fn cast(value: &Value, to: Type) -> Value {
    let Some((unscaled, from)) = value.exact() else { return value.clone() };
    match to {
        Type::Integer { .. } => to.holding(unscaled / ten_to(from)),
        Type::Decimal { scale, .. } => {
            rescale(unscaled, from, scale).map_or(Value::Fault, |unscaled| to.holding(unscaled))
        }
        _ => Value::Double(value.double()),
    }
}

/// Rounds half away from zero.
fn rescale(unscaled: i128, from: u32, to: u32) -> Option<i128> {
    if to >= from {
        return unscaled.checked_mul(ten_to(to - from));
    }
    let unit = ten_to(from - to);
    Some((unscaled + unscaled.signum() * (unit / 2)) / unit)
}
