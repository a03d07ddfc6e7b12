//! A run of a link's entries as one Flight message.
//!
//! All its rows are one record batch. Its `app_metadata` has the first offset, and then a tag for
//! each entry: with a count for rows, and a time for a watermark. On a prompt link each has another
//! tag before it, with the stamp of its age. Numbers are little-endian.

use std::time::Instant;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch};
use arrow_flight::FlightData;
use arrow_flight::utils::flight_data_to_arrow_batch;
use arrow_ipc::MetadataVersion;
use arrow_ipc::writer::{DictionaryTracker, IpcDataGenerator, IpcWriteContext, IpcWriteOptions};
use symbiote_connect::{arrow_schema, to_record_batch};
use symbiote_model::{DataType, RowBatch, RowWriter, Schema};
use symbiote_service::Entry;

use super::age::{Ages, stamp};
use crate::problem::Problem;

const ROWS: u8 = b'r';
const WATERMARK: u8 = b'w';
const END: u8 = b'e';
const AGE: u8 = b'a';

/// Arrow pads each buffer to 64 bytes unless it is told otherwise, which is much for a few rows.
const ALIGNMENT: usize = 8;

/// An entry, and when its cause arrived at its source if that is known.
pub type Timed = (Entry, Option<Instant>);

/// The entries must follow one another from this offset.
pub fn pack(schema: &Schema, offset: u64, entries: &[Timed]) -> Result<FlightData, Problem> {
    let (mut tags, mut rows) = (offset.to_le_bytes().to_vec(), RowBatch::new(schema));
    for (entry, arrived) in entries {
        if let Some(arrived) = arrived {
            tags.push(AGE);
            tags.extend(stamp(*arrived));
        }
        match entry {
            Entry::Rows(batch) => {
                tags.push(ROWS);
                tags.extend((batch.len() as u32).to_le_bytes());
                batch.rows().for_each(|row| rows.push_row(row));
            }
            Entry::Watermark(time) => {
                tags.push(WATERMARK);
                tags.extend(time.to_le_bytes());
            }
            Entry::End => tags.push(END),
        }
    }
    let message = if rows.is_empty() { FlightData::new() } else { in_arrow(&rows)? };
    Ok(message.with_app_metadata(tags))
}

fn in_arrow(rows: &RowBatch) -> Result<FlightData, Problem> {
    let options = IpcWriteOptions::try_new(ALIGNMENT, false, MetadataVersion::V5);
    let encoded = IpcDataGenerator::default().encode(
        &to_record_batch(rows),
        &mut DictionaryTracker::new(false),
        &options.map_err(Problem::internal)?,
        &mut IpcWriteContext::default(),
    );
    Ok(encoded.map_err(Problem::internal)?.1.into())
}

/// Each entry beside its offset, unless the message is not a parcel of this schema.
pub fn unpack(schema: &Schema, message: &FlightData, ages: &Ages) -> Option<Vec<(u64, Timed)>> {
    let columns = match message.data_header.is_empty() {
        true => RecordBatch::new_empty(arrow_schema(schema)),
        false => {
            flight_data_to_arrow_batch(message, arrow_schema(schema), &Default::default()).ok()?
        }
    };
    let tags = &mut &message.app_metadata[..];
    let (mut offset, mut entries, mut taken) = (u64::from_le_bytes(take(tags)?), Vec::new(), 0);
    let mut since = None;
    while let Some([tag]) = take(tags) {
        let entry = match tag {
            AGE => {
                since = ages.arrived(take(tags)?);
                continue;
            }
            ROWS => {
                let first = taken;
                taken += u32::from_le_bytes(take(tags)?) as usize;
                let rows = Some(first..taken).filter(|rows| rows.end <= columns.num_rows())?;
                Entry::Rows(in_rows(schema, &columns, rows))
            }
            WATERMARK => Entry::Watermark(i64::from_le_bytes(take(tags)?)),
            END => Entry::End,
            _ => return None,
        };
        let next = offset.checked_add(entry.span())?;
        entries.push((std::mem::replace(&mut offset, next), (entry, since.take())));
    }
    (taken == columns.num_rows()).then_some(entries)
}

pub fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (field, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*field)
}

/// Unlike a pushed batch, a link's has no names to match and no values to convert or to refuse.
fn in_rows(schema: &Schema, columns: &RecordBatch, rows: std::ops::Range<usize>) -> RowBatch {
    let mut batch = RowBatch::with_capacity(schema, rows.len());
    for at in rows {
        let mut row = batch.push();
        for (column, array) in columns.columns().iter().enumerate() {
            set(&mut row, column, schema.data_type(column), array, at);
        }
    }
    batch
}

