//! How a file separates its fields, as its header shows.

use serde::{Deserialize, Serialize};

use crate::source::decoder::Target;
use crate::source::value::decode_name;

/// The last wins a tie.
pub const SEPARATORS: [u8; 4] = [b'|', b'\t', b';', b','];

/// These count only in a line that names every declared column by them, for titles have them too.
const RARE_SEPARATORS: [u8; 6] = [b' ', b':', b'^', b'~', 0x01, 0x1F];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    pub separator: u8,
    /// Whether spaces after a separator belong to it, as in `a, b, c`.
    pub is_spaced: bool,
}

impl Dialect {
    /// The dialect in which a line names the most declared columns, or else has the most fields.
    pub fn of(line: &[u8], targets: &[Target]) -> Self {
        let text = decode_name(line);
        let names = |separator: u8| text.split(char::from(separator));
        let is_declared = |name: &&str| {
            let name = name.trim().trim_matches('"').trim();
            targets.iter().any(|target| target.is_named(name))
        };
        let declared = |separator| names(separator).filter(is_declared).count();
        let fits = |&separator: &u8| {
            let has_other_words = separator == b' ' && names(b' ').count() > targets.len();
            targets.len() > 1 && declared(separator) >= targets.len() && !has_other_words
        };
        let candidates = RARE_SEPARATORS.into_iter().filter(fits).chain(SEPARATORS);
        let best = candidates.max_by_key(|&it| (declared(it), it != b' ', names(it).count()));
        Self::with(best.unwrap_or(b','), line)
    }

    /// The dialect of a header whose separator is known.
    pub fn with(separator: u8, line: &[u8]) -> Self {
        let mut later_names = line.split(|&byte| byte == separator).skip(1).peekable();
        let is_spaced = later_names.peek().is_some() && later_names.all(|it| it.starts_with(b" "));
        Self { separator, is_spaced }
    }
}

/// The separator that Excel's `sep=;` line names.
pub fn announced(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let (key, [separator, rest @ ..]) = line.split_at_checked(4)? else { return None };
    let is_alone = rest.iter().all(|byte| byte == separator || *byte == b'"');
    let is_fit = separator.is_ascii() && !separator.is_ascii_alphanumeric() && *separator != b'"';
    (key.eq_ignore_ascii_case(b"sep=") && is_alone && is_fit).then_some(*separator)
}
