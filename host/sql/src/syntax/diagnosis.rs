//! Rewords sqlparser's errors, which give their place only as text, and often the wrong one.

use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan};

use super::tokens::too_nested;
use super::{Streaming, Tokens};
use crate::error::QueryError;
use crate::wording::nearest;

/// Keywords that, misspelt, read as an alias and make the next token look wrong.
const CLAUSES: [&str; 10] =
    ["SELECT", "FROM", "WHERE", "GROUP", "HAVING", "JOIN", "UNION", "BETWEEN", "WATERMARK", "WITH"];

/// Streaming SQL that is not in the grammar: its words, its name, and what to do.
const FOREIGN: [(&[Keyword], &str, &str); 4] = [
    (
        &[Keyword::FOR, Keyword::SYSTEM_TIME],
        "FOR SYSTEM_TIME AS OF",
        "use JOIN for a table, or ASOF JOIN for its versions",
    ),
    (
        &[Keyword::MATCH_RECOGNIZE],
        "MATCH_RECOGNIZE",
        "use LAG and LEAD, or join the table with itself within time bounds",
    ),
    (&[Keyword::PARTITIONED, Keyword::BY], "PARTITIONED BY", "remove it: a 'path' may be a glob"),
    (&[Keyword::METADATA], "a METADATA column", "declare only the columns that the rows hold"),
];

impl Tokens {
    pub(super) fn diagnose(&self, error: ParserError, dialect: &Streaming) -> QueryError {
        let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) =
            self.innermost(error, dialect)
        else {
            return too_nested(Span::empty());
        };
        let Some((message, at)) = split_location(&text) else {
            let message = sentence(&text);
            let span = if text.ends_with("EOF") { self.end() } else { Span::empty() };
            return QueryError::new(span, message).help("complete the statement");
        };
        let index = self.index(at);
        if let Some(refusal) = self.foreign(index) {
            return refusal;
        }
        let span = self.all().get(index).map_or(self.end(), |token| token.span);
        let recent = self.all().iter().take(index + 1).rev().take(3);
        let help = recent.filter_map(misspelt_keyword).next();
        let help = help.as_deref().unwrap_or("look just before it for something missing or extra");
        QueryError::new(span, sentence(message)).help(help)
    }

    /// The refusal of the [`FOREIGN`] clause at which parsing stopped, if it did at one.
    fn foreign(&self, blamed: usize) -> Option<QueryError> {
        (blamed.saturating_sub(3)..=blamed).rev().find_map(|start| {
            let (_, what, instead) = FOREIGN.iter().find(|(words, ..)| {
                // Before the fault, the word was a good name.
                let is_name = *words == [Keyword::METADATA] && start != blamed;
                !is_name && words.iter().zip(start..).all(|(word, at)| self.is(at, &[*word]))
            })?;
            Some(QueryError::unsupported(self.all()[start].span, what, instead))
        })
    }

    /// When a subquery is at fault, sqlparser tries it as a join in parentheses, and reports that
    /// failure instead. Parsing the subquery alone finds the true one, further on.
    fn innermost(&self, mut error: ParserError, dialect: &Streaming) -> ParserError {
        while let Some(blamed) = self.blamed(&error) {
            let opens_query = |&index: &usize| {
                self.all()[index].token == Token::LParen
                    && self.is(index + 1, &[Keyword::SELECT, Keyword::WITH])
            };
            let Some(open) = (0..blamed).rfind(opens_query) else {
                break;
            };
            let mut parser = dialect.parser(&self.all()[open + 1..]);
            match parser.parse_query().and_then(|_| parser.expect_token(&Token::RParen)) {
                Err(inner) if self.blamed(&inner).is_none_or(|index| index > blamed) => {
                    error = inner
                }
                _ => break,
            }
        }
        error
    }

    /// The index of the token that an error points at.
    fn blamed(&self, error: &ParserError) -> Option<usize> {
        let ParserError::ParserError(text) = error else {
            return None;
        };
        Some(self.index(split_location(text)?.1))
    }
}

fn misspelt_keyword(token: &TokenWithSpan) -> Option<String> {
    match &token.token {
        Token::Word(word) if word.keyword == Keyword::NoKeyword => {
            let near = nearest(&word.value, CLAUSES)
                .filter(|near| !near.eq_ignore_ascii_case(&word.value))?;
            Some(format!("if `{word}` is meant as a keyword, write `{near}`"))
        }
        _ => None,
    }
}

fn split_location(text: &str) -> Option<(&str, Location)> {
    let (message, place) = text.rsplit_once(" at Line: ")?;
    let (line, column) = place.split_once(", Column: ")?;
    Some((message, Location::new(line.parse().ok()?, column.parse().ok()?)))
}

/// One of sqlparser's messages in our style: in lower case, with tokens in backticks.
pub fn sentence(message: &str) -> String {
    let parts = message.strip_prefix("Expected: ");
    if let Some((expected, found)) = parts.and_then(|parts| parts.split_once(", found: ")) {
        let expected = match expected {
            mark if mark.len() == 1 => format!("`{mark}`"),
            words => words.into(),
        };
        return match found {
            "EOF" => format!("expected {expected}, found the end of the script"),
            _ => format!("expected {expected}, found `{found}`"),
        };
    }
    match message.split_at_checked(1) {
        Some((first, rest)) if rest.starts_with(char::is_lowercase) => first.to_lowercase() + rest,
        _ => message.into(),
    }
}
