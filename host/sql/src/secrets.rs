//! Keeps credentials out of whatever shows a script.
//!
//! A script with a stray quote has no sound tokens, so this reads the bare text. In a sound script
//! it hides only credentials, and so two scripts that differ in anything else still differ.

mod options;

use std::ops::Range;

use sqlparser::tokenizer::{Location, Span};

pub(crate) use options::is_secret;

/// A script, sound or not, with `***` for the value of each secret option and each URL's login.
pub fn redacted(text: &str) -> String {
    Secrets::of(text).replaced(|_| "***".into())
}

/// A message with `***` for each URL's login.
pub(crate) fn without_logins(text: &str) -> String {
    Secrets { text, values: Vec::new(), logins: logins(text).collect() }.replaced(|_| "***".into())
}

/// Where the secrets of a text are, in bytes.
pub(crate) struct Secrets<'a> {
    text: &'a str,
    values: Vec<Range<usize>>,
    logins: Vec<Range<usize>>,
}

impl<'a> Secrets<'a> {
    pub fn of(text: &'a str) -> Self {
        let (values, mut found) = options::secrets(text);
        found.extend(logins(text));
        Self { text, values, logins: found }
    }

    /// The text with a star for each character of a secret, so that nothing moves.
    pub fn masked(&self) -> String {
        self.replaced(|secret| secret.replace(|c| c != '\n', "*"))
    }

    /// Whether a place touches a secret option's value, which a message about it might repeat.
    pub fn has_value_at(&self, span: Span) -> bool {
        let start = self.offset(span.start);
        let end = self.offset(span.end).max(start + 1);
        self.values.iter().any(|value| value.start < end && start < value.end)
    }

    fn offset(&self, Location { line, column }: Location) -> usize {
        let before = self.text.split_inclusive('\n').take(line.saturating_sub(1) as usize);
        let start: usize = before.map(str::len).sum();
        let within = self.text[start..].chars().take(column.saturating_sub(1) as usize);
        start + within.map(char::len_utf8).sum::<usize>()
    }

    fn replaced(&self, by: impl Fn(&str) -> String) -> String {
        let mut secrets: Vec<_> = self.values.iter().chain(&self.logins).cloned().collect();
        secrets.sort_by_key(|secret| secret.start);
        secrets.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        let (mut shown, mut done) = (String::new(), 0);
        for secret in secrets {
            shown += &self.text[done..secret.start];
            done = secret.end;
            shown += &by(&self.text[secret]);
        }
        shown + &self.text[done..]
    }
}

/// The `user:password` of each URL.
fn logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive(|c: char| c.is_whitespace() || c == '\'').filter_map(move |word| {
        let start = end;
        end += word.len();
        let login = word.find("://")? + "://".len()..word.rfind('@')?;
        let (user, _) = word.get(login.clone())?.split_once(':')?;
        (!user.contains('/')).then_some(start + login.start..start + login.end)
    })
}
