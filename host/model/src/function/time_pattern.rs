//! Patterns that write and read times. Either notation is translated to chrono's.

use chrono::format::{self, Item, Parsed, StrftimeItems};

use super::Compiled;
use super::calendar::{civil, nanoseconds};

/// How a pattern is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// As in Flink and Java: `yyyy-MM-dd`.
    Letters,
    /// As in DuckDB and C: `%Y-%m-%d`.
    Percent,
}

/// A field in each notation, and in chrono's.
const FIELDS: [(&[&str], &[&str], &str); 36] = [
    (&["yyyy", "uuuu", "y"], &["%Y"], "%Y"),
    (&["yy"], &["%y"], "%y"),
    (&["MMMM"], &["%B"], "%B"),
    (&["MMM"], &["%b"], "%b"),
    (&["MM"], &["%m"], "%m"),
    (&["M"], &["%-m"], "%-m"),
    (&["dd"], &["%d"], "%d"),
    (&["d"], &["%-d"], "%-d"),
    (&["DDD"], &["%j"], "%j"),
    (&["D"], &["%-j"], "%-j"),
    (&["EEEE"], &["%A"], "%A"),
    (&["EEE", "EE", "E"], &["%a"], "%a"),
    (&["HH"], &["%H"], "%H"),
    (&["H"], &["%-H"], "%-H"),
    (&["hh"], &["%I"], "%I"),
    (&["h"], &["%-I"], "%-I"),
    (&["a"], &["%p"], "%p"),
    (&["mm"], &["%M"], "%M"),
    (&["m"], &["%-M"], "%-M"),
    (&["ss"], &["%S"], "%S"),
    (&["s"], &["%-S"], "%-S"),
    (&["SSS"], &["%g"], "%3f"),
    (&["SSSSSS"], &["%f"], "%6f"),
    (&["SSSSSSSSS"], &["%n"], "%9f"),
    (&["XXX", "xxx"], &[], "%:z"),
    (&["Z", "XX", "xx"], &["%z"], "%z"),
    (&[], &["%F"], "%F"),
    (&[], &["%T", "%X"], "%T"),
    (&[], &["%G"], "%G"),
    (&[], &["%V"], "%V"),
    (&[], &["%U"], "%U"),
    (&[], &["%W"], "%W"),
    (&[], &["%u"], "%u"),
    (&[], &["%w"], "%w"),
    (&[], &["%s"], "%s"),
    (&[], &["%%"], "%%"),
];

impl Notation {
    /// A pattern's fields and literals in chrono's notation, or else the field that is unknown.
    fn translate(self, mut rest: &str) -> Result<Vec<String>, &str> {
        let (mut pieces, mut is_quoted) = (Vec::new(), false);
        while let Some(first) = rest.chars().next() {
            let piece;
            (piece, rest) = rest.split_at(self.piece_length(first, rest));
            let is_field = first == '%' || self == Self::Letters && first.is_ascii_alphabetic();
            match piece {
                "'" if self == Self::Letters => is_quoted = !is_quoted,
                "''" => pieces.push("'".into()),
                _ if is_field && !is_quoted => pieces.push(self.field(piece).ok_or(piece)?.into()),
                _ => pieces.push(piece.replace('%', "%%")),
            }
        }
        if is_quoted { Err("'") } else { Ok(pieces) }
    }

    fn piece_length(self, first: char, rest: &str) -> usize {
        let characters = match self {
            Self::Letters if rest.starts_with("''") => 2,
            Self::Letters if first.is_ascii_alphabetic() => {
                rest.len() - rest.trim_start_matches(first).len()
            }
            Self::Percent if first == '%' => 2 + usize::from(rest.starts_with("%-")),
            _ => 1,
        };
        rest.chars().take(characters).map(char::len_utf8).sum()
    }

    fn field(self, written: &str) -> Option<&'static str> {
        FIELDS.iter().find_map(|(letters, percent, field)| {
            let spellings = if self == Self::Letters { letters } else { percent };
            spellings.contains(&written).then_some(*field)
        })
    }
}

/// A pattern, and the notation that it was written in.
#[derive(Clone, Debug, PartialEq)]
struct Pattern(Notation, Compiled<Vec<Item<'static>>>);

impl Pattern {
    fn new(notation: Notation, source: &str, pieces: &[String]) -> Self {
        let items = StrftimeItems::new(&pieces.concat()).parse_to_owned();
        Self(notation, Compiled::new(source, items.expect("the pieces are in chrono's notation")))
    }
}

/// Writes times by a pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeWriter(Pattern);

impl TimeWriter {
    /// Compiles a pattern, or gives the piece of it that is not understood.
    pub fn new(notation: Notation, pattern: &str) -> Result<Self, &str> {
        let mut pieces = notation.translate(pattern)?;
        for piece in &mut pieces {
            match piece.as_str() {
                "%z" => *piece = "+0000".into(),
                "%:z" => *piece = "+00:00".into(),
                _ => {}
            }
        }
        Ok(Self(Pattern::new(notation, pattern, &pieces)))
    }

    pub(crate) fn source(&self) -> (Notation, &str) {
        (self.0.0, self.0.1.source())
    }

    pub(crate) fn write(&self, time: i64, out: &mut String) {
        let written = civil(time).format_with_items(self.0.1.get().iter()).write_to(out);
        written.expect("a time has every field but an offset");
    }
}

/// Reads times by a pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeReader(Pattern);

impl TimeReader {
    /// Compiles a pattern, or gives the piece of it that is not understood.
    pub fn new(notation: Notation, pattern: &str) -> Result<Self, &str> {
        let mut pieces = Vec::new();
        for piece in notation.translate(pattern)? {
            // An offset may be spelt in any way, and a fraction may have any length.
            let lenient = match piece.as_str() {
                "%z" | "%:z" => "%#z".into(),
                "%3f" | "%6f" | "%9f" if pieces.pop_if(|last| last == ".").is_some() => {
                    "%.f".into()
                }
                _ => piece,
            };
            pieces.push(lenient);
        }
        Ok(Self(Pattern::new(notation, pattern, &pieces)))
    }

    pub(crate) fn source(&self) -> (Notation, &str) {
        (self.0.0, self.0.1.source())
    }

    pub(crate) fn read(&self, text: &str) -> Option<i64> {
        let mut fields = Parsed::new();
        format::parse(&mut fields, text.trim_ascii(), self.0.1.get().iter()).ok()?;
        if fields.timestamp().is_none() {
            fill_in(&mut fields);
        }
        _ = fields.set_offset(0);
        nanoseconds(fields.to_datetime().ok()?.naive_utc())
    }
}

/// Gives the fields that are missing their values at the start of 1970. chrono refuses to change
/// one that is there.
fn fill_in(fields: &mut Parsed) {
    _ = (fields.set_ampm(false), fields.set_hour12(12), fields.set_minute(0));
    if fields.to_naive_date().is_ok() {
        return;
    }
    if fields.year_mod_100().is_none() {
        _ = fields.set_year(1970);
    }
    if fields.ordinal().is_none() {
        _ = (fields.set_month(1), fields.set_day(1));
    }
}
