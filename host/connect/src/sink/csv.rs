//! Results as CSV, which a CSV source reads back to the same values.

use std::io::Write;

use symbiote_model::text::print_column;
use symbiote_model::{DataType, Result, RowBatch, Schema};

use super::{Outlet, Sink};

/// Writes a header, then a record for each row. NULL is a bare empty field; empty text is quoted.
pub struct CsvSink<W>(Outlet<W>);

impl<W: Write> CsvSink<W> {
    /// A sink for rows of this schema. The header waits for the first rows, or the end.
    pub fn new(schema: &Schema, writer: W) -> Self {
        let mut outlet = Outlet::new(writer);
        for (index, column) in schema.columns().iter().enumerate() {
            if index > 0 {
                outlet.text.push(',');
            }
            print_text(&mut outlet.text, &column.name);
        }
        outlet.text.push('\n');
        Self(outlet)
    }
}

impl<W: Write> Sink for CsvSink<W> {
    fn rows(&mut self, batch: &RowBatch) -> Result<()> {
        let out = &mut self.0.text;
        for row in batch.rows() {
            for (index, column) in batch.schema().columns().iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                if column.data_type == DataType::Varchar && !row.is_null(index) {
                    print_text(out, row.text(index));
                } else {
                    print_column(out, row, index);
                }
            }
            out.push('\n');
        }
        self.0.send()
    }

    fn finish(&mut self) -> Result<()> {
        self.0.send()
    }
}

fn print_text(out: &mut String, text: &str) {
    let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r');
    if !text.is_empty() && !text.bytes().any(is_special) {
        return out.push_str(text);
    }
    out.push('"');
    for piece in text.split_inclusive('"') {
        out.push_str(piece);
        if piece.ends_with('"') {
            out.push('"');
        }
    }
    out.push('"');
}
