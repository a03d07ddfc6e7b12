//! The file of an `INSERT INTO`, in the table's format and compressed as its name says.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbiote_crew::Crew;
use symbiote_model::{Format, Result, RowBatch, Stored, Table};

use super::packer::{Packer, Store};
use super::printer::check_encoding;
use super::spool::Spool;
use super::{LineSink, Printer, Sink, WritesTo, columnar, unwritable};
use crate::staged::{named, sync_folder_of};
use crate::{DurableFile, StagedFile};

/// Writes a table's file. It has its name only after [`Sink::finish`] and [`FileSink::commit`].
pub struct FileSink {
    encoder: Box<dyn WritesTo<Packer>>,
    /// It takes the rows instead, if they must outlast a crash and the format cannot be added to.
    spool: Option<Spool>,
}

impl FileSink {
    /// Starts the file. Whatever has its name stays as it is.
    pub fn create(table: &Table) -> Result<Self> {
        check_encoding(table)?;
        let file = StagedFile::create(path(table)).map_err(unwritable)?;
        let packer = Packer::new(path(table), Store::Staged(file));
        let encoder = match table.format {
            Format::Csv | Format::JsonLines => {
                Box::new(LineSink::new(Printer::of_table(table)?, packer))
            }
            Format::Arrow | Format::Parquet => columnar(table.format, &table.schema, packer)?,
        };
        Ok(Self { encoder, spool: None })
    }

    /// Starts a file that will hold each row once however often its query is killed, or goes on
    /// from any mark of [`Sink::secure`] and takes back the rows after that.
    ///
    /// If the query `is_endless`, CSV and JSON Lines have their name from the start. The rows of
    /// Arrow and Parquet are kept in `folder`, which is this sink's own, and stay there.
    pub fn durable(
        table: &Table,
        is_endless: bool,
        folder: &Path,
        mark: Option<&Stored>,
    ) -> Result<Self> {
        if matches!(table.format, Format::Arrow | Format::Parquet) {
            let sink = Self::create(table)?;
            return Ok(Self { spool: Some(Spool::open(folder, &table.schema, mark)?), ..sink });
        }
        let mut printer = Printer::of_table(table)?;
        let open = if is_endless { DurableFile::in_place } else { DurableFile::staged };
        let file = open(path(table), mark)?;
        if !file.is_empty() {
            printer.header.clear();
        }
        let packer = Packer::new(path(table), Store::Durable(file));
        Ok(Self { encoder: Box::new(LineSink::new(printer, packer)), spool: None })
    }

    /// Gives a finished file its name, with `suffix` added. Gives that name, if it was staged.
    ///
    /// With a suffix, durable CSV or JSON Lines keeps its hidden name, for a later run to find.
    pub fn commit(mut self, suffix: &str) -> Result<Option<PathBuf>> {
        let name = match self.encoder.writer().store() {
            Store::Durable(file) if suffix.is_empty() => return file.commit(),
            Store::Durable(file) => return Ok(file.hidden_name()),
            Store::Staged(file) => file.commit(suffix).map_err(unwritable)?,
        };
        if let Some(name) = name.as_ref().filter(|_| self.spool.is_some()) {
            sync_folder_of(name).map_err(|error| unwritable(named(name, error)))?;
        }
        Ok(name)
    }
}

impl Sink for FileSink {
    fn share_with(&mut self, crew: &Crew) {
        self.encoder.share_with(crew);
    }

    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        match &mut self.spool {
            Some(spool) => spool.push(batch),
            None => self.encoder.rows(batch),
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.encoder.advance()
    }

    fn flush(&mut self) -> Result<()> {
        self.encoder.flush()
    }

    fn secure(&mut self) -> Result<Stored> {
        if let Some(spool) = &mut self.spool {
            return spool.secure();
        }
        self.encoder.flush()?;
        let packer = self.encoder.writer();
        packer.end_member().map_err(unwritable)?;
        match packer.store() {
            Store::Durable(file) => file.secure(),
            Store::Staged(_) => Ok(Stored::default()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(spool) = &mut self.spool {
            spool.replay(|batch| self.encoder.rows(&batch.into()))?;
        }
        self.encoder.finish()?;
        self.encoder.writer().close().map_err(unwritable)
    }
}

fn path(table: &Table) -> &Path {
    table.location.path().unwrap_or(Path::new("/dev/stdout"))
}
