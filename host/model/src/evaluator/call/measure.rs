//! Numbers and truths about text, and places in it.

use super::rows::Rows;
use crate::function::Measure;

pub(super) fn run(measure: Measure, rows: Rows<'_>) {
    match measure {
        Measure::Length => rows.ints(|it| Ok(length(it.text(0)))),
        Measure::Ascii => rows.ints(|it| Ok(it.text(0).chars().next().map_or(0, u32::from))),
        Measure::Instr => rows.ints(|it| {
            Ok(place(it.text(0), it.text(1), it.optional_int(2).unwrap_or(1)).unwrap_or(0))
        }),
        Measure::StartsWith => rows.ints(|it| Ok(it.text(0).starts_with(it.text(1)))),
        Measure::EndsWith => rows.ints(|it| Ok(it.text(0).ends_with(it.text(1)))),
        Measure::Contains => rows.ints(|it| Ok(it.text(0).contains(it.text(1)))),
    }
}

#[inline]
pub(super) fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

/// The first so many characters, or as many as there are, and the rest.
#[inline]
pub(super) fn split(text: &str, characters: i64) -> (&str, &str) {
    let cut = text.char_indices().nth(characters.max(0) as usize);
    text.split_at(cut.map_or(text.len(), |(cut, _)| cut))
}

fn place(text: &str, part: &str, from: i64) -> Option<i64> {
    let (skipped, rest) = split(text, from.saturating_sub(1));
    Some(length(&text[..skipped.len() + rest.find(part)?]) + 1)
}
