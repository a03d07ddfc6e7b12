//! Cuts JSON Lines into objects, and objects into entries, and explains what cannot be cut.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::source::decoder::{Edge, Extent, Step, Window};
use crate::source::fault::{ENCODING_ADVICE, excerpt};
use crate::source::{Fault, line};

/// The most objects and arrays that a line may have one inside another.
pub const MAX_DEPTH: usize = 128;

const ONE_A_LINE: &str = "JSON Lines has one whole object a line";

/// The lines of an input.
#[derive(Clone, Default)]
pub struct Lines {
    /// The blank lines that it opens with, while there has been nothing else.
    blank: u64,
    has_begun: bool,
}

impl Lines {
    pub fn midway() -> Self {
        Self { blank: 0, has_begun: true }
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Hands the next line to `fill`, unless it is blank or beyond the limits.
    #[inline]
    pub fn take(
        &mut self,
        window: Window<'_>,
        fill: impl FnOnce(&str) -> Result<(), Fault>,
    ) -> Step {
        if !self.has_begun
            && let Some(step) = self.begin(window)
        {
            return step;
        }
        let Some(bytes) = line::end(window, 0) else {
            return window.overrun();
        };
        let extent = Extent { bytes, lines: 1 };
        let filled = match str::from_utf8(window.bytes[..bytes].trim_ascii_end()) {
            Ok("") => return Step::NoRow(extent),
            Ok(line) if is_too_deep(line.as_bytes()) => Err(Fault::new(format!(
                "the line is nested deeper than the limit of {MAX_DEPTH} levels"
            ))),
            Ok(line) => fill(line),
            Err(_) => Err(Fault::new("the line is not UTF-8").help(ENCODING_ADVICE)),
        };
        filled.map_or_else(|fault| Step::Malformed(extent, fault), |()| Step::Row(extent))
    }

    /// Stops at an input that is one JSON document, none of whose lines would be a row.
    #[cold]
    fn begin(&mut self, window: Window<'_>) -> Option<Step> {
        let end = line::end(window, 0);
        let following = end.map_or(&[][..], |end| window.bytes[end..].trim_ascii_start());
        let fault = match (line::first(window.bytes).trim_ascii(), following) {
            _ if end.is_none() && window.edge == Edge::Unread => return Some(Step::Incomplete),
            ([], _) if end.is_some() => {
                self.blank += 1;
                return None;
            }
            (b"{", []) if window.edge == Edge::Unread => return Some(Step::Incomplete),
            (b"{", [b'"', ..]) => {
                Some(pretty_printed("the input is JSON with an object on several lines"))
            }
            ([b'[', rest @ ..], _) if matches!(rest.trim_ascii(), [] | [b']'] | [b'{', ..]) => {
                Some(array("the input is one JSON array"))
            }
            _ => None,
        };
        self.has_begun = true;
        fault.map(|fault| Step::Fatal(self.blank + 1, fault))
    }
}

/// What kind of value a piece of valid JSON is.
pub enum Json<'a> {
    Null,
    /// A number, `true` or `false`.
    Bare,
    Text(Cow<'a, str>),
    /// A string with half of a surrogate pair.
    NotUnicode,
    Object,
    Array,
}

impl<'a> Json<'a> {
    #[inline]
    pub fn of(json: &'a str) -> Self {
        match json.as_bytes() {
            b"null" => Self::Null,
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => {
                Self::Text(json[1..=text.len()].into())
            }
            [b'"', ..] => {
                serde_json::from_str(json).map_or(Self::NotUnicode, |Text(it)| Self::Text(it))
            }
            [b'{', ..] => Self::Object,
            [b'[', ..] => Self::Array,
            _ => Self::Bare,
        }
    }
}

/// Shows each key of an object, and its value as JSON. A fault of syntax comes before any other.
#[inline]
pub fn for_each_entry(
    object: &str,
    take: impl FnMut(&str, &str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut parser = serde_json::Deserializer::from_str(object);
    let taken = parser.deserialize_map(Entries(take));
    let taken = taken.and_then(|taken| parser.end().map(|()| taken));
    taken.map_err(|error| not_an_object(object, &error))?
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Entries<F>(F);

impl<'de, F: FnMut(&str, &str) -> Result<(), Fault>> Visitor<'de> for Entries<F> {
    type Value = Result<(), Fault>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut taken = Ok(());
        while let Some((Text(key), value)) = entries.next_entry::<_, &RawValue>()? {
            taken = taken.and(self.0(&key, value.get()));
        }
        Ok(taken)
    }
}

#[inline]
fn is_too_deep(line: &[u8]) -> bool {
    if line.len() <= MAX_DEPTH || memchr::memchr2_iter(b'{', b'[', line).nth(MAX_DEPTH).is_none() {
        return false;
    }
    let (mut bytes, mut depth, mut is_in_string) = (line.iter(), 0_usize, false);
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_DEPTH) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' if !is_in_string => depth += 1,
            b'}' | b']' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > MAX_DEPTH
}

fn array(reason: &str) -> Fault {
    Fault::new(reason).help(format!("{ONE_A_LINE}: convert the file with `jq -c '.[]'`"))
}

fn pretty_printed(reason: &str) -> Fault {
    Fault::new(reason).help(format!("{ONE_A_LINE}: convert a pretty-printed file with `jq -c .`"))
}

#[cold]
fn not_an_object(line: &str, error: &serde_json::Error) -> Fault {
    let shown = excerpt(line.as_bytes());
    let rest = line.as_bytes().get(error.column().saturating_sub(1)..).unwrap_or_default();
    match line.trim_start().as_bytes() {
        [b'[', ..] => array("the line starts an array, not an object"),
        b"{" => pretty_printed("the object does not end on its line"),
        [b'{', ..] if error.classify() == Category::Eof => {
            Fault::new("the line ends before its JSON object does")
        }
        [b'{', ..] if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
            Fault::new(format!("invalid JSON at byte {}: a bare NaN or Infinity", error.column()))
                .help("JSON has neither: write null, or put the word in quotes")
        }
        [b'{', ..] => {
            let message = error.to_string();
            let what = message.split(" at line ").next().unwrap_or_default();
            Fault::new(format!("invalid JSON at byte {}: {what}", error.column()))
        }
        _ => Fault::new(format!("the line is not a JSON object: {shown}")),
    }
}
