//! Finds one value in a JSON text, without building the rest.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Compiled;

/// The way to a value inside a JSON text.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonPath(Compiled<Vec<Step>>);

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

impl JsonPath {
    /// Reads `$`, then any of `.key`, `."some key"` and `[0]`.
    pub fn new(path: &str) -> Option<Self> {
        let (mut rest, mut steps) =
            (path.trim_start_matches("lax ").strip_prefix('$')?, Vec::new());
        while !rest.is_empty() {
            let step;
            (step, rest) = if let Some(index) = rest.strip_prefix('[') {
                let (index, rest) = index.split_once(']')?;
                (Step::Index(index.parse().ok()?), rest)
            } else if let Some(quoted) = rest.strip_prefix(".\"") {
                quoted.split_once('"').map(|(key, rest)| (Step::Key(key.into()), rest))?
            } else {
                let bare = rest.strip_prefix('.')?;
                let (key, rest) = bare.split_at(bare.find(['.', '[', '*']).unwrap_or(bare.len()));
                (!key.is_empty()).then(|| (Step::Key(key.into()), rest))?
            };
            steps.push(step);
        }
        Some(Self(Compiled::new(path, steps)))
    }

    pub(crate) fn source(&self) -> &str {
        self.0.source()
    }

    /// The string, number or truth value at the path, if the text is JSON and has one there.
    pub(crate) fn scalar<'a>(&self, json: &'a str) -> Option<Cow<'a, str>> {
        let whole: &RawValue = serde_json::from_str(json).ok()?;
        let enter = |value: &'a RawValue, step| value.deserialize_any(step).ok()?;
        let value = self.0.get().iter().try_fold(whole, enter)?;
        match value.get().as_bytes().first()? {
            b'{' | b'[' | b'n' => None,
            b'"' => Text::deserialize(value).ok().map(|text| text.0),
            _ => Some(value.get().into()),
        }
    }
}

/// A string, which is copied only if it has an escape.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for &Step {
    type Value = Option<&'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some((Text(key), value)) = object.next_entry()? {
            if matches!(self, Step::Key(wanted) if *wanted == key) {
                found = found.or(Some(value));
            }
        }
        Ok(found)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let (mut found, mut index) = (None, 0);
        while let Some(value) = array.next_element()? {
            if matches!(self, Step::Index(wanted) if *wanted == index) {
                found = Some(value);
            }
            index += 1;
        }
        Ok(found)
    }
}
