//! Results as an Arrow IPC file or as Parquet.

use std::io::Write;
use std::sync::Arc;

use arrow_array::*;
use arrow_ipc::writer::FileWriter;
use arrow_schema::{ArrowError, SchemaRef};
#[cfg(feature = "parquet")]
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use symbiote_model::{DataType, Error, Format, Result, RowBatch, Schema, Storage};

use super::{Sink, WritesTo, send};

/// Rows are gathered into record batches of this many, as each has a cost of its own.
const BATCH_ROWS: usize = 16 << 10;

/// A row group is held in memory until it is whole.
#[cfg(feature = "parquet")]
const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct ColumnarSink<W> {
    waiting: RowBatch,
    schema: SchemaRef,
    encoder: Encoder,
    writer: W,
}

/// Each encodes into memory, from where the sink takes the bytes.
enum Encoder {
    Arrow(Box<FileWriter<Vec<u8>>>),
    #[cfg(feature = "parquet")]
    Parquet(Box<ArrowWriter<Vec<u8>>>),
}

impl<W: Write> ColumnarSink<W> {
    pub fn new(format: Format, schema: &Schema, writer: W) -> Result<Self> {
        let waiting = RowBatch::new(schema);
        let field = |(column, array): (&symbiote_model::Column, ArrayRef)| {
            arrow_schema::Field::new(&column.name, array.data_type().clone(), true)
        };
        let fields = schema.columns().iter().zip(arrays(&waiting)).map(field);
        let schema = Arc::new(arrow_schema::Schema::new(fields.collect::<Vec<_>>()));
        let encoder = match format {
            Format::Arrow => {
                FileWriter::try_new(Vec::new(), &schema).map(|it| Encoder::Arrow(it.into()))
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
                let writer =
                    ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties.build()));
                writer.map(|it| Encoder::Parquet(it.into())).map_err(ArrowError::from)
            }
            _ => return Err(Error::Output(crate::lacks(format))),
        };
        Ok(Self { waiting, schema, encoder: encoder.map_err(unencodable)?, writer })
    }

    fn encode_waiting(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let batch = RecordBatch::try_new(self.schema.clone(), arrays(&self.waiting));
        self.waiting.clear();
        batch.and_then(|batch| self.encoder.write(&batch)).map_err(unencodable)?;
        self.send_encoded()
    }

    fn send_encoded(&mut self) -> Result<()> {
        send(&mut self.writer, &std::mem::take(self.encoder.bytes()))
    }
}

impl<W: Write> Sink for ColumnarSink<W> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        for row in batch.rows() {
            self.waiting.push_row(row);
            if self.waiting.is_full(BATCH_ROWS) {
                self.encode_waiting()?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.encode_waiting()?;
        self.encoder.finish().map_err(unencodable)?;
        self.send_encoded()
    }
}

impl<W: Write> WritesTo<W> for ColumnarSink<W> {
    fn writer(&mut self) -> &mut W {
        &mut self.writer
    }
}

impl Encoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        match self {
            Self::Arrow(writer) => writer.write(batch),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => {
                writer.write(batch)?;
                if writer.memory_size() >= ROW_GROUP_BYTES {
                    writer.flush()?;
                }
                Ok(())
            }
        }
    }

    fn finish(&mut self) -> Result<(), ArrowError> {
        match self {
            Self::Arrow(writer) => writer.finish(),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => Ok(writer.finish().map(drop)?),
        }
    }

    fn bytes(&mut self) -> &mut Vec<u8> {
        match self {
            Self::Arrow(writer) => writer.get_mut(),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.inner_mut(),
        }
    }
}

fn arrays(batch: &RowBatch) -> Vec<ArrayRef> {
    let rows: Vec<_> = (0..batch.len() as u32).collect();
    (0..batch.schema().width()).map(|column| array(batch, column, &rows)).collect()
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

fn unencodable(error: ArrowError) -> Error {
    Error::Output(format!("cannot encode the results: {error}"))
}
