//! Results as CSV, which a CSV source reads back to the same values.

use symbiote_model::{DataType, DecimalMark, Location, Schema, Table};

use super::lines::{Field, Layout, Syntax};

/// What a table's options say of how its CSV is written.
#[derive(Clone)]
pub struct Dialect {
    separator: u8,
    has_decimal_comma: bool,
    null: String,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { separator: b',', has_decimal_comma: false, null: String::new() }
    }
}

impl Dialect {
    pub fn of(Table { spelling, location, .. }: &Table) -> Self {
        let is_tsv = matches!(location, Location::File(path) if path.file_name().is_some_and(|name| {
            name.to_string_lossy().split('.').skip(1).any(|it| it.eq_ignore_ascii_case("tsv"))
        }));
        Self {
            separator: spelling.delimiter.unwrap_or(if is_tsv { b'\t' } else { b',' }),
            has_decimal_comma: spelling.decimal_mark == Some(DecimalMark::Comma),
            null: spelling.null.clone().unwrap_or_default(),
        }
    }

    pub fn header(&self, schema: &Schema) -> Vec<u8> {
        let mut header = Vec::new();
        for (index, column) in schema.columns().iter().enumerate() {
            header.extend(self.before(index).bytes());
            self.print_text(&mut header, &column.name);
        }
        header.push(b'\n');
        header
    }

    pub fn layout(self, schema: &Schema) -> Layout {
        let field = |column| Field::new(self.before(column), schema, column);
        let fields = (0..schema.width()).map(field).collect();
        let (ending, null) = (String::new(), self.null.clone());
        Layout { fields, ending, null, blank: None, syntax: Syntax::Csv(self) }
    }

    /// A row of only NULLs that a reader does not skip as empty. `""` is NULL in all but text.
    pub fn blank_row(&self, schema: &Schema) -> Option<Vec<u8>> {
        let quoted = schema.columns().iter().position(|it| it.data_type != DataType::Varchar)?;
        let field = |column| self.before(column) + if column == quoted { "\"\"" } else { "" };
        Some((0..schema.width()).map(field).collect::<String>().into_bytes())
    }

    fn before(&self, column: usize) -> String {
        if column == 0 { String::new() } else { char::from(self.separator).into() }
    }

    #[inline]
    pub fn print_text(&self, out: &mut Vec<u8>, text: &str) {
        let is_special = |byte| byte == self.separator || matches!(byte, b'"' | b'\n' | b'\r');
        let is_null = text.is_empty() || !self.null.is_empty() && text.trim_ascii() == self.null;
        if !is_null && !text.bytes().any(is_special) {
            return out.extend_from_slice(text.as_bytes());
        }
        out.push(b'"');
        for piece in text.split_inclusive('"') {
            out.extend_from_slice(piece.as_bytes());
            if piece.ends_with('"') {
                out.push(b'"');
            }
        }
        out.push(b'"');
    }

    /// Adapts a value other than text, which has just been printed from `start` on.
    #[inline]
    pub fn adapt(&self, out: &mut Vec<u8>, start: usize, data_type: DataType) {
        if self.separator == b',' && !self.has_decimal_comma {
            return;
        }
        if self.has_decimal_comma && data_type != DataType::Timestamp {
            out[start..].iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = b',');
        }
        if out[start..].contains(&self.separator) {
            out.insert(start, b'"');
            out.push(b'"');
        }
    }
}
