//! Arrow's values as the text that CSV would have for them.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait};
use arrow_schema::{DataType as Arrow, TimeUnit};
use symbiote_model::DataType;
use symbiote_model::nanoseconds::DAY;
use symbiote_model::text::{print_decimal, print_timestamp};

/// Whether [`of`] can spell values of this type.
pub fn is_known(arrow: &Arrow) -> bool {
    match *arrow {
        Arrow::Decimal32(_, scale) | Arrow::Decimal64(_, scale) | Arrow::Decimal128(_, scale) => {
            scale >= 0
        }
        Arrow::Null | Arrow::Boolean | Arrow::Float32 | Arrow::Float64 => true,
        Arrow::Timestamp(..) | Arrow::Date32 | Arrow::Date64 => true,
        _ => arrow.is_integer() || arrow.is_string(),
    }
}

/// The text of a value for a column of the `declared` type, unless it is NULL there.
pub fn of<'a>(
    array: &'a ArrayRef,
    row: usize,
    declared: DataType,
    room: &'a mut String,
) -> Option<&'a str> {
    let text = match array.data_type() {
        _ if array.is_null(row) => return None,
        Arrow::Null => return None,
        Arrow::Utf8 => array.as_string::<i32>().value(row),
        Arrow::LargeUtf8 => array.as_string::<i64>().value(row),
        Arrow::Utf8View => array.as_string_view().value(row),
        // The shortest digits of a large float, or of a narrow one, are not its value.
        Arrow::Float32 | Arrow::Float64 if declared != DataType::Varchar => {
            room.clear();
            match float(array, row) {
                whole if whole.fract() == 0.0 => display(room, format_args!("{whole:.0}")),
                value if declared == DataType::Double => display(room, value),
                _ => print(array, row, room),
            }
            room
        }
        _ => {
            room.clear();
            print(array, row, room);
            // With no zone of its own, a time is local to the table's.
            if matches!(
                array.data_type(),
                Arrow::Timestamp(_, None) | Arrow::Date32 | Arrow::Date64
            ) {
                room.truncate(room.trim_end_matches('Z').len());
            }
            room
        }
    };
    (declared == DataType::Varchar || !text.trim_ascii_start().is_empty()).then_some(text)
}

fn print(array: &ArrayRef, row: usize, out: &mut String) {
    fn at<T: ArrowPrimitiveType>(array: &ArrayRef, row: usize) -> T::Native {
        array.as_primitive::<T>().value(row)
    }
    match *array.data_type() {
        Arrow::Boolean => display(out, array.as_boolean().value(row)),
        Arrow::Int8 => display(out, at::<Int8Type>(array, row)),
        Arrow::Int16 => display(out, at::<Int16Type>(array, row)),
        Arrow::Int32 => display(out, at::<Int32Type>(array, row)),
        Arrow::Int64 => display(out, at::<Int64Type>(array, row)),
        Arrow::UInt8 => display(out, at::<UInt8Type>(array, row)),
        Arrow::UInt16 => display(out, at::<UInt16Type>(array, row)),
        Arrow::UInt32 => display(out, at::<UInt32Type>(array, row)),
        Arrow::UInt64 => display(out, at::<UInt64Type>(array, row)),
        Arrow::Float32 => display(out, at::<Float32Type>(array, row)),
        Arrow::Float64 => display(out, at::<Float64Type>(array, row)),
        Arrow::Decimal32(_, scale) => {
            print_decimal(out, at::<Decimal32Type>(array, row).into(), scale as u8)
        }
        Arrow::Decimal64(_, scale) => {
            print_decimal(out, at::<Decimal64Type>(array, row).into(), scale as u8)
        }
        Arrow::Decimal128(_, scale) => {
            print_decimal(out, at::<Decimal128Type>(array, row), scale as u8)
        }
        Arrow::Date32 => time(out, at::<Date32Type>(array, row).into(), DAY, "days"),
        Arrow::Date64 => time(out, at::<Date64Type>(array, row), 1_000_000, "ms"),
        Arrow::Timestamp(unit, _) => match unit {
            TimeUnit::Second => {
                time(out, at::<TimestampSecondType>(array, row), 1_000_000_000, "s")
            }
            TimeUnit::Millisecond => {
                time(out, at::<TimestampMillisecondType>(array, row), 1_000_000, "ms")
            }
            TimeUnit::Microsecond => {
                time(out, at::<TimestampMicrosecondType>(array, row), 1_000, "µs")
            }
            TimeUnit::Nanosecond => time(out, at::<TimestampNanosecondType>(array, row), 1, "ns"),
        },
        _ => unreachable!("the schema was checked"),
    }
}

fn float(array: &ArrayRef, row: usize) -> f64 {
    match array.as_primitive_opt::<Float32Type>() {
        Some(singles) => singles.value(row).into(),
        None => array.as_primitive::<Float64Type>().value(row),
    }
}

fn display(out: &mut String, value: impl Display) {
    write!(out, "{value}").expect("a string takes any text");
}

fn time(out: &mut String, count: i64, nanoseconds: i64, unit: &str) {
    match count.checked_mul(nanoseconds) {
        Some(time) => print_timestamp(out, time),
        None => display(out, format_args!("{count} {unit} from 1970, outside 1677 to 2262")),
    }
}

/// From once to twice the bytes of an array's longest text, or zero if it has none.
pub fn longest_text(array: &ArrayRef) -> usize {
    fn between<O: OffsetSizeTrait>(offsets: &[O]) -> usize {
        offsets
            .iter()
            .zip(&offsets[1..])
            .fold(0, |bits, (&from, &to)| bits | (to - from).as_usize())
    }
    match array.data_type() {
        Arrow::Utf8 => between(array.as_string::<i32>().value_offsets()),
        Arrow::LargeUtf8 => between(array.as_string::<i64>().value_offsets()),
        Arrow::Utf8View => array.as_string_view().lengths().max().unwrap_or(0) as usize,
        _ => array.as_any_dictionary_opt().map_or(0, |encoded| longest_text(encoded.values())),
    }
}
