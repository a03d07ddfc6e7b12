//! Reads whole inputs through a [`Source`], and checks the rows and the messages.

#[cfg(feature = "arrow")]
mod arrow;
mod csv;
mod encoding;
mod json;
mod live;
mod messages;
mod mutated;
#[cfg(feature = "parquet")]
mod parquet;
mod plain;
#[cfg(feature = "arrow")]
mod record_batches;
mod resume;
mod values;

use std::path::Path;
use std::sync::Arc;

use symbiote_crew::Crew;
use symbiote_model::text::print_value;
use symbiote_model::{
    Column, DataType, EventTime, Format, Interval, Location, OnError, RowBatch, Schema, Stored,
    Table,
};

use super::{Poll, Source};

/// A table of `name VARCHAR, n INT`.
fn table(format: Format, on_error: OnError) -> Table {
    Table {
        name: "t".into(),
        schema: Schema::new([
            Column::new("name", DataType::Varchar),
            Column::new("n", DataType::Int),
        ]),
        scanned: vec![0, 1],
        location: Location::Stdin,
        format,
        event_time: None,
        node: None,
        on_error,
        reading: Default::default(),
        spelling: Default::default(),
    }
}

/// A table of one column, `ts`, which is its event time.
fn timed_table(format: Format) -> Table {
    Table {
        schema: Schema::new([Column::new("ts", DataType::Timestamp)]),
        scanned: vec![0],
        event_time: Some(EventTime { column: 0, delay: Interval(0) }),
        ..table(format, OnError::Fail)
    }
}

fn open(table: &Table, path: &Path) -> symbiote_model::Result<Source> {
    open_for(table, path, None)
}

fn open_for(table: &Table, path: &Path, crew: Option<&Crew>) -> symbiote_model::Result<Source> {
    let location = Location::File(path.into());
    Source::open(&Arc::new(Table { location, ..table.clone() }), crew)
}

/// All that a source gave.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// Each row's values and then its line, with bars between.
    rows: Vec<String>,
    /// Each malformed row's line and reason.
    malformed: Vec<(u64, String)>,
    /// The error, with `FILE` for the path.
    error: String,
}

impl Outcome {
    /// Reads until the source has nothing ready, and says whether it may have more later.
    fn take_ready(&mut self, source: &mut Source, batch_rows: usize) -> bool {
        loop {
            if let Some(may_have_more) = self.take_one(source, batch_rows) {
                return may_have_more;
            }
        }
    }

    /// Reads once. If that gives no batch, it says whether the source may have more later.
    fn take_one(&mut self, source: &mut Source, batch_rows: usize) -> Option<bool> {
        let poll = source.read(batch_rows, &mut |row| {
            self.malformed.push((row.line, row.fault.reason().into()));
            Ok(())
        });
        match poll {
            Ok(Poll::Rows(batch)) => {
                self.add(&batch, batch_rows);
                None
            }
            Ok(Poll::Pending) => Some(true),
            Ok(Poll::End) => Some(false),
            Err(error) => {
                self.error = error.to_string().replace(source.input.origin(), "FILE");
                Some(false)
            }
        }
    }

    fn add(&mut self, batch: &RowBatch, batch_rows: usize) {
        assert!(batch.len() <= batch_rows);
        for row in batch.rows() {
            let mut text = String::new();
            for (index, column) in batch.schema().columns().iter().enumerate() {
                text.push_str(if index == 0 { "" } else { "|" });
                print_value(&mut text, &row.value(index), column.data_type);
            }
            self.rows.push(text);
        }
    }

    fn malformed_lines(&self) -> Vec<u64> {
        self.malformed.iter().map(|(line, _)| *line).collect()
    }

    #[track_caller]
    fn assert_error(&self, start: &str, part: &str) {
        let error = &self.error;
        assert!(error.starts_with(start) && error.contains(part), "{error:?}");
    }
}

/// Reads a file that holds these bytes, and checks that batches, threads and bookmarks make no
/// difference.
fn read(table: &Table, bytes: impl AsRef<[u8]>) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let crew = Crew::new(2).unwrap();
    let ways = [(4096, None), (1, None), (4096, Some(&crew)), (3, Some(&crew))];
    let [together, others @ ..] = ways.map(|(batch_rows, crew)| {
        let mut outcome = Outcome::default();
        assert!(!outcome.take_ready(&mut open_for(table, file.path(), crew).unwrap(), batch_rows));
        outcome
    });
    others.iter().for_each(|other| assert_eq!(*other, together));
    for way in [(1, None), (5, Some(&crew))] {
        let breaks = |reads: usize| reads < 12 || reads.is_power_of_two();
        assert_eq!(resume::read_broken((table, file.path()), way, breaks), together);
    }
    together
}

#[test]
fn a_missing_file_is_named() {
    let table = table(Format::Csv, OnError::Fail);
    let error = open(&table, Path::new("no/such.csv")).err().unwrap().to_string();
    assert!(error.starts_with("cannot read no/such.csv: "), "{error}");
}
