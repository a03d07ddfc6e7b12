//! The functions that give text.

use super::measure::{length, split};
use super::rows::{Arguments, Limited, Outcome, Rows};
use crate::evaluator::vector::{FAILED, NULL};
use crate::function::Edit;

pub(super) fn run(edit: Edit, rows: Rows<'_>) {
    match edit {
        Edit::Concat => rows.grown(|it, out| it.texts().try_for_each(|text| out.push(text))),
        Edit::ConcatWs => rows.grown(|it, out| join(it.texts().skip(1), it.text(0), out)),
        Edit::Upper => rows.texts(|it, out| {
            recase(it.text(0), str::make_ascii_uppercase, char::to_uppercase, out)
        }),
        Edit::Lower => rows.texts(|it, out| {
            recase(it.text(0), str::make_ascii_lowercase, char::to_lowercase, out)
        }),
        Edit::Initcap => rows.texts(|it, out| initcap(it.text(0), out)),
        Edit::Reverse => rows.texts(|it, out| out.extend(it.text(0).chars().rev())),
        Edit::Substring => {
            rows.parts(|it| Ok(substring(it.text(0), it.int(1), it.optional_int(2))))
        }
        Edit::Left => rows.parts(|it| Ok(left(it.text(0), it.int(1)))),
        Edit::Right => rows.parts(|it| Ok(right(it.text(0), it.int(1)))),
        Edit::Trim => rows.parts(|it| Ok(it.text(0).trim_matches(is_listed(it)))),
        Edit::Ltrim => rows.parts(|it| Ok(it.text(0).trim_start_matches(is_listed(it)))),
        Edit::Rtrim => rows.parts(|it| Ok(it.text(0).trim_end_matches(is_listed(it)))),
        Edit::Lpad => {
            rows.grown(|it, out| pad(it, out).and(out.push(split(it.text(0), it.int(1)).0)))
        }
        Edit::Rpad => {
            rows.grown(|it, out| out.push(split(it.text(0), it.int(1)).0).and(pad(it, out)))
        }
        Edit::Replace => rows.grown(|it, out| match it.text(1) {
            "" => out.push(it.text(0)),
            old => join(it.text(0).split(old), it.text(2), out),
        }),
        Edit::Repeat => rows.grown(|it, out| out.repeat(it.text(0), it.int(1).max(0) as usize)),
        Edit::SplitPart => rows.parts(|it| Ok(split_part(it).unwrap_or(""))),
        Edit::SplitIndex => rows.parts(|it| field(it, it.int(2)).ok_or(NULL)),
        Edit::Chr => rows.grown(|it, out| {
            let character = u32::try_from(it.int(0)).ok().and_then(char::from_u32);
            out.push(character.ok_or(FAILED)?.encode_utf8(&mut [0; 4]))
        }),
    }
}

fn join<'a>(
    mut texts: impl Iterator<Item = &'a str>,
    between: &str,
    out: &mut Limited<'_>,
) -> Outcome<()> {
    out.push(texts.next().unwrap_or(""))?;
    texts.try_for_each(|text| out.push(between).and(out.push(text)))
}

fn recase<I: Iterator<Item = char>>(
    text: &str,
    ascii: impl Fn(&mut str),
    unicode: impl Fn(char) -> I,
    out: &mut String,
) {
    if text.is_ascii() {
        let start = out.len();
        out.push_str(text);
        ascii(&mut out[start..]);
    } else {
        out.extend(text.chars().flat_map(unicode));
    }
}

fn initcap(text: &str, out: &mut String) {
    let mut is_in_word = false;
    for character in text.chars() {
        if is_in_word {
            out.extend(character.to_lowercase());
        } else {
            out.extend(character.to_uppercase());
        }
        is_in_word = character.is_alphanumeric();
    }
}

/// A negative place counts from the end, and a negative count reaches back from the place.
fn substring(text: &str, from: i64, count: Option<i64>) -> &str {
    let start = if from < 0 { length(text) + from } else { from - 1 };
    let Some(count) = count else { return split(text, start).1 };
    let end = start.saturating_add(count);
    split(split(text, start.max(end)).0, start.min(end)).1
}

/// A negative count is that of the characters to leave out, here and in [`right`].
fn left(text: &str, count: i64) -> &str {
    split(text, if count < 0 { length(text) + count } else { count }).0
}

fn right(text: &str, count: i64) -> &str {
    split(text, if count < 0 { count.saturating_neg() } else { length(text) - count }).1
}

fn is_listed(arguments: Arguments<'_>) -> impl Fn(char) -> bool {
    move |character| arguments.text(1).contains(character)
}

/// Writes the padding that a text needs to reach its length.
fn pad(arguments: Arguments<'_>, out: &mut Limited<'_>) -> Outcome<()> {
    let missing = arguments.int(1).saturating_sub(length(arguments.text(0))).max(0);
    let padding = arguments.text(2);
    let each = length(padding).max(1);
    out.repeat(padding, (missing / each) as usize)?;
    out.push(split(padding, missing % each).0)
}

fn split_part(arguments: Arguments<'_>) -> Option<&str> {
    match arguments.int(2) {
        n @ ..0 => field(arguments, fields(arguments).count() as i64 + n),
        n => field(arguments, n - 1),
    }
}

fn field(arguments: Arguments<'_>, index: i64) -> Option<&str> {
    fields(arguments).nth(index.try_into().ok()?)
}

/// What lies between the separators. An empty separator lies between any two characters.
fn fields(arguments: Arguments<'_>) -> impl Iterator<Item = &str> {
    let separator = arguments.text(1);
    arguments.text(0).split(separator).filter(|it| !(it.is_empty() && separator.is_empty()))
}
