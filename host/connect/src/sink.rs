//! Where results go.

mod csv;
mod json;
mod table;
#[cfg(test)]
mod tests;

use std::io::{ErrorKind, Write};

use symbiote_model::{Error, Result, RowBatch};

pub use csv::CsvSink;
pub use json::JsonSink;
pub(crate) use json::{JsonObject, print_string};
pub use table::TableSink;

/// Takes the results of a query.
pub trait Sink {
    /// Takes rows. They are out when this returns, so nothing lingers while the engine waits.
    fn rows(&mut self, batch: &RowBatch) -> Result<()>;

    /// Ends the results of a query that has succeeded.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Gathers the text of a batch, to write it in one call.
struct Outlet<W> {
    writer: W,
    text: String,
}

impl<W: Write> Outlet<W> {
    fn new(writer: W) -> Self {
        Self { writer, text: String::new() }
    }

    fn send(&mut self) -> Result<()> {
        let written = self.writer.write_all(self.text.as_bytes());
        self.text.clear();
        let flushed = written.and_then(|()| self.writer.flush());
        flushed.map_err(|error| match error.kind() {
            ErrorKind::BrokenPipe => Error::OutputClosed,
            _ => Error::Output(format!("cannot write the results: {error}")),
        })
    }
}
