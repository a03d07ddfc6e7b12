//! Results as CSV, which a CSV source reads back to the same values.

use symbiote_model::Schema;

use super::lines::{Field, Layout};

pub fn header(schema: &Schema) -> Vec<u8> {
    let mut header = Vec::new();
    for (index, column) in schema.columns().iter().enumerate() {
        header.extend(separator(index).bytes());
        print_text(&mut header, &column.name);
    }
    header.push(b'\n');
    header
}

pub fn layout(schema: &Schema) -> Layout {
    let field = |column| Field::new(separator(column).into(), schema, column);
    let fields = (0..schema.width()).map(field).collect();
    Layout { fields, ending: String::new(), null: "", print_text, quote: "" }
}

fn separator(column: usize) -> &'static str {
    if column == 0 { "" } else { "," }
}

fn print_text(out: &mut Vec<u8>, text: &str) {
    let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r');
    if !text.is_empty() && !text.bytes().any(is_special) {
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
