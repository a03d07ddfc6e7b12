//! Tells a quote that was never closed from one that holds a line break.
//!
//! A quote in some later row may seem to close it, and the rows between would be lost as its text.
//! They give themselves away by looking like rows.

use symbiote_model::DataType;

use super::header::Header;
use super::split::{leaves_quote_open, unclosed_quote};
use crate::source::decoder::{Step, Target, Window};
use crate::source::fault::Cost;
use crate::source::value::Snag;
use crate::source::{Fault, line};

/// Whether a record's first line leaves a quote open, and both it and the next have a time where
/// a row has one. This needs no more than those lines, so a pipe does not wait for a closing quote.
#[cold]
pub fn is_evident(window: Window<'_>, header: &Header, targets: &[Target]) -> bool {
    let is_time = |target: &Target| target.column.data_type == DataType::Timestamp;
    let Some(column) = targets.iter().position(is_time) else { return false };
    let has_time = |fields: &Vec<&[u8]>| {
        let Some(value) = fields.get(header.positions[column]) else { return false };
        let value = value.strip_prefix(b"\"").unwrap_or(value);
        let read = targets[column].reader.peek(value.strip_suffix(b"\"").unwrap_or(value));
        fields.len() >= header.width && !matches!(read, Err(Snag::Unfit(_) | Snag::NoUnit))
    };
    first_lines(window, header).is_some_and(|lines| lines.iter().all(has_time))
        && leaves_quote_open(line::first(window.bytes), header.dialect)
}

/// Whether a record of several lines that does not fit has a second line as wide as a row.
#[cold]
pub fn is_likely(window: Window<'_>, header: &Header, fault: &Fault) -> bool {
    let is_row =
        |[first, second]: [Vec<_>; 2]| first.len() >= header.width && header.allows(second.len());
    fault.cost() == Cost::Row && first_lines(window, header).is_some_and(is_row)
}

pub fn step() -> Step {
    Step::Broken(0, unclosed_quote("is not closed"))
}

/// The first two whole lines that are not blank, cut at every separator.
fn first_lines<'a>(window: Window<'a>, header: &Header) -> Option<[Vec<&'a [u8]>; 2]> {
    let mut start = 0;
    let mut next = || loop {
        let text = line::first(window.bytes.get(start..).filter(|rest| !rest.is_empty())?);
        start = line::end(window, start)?;
        if !text.is_empty() {
            return Some(text.split(|&byte| byte == header.dialect.separator).collect());
        }
    };
    Some([next()?, next()?])
}
