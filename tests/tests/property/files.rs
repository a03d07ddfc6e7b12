//! Writes a table as CSV, and a value as the text that both CSV and SQL read.

use std::path::{Path, PathBuf};

use crate::tree::Table;
use crate::value::{DAY, SECOND, Value, ten_to};

/// The path of one of a table's files, or else what reads them all.
pub fn path(folder: &Path, index: usize, table: &Table, file: Option<usize>) -> PathBuf {
    folder.join(match (table.files.len(), file) {
        (1, _) => format!("t{index}.csv"),
        (files, Some(file)) => format!("t{index}-{file}-of-{files}.csv"),
        (files, None) => format!("t{index}-*-of-{files}.csv"),
    })
}

pub fn write(folder: &Path, index: usize, table: &Table) {
    for (file, rows) in table.files.iter().enumerate() {
        let path = path(folder, index, table, Some(file));
        std::fs::write(path, csv(table, rows)).expect("the folder is writable");
    }
}

fn csv(table: &Table, rows: &[Vec<Value>]) -> String {
    let header = (0..table.columns.len()).map(|column| format!("c{column}")).collect();
    let rows = rows.iter().map(|row| row.iter().map(|value| field(table, value)).collect());
    [header].into_iter().chain(rows).map(|fields: Vec<_>| fields.join(",") + "\n").collect()
}

fn field(table: &Table, value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Text(text) => format!("\"{}\"", text.replace('"', "\"\"")),
        Value::Timestamp(_) if table.is_local => text(value) + "Z",
        _ => text(value),
    }
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Fault => "(fault)".into(),
        Value::Boolean(value) => value.to_string(),
        Value::Integer(value) | Value::Decimal(value, 0) => value.to_string(),
        &Value::Decimal(unscaled, scale) => {
            let sign = if unscaled < 0 { "-" } else { "" };
            let (digits, one, places) = (unscaled.abs(), ten_to(scale), scale as usize);
            format!("{sign}{}.{:0places$}", digits / one, digits % one)
        }
        Value::Double(value) => format!("{value:e}"),
        Value::Text(text) => text.clone(),
        Value::Timestamp(time) => timestamp(*time),
    }
}

fn timestamp(time: i128) -> String {
    let (year, month, day) = date(time.div_euclid(DAY));
    let (seconds, nanoseconds) = (time.rem_euclid(DAY) / SECOND, time.rem_euclid(SECOND));
    let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{nanoseconds:09}")
}

/// The year, month and day that lie `days` after the start of 1970.
fn date(days: i128) -> (i128, usize, i128) {
    let leap_days_before = |year: i128| (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    let start = |year| (year - 1970) * 365 + leap_days_before(year) - leap_days_before(1970);
    let mut year = 1971 + days / 365;
    while start(year) > days {
        year -= 1;
    }
    let february = start(year + 1) - start(year) - 337;
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (mut month, mut day) = (0, days - start(year));
    while day >= lengths[month] {
        day -= lengths[month];
        month += 1;
    }
    (year, month + 1, day + 1)
}
