//! Which Arrow types a declared column takes, and the conversion of a whole array.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, GenericStringArray, OffsetSizeTrait, PrimitiveArray};
use arrow_schema::{ArrowError, DataType as Arrow, TimeUnit};
use symbiote_model::nanoseconds::DAY;
use symbiote_model::number::power_of_ten;
use symbiote_model::{Column, DataType, RowBatch, RowWriter, Storage, Zone, text_cell};

use super::offsets::SteadyOffsets;
use super::spelling;
use crate::source::Fault;
use crate::source::decoder::Target;

/// Refuses a field whose values a column could never take, and says whether it takes them all.
pub fn admit(arrow: &Arrow, target: &Target) -> Result<bool, Fault> {
    let Column { name, data_type } = &target.column;
    let arrow = values_of(arrow);
    let is_time = matches!(arrow, Arrow::Timestamp(..) | Arrow::Date32 | Arrow::Date64);
    let refusal = |help| {
        Err(Fault::new(format!("column `{name}` is {data_type}, but the input has it as {arrow}"))
            .help(help))
    };
    match data_type {
        _ if *arrow == Arrow::Null => Ok(true),
        _ if !spelling::is_known(arrow) => refusal("leave it out of the table, or convert it"),
        DataType::Varchar if !is_time => Ok(true),
        _ if arrow.is_string() => Ok(false),
        DataType::Timestamp if !is_time && epoch_unit(target).is_none() => {
            refusal("its unit would be a guess: set 'epoch-unit' to 's', 'ms', 'us' or 'ns'")
        }
        DataType::Timestamp => Ok(false),
        _ if is_time => refusal("declare it as TIMESTAMP"),
        _ => Ok(holds_every(*data_type, arrow)),
    }
}

/// The nanoseconds that the number one stands for in a `TIMESTAMP` column, if the table says.
fn epoch_unit(target: &Target) -> Option<i128> {
    let unit = target.reader.epoch_unit.filter(|_| target.column.data_type == DataType::Timestamp);
    unit.map(|unit| unit.nanoseconds().into())
}

/// Sets a column of one row from a value's text. Times teach the target, as they do in CSV.
pub fn parse(target: &mut Target, text: &str, row: &mut RowWriter) -> Result<(), Fault> {
    if target.column.data_type != DataType::Timestamp {
        return target.set(row, text.as_bytes());
    }
    let time = target.reader.read(text.as_bytes());
    target.store(row, time.map_err(|snag| Fault::of_value(&target.column, text.as_bytes(), snag))?);
    Ok(())
}

fn holds_every(declared: DataType, arrow: &Arrow) -> bool {
    let holds = |least: i128| {
        declared.is_integer() && declared.range().is_some_and(|it| it.contains(&least))
    };
    match (declared, arrow) {
        (DataType::Double, _) => arrow.is_numeric(),
        (DataType::Boolean, _) => *arrow == Arrow::Boolean,
        (DataType::Decimal { precision, scale }, &Arrow::Decimal128(digits, places)) => {
            digits <= precision && u8::try_from(places) == Ok(scale)
        }
        _ => {
            arrow.is_signed_integer()
                && arrow.primitive_width().is_some_and(|bytes| holds(-1 << (8 * bytes - 1)))
        }
    }
}

fn values_of(arrow: &Arrow) -> &Arrow {
    match arrow {
        Arrow::Dictionary(_, values) => values,
        _ => arrow,
    }
}

/// The same values, each in its own place.
pub fn without_dictionary(array: ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.as_any_dictionary_opt() {
        Some(encoded) => arrow_select::take::take(encoded.values(), encoded.keys(), None),
        None => Ok(array),
    }
}

/// Sets a target's column from row `first` on, and says whether every value fits it.
pub fn fill(batch: &mut RowBatch, first: usize, target: &Target, array: &ArrayRef) -> bool {
    if target.is_event_time && array.logical_null_count() > 0 {
        return false;
    }
    let declared = target.column.data_type;
    let mut place = Destination { batch, first, column: target.position, declared };
    let epoch_unit = epoch_unit(target);
    let is_number = declared.is_integer() || matches!(declared, DataType::Decimal { .. });
    let is_count = is_number || epoch_unit.is_some();
    let unit = epoch_unit.unwrap_or(power_of_ten(declared.scale()));
    let has_own_zone = matches!(array.data_type(), Arrow::Timestamp(_, Some(_)));
    let zone = target.reader.zone().filter(|_| !has_own_zone);
    match (array.data_type(), declared) {
        (Arrow::Int8, _) if is_count => place.exact::<Int8Type>(array, unit),
        (Arrow::Int16, _) if is_count => place.exact::<Int16Type>(array, unit),
        (Arrow::Int32, _) if is_count => place.exact::<Int32Type>(array, unit),
        (Arrow::Int64, _) if is_count => place.exact::<Int64Type>(array, unit),
        (Arrow::UInt8, _) if is_count => place.exact::<UInt8Type>(array, unit),
        (Arrow::UInt16, _) if is_count => place.exact::<UInt16Type>(array, unit),
        (Arrow::UInt32, _) if is_count => place.exact::<UInt32Type>(array, unit),
        (Arrow::UInt64, _) if is_count => place.exact::<UInt64Type>(array, unit),
        (&Arrow::Decimal128(_, scale), _)
            if is_number && u8::try_from(scale) == Ok(declared.scale()) =>
        {
            place.exact::<Decimal128Type>(array, 1)
        }
        (Arrow::Timestamp(unit, _), DataType::Timestamp) => match unit {
            TimeUnit::Second => place.times::<TimestampSecondType>(array, 1_000_000_000, zone),
            TimeUnit::Millisecond => {
                place.times::<TimestampMillisecondType>(array, 1_000_000, zone)
            }
            TimeUnit::Microsecond => place.times::<TimestampMicrosecondType>(array, 1_000, zone),
            TimeUnit::Nanosecond => place.times::<TimestampNanosecondType>(array, 1, zone),
        },
        (Arrow::Date32, DataType::Timestamp) => place.times::<Date32Type>(array, DAY.into(), zone),
        (Arrow::Float64, DataType::Double) => {
            place.cells(array.as_primitive::<Float64Type>().iter().map(|it| it.map(f64::to_bits)))
        }
        (Arrow::Float32, DataType::Double) => {
            let values = array.as_primitive::<Float32Type>().iter();
            place.cells(values.map(|it| Some(f64::from(it?).to_bits())))
        }
        (Arrow::Boolean, DataType::Boolean) => {
            place.cells(array.as_boolean().iter().map(|it| it.map(u64::from)))
        }
        (Arrow::Utf8, DataType::Varchar) => place.contiguous_texts(array.as_string::<i32>()),
        (Arrow::LargeUtf8, DataType::Varchar) => place.contiguous_texts(array.as_string::<i64>()),
        _ => place.spelled(array, target),
    }
}

