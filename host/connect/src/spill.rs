//! Keeps batches in a temporary file, which has no name and so goes when the process does.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use symbiote_model::{Error, Result, RowBatch, Schema, Storage};

/// Runs of batches, each written in one piece and read back at its own pace.
pub struct Spill {
    schema: Schema,
    /// It is made for the first batch.
    file: Option<File>,
    length: u64,
    buffer: Vec<u8>,
}

/// The batches of a [`Spill`] that are still to be read from one run.
#[derive(Clone, Debug, Default)]
pub struct Run(Range<u64>);

impl Spill {
    /// An empty spill for rows of this schema.
    pub fn new(schema: &Schema) -> Self {
        Self { schema: schema.clone(), file: None, length: 0, buffer: Vec::new() }
    }

    /// Adds a batch to a run, which is either new or the one that was last added to.
    pub fn push(&mut self, run: &mut Run, batch: &RowBatch) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile().map_err(failed)?),
        };
        self.buffer.clear();
        self.buffer.extend(0_u64.to_ne_bytes());
        pack(batch, &mut self.buffer);
        let bytes = self.buffer.len() as u64;
        self.buffer[..size_of::<u64>()].copy_from_slice(&bytes.to_ne_bytes());
        file.write_all_at(&self.buffer, self.length).map_err(failed)?;
        let start = if run.0.is_empty() { self.length } else { run.0.start };
        self.length += bytes;
        *run = Run(start..self.length);
        Ok(())
    }

    /// Takes the first batch of a run.
    pub fn pop(&mut self, Run(unread): &mut Run) -> Result<Option<RowBatch>> {
        let Some(file) = self.file.as_ref().filter(|_| !unread.is_empty()) else { return Ok(None) };
        let mut bytes = [0; size_of::<u64>()];
        file.read_exact_at(&mut bytes, unread.start).map_err(failed)?;
        self.buffer.resize(usize::from_ne_bytes(bytes), 0);
        file.read_exact_at(&mut self.buffer, unread.start).map_err(failed)?;
        unread.start += self.buffer.len() as u64;
        unpack(&self.schema, &self.buffer[bytes.len()..]).map(Some).map_err(failed)
    }
}

/// Each value is a byte that says if it is NULL, and then its bytes if not.
fn pack(batch: &RowBatch, out: &mut Vec<u8>) {
    for row in batch.rows() {
        for (index, column) in batch.schema().columns().iter().enumerate() {
            out.push(row.is_null(index).into());
            match column.data_type.storage() {
                _ if row.is_null(index) => {}
                Storage::Int | Storage::Float => out.extend(row.int(index).to_ne_bytes()),
                Storage::Wide => out.extend(row.wide(index).to_ne_bytes()),
                Storage::Text => {
                    out.extend((row.text(index).len() as u32).to_ne_bytes());
                    out.extend_from_slice(row.text(index).as_bytes());
                }
            }
        }
    }
}

fn unpack(schema: &Schema, mut bytes: &[u8]) -> io::Result<RowBatch> {
    let mut batch = RowBatch::new(schema);
    while !bytes.is_empty() {
        let mut row = batch.push();
        for (index, column) in schema.columns().iter().enumerate() {
            let [is_null] = take(&mut bytes)?;
            match column.data_type.storage() {
                _ if is_null == 1 => row.set_null(index),
                Storage::Int | Storage::Float => {
                    row.set_int(index, i64::from_ne_bytes(take(&mut bytes)?))
                }
                Storage::Wide => row.set_wide(index, i128::from_ne_bytes(take(&mut bytes)?)),
                Storage::Text => {
                    let length = u32::from_ne_bytes(take(&mut bytes)?) as usize;
                    let text = bytes.split_off(..length).ok_or(ErrorKind::UnexpectedEof)?;
                    row.set_text(index, str::from_utf8(text).map_err(io::Error::other)?);
                }
            }
        }
    }
    Ok(batch)
}

#[inline]
fn take<const BYTES: usize>(bytes: &mut &[u8]) -> io::Result<[u8; BYTES]> {
    let mut taken = [0; BYTES];
    bytes.read_exact(&mut taken).map(|()| taken)
}

fn failed(error: io::Error) -> Error {
    Error::Machine(format!(
        "cannot keep rows in a temporary file in {}: {error}\n  \
         help: set TMPDIR to a folder that has room",
        std::env::temp_dir().display()
    ))
}
