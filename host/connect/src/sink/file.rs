//! The file of an `INSERT INTO`, in the table's format and compressed as its name says.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::write::GzEncoder;
use symbiote_crew::Crew;
use symbiote_model::{Compression, Format, Result, RowBatch, Table};

use super::printer::check_encoding;
use super::{LineSink, Printer, Sink, WritesTo, columnar, unwritable};
use crate::StagedFile;

/// Writes a table's file. It has its name only after [`Sink::finish`] and [`FileSink::commit`].
pub struct FileSink(Box<dyn WritesTo<Packer>>);

/// Compresses a file's bytes, or gathers them into larger writes.
enum Packer {
    Plain(BufWriter<StagedFile>),
    Gzip(GzEncoder<StagedFile>),
    Zstd(zstd::Encoder<'static, StagedFile>),
}

impl FileSink {
    /// Starts the file. Whatever has its name stays as it is.
    pub fn create(table: &Table) -> Result<Self> {
        check_encoding(table)?;
        let packer = Packer::create(table.location.path().unwrap_or(Path::new("/dev/stdout")));
        let (schema, packer) = (&table.schema, packer.map_err(unwritable)?);
        Ok(Self(match table.format {
            Format::Csv | Format::JsonLines => {
                Box::new(LineSink::new(Printer::of_table(table)?, packer))
            }
            Format::Arrow | Format::Parquet => columnar(table.format, schema, packer)?,
        }))
    }

    /// Gives a finished file its name, with `suffix` added. Gives that name, if it was staged.
    pub fn commit(mut self, suffix: &str) -> Result<Option<PathBuf>> {
        self.0.writer().file().commit(suffix).map_err(unwritable)
    }
}

impl Sink for FileSink {
    fn share_with(&mut self, crew: &Crew) {
        self.0.share_with(crew);
    }

    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.0.rows(batch)
    }

    fn advance(&mut self) -> Result<()> {
        self.0.advance()
    }

    fn flush(&mut self) -> Result<()> {
        self.0.flush()
    }

    fn finish(&mut self) -> Result<()> {
        self.0.finish()?;
        self.0.writer().close().map_err(unwritable)
    }
}

impl Packer {
    fn create(path: &Path) -> io::Result<Self> {
        let file = StagedFile::create(path)?;
        Ok(match Compression::of_path(path) {
            None => Self::Plain(BufWriter::new(file)),
            Some(Compression::Gzip) => Self::Gzip(GzEncoder::new(file, Default::default())),
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
        })
    }

    fn front(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Gzip(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
        }
    }

    fn file(&mut self) -> &mut StagedFile {
        match self {
            Self::Plain(writer) => writer.get_mut(),
            Self::Gzip(encoder) => encoder.get_mut(),
            Self::Zstd(encoder) => encoder.get_mut(),
        }
    }

    fn close(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(writer) => writer.flush()?,
            Self::Gzip(encoder) => encoder.try_finish()?,
            Self::Zstd(encoder) => encoder.do_finish()?,
        }
        self.file().sync()
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.front().write(bytes)
    }

    /// Nobody reads a staged file yet, and each flush would make it compress worse.
    fn flush(&mut self) -> io::Result<()> {
        if self.file().is_staged() { Ok(()) } else { self.front().flush() }
    }
}
