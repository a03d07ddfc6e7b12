//! Decodes Parquet into record batches, a few pages at a time, of the columns that a table needs.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;
use symbiote_model::{Location, Result};

use super::contents::Contents;
use super::fields::{self, FieldPath};
use super::{Next, RecordBatches, guard};
use crate::source::decoder::Target;
use crate::source::input::Input;
use crate::source::{Fault, encoding};

const BATCH_ROWS: usize = 16 << 10;
const COPY_BYTES: usize = 128 << 10;
const MAGIC: [u8; 4] = *b"PAR1";

type Builder = ParquetRecordBatchReaderBuilder<File>;

pub struct Parquet {
    input: Input,
    contents: Contents,
    file: File,
    /// The footer comes first, so a pipe or a compressed file is copied to a temporary one.
    is_whole: bool,
    reader: Option<(ParquetRecordBatchReader, Vec<FieldPath>)>,
    /// The rows that the footer claims.
    rows: i64,
    /// The rows at its start that are left out.
    skipped: u64,
}

impl Parquet {
    pub fn new(input: &Input, location: &Location) -> Result<Self> {
        let contents = Contents::new(input)?;
        let (file, is_whole) = match location {
            Location::File(path) if contents.are_stored() => {
                (File::open(path).map_err(unreadable), true)
            }
            _ => (tempfile::tempfile().map_err(uncopied), false),
        };
        let file = file.map_err(|fault| input.error(&fault))?;
        Ok(Self {
            input: input.clone(),
            contents,
            file,
            is_whole,
            reader: None,
            rows: 0,
            skipped: 0,
        })
    }

    /// Copies what is ready of the input, and says whether that was all of it.
    fn gather(&mut self) -> Result<bool> {
        let mut buffer = Vec::new();
        while !self.is_whole {
            buffer.resize(COPY_BYTES, 0);
            let Some(bytes) = self.contents.read(&mut buffer)? else { break };
            let copied = self.file.write_all(&buffer[..bytes]);
            copied.map_err(|error| self.input.error(&uncopied(error)))?;
            self.is_whole = bytes == 0;
        }
        Ok(self.is_whole)
    }

    fn footer(&self) -> Result<Builder, Fault> {
        check_ends(&self.file)?;
        let file = self.file.try_clone().map_err(unreadable)?;
        // Parquet's own types say all that a declared column needs.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        guarded(|| Builder::try_new_with_options(file, options))
    }

    fn decode(&mut self, targets: &mut Vec<Target>) -> Result<Next, Fault> {
        let (reader, paths) = match &mut self.reader {
            Some(started) => started,
            None => {
                let footer = self.footer()?;
                self.rows = footer.metadata().file_metadata().num_rows();
                self.reader.insert(start(footer, self.skipped, targets)?)
            }
        };
        let batch = guarded(|| reader.next().map(|it| fields::pick(&it?, paths)).transpose())?;
        Ok(batch.map_or(Next::End, Next::Batch))
    }
}

impl RecordBatches for Parquet {
    fn schema(&mut self) -> Result<Option<SchemaRef>> {
        let footer = self.gather()?.then(|| self.footer()).transpose();
        Ok(footer.map_err(|fault| self.input.error(&fault))?.map(|it| it.schema().clone()))
    }

    fn share_read(&self, rows: u64) -> Option<f64> {
        Some((rows as f64 / self.rows.max(1) as f64).min(1.0))
    }

    fn bytes_read(&self) -> Option<u64> {
        self.input.length()
    }

    fn skip(&mut self, rows: u64) -> u64 {
        self.skipped = rows;
        rows
    }

    fn next(&mut self, targets: &mut Vec<Target>) -> Result<Next> {
        if !self.gather()? {
            return Ok(Next::Pending);
        }
        self.decode(targets).map_err(|fault| self.input.error(&fault))
    }
}

fn start(
    builder: Builder,
    skipped: u64,
    targets: &mut Vec<Target>,
) -> Result<(ParquetRecordBatchReader, Vec<FieldPath>), Fault> {
    let paths = fields::select(builder.schema(), targets)?;
    let mut chunks = builder.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|it| matches!(it.compression(), Compression::BROTLI(_) | Compression::LZO)) {
        return Err(Fault::new("Parquet that is compressed with Brotli or LZO is not supported")
            .help("write it with Snappy, gzip, zstd or LZ4"));
    }
    let columns = builder.parquet_schema().columns();
    let is_needed = |&leaf: &usize| paths.iter().any(|path| path == columns[leaf].path().parts());
    let mask =
        ProjectionMask::leaves(builder.parquet_schema(), (0..columns.len()).filter(is_needed));
    let builder = if skipped > 0 { builder.with_offset(skipped as usize) } else { builder };
    let reader = guarded(|| builder.with_projection(mask).with_batch_size(BATCH_ROWS).build())?;
    Ok((reader, paths))
}

/// Tells another kind of file, and one that is cut short, from a damaged one.
fn check_ends(file: &File) -> Result<(), Fault> {
    let (mut start, mut end) = ([0; 8], [0; MAGIC.len()]);
    let length = file.metadata().map_err(unreadable)?.len();
    let read = file.read_at(&mut start, 0).map_err(unreadable)?;
    file.read_at(&mut end, length.saturating_sub(MAGIC.len() as u64)).map_err(unreadable)?;
    Err(match encoding::kind(&start[..read]) {
        _ if length == 0 => Fault::new("the input is empty"),
        _ if start.starts_with(&MAGIC) && end == MAGIC => return Ok(()),
        _ if start.starts_with(&MAGIC) => {
            Fault::new("the Parquet file is cut short").help("write or copy it again")
        }
        Some((what, help)) => Fault::new(format!("the input is {what}, not Parquet")).help(help),
        None => Fault::new("the input is not Parquet")
            .help("if it is text, set 'format' = 'csv' or 'json'"),
    })
}

/// Runs the Parquet library, which panics on some damaged files.
fn guarded<T, E: Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let why = match guard::guarded(work) {
        Ok(value) => return Ok(value),
        Err(why) => why,
    };
    let why = why.lines().next().unwrap_or_default().rsplit("error: ").next().unwrap_or_default();
    Err(Fault::new(format!("the Parquet file is corrupt: {}", why.escape_debug())))
}

fn unreadable(error: io::Error) -> Fault {
    Fault::new(error.to_string())
}

fn uncopied(error: io::Error) -> Fault {
    Fault::new(format!("cannot copy it to a temporary file: {error}"))
        .help("set TMPDIR to a folder that has room")
}
