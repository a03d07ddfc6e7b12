//! `CAST`, between numbers and booleans, and to and from text.

use super::vector::{VALID, Vector, assign, store};
use crate::number::{power_of_ten, rescale};
use crate::{DataType, Storage, text};

pub(super) fn cast(operand: &mut Vector, out: &mut Vector) {
    out.states.copy_from_slice(&operand.states);
    let (from, to) = (operand.data_type, out.data_type);
    match (from.storage(), to.storage()) {
        (_, Storage::Text) => print(operand, out),
        (Storage::Text, Storage::Float) => {
            let values = operand.texts.iter().map(text::parse_double);
            store(&mut out.floats, &mut out.states, values.map(Result::ok));
        }
        (Storage::Text, _) => {
            let texts = operand.texts.iter();
            out.set_exact(texts.map(|value| text::parse_exact(value, to).ok()));
        }
        (Storage::Float, Storage::Float) => out.floats.copy_from_slice(&operand.floats),
        (Storage::Float, _) => {
            out.set_exact(operand.floats.iter().map(|&value| from_double(value, to)));
        }
        (Storage::Int, Storage::Float) => {
            let unit = power_of_ten(from.scale()) as f64;
            let values = operand.ints.iter().map(|&value| value as f64 / unit);
            assign(&mut out.floats, values);
        }
        (Storage::Wide, Storage::Float) => {
            let unit = power_of_ten(from.scale()) as f64;
            let values = operand.wides.iter().map(|&value| value as f64 / unit);
            assign(&mut out.floats, values);
        }
        (Storage::Int, _) => {
            let values = operand.ints.iter();
            out.set_exact(values.map(|&value| rescale(value.into(), from, to)));
        }
        (Storage::Wide, _) => {
            out.set_exact(operand.wides.iter().map(|&value| rescale(value, from, to)));
        }
    }
}

fn from_double(value: f64, to: DataType) -> Option<i128> {
    match to {
        DataType::Boolean => Some((value != 0.0).into()),
        _ if !value.is_finite() => None,
        // Rounding the digits that the double prints as makes 1.005 round up, as it does in Flink.
        DataType::Decimal { precision, scale } => {
            text::parse_decimal(ryu::Buffer::new().format_finite(value), precision, scale).ok()
        }
        _ => Some(value as i128),
    }
}

fn print(operand: &Vector, out: &mut Vector) {
    let from = operand.data_type;
    for (row, &state) in operand.states.iter().enumerate() {
        out.texts.print(|buffer| match from.storage() {
            _ if state != VALID => {}
            Storage::Int => text::print_exact(buffer, operand.ints[row].into(), from),
            Storage::Wide => text::print_exact(buffer, operand.wides[row], from),
            Storage::Float => text::print_double(buffer, operand.floats[row]),
            Storage::Text => buffer.push_str(operand.texts.get(row)),
        });
    }
}
