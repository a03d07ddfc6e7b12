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

/// A record's fields. An empty row has none.
type Fields = Vec<String>;

/// The names in the header, if a line of the file's first window looks like one.
pub fn header(window: Window<'_>) -> Option<Fields> {
    let announced = dialect::announced(line::first(window.bytes));
    let separators = announced.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let agreement = |records: &Vec<Fields>| {
        let (width, count) = commonest(records.iter().map(Vec::len));
        (width > 1, count, width)
    };
    let records = separators.into_iter().map(|it| sample(window, it)).max_by_key(agreement)?;
    let (usual_reach, _) = commonest(records.iter().map(|record| reach(record)));
    let is_wide = |record: &&Fields| reach(record) >= usual_reach.max(1);
    // Settings above a narrow table are as wide as its header, but an empty row parts the two.
    let after_gap = records.windows(3).find_map(|lines| {
        let [gap, names, row] = lines else { return None };
        let has_values = names.iter().any(|name| is_time(name) || is_number(name));
        let leads_times = row.iter().any(|field| is_time(field));
        (gap.is_empty() && is_wide(&names) && !has_values && leads_times).then_some(names)
    });
    let first_wide = || {
        let mut wide = records.iter().filter(is_wide).peekable();
        // Remarks may be wide too, and the header may be the last of them.
        let last_remark = std::iter::from_fn(|| wide.next_if(|it| it[0].starts_with("# "))).last();
        wide.next().filter(|it| are_labels(it)).or(last_remark)
    };
    let mut names = after_gap.or_else(first_wide).filter(|it| are_labels(it))?.clone();
    if let [first, _, ..] = &mut names[..] {
        *first = first.strip_prefix("# ").unwrap_or(first).trim_start().into();
    }
    Some(names)
}

/// The first records, as a separator cuts them.
fn sample(whole: Window<'_>, separator: u8) -> Vec<Fields> {
    let (mut records, mut record, mut start) = (Vec::new(), Record::default(), 0);
    while records.len() < SAMPLE_RECORDS && start < whole.bytes.len() {
        let edge = if whole.edge == Edge::End { Edge::End } else { Edge::Unread };
        let window = Window { bytes: &whole.bytes[start..], edge };
        let text = line::first(window.bytes);
        let length = match record.split(window, Dialect::with(separator, text)) {
            Ok(extent) => {
                let fields = record.names(window.bytes);
                let is_empty = reach(&fields) == 0 || dialect::announced(text).is_some();
                records.push(if is_empty { Vec::new() } else { fields });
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

/// The commonest of some numbers but zero, or the greatest of those, and how often it comes.
fn commonest(numbers: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    numbers.filter(|&number| number > 0).for_each(|number| *counts.entry(number).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

/// Whether fields are names rather than values. Names such as `2024` may follow the first.
fn are_labels(fields: &[String]) -> bool {
    let is_binary = |name: &str| name.contains(|it: char| it.is_control() && !it.is_whitespace());
    !fields.iter().any(|field| is_time(field) || is_binary(field)) && !is_number(&fields[0])
}

fn is_time(field: &str) -> bool {
    time::parse(field.as_bytes()).is_some()
}

fn is_number(field: &str) -> bool {
    number::respell(field.as_bytes(), DecimalMark::Point).is_some()
}
