//! The script's tokens, and their limits.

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
            return Err(too_large(Span::empty(), "the script", limits::SCRIPT_BYTES, "bytes"));
        }
        let tokens = Tokenizer::new(dialect, text).tokenize_with_location();
        let tokens = tokens.map_err(|error| {
            QueryError::new(Span::new(error.location, error.location), sentence(&error.message))
                .help("close each quote and comment; write a quote inside text as ''")
        })?;
        Self::within_limits(tokens)
    }

    /// Those before the first that cannot be read, such as a quote that is still open.
    pub(super) fn before_fault(text: &str, dialect: &Streaming) -> Result<Self> {
        let mut tokens = Vec::new();
        if text.len() <= limits::SCRIPT_BYTES {
            let _ = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut tokens);
        }
        Self::within_limits(tokens)
    }

    fn within_limits(mut tokens: Vec<TokenWithSpan>) -> Result<Self> {
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        check_limits(&tokens)?;
        Ok(Self(tokens))
    }

    pub fn all(&self) -> &[TokenWithSpan] {
        &self.0
    }

    /// The index of the first token that starts at or after a place.
    pub(super) fn index(&self, at: Location) -> usize {
        self.0.partition_point(|token| token.span.start < at)
    }
}

fn check_limits(tokens: &[TokenWithSpan]) -> Result<()> {
    if let Some(excess) = tokens.get(limits::TOKENS) {
        return Err(too_large(excess.span, "the script", limits::TOKENS, "tokens"));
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
    QueryError::new(span, "the statement is nested too deeply")
        .help(format!("keep within {} levels, by naming inner parts as views", limits::NESTING))
}
