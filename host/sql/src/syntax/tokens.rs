//! The script's tokens: their limits, and the places that syntax trees do not record.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use super::Streaming;
use super::diagnosis::sentence;
use crate::error::{QueryError, Result};
use crate::limits::{self, too_large};

/// Every token but white space and comments.
pub struct Tokens(Vec<TokenWithSpan>);

impl Tokens {
    pub(super) fn new(text: &str, dialect: &Streaming) -> Result<Self> {
        if text.len() > limits::SCRIPT_BYTES {
            return Err(too_large(
                Span::empty(),
                "the script",
                limits::SCRIPT_BYTES,
                "bytes",
            ));
        }
        let tokens = Tokenizer::new(dialect, text).tokenize_with_location();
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

    pub fn all(&self) -> &[TokenWithSpan] {
        &self.0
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

    /// Widens a span of sqlparser's, which leaves out `INTERVAL`, its unit, and parentheses.
    pub fn cover(&self, span: Span) -> Span {
        let (mut first, mut end) = (self.index(span.start), self.index(span.end));
        if span.start.line == 0 || first >= end {
            return span;
        }
        let token = |index: usize| self.0.get(index).map(|token| &token.token);
        let is = |index: usize, keywords: &[Keyword]| matches!(token(index), Some(Token::Word(word)) if keywords.contains(&word.keyword));
        if is(end.wrapping_sub(2), &[Keyword::INTERVAL]) && is(end, &UNITS) {
            end += 1;
        }
        if is(first.wrapping_sub(1), &[Keyword::INTERVAL]) {
            first -= 1;
        }
        let count = |sought: &Token| {
            (first..end)
                .filter(|&index| token(index) == Some(sought))
                .count()
        };
        let (mut open, closed) = (count(&Token::LParen), count(&Token::RParen));
        while open > closed
            && let Some(next) = token(end)
        {
            open = open + usize::from(*next == Token::LParen) - usize::from(*next == Token::RParen);
            end += 1;
        }
        Span::new(self.0[first].span.start, self.0[end - 1].span.end)
    }

    /// The index of the first token that starts at or after a place.
    pub(super) fn index(&self, at: Location) -> usize {
        self.0.partition_point(|token| token.span.start < at)
    }
}

const UNITS: [Keyword; 4] = [
    Keyword::DAY,
    Keyword::HOUR,
    Keyword::MINUTE,
    Keyword::SECOND,
];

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

pub(super) fn too_nested(span: Span) -> QueryError {
    QueryError::new(span, "the statement is nested too deeply").help(format!(
        "keep within {} levels, by naming inner parts as views",
        limits::NESTING
    ))
}
