//! Keeps the rows of an Arrow or Parquet file, which cannot be added to, until the query ends.
//!
//! A spool is `SYMSPOOL` and a version of 32 bits, and then for each batch the length of its stored
//! form in 64 bits, the CRC-32 of that form, and the form. Numbers are little-endian.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Take, Write};
use std::path::{Path, PathBuf};

use symbiote_model::{Error, Result, RowBatch, Schema, Stored};

use super::unwritable;
use crate::DurableFile;
use crate::fingerprint::unresumable;
use crate::staged::{named, sync_folder_of};

const NAME: &str = "rows.spool";
const MAGIC: [u8; 8] = *b"SYMSPOOL";
const VERSION: u32 = 1;

pub struct Spool {
    path: PathBuf,
    schema: Schema,
    file: BufWriter<DurableFile>,
    form: Vec<u8>,
}

impl Spool {
    pub fn open(folder: &Path, schema: &Schema, mark: Option<&Stored>) -> Result<Self> {
        let made = fs::create_dir_all(folder).and_then(|()| sync_folder_of(folder));
        made.map_err(|error| unwritable(named(folder, error)))?;
        let path = folder.join(NAME);
        let mut file = DurableFile::in_place(&path, mark)?;
        if file.is_empty() {
            file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat()).map_err(unwritable)?;
        }
        let mut spool =
            Self { path, schema: schema.clone(), file: BufWriter::new(file), form: vec![] };
        // Damage is better found now than after the rest of the query's work.
        spool.replay(|_| Ok(()))?;
        Ok(spool)
    }

    pub fn push(&mut self, batch: &RowBatch) -> Result<()> {
        self.form.clear();
        batch.store(&mut self.form);
        let (length, checksum) = (self.form.len() as u64, crc32fast::hash(&self.form));
        let parts = [&length.to_le_bytes()[..], &checksum.to_le_bytes(), &self.form];
        parts.into_iter().try_for_each(|part| self.file.write_all(part)).map_err(unwritable)
    }

    pub fn secure(&mut self) -> Result<Stored> {
        self.file.flush().map_err(unwritable)?;
        self.file.get_mut().secure()
    }

    /// Shows every batch, in order.
    pub fn replay(&mut self, mut take: impl FnMut(RowBatch) -> Result<()>) -> Result<()> {
        self.file.flush().map_err(unwritable)?;
        let reader = self.reader()?;
        let size = reader.get_ref().metadata().map_err(|error| self.unreadable(error))?.len();
        let mut reader = reader.take(size);
        while let Some(batch) = self.next(&mut reader).map_err(|error| self.unreadable(error))? {
            take(batch)?;
        }
        Ok(())
    }

    /// A reader that stands at the first batch.
    fn reader(&self) -> Result<BufReader<File>> {
        let start = File::open(&self.path).map(BufReader::new).and_then(|mut reader| {
            Ok((take(&mut reader)?, u32::from_le_bytes(take(&mut reader)?), reader))
        });
        match start.map_err(|error| self.unreadable(error))? {
            (MAGIC, VERSION, reader) => Ok(reader),
            (MAGIC, version, _) if version > VERSION => Err(Error::Checkpoint(format!(
                "{} has version {version}, and this release reads up to {VERSION}\n  \
                 help: resume the query with the release that wrote it, or a later one",
                self.path.display()
            ))),
            _ => Err(self.unreadable(ErrorKind::InvalidData.into())),
        }
    }

    fn next(&mut self, reader: &mut Take<impl BufRead>) -> io::Result<Option<RowBatch>> {
        if reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (length, checksum) = (u64::from_le_bytes(take(reader)?), take(reader)?);
        if length > reader.limit() {
            return Err(ErrorKind::InvalidData.into());
        }
        self.form.clear();
        reader.take(length).read_to_end(&mut self.form)?;
        let is_sound = crc32fast::hash(&self.form) == u32::from_le_bytes(checksum);
        let batch = is_sound.then(|| RowBatch::load(&self.schema, &self.form)).flatten();
        batch.map(Some).ok_or(ErrorKind::InvalidData.into())
    }

    fn unreadable(&self, error: io::Error) -> Error {
        let fate = match error.kind() {
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => "is corrupt".into(),
            _ => format!("cannot be read: {error}"),
        };
        unresumable(&self.path.display().to_string(), &fate)
    }
}

fn take<const BYTES: usize>(reader: &mut impl Read) -> io::Result<[u8; BYTES]> {
    let mut taken = [0; BYTES];
    reader.read_exact(&mut taken).map(|()| taken)
}
