//! Results as JSON Lines.

use std::io::Write;

use symbiote_model::text::print_column;
use symbiote_model::{Column, DataType, Result, Row, RowBatch, Schema};

use super::{Outlet, Sink};

/// Writes an object for each row, with its keys in the order of the columns.
pub struct JsonSink<W> {
    object: JsonObject,
    outlet: Outlet<W>,
}

impl<W: Write> JsonSink<W> {
    /// A sink for rows of this schema.
    pub fn new(schema: &Schema, writer: W) -> Self {
        Self { object: JsonObject::new(schema), outlet: Outlet::new(writer) }
    }
}

impl<W: Write> Sink for JsonSink<W> {
    fn rows(&mut self, batch: &RowBatch) -> Result<()> {
        for row in batch.rows() {
            self.object.print(&mut self.outlet.text, row);
            self.outlet.text.push('\n');
        }
        self.outlet.send()
    }
}

/// Prints the leading columns of rows as JSON objects.
pub struct JsonObject {
    /// What goes before each value: a comma, the key and a colon.
    keys: Vec<String>,
}

impl JsonObject {
    pub fn new(schema: &Schema) -> Self {
        let key = |(index, column): (usize, &Column)| {
            let mut key = String::from(if index == 0 { "" } else { "," });
            print_string(&mut key, &column.name);
            key + ":"
        };
        Self { keys: schema.columns().iter().enumerate().map(key).collect() }
    }

    pub fn print(&self, out: &mut String, row: Row<'_>) {
        out.push('{');
        for (column, key) in self.keys.iter().enumerate() {
            out.push_str(key);
            print_value(out, row, column);
        }
        out.push('}');
    }
}

fn print_value(out: &mut String, row: Row<'_>, column: usize) {
    if row.is_null(column) {
        return out.push_str("null");
    }
    let quote = match row.schema().data_type(column) {
        DataType::Varchar => return print_string(out, row.text(column)),
        DataType::Timestamp | DataType::Interval => "\"",
        // JSON has no number for NaN or an infinity.
        DataType::Double if !row.float(column).is_finite() => "\"",
        _ => "",
    };
    out.push_str(quote);
    print_column(out, row, column);
    out.push_str(quote);
}

/// Appends a JSON string. It allocates only for text that needs escapes.
pub fn print_string(out: &mut String, text: &str) {
    if text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.extend(["\"", text, "\""]);
    }
}
