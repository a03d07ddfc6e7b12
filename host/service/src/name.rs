//! The names of streams and queries, which are those of files and parts of URLs too.

use crate::{Error, ErrorKind, Result};

const MOST_BYTES: usize = 64;

/// The form in which names are compared, as they match in any case.
pub fn key(name: &str) -> String {
    name.to_ascii_lowercase()
}

/// An id that tells a thing from any other that has had its name.
pub fn random() -> Result<String> {
    let refused =
        |why| Error::new(ErrorKind::Unavailable, format!("cannot get a random number: {why}"));
    getrandom::u64().map(|id| format!("{id:016x}")).map_err(refused)
}

pub fn is_sound(name: &str) -> bool {
    (1..=MOST_BYTES).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
}

/// Refuses a name that a new `thing` cannot have.
pub fn check(name: &str, thing: &str, kind: ErrorKind) -> Result<()> {
    if is_sound(name) {
        return Ok(());
    }
    let help =
        format!("use 1 to {MOST_BYTES} ASCII letters, digits, `_` and, but for the first, `-`");
    Err(Error::with_help(kind, format!("a {thing} cannot be called `{}`", shown(name)), &help))
}

/// The error for a name that is none of those `known`, but may be that of an `other` thing.
pub fn unknown<'a>(
    name: &str,
    thing: &str,
    other: Option<&str>,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    const LISTED: usize = 16;
    let known: Vec<_> = known.collect();
    let help = match known.len() {
        0 => format!("there is no {thing} yet"),
        1..=LISTED => format!("choose from {}", known.join(", ")),
        _ => format!("choose from {}, …", known[..LISTED].join(", ")),
    };
    let aside = other.map(|other| format!(": that is a {other}")).unwrap_or_default();
    let what = format!("unknown {thing} `{}`{aside}", shown(name));
    Error::with_help(ErrorKind::NotFound, what, &help)
}

/// A client's text, made fit for a message.
fn shown(name: &str) -> String {
    name.chars().take(2 * MOST_BYTES).flat_map(char::escape_debug).collect()
}
