//! What `CREATE TABLE` declares.

use std::path::PathBuf;

use crate::{Column, DataType, Interval, Schema};

/// A declared source of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The name, as declared.
    pub name: String,
    /// The declared columns.
    pub schema: Schema,
    /// Where the rows come from.
    pub location: Location,
    /// How they are written.
    pub format: Format,
    /// The `WATERMARK FOR` clause.
    pub event_time: Option<EventTime>,
    /// What a malformed row does.
    pub on_error: OnError,
}

impl Table {
    /// The columns that a scan gives: those declared, then the line on which the row starts.
    ///
    /// Queries cannot name the line. It lets a late row be reported by place, even after a sort.
    pub fn scan_schema(&self) -> Schema {
        self.schema.concat(&Schema::new([Column::new("#line", DataType::BigInt)]))
    }
}

/// Where a table's rows come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A file, relative to the working directory.
    File(PathBuf),
    /// Standard input.
    Stdin,
}

/// How a table's rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated values, with a header.
    Csv,
    /// One JSON object a line.
    JsonLines,
}

/// A table's event time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventTime {
    /// The `TIMESTAMP` column. A row in which it is NULL is malformed.
    pub column: usize,
    /// How far the watermark stays behind the greatest time seen.
    pub delay: Interval,
}

/// What a malformed row does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    /// It stops the query.
    Fail,
    /// It is counted, and the query goes on.
    Skip,
}
