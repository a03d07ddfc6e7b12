//! The rows that a program's code gives, checked against their columns.

use std::fmt;

use symbiote_model::{Column, DataType, RowBatch, Schema};

use super::Outcome;
use crate::Value;

/// The most that one call may give.
const MOST_BYTES: usize = 256 << 20;

/// Takes the rows that a [`Source`](super::Source) or a [`Block`](super::Block) gives.
pub struct Rows {
    pub(super) batch: RowBatch,
    /// The event-time column, which may not be NULL.
    time: Option<usize>,
}

impl Rows {
    pub(super) fn new(schema: &Schema, time: Option<usize>) -> Self {
        Self { batch: RowBatch::new(schema), time }
    }

    /// Adds a row. An integer also serves as a `DECIMAL` or a `DOUBLE`.
    ///
    /// # Errors
    ///
    /// If it does not fit the declared columns, or one call has given 256 MiB. Nothing is added.
    pub fn push(&mut self, row: &[Value]) -> Outcome {
        let (schema, before) = (self.batch.schema().clone(), self.batch.len());
        if row.len() != schema.width() {
            return Err(
                format!("a row has {} values, for {} columns", row.len(), schema.width()).into()
            );
        }
        if self.batch.used_bytes() > MOST_BYTES {
            return Err(format!("one call has given over {} MiB of rows", MOST_BYTES >> 20).into());
        }
        let mut writer = self.batch.push();
        for (at, (value, Column { name, data_type, .. })) in
            row.iter().zip(schema.columns()).enumerate()
        {
            match (value, data_type) {
                (Value::Null, _) if self.time != Some(at) => writer.set_null(at),
                (Value::Text(text), DataType::Varchar) => writer.set_text(at, text),
                (Value::Double(number), DataType::Double) => writer.set_float(at, *number),
                (Value::Integer(number), DataType::Double) => writer.set_float(at, *number as f64),
                _ => match exact(value, *data_type) {
                    Some(number) => writer.set_exact(at, number),
                    None => {
                        self.batch.truncate(before);
                        let role = if self.time == Some(at) { ", and the event time" } else { "" };
                        let misfit = format!(
                            "column `{name}` is {data_type}{role}, but the value is {value:?}"
                        );
                        return Err(misfit.into());
                    }
                },
            }
        }
        Ok(())
    }
}

/// A value as a column of this type stores it, if it loses nothing.
fn exact(value: &Value, data_type: DataType) -> Option<i128> {
    let is_number =
        !matches!(data_type, DataType::Boolean | DataType::Timestamp | DataType::Interval);
    let scaled = |unscaled: i128, scale: u8| {
        unscaled.checked_mul(10_i128.pow(data_type.scale().checked_sub(scale)?.into()))
    };
    let number = match (value, data_type) {
        (&Value::Boolean(value), DataType::Boolean) => value.into(),
        (&Value::Timestamp(time), DataType::Timestamp) => time.into(),
        (&Value::Interval(length), DataType::Interval) => length.into(),
        (&Value::Integer(number), _) if is_number => scaled(number.into(), 0)?,
        (&Value::Decimal { unscaled, scale }, _) if is_number => scaled(unscaled, scale)?,
        _ => return None,
    };
    data_type.range()?.contains(&number).then_some(number)
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").field("len", &self.batch.len()).finish_non_exhaustive()
    }
}
