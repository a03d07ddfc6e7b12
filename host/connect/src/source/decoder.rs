//! What a source asks of a text format.

use symbiote_model::text::{check, parse_column};
use symbiote_model::{Column, RowWriter, Table};

use super::Fault;
use super::csv::Plain;

/// The most bytes in a record, its line ending included.
pub const MAX_RECORD_BYTES: usize = 1 << 20;

/// Turns records into rows, one at a time.
pub trait Decoder: Send {
    /// Decodes the record at the start of a window, which is not empty.
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step;

    /// The faster way to decode most rows, if there is one by now.
    fn plain(&mut self) -> Option<&mut Plain> {
        None
    }

    /// Checks that the input may end here.
    fn finish(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Declared columns that no row so far has named, if there were rows.
    fn absent_columns(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// Unread bytes, no more than a record may have.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub bytes: &'a [u8],
    pub edge: Edge,
}

/// Why a window ends where it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// No more has been read yet.
    Unread,
    /// The input ends.
    End,
    /// A record may be no longer.
    Limit,
}

impl Window<'_> {
    /// The step for a record that does not end in this window.
    pub fn overrun(self) -> Step {
        match self.edge {
            Edge::Limit => Step::Broken(0, Fault::too_long()),
            Edge::Unread | Edge::End => Step::Incomplete,
        }
    }
}

/// What a record takes up, its line ending included.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

/// What a record turns out to be.
pub enum Step {
    /// A row, now filled in.
    Row(Extent),
    /// A header, or a wholly empty row.
    NoRow(Extent),
    /// A row that does not fit the table.
    Malformed(Extent, Fault),
    /// A record with no end to trust. Reading resumes on the line after the one with this offset.
    Broken(usize, Fault),
    /// Something after which no row can be read.
    Fatal(Fault),
    /// It takes more bytes to tell.
    Incomplete,
}

/// A declared column, and the way into it.
#[derive(Clone)]
pub struct Target {
    /// Its place among the scan's columns, unless it is only checked.
    pub position: Option<usize>,
    pub column: Column,
    pub is_event_time: bool,
}

impl Target {
    /// One for each column of a table.
    pub fn all(table: &Table) -> Vec<Self> {
        let target = |(index, column): (usize, &Column)| Self {
            position: table.position(index),
            column: column.clone(),
            is_event_time: table.event_time.is_some_and(|time| time.column == index),
        };
        let columns = table.schema.columns().iter();
        columns.enumerate().map(target).collect()
    }

    /// Whether this is the column's name, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        let own = &self.column.name;
        if own.is_ascii() {
            return own.eq_ignore_ascii_case(name);
        }
        let own = own.chars().flat_map(char::to_lowercase);
        own.eq(name.chars().flat_map(char::to_lowercase))
    }

    /// Where among an input's names the column's own is.
    pub fn places_among(&self, names: &[String]) -> impl Iterator<Item = usize> {
        (0..names.len()).filter(|&at| self.is_named(&names[at]))
    }

    /// Parses a value into the column.
    #[inline]
    pub fn set(&self, row: &mut RowWriter<'_>, value: &[u8]) -> Result<(), Fault> {
        let parsed = match self.position {
            Some(position) => parse_column(value, row, position, self.column.data_type),
            None => check(value, self.column.data_type),
        };
        parsed.map_err(|error| Fault::bad_value(&self.column, value, error))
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
