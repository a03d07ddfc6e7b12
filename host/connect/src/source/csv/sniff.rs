//! Finds the header of a file for which no table is declared, by the shape of its first lines.

use std::collections::BTreeMap;

use symbiote_model::DecimalMark;

use super::dialect::{self, Dialect, SEPARATORS};
use super::preamble::MOST_TITLES;
use super::split::Record;
use crate::source::decoder::{Edge, Step, Window};
use crate::source::line;
use crate::source::value::{number, time};

/// Enough that the rows outnumber the titles.
const SAMPLE_RECORDS: usize = 3 * MOST_TITLES;

/// The names in the header, if a line of the file's first window looks like one.
pub fn header(window: Window<'_>) -> Option<Vec<String>> {
    let announced = dialect::announced(line::first(window.bytes));
    let separators = announced.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let samples = separators.into_iter().map(|separator| sample(window, separator));
    let agreement = |records: &Vec<Vec<String>>| {
        let (width, count) = commonest(records.iter().map(Vec::len));
        (width > 1, count, width)
    };
    let records = samples.max_by_key(agreement)?;
    let (usual_reach, _) = commonest(records.iter().map(|record| reach(record)));
    let is_wide = |record: &Vec<String>| {
        let is_remark =
            record[0].starts_with("# ") && records.iter().any(|it| !it[0].starts_with('#'));
        reach(record) >= usual_reach && !is_remark
    };
    let first_wide = records.iter().take(MOST_TITLES + 1).find(|it| is_wide(it));
    first_wide.filter(|names| are_labels(names)).cloned()
}

/// The first records that are not empty, as a separator cuts them.
fn sample(whole: Window<'_>, separator: u8) -> Vec<Vec<String>> {
    let (mut records, mut record, mut start) = (Vec::new(), Record::default(), 0);
    while records.len() < SAMPLE_RECORDS && start < whole.bytes.len() {
        let edge = if whole.edge == Edge::End { Edge::End } else { Edge::Unread };
        let window = Window { bytes: &whole.bytes[start..], edge };
        let text = line::first(window.bytes);
        let length = match record.split(window, Dialect::with(separator, text)) {
            Ok(extent) => {
                let names = record.names(window.bytes);
                records.extend(
                    (reach(&names) > 0 && dialect::announced(text).is_none()).then_some(names),
                );
                Some(extent.bytes)
            }
            Err(Step::Broken(at, _)) => line::end(window, at),
            Err(_) => line::end(window, 0),
        };
        start += length.unwrap_or(window.bytes.len());
    }
    records
}

/// The fields up to the last that is not empty.
fn reach(record: &[String]) -> usize {
    record.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

/// The commonest of some numbers, or the greatest of those, and how often it comes.
fn commonest(numbers: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    numbers.for_each(|number| *counts.entry(number).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

/// Whether fields are names rather than values. Names such as `2024` may follow the first.
fn are_labels(fields: &[String]) -> bool {
    let is_time = |field: &String| time::parse(field.as_bytes()).is_some();
    let is_number =
        |field: &String| number::respell(field.as_bytes(), DecimalMark::Point).is_some();
    !fields.iter().any(is_time) && !is_number(&fields[0])
}
