//! A declared column, and the way into it.

use std::sync::Arc;

use symbiote_model::{Column, DataType, RowWriter, Table};

use crate::source::Fault;
use crate::source::value::{Parsed, ValueReader};

#[derive(Clone)]
pub struct Target {
    /// Its place among the scan's columns, unless it is only checked.
    pub position: Option<usize>,
    pub column: Column,
    pub is_event_time: bool,
    pub reader: ValueReader,
    /// The table's `'null'`.
    pub null: Option<Arc<str>>,
}

impl Target {
    /// One for each column of a table.
    pub fn all(table: &Table) -> Vec<Self> {
        let null = table.spelling.null.as_deref().map(Arc::from);
        let delay = table.event_time.map_or(0, |time| time.delay.0);
        let target = |(index, column): (usize, &Column)| Self {
            position: table.position(index),
            column: column.clone(),
            is_event_time: table.event_time.is_some_and(|time| time.column == index),
            reader: ValueReader::new(column.data_type, &table.spelling, delay),
            null: null.clone(),
        };
        let columns = table.schema.columns().iter();
        columns.enumerate().map(target).collect()
    }

    /// Whether this is the column's name, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        is_same_name(&self.column.name, name)
    }

    /// Where among an input's names the column's own is.
    pub fn places_among(&self, names: &[String]) -> impl Iterator<Item = usize> {
        (0..names.len()).filter(|&at| self.is_named(&names[at]))
    }

    /// Whether the column is a field, at some depth, of the object with this path.
    pub fn lies_within(&self, path: &str) -> bool {
        let name = &self.column.name;
        name.match_indices('.').any(|(dot, _)| is_same_name(&name[..dot], path))
    }

    /// Whether a value is the table's `'null'`.
    #[inline]
    pub fn is_null_word(&self, value: &[u8]) -> bool {
        self.null.as_ref().is_some_and(|null| null.as_bytes() == value.trim_ascii())
    }

    #[inline]
    pub fn is_null_in_csv(&self, value: &[u8], is_quoted: bool) -> bool {
        match self.column.data_type {
            DataType::Varchar => !is_quoted && (value.is_empty() || self.is_null_word(value)),
            // Writers that quote or pad every field have no other way to write a missing number.
            _ => value.trim_ascii_start().is_empty() || self.is_null_word(value),
        }
    }

    /// Parses a value as [`ValueReader::typed`] does.
    #[inline]
    pub fn set(&self, row: &mut RowWriter<'_>, value: &[u8]) -> Result<(), Fault> {
        let parsed = self.reader.typed(value);
        self.store(row, parsed.map_err(|snag| Fault::of_value(&self.column, value, snag))?);
        Ok(())
    }

    #[inline]
    pub fn store(&self, row: &mut RowWriter<'_>, value: Parsed<'_>) {
        match (self.position, value) {
            (Some(position), Parsed::Exact(value)) => row.set_exact(position, value),
            (Some(position), Parsed::Float(value)) => row.set_float(position, value),
            (Some(position), Parsed::Text(value)) => row.set_text(position, &value),
            (None, _) => {}
        }
    }

    /// Makes the column NULL, which an event time may not be.
    #[inline]
    pub fn set_null(&self, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        if self.is_event_time {
            return Err(Fault::no_event_time(&self.column));
        }
        if let Some(position) = self.position {
            row.set_null(position);
        }
        Ok(())
    }
}

#[inline]
fn is_same_name(own: &str, other: &str) -> bool {
    let lower = char::to_lowercase;
    own.eq_ignore_ascii_case(other)
        || !own.is_ascii() && own.chars().flat_map(lower).eq(other.chars().flat_map(lower))
}
