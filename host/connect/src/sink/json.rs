//! Results as JSON Lines. JSON has no number for NaN or an infinity, so those are strings.

use symbiote_model::Schema;

use super::lines::{Field, Layout};

/// An object of the first `columns` of a schema, which are at least one.
pub fn layout(schema: &Schema, columns: usize) -> Layout {
    let field = |column: usize| {
        let key = serde_json::Value::from(&*schema.columns()[column].name);
        Field::new(format!("{}{key}:", if column == 0 { '{' } else { ',' }), schema, column)
    };
    let fields = (0..columns).map(field).collect();
    Layout { fields, ending: "}", null: "null", print_text: print_string, quote: "\"" }
}

/// Appends a JSON string.
pub fn print_string(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("a vector takes any text");
}
