//! Where results go.

mod csv;
mod json;
mod lines;
mod spell;
mod table;
#[cfg(test)]
mod tests;

use std::io::{ErrorKind, Write};
use std::sync::Arc;

use symbiote_crew::Crew;
use symbiote_model::{Error, Result, RowBatch};

pub(crate) use json::{layout as json_layout, print_string};
pub use lines::LineSink;
pub use table::TableSink;

/// Takes the results of a query.
pub trait Sink {
    /// Lets other threads prepare rows. These may then be out only after a later call.
    fn share_with(&mut self, _crew: &Crew) {}

    /// Takes rows.
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()>;

    /// Writes the rows that other threads have prepared by now.
    fn advance(&mut self) -> Result<()> {
        Ok(())
    }

    /// Writes every row that it has taken.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Ends the results of a query that has succeeded.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Writes the text of a batch in one call, so that nothing lingers while the engine waits.
fn send(writer: &mut impl Write, text: &[u8]) -> Result<()> {
    writer.write_all(text).and_then(|()| writer.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Error::OutputClosed,
        _ => Error::Output(format!("cannot write the results: {error}")),
    })
}
