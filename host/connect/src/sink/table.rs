//! Results as aligned columns, for a terminal.

use std::io::Write;
use std::iter::repeat_n;
use std::sync::Arc;

use symbiote_model::text::print_column;
use symbiote_model::{DataType, Result, Row, RowBatch, Schema};
use unicode_width::UnicodeWidthStr;

use super::{Sink, send};

/// The widest that a column grows. A longer value is printed whole, and shifts only its own row.
const MAX_WIDTH: usize = 48;
const GAP: &str = "  ";

/// Writes each batch as it comes, so a column widens when a later batch needs it to.
pub struct TableSink<W> {
    columns: Vec<TableColumn>,
    has_header: bool,
    writer: W,
    text: String,
}

struct TableColumn {
    name: String,
    width: usize,
    aligns_right: bool,
}

impl<W: Write> TableSink<W> {
    /// A sink for rows of this schema. The header waits for the first rows, or the end.
    pub fn new(schema: &Schema, writer: W) -> Self {
        let columns = schema.columns().iter().map(|column| {
            let mut name = String::new();
            print_visibly(&mut name, &column.name);
            TableColumn {
                width: name.width(),
                name,
                aligns_right: column.data_type.is_integer()
                    || matches!(column.data_type, DataType::Decimal { .. } | DataType::Double),
            }
        });
        Self { columns: columns.collect(), has_header: false, writer, text: String::new() }
    }

    fn send(&mut self) -> Result<()> {
        send(&mut self.writer, std::mem::take(&mut self.text).as_bytes())
    }

    fn print_header_once(&mut self) {
        if !std::mem::replace(&mut self.has_header, true) {
            self.print_line(&mut String::new(), |cell, _, column| {
                cell.push_str(&column.name);
            });
            self.print_line(&mut String::new(), |cell, _, column| {
                cell.extend(repeat_n('─', column.width));
            });
        }
    }

    fn print_line(&mut self, cell: &mut String, fill: impl Fn(&mut String, usize, &TableColumn)) {
        let out = &mut self.text;
        for (index, column) in self.columns.iter().enumerate() {
            cell.clear();
            fill(cell, index, column);
            let padding = repeat_n(' ', column.width.saturating_sub(cell.width()));
            out.push_str(if index == 0 { "" } else { GAP });
            if column.aligns_right {
                out.extend(padding);
                out.push_str(cell);
            } else {
                out.push_str(cell);
                out.extend(padding.filter(|_| index + 1 < self.columns.len()));
            }
        }
        out.push('\n');
    }
}

impl<W: Write> Sink for TableSink<W> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let mut cell = String::new();
        for row in batch.rows() {
            for (index, column) in self.columns.iter_mut().enumerate() {
                cell.clear();
                print_cell(&mut cell, row, index);
                column.width = column.width.max(cell.width().min(MAX_WIDTH));
            }
        }
        self.print_header_once();
        for row in batch.rows() {
            self.print_line(&mut cell, |cell, index, _| print_cell(cell, row, index));
        }
        self.send()
    }

    fn finish(&mut self) -> Result<()> {
        self.print_header_once();
        self.send()
    }
}

fn print_cell(out: &mut String, row: Row<'_>, column: usize) {
    match row.schema().data_type(column) {
        _ if row.is_null(column) => out.push_str("NULL"),
        DataType::Varchar => print_visibly(out, row.text(column)),
        _ => print_column(out, row, column),
    }
}

/// Escapes control characters, so that data can neither break the layout nor drive the terminal.
fn print_visibly(out: &mut String, text: &str) {
    for character in text.chars() {
        if character.is_control() {
            out.extend(character.escape_default());
        } else {
            out.push(character);
        }
    }
}
