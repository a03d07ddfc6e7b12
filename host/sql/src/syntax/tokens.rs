//! The script's tokens: their limits, and the places that syntax trees do not record.

use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use super::{Stop, Streaming};
use crate::error::{QueryError, Result, nearest};
use crate::limits::{self, too_large};

/// Keywords that, misspelt, read as an alias and make the next token look wrong.
const CLAUSES: [&str; 9] = [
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

/// Every token but white space and comments.
pub struct Tokens(Vec<TokenWithSpan>);

impl Tokens {
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > limits::SCRIPT_BYTES {
            return Err(too_large(
                Span::empty(),
                "the script",
                limits::SCRIPT_BYTES,
                "bytes",
            ));
        }
        let tokens = Tokenizer::new(&Streaming, text).tokenize_with_location();
        let mut tokens = tokens.map_err(|error| {
            QueryError::new(
                Span::new(error.location, error.location),
                sentence(&error.message),
            )
            .help("close each quote and comment; write a quote inside text as ''")
        })?;
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        check_limits(&tokens)?;
        Ok(Self(tokens))
    }

    pub fn to_vec(&self) -> Vec<TokenWithSpan> {
        self.0.clone()
    }

    /// The place just after the last token.
    pub fn end(&self) -> Span {
        let last = self.0.last();
        last.map_or(Span::empty(), |last| {
            Span::new(last.span.end, last.span.end)
        })
    }

    /// The first `keyword` from the start of `from`, passing over those in further parentheses.
    pub fn find(&self, keyword: Keyword, from: Span) -> Span {
        let mut depth = 0_usize;
        for token in &self.0[self.index(from.start)..] {
            match &token.token {
                Token::LParen => depth += 1,
                Token::RParen => depth = depth.saturating_sub(1),
                Token::Word(word) if depth == 0 && word.keyword == keyword => return token.span,
                Token::SemiColon => break,
                _ => {}
            }
        }
        from
    }

    fn index(&self, at: Location) -> usize {
        self.0.partition_point(|token| token.span.start < at)
    }

    /// Rewords sqlparser's errors, which give their place only as text.
    pub(super) fn explain(&self, stop: Stop) -> QueryError {
        let text = match stop {
            Stop::Refused(error) => return error,
            Stop::Grammar(ParserError::RecursionLimitExceeded) => return too_nested(Span::empty()),
            Stop::Grammar(ParserError::ParserError(text) | ParserError::TokenizerError(text)) => {
                text
            }
        };
        let Some((message, at)) = split_location(&text) else {
            let span = if text.ends_with("EOF") {
                self.end()
            } else {
                Span::empty()
            };
            let message = sentence(&text).replace("EOF", "the end of the script");
            return QueryError::new(span, message).help("complete the statement");
        };
        let index = self.index(at);
        let span = self.0.get(index).map_or(self.end(), |token| token.span);
        let recent = self.0.iter().take(index + 1).rev().take(3);
        let help = recent.filter_map(misspelt_keyword).next();
        let help = help
            .as_deref()
            .unwrap_or("look just before it for a missing or extra `,`, `)` or `;`");
        QueryError::new(span, sentence(message)).help(help)
    }
}

fn check_limits(tokens: &[TokenWithSpan]) -> Result<()> {
    if let Some(excess) = tokens.get(limits::TOKENS) {
        return Err(too_large(
            excess.span,
            "the script",
            limits::TOKENS,
            "tokens",
        ));
    }
    let mut depth = 0_usize;
    for TokenWithSpan { token, span } in tokens {
        match token {
            Token::LParen if depth == limits::NESTING => return Err(too_nested(*span)),
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            Token::Word(word) if word.value.len() > limits::NAME_BYTES => {
                let error = too_large(*span, "the name", limits::NAME_BYTES, "bytes");
                return Err(error.help("shorten it; text goes in single quotes"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn too_nested(span: Span) -> QueryError {
    too_large(span, "the statement", limits::NESTING, "levels of nesting")
        .help("name its inner parts as views")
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
fn sentence(message: &str) -> String {
    let message = message
        .replacen("Expected:", "expected", 1)
        .replacen("found:", "found", 1);
    let mut letters = message.chars();
    let first = letters.next().map(|first| first.to_ascii_lowercase());
    first.into_iter().chain(letters).collect()
}
