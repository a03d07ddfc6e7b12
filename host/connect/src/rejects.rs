//! The record of late and malformed rows, as JSON Lines.

use std::io::{self, BufWriter, Write};

use symbiote_model::{Error, Result, Row, Table};

use crate::sink::{json_layout, print_string};

/// Writes an object for each row that a query left out.
pub struct Rejects<W: Write> {
    writer: BufWriter<W>,
}

/// Where a row came from, and why it was left out.
#[derive(Clone, Copy)]
pub struct Reject<'a> {
    /// Its table.
    pub table: &'a Table,
    /// The table's [`Source::origin`](crate::Source::origin).
    pub origin: &'a str,
    /// Its line.
    pub line: u64,
    /// What is wrong with it.
    pub reason: &'a str,
}

impl<W: Write> Rejects<W> {
    /// Writes to `writer`, through a buffer.
    pub fn new(writer: W) -> Self {
        Self { writer: BufWriter::new(writer) }
    }

    /// Records a malformed row, as its text.
    pub fn malformed(&mut self, reject: Reject<'_>, text: &[u8]) -> Result<()> {
        self.write("malformed", reject, |out| {
            print_string(out, &String::from_utf8_lossy(text));
        })
    }

    /// Records a late row of a scan, as an object of its columns.
    pub fn late(&mut self, reject: Reject<'_>, row: Row<'_>) -> Result<()> {
        self.write("late", reject, |out| {
            json_layout(row.schema(), reject.table.scanned.len()).print(out, row);
        })
    }

    /// Adds whole lines that another record has written.
    pub fn append(&mut self, lines: &[u8]) -> Result<()> {
        self.writer.write_all(lines).map_err(unwritable)
    }

    /// Writes out what the buffer holds, and gives the writer.
    pub fn flush(&mut self) -> Result<&mut W> {
        self.writer.flush().map_err(unwritable)?;
        Ok(self.writer.get_mut())
    }

    fn write(&mut self, kind: &str, reject: Reject<'_>, row: impl Fn(&mut Vec<u8>)) -> Result<()> {
        let mut out = Vec::from("{\"source\":");
        print_string(&mut out, &reject.table.name);
        out.extend(b",\"file\":");
        print_string(&mut out, reject.origin);
        out.extend(b",\"line\":");
        out.extend(reject.line.to_string().bytes());
        out.extend(b",\"kind\":");
        print_string(&mut out, kind);
        out.extend(b",\"reason\":");
        print_string(&mut out, reject.reason);
        out.extend(b",\"row\":");
        row(&mut out);
        out.extend(b"}\n");
        self.append(&out)
    }
}

fn unwritable(error: io::Error) -> Error {
    Error::Output(format!("cannot write the rejected rows: {error}"))
}
