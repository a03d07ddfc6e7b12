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
    /// The declared columns that a scan keeps, in order. It only checks the others.
    pub scanned: Vec<usize>,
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
    /// The columns that a scan gives: those that it keeps, then the line on which the row starts.
    ///
    /// Queries cannot name the line. It lets a late row be reported by place, even after a sort.
    pub fn scan_schema(&self) -> Schema {
        let kept = self.scanned.iter().map(|&column| self.schema.columns()[column].clone());
        Schema::new(kept.chain([Column::new("#line", DataType::BigInt)]))
    }

    /// Where among a scan's columns a declared one is, if the scan keeps it.
    pub fn position(&self, column: usize) -> Option<usize> {
        self.scanned.binary_search(&column).ok()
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
    /// Arrow IPC, as a file or a stream.
    Arrow,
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