fn set(row: &mut RowWriter<'_>, column: usize, of: DataType, array: &dyn Array, at: usize) {
    fn value<T: ArrowPrimitiveType>(array: &dyn Array, at: usize) -> T::Native {
        array.as_primitive::<T>().value(at)
    }
    match of {
        _ if array.is_null(at) => row.set_null(column),
        DataType::Boolean => row.set_int(column, array.as_boolean().value(at).into()),
        DataType::TinyInt => row.set_int(column, value::<Int8Type>(array, at).into()),
        DataType::SmallInt => row.set_int(column, value::<Int16Type>(array, at).into()),
        DataType::Int => row.set_int(column, value::<Int32Type>(array, at).into()),
        DataType::BigInt => row.set_int(column, value::<Int64Type>(array, at)),
        DataType::Decimal { .. } => row.set_exact(column, value::<Decimal128Type>(array, at)),
        DataType::Double => row.set_float(column, value::<Float64Type>(array, at)),
        DataType::Varchar => row.set_text(column, array.as_string::<i32>().value(at)),
        DataType::Timestamp => row.set_int(column, value::<TimestampNanosecondType>(array, at)),
        DataType::Interval => row.set_int(column, value::<DurationNanosecondType>(array, at)),
    }
}

#[cfg(test)]
mod tests {
    use symbiote_model::{Column, Value};

    use super::*;

    fn every_type() -> RowBatch {
        let values = [
            (DataType::Boolean, Value::Exact(1)),
            (DataType::TinyInt, Value::Exact(-128)),
            (DataType::SmallInt, Value::Exact(-300)),
            (DataType::Int, Value::Exact(1 << 30)),
            (DataType::BigInt, Value::Exact(i64::MIN.into())),
            (DataType::Decimal { precision: 5, scale: 2 }, Value::Exact(-125)),
            (DataType::Decimal { precision: 38, scale: 0 }, Value::Exact(-1 << 100)),
            (DataType::Double, Value::Float(f64::INFINITY)),
            (DataType::Varchar, Value::Text("größe".into())),
            (DataType::Timestamp, Value::Exact(-7)),
            (DataType::Interval, Value::Exact(9)),
        ];
        let schema = Schema::new(values.iter().map(|(of, _)| Column::new("same", *of)));
        let mut batch = RowBatch::new(&schema);
        let mut row = batch.push();
        values.iter().enumerate().for_each(|(column, (_, value))| row.set_value(column, value));
        let mut row = batch.push();
        (0..values.len()).for_each(|column| row.set_null(column));
        batch
    }

    #[test]
    fn rows_of_every_type_come_back_between_their_watermarks() {
        let (rows, schema) = (|| Entry::Rows(every_type()), every_type().schema().clone());
        let (entries, now) = ([rows(), Entry::Watermark(-5), rows(), Entry::End], Instant::now());
        let ages = [Some(now), None, None, None];
        let message = pack(&schema, 7, &entries.into_iter().zip(ages).collect::<Vec<_>>());
        let entries = unpack(&schema, &message.unwrap(), &Ages::default()).unwrap();
        let [
            (7, (Entry::Rows(a), Some(_))),
            (9, (Entry::Watermark(-5), None)),
            (10, (Entry::Rows(b), None)),
            (12, (Entry::End, None)),
        ] = &entries[..]
        else {
            panic!("the entries or their offsets differ");
        };
        for batch in [a, b] {
            assert_eq!(to_record_batch(batch), to_record_batch(&every_type()));
        }
    }

    #[test]
    fn a_watermark_alone_takes_seventeen_bytes() {
        let message = pack(every_type().schema(), 0, &[(Entry::Watermark(1), None)]).unwrap();
        assert_eq!((message.app_metadata.len(), message.data_header.len()), (17, 0));
    }

    #[test]
    fn tags_that_do_not_match_the_rows_are_refused() {
        let schema = every_type().schema().clone();
        let message = pack(&schema, 0, &[(Entry::Rows(every_type()), None)]).unwrap();
        for tags in [&b"r\x03\0\0\0"[..], b"r\x01\0\0\0", b"r\x02", b"?"] {
            let message = message.clone().with_app_metadata([&[0; 8], tags].concat());
            assert!(unpack(&schema, &message, &Ages::default()).is_none());
        }
    }
}
