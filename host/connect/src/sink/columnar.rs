//! Results as an Arrow IPC file or as Parquet.

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;
#[cfg(feature = "parquet")]
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use symbiote_model::{Error, Format, Result, RowBatch, Schema};

use super::{Sink, WritesTo, arrow_schema, send, to_record_batch};

/// Rows are gathered into record batches of this many, as each has a cost of its own.
const BATCH_ROWS: usize = 16 << 10;

/// A row group is held in memory until it is whole.
#[cfg(feature = "parquet")]
const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct ColumnarSink<W> {
    waiting: RowBatch,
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
        let (waiting, schema) = (RowBatch::new(schema), arrow_schema(schema));
        let encoder = match format {
            Format::Arrow => {
                FileWriter::try_new(Vec::new(), &schema).map(|it| Encoder::Arrow(it.into()))
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
                let writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties.build()));
                writer.map(|it| Encoder::Parquet(it.into())).map_err(ArrowError::from)
            }
            _ => return Err(Error::Output(crate::lacks(format))),
        };
        Ok(Self { waiting, encoder: encoder.map_err(unencodable)?, writer })
    }

    fn encode_waiting(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let batch = to_record_batch(&self.waiting);
        self.waiting.clear();
        self.encoder.write(&batch).map_err(unencodable)?;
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

fn unencodable(error: ArrowError) -> Error {
    Error::Output(format!("cannot encode the results: {error}"))
}
