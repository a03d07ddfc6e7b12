//! Where results go.

#[cfg(feature = "arrow")]
mod columnar;
mod csv;
mod file;
mod json;
mod lines;
mod packer;
mod printer;
#[cfg(feature = "arrow")]
mod record_batch;
mod spell;
mod spool;
mod table;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use symbiote_crew::Crew;
use symbiote_model::{Error, Format, Moment, Pace, Result, RowBatch, Schema, Stored, Watermark};

pub use file::FileSink;
pub(crate) use json::{layout as json_layout, print_string};
pub use lines::LineSink;
pub use printer::Printer;
#[cfg(feature = "arrow")]
pub use record_batch::{arrow_schema, to_record_batch};
pub use table::TableSink;

/// Takes the results of a query.
pub trait Sink {
    /// Lets other threads prepare rows. These may then be out only after a later call.
    fn share_with(&mut self, _crew: &Crew) {}

    /// Takes rows.
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()>;

    /// Takes a promise about the rows still to come, and at last [`Watermark::END`].
    ///
    /// Only the sender of a link gets these. After a restart it may get an earlier one again.
    fn watermark(&mut self, _watermark: Watermark) -> Result<()> {
        Ok(())
    }

    /// Hears when the input that causes the next rows arrived, if the query has a deadline.
    fn arrived(&mut self, _at: Moment) {}

    /// The slowest stage beyond it, if it is the sender of a link. The link is such a stage too.
    fn pace(&self) -> Option<Pace> {
        None
    }

    /// Writes the rows that other threads have prepared by now.
    fn advance(&mut self) -> Result<()> {
        Ok(())
    }

    /// Writes every row that it has taken.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Starts a run that takes checkpoints. If it can, it takes back the rows that came after the
    /// mark, or all rows if there is none.
    fn rewind(&mut self, _mark: Option<&Stored>) -> Result<()> {
        Ok(())
    }

    /// Makes every row that it has taken as durable as it can, and gives a mark for a checkpoint.
    fn secure(&mut self) -> Result<Stored> {
        self.flush().map(|()| Stored::default())
    }

    /// Hears that the last mark is in a durable checkpoint. The one before it may still be used.
    fn checkpointed(&mut self) {}

    /// Ends the results of a query that has succeeded.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Whoever runs a query, as a sink sees them while it keeps the query's thread waiting.
pub trait Overseer: Send + Sync {
    /// Takes news for the user, such as of a lost link.
    fn warn(&self, warning: &str);

    /// Whether the sink should fail now, and wait no longer.
    fn has_given_up(&self) -> bool;
}

/// A sink that encodes rows for a writer.
pub trait WritesTo<W>: Sink {
    /// That writer.
    fn writer(&mut self) -> &mut W;
}

/// A sink for [`Format::Arrow`] or [`Format::Parquet`], which are whole only once it has finished.
#[cfg_attr(not(feature = "arrow"), expect(unused_variables))]
pub fn columnar<'a, W: Write + 'a>(
    format: Format,
    schema: &Schema,
    writer: W,
) -> Result<Box<dyn WritesTo<W> + 'a>> {
    #[cfg(feature = "arrow")]
    return Ok(Box::new(columnar::ColumnarSink::new(format, schema, writer)?));
    #[cfg(not(feature = "arrow"))]
    Err(Error::Output(crate::lacks(format)))
}

/// Writes the text of a batch in one call, so that nothing lingers while the engine waits.
fn send(writer: &mut impl Write, text: &[u8]) -> Result<()> {
    writer.write_all(text).and_then(|()| writer.flush()).map_err(unwritable)
}

fn unwritable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::BrokenPipe => Error::OutputClosed,
        _ => Error::Output(format!("cannot write the results: {error}")),
    }
}
