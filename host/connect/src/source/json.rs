//! JSON Lines: one object a line. A missing key is NULL, and an undeclared one is ignored.
//!
//! Values are parsed from their own text, so a number reaches a decimal without being a double.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;
use symbiote_model::{Column, DataType, RowWriter, Table};

use super::decoder::{Decoder, Extent, Step, Target, Window};
use super::fault::excerpt;
use super::{Fault, line};

pub struct JsonDecoder {
    targets: Vec<Target>,
    /// Objects begun so far.
    objects: u64,
    /// For each column, the number of the last object that named it.
    last_named: Vec<u64>,
    /// Whether any object was read whole. A broken one shows nothing of which keys are in use.
    has_rows: bool,
}

impl JsonDecoder {
    pub fn new(table: &Table) -> Self {
        Self {
            targets: Target::all(table),
            objects: 0,
            has_rows: false,
            last_named: vec![0; table.schema.width()],
        }
    }

    fn decode_line(&mut self, line: &[u8], row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let line = str::from_utf8(line)
            .map_err(|_| Fault::new("the line is not UTF-8").help("save the file as UTF-8"))?;
        let mut parser = serde_json::Deserializer::from_str(line);
        let object = Object { decoder: self, row };
        let filled = parser.deserialize_map(object);
        let filled = filled.and_then(|filled| parser.end().map(|()| filled));
        filled.map_err(|error| not_an_object(line, &error))?
    }

    fn set(&mut self, column: usize, json: &str, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let target = &self.targets[column];
        if std::mem::replace(&mut self.last_named[column], self.objects) == self.objects {
            let name = &target.column.name;
            return Err(Fault::new(format!("the object has the key `{name}` twice")));
        }
        match json.as_bytes() {
            b"null" => target.set_null(row),
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => target.set(row, text),
            [b'"', ..] => match serde_json::from_str(json) {
                Ok(Text(text)) => target.set(row, text.as_bytes()),
                Err(_) => Err(mistyped(&target.column, "not valid Unicode", json)),
            },
            [b'{', ..] => Err(mistyped(&target.column, "an object", json)),
            [b'[', ..] => Err(mistyped(&target.column, "an array", json)),
            [b'-' | b'0'..=b'9', ..] if target.column.data_type == DataType::Timestamp => {
                Err(mistyped(&target.column, "a number", json)
                    .help("its unit would be a guess: write times as \"2024-03-01T08:00:00Z\""))
            }
            scalar => target.set(row, scalar),
        }
    }

    fn set_missing(&self, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let columns = self.targets.iter().zip(&self.last_named);
        let mut missing = columns.filter(|(_, named)| **named != self.objects);
        missing.try_for_each(|(target, _)| target.set_null(row))
    }
}

impl Decoder for JsonDecoder {
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step {
        let Some(bytes) = line::end(window, 0) else {
            return window.overrun();
        };
        let extent = Extent { bytes, lines: 1 };
        match window.bytes[..bytes].trim_ascii_end() {
            [] => Step::NoRow(extent),
            line => match self.decode_line(line, row) {
                Ok(()) => {
                    self.has_rows = true;
                    Step::Row(extent)
                }
                Err(fault) => Step::Malformed(extent, fault),
            },
        }
    }

    fn absent_columns(&self) -> Vec<&str> {
        let columns = self.targets.iter().zip(&self.last_named);
        let absent = columns.filter(|(_, named)| self.has_rows && **named == 0);
        absent.map(|(target, _)| &*target.column.name).collect()
    }
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Fills a row from an object's entries.
struct Object<'a, 'row> {
    decoder: &'a mut JsonDecoder,
    row: &'a mut RowWriter<'row>,
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = Result<(), Fault>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let Self { decoder, row } = self;
        decoder.objects += 1;
        let mut filled = Ok(());
        while let Some(Text(key)) = entries.next_key()? {
            match decoder.targets.iter().position(|t| t.is_named(&key)) {
                Some(column) => {
                    let value: &RawValue = entries.next_value()?;
                    filled = filled.and(decoder.set(column, value.get(), row));
                }
                None => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        Ok(filled.and_then(|()| decoder.set_missing(row)))
    }
}

#[cold]
fn mistyped(Column { name, data_type }: &Column, what: &str, json: &str) -> Fault {
    let shown = excerpt(json.as_bytes());
    Fault::new(format!("column `{name}` is {data_type}, but the value is {what}: {shown}"))
}

#[cold]
fn not_an_object(line: &str, error: &serde_json::Error) -> Fault {
    const ONE_A_LINE: &str = "JSON Lines has one whole object a line";
    let shown = excerpt(line.as_bytes());
    match line.trim_start().as_bytes() {
        [b'[', ..] => Fault::new("the line starts an array, not an object")
            .help(format!("{ONE_A_LINE}: convert the file with `jq -c '.[]'`")),
        b"{" => Fault::new("the object does not end on its line")
            .help(format!("{ONE_A_LINE}: convert the file with `jq -c .`")),
        [b'{', ..] if error.classify() == Category::Eof => {
            Fault::new("the line ends before its JSON object does")
        }
        [b'{', ..] => {
            let message = error.to_string();
            let what = message.split(" at line ").next().unwrap_or_default();
            Fault::new(format!("invalid JSON at byte {}: {what}", error.column()))
        }
        _ => Fault::new(format!("the line is not a JSON object: {shown}")),
    }
}
