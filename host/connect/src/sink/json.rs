//! Results as JSON Lines. JSON has no number for NaN or an infinity, so those are strings.

use symbiote_model::{DataType, Schema};

use super::lines::{Field, Layout, Syntax};

/// An object of the first `columns` of a schema, which are at least one.
pub fn layout(schema: &Schema, columns: usize) -> Layout {
    let paths = schema.columns()[..columns].iter().map(|column| vec![&*column.name]);
    layout_of(schema, paths.enumerate().collect())
}

/// An object in which dotted names are nested. The keys of an inner object come together.
pub fn nested_layout(schema: &Schema) -> Layout {
    let names: Vec<_> = schema.columns().iter().map(|column| &*column.name).collect();
    let mut paths: Vec<_> = names.iter().map(|name| path(name, &names)).enumerate().collect();
    let declared = paths.clone();
    let first_with = |start: &[&str]| declared.iter().position(|(_, path)| path.starts_with(start));
    paths.sort_by_cached_key(|(_, path)| {
        (1..=path.len()).map(|depth| first_with(&path[..depth])).collect::<Vec<_>>()
    });
    layout_of(schema, paths)
}

/// The keys that lead to a column. Its name stays whole if its object would be another column.
fn path<'a>(name: &'a str, names: &[&str]) -> Vec<&'a str> {
    let mut objects = name.match_indices('.').map(|(at, _)| &name[..at]);
    match objects.any(|object| names.contains(&object)) {
        true => vec![name],
        false => name.split('.').collect(),
    }
}

/// Lays out columns in this order, each under its keys.
fn layout_of(schema: &Schema, paths: Vec<(usize, Vec<&str>)>) -> Layout {
    let (mut fields, mut open): (Vec<Field>, &[&str]) = (Vec::new(), &[]);
    for (column, path) in &paths {
        let objects = &path[..path.len() - 1];
        let shared = open.iter().zip(objects).take_while(|(one, other)| one == other).count();
        let keys = path[shared..].iter().map(|&key| format!("{}:", serde_json::Value::from(key)));
        let keys = keys.collect::<Vec<_>>().join("{");
        let before = if fields.is_empty() { "{" } else { "," };
        let opening = format!("{}{before}{keys}", "}".repeat(open.len() - shared));
        fields.push(Field::new(opening, schema, *column));
        open = objects;
    }
    let ending = "}".repeat(open.len() + 1);
    Layout { fields, ending, null: "null".into(), blank: None, syntax: Syntax::Json }
}

/// What stands around a value other than text.
#[inline]
pub fn quote(data_type: DataType, cell: u64) -> &'static str {
    match data_type {
        DataType::Timestamp | DataType::Interval => "\"",
        DataType::Double if !f64::from_bits(cell).is_finite() => "\"",
        _ => "",
    }
}

/// Appends a JSON string.
pub fn print_string(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("a vector takes any text");
}
