//! Why a query is refused: where, what, and what to do.

use std::fmt;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Span};

use crate::Place;
use crate::secrets::{Secrets, without_logins};
use crate::wording::{abridge, nearest};

pub(crate) type Result<T> = std::result::Result<T, QueryError>;

/// The most characters of a line that are quoted on each side of the error.
const CONTEXT: usize = 100;
/// A message can quote a literal, and that can be as long as the script.
const MESSAGE_BYTES: usize = 1_000;

/// Why a query is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryError {
    message: String,
    help: Option<String>,
    span: Span,
    /// The keyword that opens the faulty form, if `span` is only that of its operands.
    opener: Option<Keyword>,
    /// The line of the script on which `span` starts.
    line: String,
    /// Boxed, as every step of the planner may give this error.
    place: Option<Box<Place>>,
}

impl QueryError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            message: abridge(message.into(), MESSAGE_BYTES),
            help: None,
            span,
            opener: None,
            line: String::new(),
            place: None,
        }
    }

    /// An error that is about no place in particular.
    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self::new(Span::empty(), message)
    }

    pub(crate) fn unsupported(span: Span, what: impl fmt::Display, instead: &str) -> Self {
        Self::new(span, format!("{what} is not supported")).help(instead)
    }

    /// A name that is none of those `known`. The help offers the nearest, or else lists them.
    pub(crate) fn unknown<'a>(
        span: Span,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const LISTED: usize = 16;
        let known: Vec<&str> = known.into_iter().collect();
        let help = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => format!("no {kind} is declared before this"),
            None if known.len() > LISTED => {
                format!("choose from {}, …", known[..LISTED].join(", "))
            }
            None => format!("choose from {}", known.join(", ")),
        };
        Self::new(span, format!("unknown {kind} `{name}`")).help(help)
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(abridge(help.into(), MESSAGE_BYTES));
        self
    }

    pub(crate) fn is_placed(&self) -> bool {
        self.span.start.line != 0
    }

    /// Places the error, unless it has a place already.
    pub(crate) fn or_at(self, span: Span) -> Self {
        self.or_else_at(|| span)
    }

    pub(crate) fn or_else_at(mut self, span: impl FnOnce() -> Span) -> Self {
        if !self.is_placed() {
            self.span = span();
        }
        self
    }

    /// Moves an error from the query of a view with parameters to the call that brought it out.
    pub(crate) fn in_call(self, view: &str, call: Span) -> Self {
        let message = abridge(format!("in `{view}`, at {self}"), MESSAGE_BYTES);
        Self { message, span: call, opener: None, ..self }
    }

    /// Starts the error's place at the last such keyword before it.
    pub(crate) fn opened_by(mut self, opener: Option<Keyword>) -> Self {
        self.opener = opener;
        self
    }

    /// Moves the error to the place that `wider` gives for its own place and opener.
    pub(crate) fn widened(mut self, wider: impl FnOnce(Span, Option<Keyword>) -> Span) -> Self {
        self.span = wider(self.span, self.opener.take());
        self
    }

    /// Keeps the line of the script that [`QueryError::render`] shows, and drops every secret.
    pub(crate) fn quoting(self, script: &str) -> Self {
        let start = Location::new(1, 1);
        let place = Place::of(self.span, script).map(Box::new);
        let mut error = Self { place, ..self.or_at(Span::new(start, start)) };
        let secrets = Secrets::of(crate::without_mark(script));
        if secrets.has_value_at(error.span) {
            error.message = "cannot read an option whose value may be a secret".into();
            error.help =
                Some("write 'name' = 'value', with '' for a quote inside the value".into());
        }
        error.message = without_logins(&error.message);
        let masked = secrets.masked();
        let line = masked.lines().nth(error.span.start.line as usize - 1);
        error.line = line.unwrap_or_default().replace(char::is_control, " ");
        error
    }

    /// What is wrong, with no place and no suggestion.
    pub fn cause(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn suggestion(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Where it is in the script, unless it is about no place in particular.
    pub fn place(&self) -> Option<Place> {
        self.place.as_deref().copied()
    }

    /// The message for a person: the place and the fault, the line with a caret, and a
    /// suggestion. It has no final newline.
    pub fn render(&self, file_name: &str) -> String {
        let number = self.span.start.line.to_string();
        let margin = " ".repeat(number.len());
        let (excerpt, carets) = self.excerpt();
        let help = self.help_line();
        format!("error: {file_name}:{self}\n  {number} | {excerpt}\n  {margin} | {carets}{help}")
    }

    /// The fault and the suggestion, for text that is in no script.
    pub(crate) fn without_place(&self) -> String {
        format!("{}{}", self.message, self.help_line())
    }

    fn help_line(&self) -> String {
        self.help.as_ref().map(|help| format!("\n  help: {help}")).unwrap_or_default()
    }

    /// The part of the line around the error, and the carets that go under it.
    fn excerpt(&self) -> (String, String) {
        let Span { start, end } = self.span;
        let line: Vec<char> = self.line.chars().collect();
        let index = |column: u64| (column as usize).saturating_sub(1).min(line.len());
        let from = index(start.column);
        let shown = from.saturating_sub(CONTEXT)..line.len().min(from + CONTEXT);
        let to = if end.line > start.line { shown.end } else { index(end.column).min(shown.end) };
        let carets = " ".repeat(from - shown.start) + &"^".repeat(to.saturating_sub(from).max(1));
        (line[shown].iter().collect(), carets)
    }
}

impl fmt::Display for QueryError {
    /// Writes `line:column: what`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { line, column } = self.span.start;
        write!(f, "{line}:{column}: {}", self.message)
    }
}

impl std::error::Error for QueryError {}
