//! Finds the options whose values are secret, in text that may not parse.

use std::ops::Range;

use crate::bind::{every_option, is_field_option};
use crate::wording::nearest;

const QUOTES: [char; 3] = ['\'', '"', '`'];
const ADDRESSES: [&str; 3] = ["broker", "brokers", "url"];
/// How far white space and comments are followed, which keeps the search linear.
const GAP_BYTES: usize = 4_096;

/// Whether a name is, or is a misspelling of, that of an option which holds a secret.
pub fn is_secret(key: &str) -> bool {
    const WITHIN: [&str; 7] =
        ["passw", "passphrase", "secret", "token", "jaas", "credential", "apikey"];
    let key = key.to_ascii_lowercase();
    let is_password =
        |part| ["pass", "pwd", "pw"].contains(&part) || nearest(part, ["password"]).is_some();
    let is_named =
        WITHIN.iter().any(|it| key.contains(it)) || key.split(['.', '-', '_']).any(is_password);
    is_named && !key.ends_with("file")
}

/// Whether a name is like none of ours, and so may be that of another product's secret.
fn is_foreign(key: &str) -> bool {
    if is_field_option(key) {
        return false;
    }
    let is_property = key.starts_with("properties.");
    nearest(key, every_option()).is_none_or(|near| is_property && !near.eq_ignore_ascii_case(key))
}

/// The secret values of options, then the logins in the addresses of brokers and cameras.
pub fn secrets(text: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut values, mut logins) = (Vec::new(), Vec::new());
    let (mut at, mut is_in_query) = (0, false);
    while let Some(word) = next_word(text, at) {
        let (before, key, after) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
        let is = |keyword| key.eq_ignore_ascii_case(keyword);
        let is_quoted = before.ends_with('\'') && after.starts_with('\'');
        at = word.end;
        is_in_query |= is("select") && !is_quoted;
        is_in_query &= !(is("with") && past_gap(after).starts_with('('));
        let Some(value) = value_after(before, after) else { continue };
        let start = text.len() - value.len();
        let is_hidden = match is_in_query {
            true => is_quoted && value.starts_with('\'') && is_secret(key),
            false => is_secret(key) || is_quoted && is_foreign(key),
        };
        let is_camera = value.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("'rtsp"));
        let is_address = ADDRESSES.into_iter().any(is) || key.ends_with("servers") || is_camera;
        if is_hidden {
            let secret = extent(value);
            at = start + secret.end;
            values.push(start + secret.start..at);
        } else if !is_in_query && is_address {
            logins.extend(login(value).map(|login| start + login.start..start + login.end));
        }
    }
    (values, logins)
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(char::is_alphanumeric)?;
    let length = text[start..].find(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
    Some(start..length.map_or(text.len(), |length| start + length))
}

/// The text from a value on, if the word between `before` and `after` stands where a key does.
fn value_after<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let lead = before.strip_suffix(QUOTES).unwrap_or(before);
    let (is_opened, is_after_key) = (lead.len() < before.len(), lead.trim_end().ends_with('='));
    let closed = after.trim_start_matches(' ').strip_prefix(QUOTES);
    let rest = past_gap(closed.unwrap_or(after));
    match (rest.strip_prefix(['=', ':']), closed, is_after_key) {
        (Some(_), None, true) => None,
        (Some(rest), ..) => Some(past_gap(rest.trim_start_matches(['=', '>']))),
        (None, Some(_), false) => (is_opened && rest.starts_with(QUOTES)).then_some(rest),
        (None, ..) => None,
    }
}

/// The text after any white space and comments.
fn past_gap(text: &str) -> &str {
    let mut rest = text.trim_start();
    loop {
        let closer: &[u8] = match rest.as_bytes() {
            [b'-', b'-', ..] => b"\n",
            [b'/', b'*', ..] => b"*/",
            _ => return rest,
        };
        let left = GAP_BYTES.saturating_sub(text.len() - rest.len());
        match rest.as_bytes().windows(closer.len()).take(left).position(|it| it == closer) {
            Some(at) => rest = rest[at + closer.len()..].trim_start(),
            None => return rest,
        }
    }
}

/// The value that a text starts with, less its quotes. A quote closes it only where an option
/// can end, so a stray quote inside it shows nothing.
fn extent(text: &str) -> Range<usize> {
    let Some(open) = text.find(['\'', '"', '`', ',', ')', '\n']) else { return 0..text.len() };
    let quote = text.as_bytes()[open];
    if !QUOTES.contains(&quote.into()) {
        return 0..open;
    }
    let start = usize::from(open == 0);
    let mut at = open + 1;
    while let Some(close) = text[at..].find(char::from(quote)).map(|length| at + length) {
        let rest = &text[close + 1..];
        let is_doubled = rest.as_bytes().first() == Some(&quote);
        let ends_line = rest.trim_start_matches([' ', '\r']).starts_with('\n');
        if ends_line || past_gap(rest).chars().next().is_none_or(|next| ",)".contains(next)) {
            return start..close;
        }
        at = close + 1 + usize::from(is_doubled);
    }
    start..text.len()
}

/// What comes before the host in the quoted address that a text starts with, less any scheme.
fn login(text: &str) -> Option<Range<usize>> {
    let end = 1 + text.strip_prefix('\'')?.split('\'').next()?.rfind('@')?;
    Some(text[..end].find("://").map_or(1, |scheme| scheme + "://".len())..end)
}
