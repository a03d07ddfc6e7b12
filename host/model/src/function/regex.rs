//! Regular expressions, which match without backtracking, and what replaces their matches.

use regex_automata::meta;
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;

use super::Compiled;

/// A compiled regular expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Regex(Compiled<meta::Regex>);

impl Regex {
    /// Compiles a pattern, or says what is wrong with it.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let regex = meta::Regex::new(pattern).map_err(|error| match error.syntax_error() {
            // The last line has the cause, and those before it draw the pattern.
            Some(error) => {
                error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned()
            }
            None => "it repeats too much to compile".to_owned(),
        })?;
        Ok(Self(Compiled::new(pattern, regex)))
    }

    /// The number of its last group. The whole match is group 0.
    pub fn last_group(&self) -> usize {
        self.0.get().captures_len() - 1
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.0.get().memory_usage()
    }

    pub(crate) fn source(&self) -> &str {
        self.0.source()
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.0.get().is_match(text)
    }

    /// Room for the groups of one match after another.
    pub(crate) fn groups(&self) -> Captures {
        self.0.get().create_captures()
    }

    pub(crate) fn extract<'a>(
        &self,
        text: &'a str,
        group: usize,
        groups: &mut Captures,
    ) -> Option<&'a str> {
        self.0.get().captures(text, groups);
        Some(&text[groups.get_group(group)?.range()])
    }

    /// Gives `write` the text with matches replaced, a piece at a time.
    pub(crate) fn replace<E>(
        &self,
        text: &str,
        replacement: &Replacement,
        groups: &mut Captures,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut searcher, mut written) = (Searcher::new(text.into()), 0);
        while let Some(found) = searcher.advance(|input| {
            self.0.get().search_captures(input, groups);
            Ok(groups.get_match())
        }) {
            write(&text[written..found.start()])?;
            written = found.end();
            replacement.pieces.get().iter().try_for_each(|piece| match piece {
                Piece::Literal(literal) => write(literal),
                Piece::Group(group) => {
                    write(groups.get_group(*group).map_or("", |it| &text[it.range()]))
                }
            })?;
            if !replacement.is_global {
                break;
            }
        }
        write(&text[written..])
    }
}

/// What takes the place of a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pieces: Compiled<Vec<Piece>>,
    /// Whether every match is replaced, or only the first.
    pub is_global: bool,
}

#[derive(Clone)]
enum Piece {
    Literal(String),
    Group(usize),
}

impl Replacement {
    /// Reads `$1` or `\1` as a group, `\$` as `$`, and `\\` as `\`.
    pub fn new(template: &str, is_global: bool) -> Self {
        let mut pieces = Vec::new();
        let mut characters = template.chars().peekable();
        while let Some(first) = characters.next() {
            let pairs = |next: &char| match first {
                '\\' => matches!(next, '0'..='9' | '\\' | '$'),
                _ => first == '$' && next.is_ascii_digit(),
            };
            match (characters.next_if(pairs), pieces.last_mut()) {
                (Some(digit @ '0'..='9'), _) => {
                    pieces.push(Piece::Group(digit as usize - '0' as usize))
                }
                (second, Some(Piece::Literal(literal))) => literal.push(second.unwrap_or(first)),
                (second, _) => pieces.push(Piece::Literal(second.unwrap_or(first).into())),
            }
        }
        Self { pieces: Compiled::new(template, pieces), is_global }
    }

    /// The greatest group that it names, or 0.
    pub fn last_group(&self) -> usize {
        let group = |piece: &Piece| if let Piece::Group(group) = piece { *group } else { 0 };
        self.pieces.get().iter().map(group).max().unwrap_or(0)
    }

    pub(crate) fn source(&self) -> &str {
        self.pieces.source()
    }
}
