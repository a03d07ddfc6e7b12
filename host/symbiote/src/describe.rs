//! Writes the `CREATE TABLE` that reads a file.

use std::path::Path;

use symbiote_connect::{Disorder, Glob, Remarked, Setting, Survey};
use symbiote_model::nanoseconds::{DAY, HOUR, MINUTE, SECOND};
use symbiote_model::{Format, Interval, Location, WILDCARDS};
use symbiote_sql::written_name;

use crate::{Error, Result};

const UNITS: [(&str, i64); 5] = [
    ("DAY", DAY),
    ("HOUR", HOUR),
    ("MINUTE", MINUTE),
    ("SECOND", SECOND),
    ("MILLISECOND", SECOND / 1_000),
];

/// A `CREATE TABLE` for a file, a folder or a glob, with the options and the watermark delay that
/// its rows need. Comments say what is a guess. All rows are read, in constant memory.
///
/// # Errors
///
/// [`ErrorKind::Usage`](crate::ErrorKind::Usage) for `-` or a path that is not UTF-8, and
/// [`ErrorKind::Input`](crate::ErrorKind::Input) if there is no such file, or it cannot be read as
/// a table.
pub fn describe(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let Some(written_path) = path.to_str().filter(|&it| it != "-") else {
        let what = format!("cannot describe `{}`", path.display());
        return Err(Error::usage(what, "name a file, by a path in UTF-8"));
    };
    let files = match Glob::of(&Location::File(path.into())) {
        Some(glob) => glob.files().map_err(Error::running)?,
        None => vec![path.into()],
    };
    let survey = Survey::of(&files).map_err(Error::running)?;
    let omissions = survey.omissions.iter().map(|omission| format!("-- Left out: {omission}\n"));
    Ok(format!(
        "-- {}\n{}CREATE TABLE {} (\n{}) WITH (\n{});\n",
        count(survey.rows, "row"),
        omissions.collect::<String>(),
        written_name(&table_name(path)),
        list(clauses(&survey)),
        list(options(&survey, written_path)),
    ))
}

/// The file's name up to its first dot or wildcard, or else its folder's, as one word.
fn table_name(path: &Path) -> String {
    let word = |part: &std::ffi::OsStr| {
        let stem = part.to_str()?.split(|it| it == '.' || WILDCARDS.contains(&it)).next()?;
        let words = stem.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_");
        name.starts_with(char::is_alphabetic).then_some(name)
    };
    path.iter().rev().take(2).find_map(word).unwrap_or("events".into())
}

fn clauses(survey: &Survey) -> Vec<Remarked<String>> {
    let columns = survey.columns.iter().map(|Remarked { item, remark }| Remarked {
        item: format!("{} {}", written_name(&item.name), item.data_type),
        remark: remark.clone(),
    });
    columns.chain(survey.event_time.as_ref().map(|time| watermark(survey, time))).collect()
}

fn watermark(survey: &Survey, time: &Disorder) -> Remarked<String> {
    let name = written_name(&survey.columns[time.column].item.name);
    let item = format!("WATERMARK FOR {name} AS {name}");
    match time.delay {
        _ if time.needs_sort => Remarked { item, remark: None },
        Interval(0) => Remarked { item, remark: Some("the rows are in order".into()) },
        delay => Remarked {
            item: format!("{item} - {}", interval(delay)),
            remark: Some(format!("a row is up to {delay} behind an earlier one")),
        },
    }
}

/// A literal that is no shorter than a length, in whole seconds if that is a second or more.
fn interval(Interval(length): Interval) -> String {
    let grain = if length < SECOND { SECOND / 1_000 } else { SECOND };
    let length = length.saturating_add(grain - 1) / grain * grain;
    let (unit, size) = UNITS.into_iter().find(|(_, size)| length % size == 0).unwrap_or(UNITS[4]);
    format!("INTERVAL '{}' {unit}", length / size)
}

fn options(survey: &Survey, path: &str) -> Vec<Remarked<String>> {
    let option =
        |key, value: &str, remark| Remarked::<Setting> { item: (key, value.into()), remark };
    let format = match survey.format {
        Format::Csv => "csv",
        Format::JsonLines => "json",
        Format::Arrow => "arrow",
        Format::Parquet => "parquet",
    };
    let first = [option("path", path, None), option("format", format, None)];
    let sort = survey.event_time.as_ref().filter(|time| time.needs_sort).map(|time| {
        let remark = format!("unsorted, it needs a delay of {}, most of its span", time.delay);
        option("sort", "true", Some(remark))
    });
    let skip = skipped(survey).map(|remark| option("on-error", "skip", Some(remark)));
    let all = first.iter().chain(&survey.settings).chain(&sort).chain(&skip);
    let written = all.map(|Remarked { item: (key, value), remark }| Remarked {
        item: format!("'{key}' = '{}'", value.replace('\'', "''")),
        remark: remark.clone(),
    });
    written.collect()
}

/// What the table would skip, if anything.
fn skipped(survey: &Survey) -> Option<String> {
    let malformed = survey
        .malformed
        .as_ref()
        .map(|(rows, first)| format!("{}, the first at {first}", count(*rows, "malformed row")));
    let timeless = survey.event_time.as_ref().filter(|time| time.missing > 0);
    let timeless =
        timeless.map(|time| format!("{} with no event time", count(time.missing, "row")));
    timeless.into_iter().chain(malformed).reduce(|first, second| format!("{first}, and {second}"))
}

fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One item a line, with commas between them and before their comments.
fn list(items: Vec<Remarked<String>>) -> String {
    let last = items.len() - 1;
    let line = |(index, Remarked { item, remark }): (usize, Remarked<String>)| {
        let comma = if index < last { "," } else { "" };
        let comment = remark.map(|it| format!("  -- {}", it.replace(char::is_control, " ")));
        format!("  {item}{comma}{}\n", comment.unwrap_or_default())
    };
    items.into_iter().enumerate().map(line).collect()
}
