//! How a file separates its fields, as its header shows.

use crate::source::decoder::Target;

/// The last wins a tie.
const SEPARATORS: [u8; 4] = [b'|', b'\t', b';', b','];

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// Whether spaces after a separator belong to it, as in `a, b, c`.
    pub is_spaced: bool,
}

impl Dialect {
    pub const COMMAS: Self = Self { separator: b',', is_spaced: false };

    /// The dialect in which a header names the most declared columns, or else has the most fields.
    pub fn of(header: &[u8], targets: &[Target]) -> Self {
        let header = String::from_utf8_lossy(header);
        let names = |separator: u8| header.split(char::from(separator));
        let is_declared = |name: &&str| {
            let name = name.trim().trim_matches('"').trim();
            targets.iter().any(|target| target.is_named(name))
        };
        let fit = |&mark: &u8| (names(mark).filter(is_declared).count(), names(mark).count());
        let separator = SEPARATORS.into_iter().max_by_key(fit).unwrap_or(b',');
        let mut later_names = names(separator).skip(1).peekable();
        Self {
            separator,
            is_spaced: later_names.peek().is_some()
                && later_names.all(|name| name.starts_with(' ')),
        }
    }
}
