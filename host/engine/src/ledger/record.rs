//! Where late and malformed rows are recorded.

use std::io::{self, Write};
use std::path::Path;

use symbiote_connect::{DurableFile, Rejects};
use symbiote_model::{Result, Stored};

pub enum Record<'a> {
    Writer(&'a mut dyn Write),
    /// It takes back what came after a checkpoint.
    File(DurableFile),
    /// They wait to be sent to the leader of a cluster.
    Unsent(Vec<u8>),
}

impl<'a> Record<'a> {
    /// Records in the file, from its mark on, or else in the writer, if there is either.
    pub fn open(
        writer: Option<&'a mut dyn Write>,
        file: Option<&Path>,
        mark: Option<&Stored>,
    ) -> Result<Option<Rejects<Self>>> {
        let file = file.map(|path| DurableFile::in_place(path, mark)).transpose()?;
        Ok(file.map(Self::File).or(writer.map(Self::Writer)).map(Rejects::new))
    }

    /// Makes a file durable, and gives its mark.
    pub fn secure(&mut self) -> Result<Option<Stored>> {
        match self {
            Self::Writer(_) | Self::Unsent(_) => Ok(None),
            Self::File(file) => file.secure().map(Some),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Writer(writer) => writer,
            Self::File(file) => file,
            Self::Unsent(lines) => lines,
        }
    }
}

impl Write for Record<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
