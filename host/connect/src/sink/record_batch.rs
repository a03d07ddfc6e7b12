//! Rows as Arrow's record batches.

use std::sync::Arc;

use arrow_array::*;
use arrow_schema::{Field, SchemaRef};
use symbiote_model::{Column, DataType, RowBatch, Schema, Storage};

/// The schema of the record batches that [`to_record_batch`] makes of such rows.
pub fn arrow_schema(schema: &Schema) -> SchemaRef {
    to_record_batch(&RowBatch::new(schema)).schema()
}

/// The same rows, by column. Every field may be NULL, and times are nanoseconds in UTC.
pub fn to_record_batch(batch: &RowBatch) -> RecordBatch {
    let rows: Vec<_> = (0..batch.len() as u32).collect();
    let arrays: Vec<_> = (0..batch.schema().width()).map(|it| array(batch, it, &rows)).collect();
    let field = |(column, array): (&Column, &ArrayRef)| {
        Field::new(&column.name, array.data_type().clone(), true)
    };
    let fields: Vec<_> = batch.schema().columns().iter().zip(&arrays).map(field).collect();
    let options = RecordBatchOptions::new().with_row_count(Some(batch.len()));
    RecordBatch::try_new_with_options(arrow_schema::Schema::new(fields).into(), arrays, &options)
        .expect("the fields are those of the arrays")
}

fn array(batch: &RowBatch, column: usize, rows: &[u32]) -> ArrayRef {
    let data_type = batch.schema().data_type(column);
    let cells = batch.picked_cells(column, rows).map(|cell| Some(cell? as i64));
    match data_type {
        DataType::Boolean => Arc::new(BooleanArray::from_iter(cells.map(|it| Some(it? != 0)))),
        DataType::TinyInt => Arc::new(Int8Array::from_iter(cells.map(|it| Some(it? as i8)))),
        DataType::SmallInt => Arc::new(Int16Array::from_iter(cells.map(|it| Some(it? as i16)))),
        DataType::Int => Arc::new(Int32Array::from_iter(cells.map(|it| Some(it? as i32)))),
        DataType::BigInt => Arc::new(Int64Array::from_iter(cells)),
        DataType::Double => {
            Arc::new(Float64Array::from_iter(cells.map(|it| Some(f64::from_bits(it? as u64)))))
        }
        DataType::Decimal { precision, scale } => {
            let values: Decimal128Array = match data_type.storage() {
                Storage::Wide => batch.picked_wides(column, rows).collect(),
                _ => cells.map(|it| it.map(i128::from)).collect(),
            };
            let data_type = arrow_schema::DataType::Decimal128(precision, scale as i8);
            Arc::new(values.with_data_type(data_type))
        }
        DataType::Varchar => Arc::new(StringArray::from_iter(batch.picked_texts(column, rows))),
        DataType::Timestamp => {
            Arc::new(TimestampNanosecondArray::from_iter(cells).with_timezone("UTC"))
        }
        DataType::Interval => Arc::new(DurationNanosecondArray::from_iter(cells)),
    }
}
