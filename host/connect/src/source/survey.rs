//! Works out a table that reads some files. It reads them whole, twice, in constant memory: once
//! for the types, and once as that table, for the disorder of its times.

mod census;
mod disorder;
mod guess;
mod verdict;

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::sync::Arc;

use symbiote_model::{
    Column, Format, Location, OnError, Reading, Result, RowBatch, Schema, Spelling, Table,
};

use super::decoder::{Edge, Step, Window};
use super::feed::Feed;
use super::input::Input;
use super::{Fault, Poll, Source, stored_columns};
use census::Census;
pub use disorder::Disorder;
pub use verdict::{Remarked, Setting};

const BATCH_ROWS: usize = 1024;

/// What some files hold.
pub struct Survey {
    /// The format of the first, by its content or else its name.
    pub format: Format,
    /// The columns that a table can declare.
    pub columns: Vec<Remarked<Column>>,
    /// The options that their values need.
    pub settings: Vec<Remarked<Setting>>,
    /// What the files have that a table cannot declare.
    pub omissions: Vec<String>,
    /// The rows that fit the columns.
    pub rows: u64,
    /// How many do not, and the place and fault of the first.
    pub malformed: Option<(u64, String)>,
    /// The column that serves best as event time, if any does.
    pub event_time: Option<Disorder>,
}

impl Survey {
    /// Reads files that are alike. There must be at least one.
    pub fn of(files: &[PathBuf]) -> Result<Self> {
        let files: Vec<_> = files.iter().cloned().map(Location::File).collect();
        let first = open(&files[0])?;
        let format = format(&first, &files[0])?;
        let verdict = match format {
            Format::Csv => Census::of_csv(&files)?.verdict(),
            Format::JsonLines => Census::of_json(&files)?.verdict(),
            Format::Arrow | Format::Parquet => stored_columns(&files[0], format)?.into(),
        };
        let verdict::Verdict { columns, settings, spelling, omissions } = verdict;
        if columns.is_empty() {
            return Err(first.error(&Fault::new("it has no column that a table could declare")));
        }
        let table = lenient_table(columns.iter().map(|it| it.item.clone()), format, spelling);
        let (mut rows, mut malformed) = (0, None);
        let mut disorders = Disorder::of_each_time(&table.schema);
        for file in &files {
            scan(&table, file, &mut malformed, |batch| {
                rows += batch.len() as u64;
                disorders.iter_mut().for_each(|disorder| disorder.add(batch));
            })?;
            disorders.iter_mut().for_each(Disorder::end_file);
        }
        let event_time = Disorder::best(disorders, rows);
        Ok(Self { format, columns, settings, omissions, rows, malformed, event_time })
    }
}

fn open(location: &Location) -> Result<Input> {
    let input = Input::open(location)?;
    if input.can_look_ahead() {
        return Ok(input);
    }
    Err(input
        .error(&Fault::new("only a file can be described, for it is read twice").help(
            "save a part of the stream, as with `head -n 10000 > sample`, and describe that",
        )))
}

fn format(input: &Input, location: &Location) -> Result<Format> {
    let mut start = [0; 6];
    let length = input.read_at(&mut start, 0).unwrap_or(0);
    let named = match &start[..length] {
        [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Parquet,
        b"ARROW1" | [0xFF, 0xFF, 0xFF, 0xFF, ..] => Format::Arrow,
        _ => location.format(),
    };
    let is_json = |window: Window<'_>| {
        let mut marks = window.bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!((marks.next(), marks.next()), (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')))
    };
    let is_json = named == Format::Csv && first_window(location, is_json)? == Some(true);
    Ok(if is_json { Format::JsonLines } else { named })
}

/// Looks at as much of a file's text as a row may have, unless it has none.
fn first_window<T>(file: &Location, look: impl Fn(Window<'_>) -> T) -> Result<Option<T>> {
    let mut seen = None;
    Feed::new(&open(file)?, None).skim(|_, window| {
        if window.edge == Edge::Unread {
            return Continue(Step::Incomplete);
        }
        seen = Some(look(window));
        Break(())
    })?;
    Ok(seen)
}

fn lenient_table(
    columns: impl Iterator<Item = Column>,
    format: Format,
    spelling: Spelling,
) -> Table {
    let schema = Schema::new(columns);
    Table {
        name: String::new(),
        scanned: (0..schema.width()).collect(),
        schema,
        location: Location::Stdin,
        format,
        event_time: None,
        node: None,
        on_error: OnError::Skip,
        reading: Reading::default(),
        spelling,
    }
}

/// Reads a file as a table, and counts its malformed rows.
fn scan(
    table: &Table,
    file: &Location,
    malformed: &mut Option<(u64, String)>,
    mut take: impl FnMut(&RowBatch),
) -> Result<()> {
    let origin = open(file)?.origin().to_owned();
    let mut source =
        Source::open(&Arc::new(Table { location: file.clone(), ..table.clone() }), None)?;
    while let Poll::Rows(batch) = source.read(BATCH_ROWS, &mut |row| {
        let first = || (0, format!("{origin}:{}: {}", row.line, row.fault.reason()));
        malformed.get_or_insert_with(first).0 += 1;
        Ok(())
    })? {
        take(&batch);
    }
    Ok(())
}