struct Destination<'a> {
    batch: &'a mut RowBatch,
    first: usize,
    /// There is none if the values are only checked.
    column: Option<usize>,
    declared: DataType,
}

impl Destination<'_> {
    /// Takes whole numbers, each of which is `unit` of the column's stored value.
    fn exact<T: ArrowPrimitiveType<Native: Into<i128>>>(
        &mut self,
        array: &ArrayRef,
        unit: i128,
    ) -> bool {
        let array: &PrimitiveArray<T> = array.as_primitive();
        let range = self.declared.range().expect("the type is exact");
        let range = range.start() / unit..=range.end() / unit;
        let fits = |value: T::Native| range.contains(&value.into());
        let cell = |value: T::Native| (value.into() as u64).wrapping_mul(unit as u64);
        match self.column {
            Some(_) if array.null_count() == 0 && self.declared.storage() == Storage::Int => {
                // One comparison in the values' own width, which a loop over many can afford.
                let (least, span) = (*range.start() as i64, (range.end() - range.start()) as u64);
                let mut all_fit = true;
                self.cells(array.values().iter().map(|&value| {
                    let narrow = value.into() as i64;
                    all_fit &= (i128::from(narrow) == value.into())
                        & (narrow.wrapping_sub(least) as u64 <= span);
                    Some(cell(value))
                }));
                all_fit
            }
            _ if !array.iter().flatten().all(fits) => false,
            Some(column) if self.declared.storage() == Storage::Wide => {
                self.batch.set_wides(
                    column,
                    self.first,
                    array.iter().map(|it| Some(it?.into() * unit)),
                );
                true
            }
            _ => self.cells(array.iter().map(|it| it.map(cell))),
        }
    }

    /// Takes times that are local to a zone, or else in UTC. Those near a change of the clocks are
    /// left to be taken in order.
    fn times<T: ArrowPrimitiveType<Native: Into<i128>>>(
        &mut self,
        array: &ArrayRef,
        unit: i128,
        zone: Option<Zone>,
    ) -> bool {
        let Some(mut offsets) = zone.map(SteadyOffsets::new) else {
            return self.exact::<T>(array, unit);
        };
        let mut instant = |count: T::Native| {
            let local = i128::from(i64::try_from(count.into() * unit).ok()?);
            i64::try_from(local - offsets.at(local)?).ok()
        };
        let mut cells = Vec::with_capacity(array.len());
        for count in array.as_primitive::<T>() {
            match count.map(&mut instant) {
                Some(None) => return false,
                time => cells.push(time.flatten().map(|time| time as u64)),
            }
        }
        self.cells(cells.into_iter())
    }

    #[inline]
    fn cells(&mut self, cells: impl Iterator<Item = Option<u64>>) -> bool {
        if let Some(column) = self.column {
            self.batch.set_cells(column, self.first, cells);
        }
        true
    }

    /// Copies all the texts of an array at once.
    fn contiguous_texts<O: OffsetSizeTrait>(&mut self, array: &GenericStringArray<O>) -> bool {
        let offsets = array.value_offsets();
        let [start, end] = [offsets[0], offsets[array.len()]].map(|offset| offset.as_usize());
        let Ok(text) = str::from_utf8(&array.value_data()[start..end]) else { return false };
        let base = self.batch.text_bytes();
        self.batch.push_text(text);
        let cell = |(from, to): (&O, &O)| {
            text_cell(base + from.as_usize() - start, (*to - *from).as_usize())
        };
        let cells = offsets.iter().zip(&offsets[1..]).map(cell);
        match array.nulls() {
            Some(valid) => {
                self.cells(cells.zip(valid).map(|(cell, is_valid)| is_valid.then_some(cell)))
            }
            None => self.cells(cells.map(Some)),
        }
    }

    /// Takes values of any type, by way of their text. A time that would teach the target, as one
    /// near a change of the clocks does, is left to be taken in order.
    fn spelled(&mut self, array: &ArrayRef, target: &Target) -> bool {
        let mut room = String::new();
        (0..array.len()).all(|index| {
            let mut row = self.batch.row_mut(self.first + index);
            match spelling::of(array, index, self.declared, &mut room) {
                Some(text) if self.declared == DataType::Timestamp => {
                    target.reader.peek(text.as_bytes()).map(|it| target.store(&mut row, it)).is_ok()
                }
                Some(text) => target.set(&mut row, text.as_bytes()).is_ok(),
                None => target.set_null(&mut row).is_ok(),
            }
        })
    }
}
