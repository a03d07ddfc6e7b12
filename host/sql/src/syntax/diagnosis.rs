//! Rewords sqlparser's errors, which give their place only as text, and often the wrong one.

use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan};

use super::tokens::too_nested;
use super::{Streaming, Tokens};
use crate::error::{QueryError, nearest};

/// Keywords that, misspelt, read as an alias and make the next token look wrong.
const CLAUSES: [&str; 10] = [
    "SELECT",
    "FROM",
    "WHERE",
    "GROUP",
    "HAVING",
    "JOIN",
    "UNION",
    "BETWEEN",
    "WATERMARK",
    "WITH",
];

/// Streaming SQL that is not in the grammar: a word of it, its name, and what to do.
const FOREIGN: [(&str, &str, &str); 6] = [
    ("ASOF", "ASOF JOIN", "use a join with time bounds"),
    (
        "SYSTEM_TIME",
        "FOR SYSTEM_TIME AS OF",
        "use a join with time bounds",
    ),
    (
        "MATCH_RECOGNIZE",
        "MATCH_RECOGNIZE",
        "join the table with itself, within time bounds",
    ),
    (
        "PARTITION",
        "PARTITION BY on a table",
        "the windows are TUMBLE and HOP, and GROUP BY gives their keys",
    ),
    (
        "PARTITIONED",
        "PARTITIONED BY",
        "remove it: a table is one file",
    ),
    (
        "METADATA",
        "a METADATA column",
        "declare only the columns that the rows hold",
    ),
];

impl Tokens {
    pub(super) fn diagnose(&self, error: ParserError, dialect: &Streaming) -> QueryError {
        let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) =
            self.innermost(error, dialect)
        else {
            return too_nested(Span::empty());
        };
        let Some((message, at)) = split_location(&text) else {
            let message = sentence(&text).replace("EOF", "the end of the script");
            let span = if text.ends_with("EOF") {
                self.end()
            } else {
                Span::empty()
            };
            return QueryError::new(span, message).help("complete the statement");
        };
        let index = self.index(at);
        let around = self.all().iter().take(index + 2).rev().take(5);
        if let Some(refusal) = around.clone().find_map(foreign) {
            return refusal;
        }
        let span = self.all().get(index).map_or(self.end(), |token| token.span);
        let help = around
            .filter(|token| token.span.start <= at)
            .take(3)
            .find_map(misspelt_keyword);
        let help = help
            .as_deref()
            .unwrap_or("look just before it for something missing or extra");
        QueryError::new(span, sentence(message)).help(help)
    }

    /// When a subquery is at fault, sqlparser tries it as a join in parentheses, and reports that
    /// failure instead. Parsing the subquery alone finds the true one, further on.
    fn innermost(&self, mut error: ParserError, dialect: &Streaming) -> ParserError {
        while let Some(blamed) = self.blamed(&error) {
            let opens_query = |&index: &usize| match &self.all()[index..] {
                [
                    TokenWithSpan {
                        token: Token::LParen,
                        ..
                    },
                    TokenWithSpan {
                        token: Token::Word(word),
                        ..
                    },
                    ..,
                ] => {
                    matches!(word.keyword, Keyword::SELECT | Keyword::WITH)
                }
                _ => false,
            };
            let Some(open) = (0..blamed).rfind(opens_query) else {
                break;
            };
            let mut parser = dialect.parser(&self.all()[open + 1..]);
            match parser
                .parse_query()
                .and_then(|_| parser.expect_token(&Token::RParen))
            {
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

fn foreign(token: &TokenWithSpan) -> Option<QueryError> {
    let Token::Word(word) = &token.token else {
        return None;
    };
    let (_, what, instead) = FOREIGN
        .iter()
        .find(|(name, ..)| word.quote_style.is_none() && name.eq_ignore_ascii_case(&word.value))?;
    Some(QueryError::unsupported(token.span, what, instead))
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
    Some((
        message,
        Location::new(line.parse().ok()?, column.parse().ok()?),
    ))
}

/// `Expected: X, found: Y` as `expected X, found Y`.
pub fn sentence(message: &str) -> String {
    let message = message.replacen("Expected:", "expected", 1);
    let message = message.replacen("found:", "found", 1);
    match message.split_at_checked(1) {
        Some((first, rest)) if rest.starts_with(char::is_lowercase) => first.to_lowercase() + rest,
        _ => message,
    }
}
