//! Rows as the bytes of messages and replies.

use symbiote_model::{Error, Format, Result, Row, RowBatch, Schema, Table};

use super::csv::Dialect;
use super::json;
use super::lines::Layout;

/// Spells rows as JSON or CSV, just as the sinks do.
pub struct Printer {
    pub(super) header: Vec<u8>,
    pub(super) layout: Layout,
}

impl Printer {
    /// Prints CSV as [`LineSink::csv`](super::LineSink::csv) does.
    pub fn csv(schema: &Schema) -> Self {
        let dialect = Dialect::default();
        Self { header: dialect.header(schema), layout: dialect.layout(schema) }
    }

    /// Prints JSON as [`LineSink::json`](super::LineSink::json) does.
    pub fn json(schema: &Schema) -> Self {
        Self { header: Vec::new(), layout: json::layout(schema, schema.width()) }
    }

    /// Prints as a table's format and options say, and so that the table reads every row back. In
    /// JSON, a column named `a.b` is the key `b` of an object under the key `a`.
    pub fn of_table(table: &Table) -> Result<Self> {
        let Table { name, schema, format, .. } = table;
        check_encoding(table)?;
        match format {
            Format::Csv => {
                let dialect = Dialect::of(table);
                let (header, blank) = (dialect.header(schema), dialect.blank_row(schema));
                Ok(Self { header, layout: Layout { blank, ..dialect.layout(schema) } })
            }
            Format::JsonLines => {
                Ok(Self { header: Vec::new(), layout: json::nested_layout(schema) })
            }
            Format::Arrow | Format::Parquet => Err(Error::Output(format!(
                "the messages of `{name}` cannot be {format:?}\n  \
                 help: set 'format' = 'json' or 'csv'"
            ))),
        }
    }

    /// The line that names the columns, with its ending. JSON has none.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// Appends one row, with no line ending.
    pub fn row(&self, row: Row<'_>, out: &mut Vec<u8>) {
        self.layout.print(out, row);
    }

    /// Appends a line for each row.
    pub fn batch(&self, batch: &RowBatch, out: &mut Vec<u8>) {
        *out = self.layout.lines(batch, std::mem::take(out));
    }
}

/// Refuses a table that could not read back what is written to it.
pub(super) fn check_encoding(table: &Table) -> Result<()> {
    match table.spelling.encoding.filter(|&it| it != encoding_rs::UTF_8) {
        None => Ok(()),
        Some(other) => Err(Error::Output(format!(
            "cannot write `{}` in {}\n  help: remove 'encoding': files are written in UTF-8",
            table.name,
            other.name()
        ))),
    }
}
