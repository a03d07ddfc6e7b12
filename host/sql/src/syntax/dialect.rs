//! Flink's lexical rules, and its `TABLE t` arguments.

use std::cell::Cell;

use sqlparser::ast::{Expr, Ident};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::{Keyword, RESERVED_FOR_IDENTIFIER};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::TokenWithSpan;

use crate::limits;

/// Words that cannot be names. sqlparser would take them as names where they start a faulty
/// expression, and then blame some later token.
const RESERVED: [Keyword; 3] = [Keyword::CASE, Keyword::CAST, Keyword::NOT];

/// Words that end an expression, so that one is missing if they come in its place.
const FOLLOWERS: [Keyword; 13] = [
    Keyword::AND,
    Keyword::OR,
    Keyword::AS,
    Keyword::WHEN,
    Keyword::THEN,
    Keyword::ELSE,
    Keyword::SELECT,
    Keyword::FROM,
    Keyword::JOIN,
    Keyword::WHERE,
    Keyword::GROUP,
    Keyword::HAVING,
    Keyword::UNION,
];

#[derive(Debug, Default)]
pub struct Streaming {
    /// Operands tried so far. sqlparser backtracks, and on some nestings takes exponential time.
    attempts: Cell<usize>,
}

impl Dialect for Streaming {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    fn is_reserved_for_identifier(&self, word: Keyword) -> bool {
        RESERVED.contains(&word) || RESERVED_FOR_IDENTIFIER.contains(&word)
    }

    /// Reads `TABLE x` as [`Expr::Prefixed`], which only a table function accepts.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        if self.attempts.replace(self.attempts.get() + 1) > limits::PARSE_ATTEMPTS {
            // This is the one error from which sqlparser does not backtrack.
            return Some(Err(ParserError::RecursionLimitExceeded));
        }
        if parser.peek_one_of_keywords(&FOLLOWERS).is_some() {
            return Some(parser.expected("an expression", parser.peek_token()));
        }
        let span = parser.peek_token_ref().span;
        parser.parse_keyword(Keyword::TABLE).then(|| {
            let prefix = Ident::with_span(span, "TABLE");
            let value = Box::new(parser.parse_subexpr(u8::MAX)?);
            Ok(Expr::Prefixed { prefix, value })
        })
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_comma_separated_trim(&self) -> bool {
        true
    }

    fn allow_extract_single_quotes(&self) -> bool {
        true
    }

    /// `ROLLUP` and `CUBE` are parsed so that they can be refused by name.
    fn supports_group_by_expr(&self) -> bool {
        true
    }
}

impl Streaming {
    pub fn parser(&self, tokens: &[TokenWithSpan]) -> Parser<'_> {
        // A level of nesting takes sqlparser up to two levels of recursion.
        let parser = Parser::new(self).with_recursion_limit(2 * limits::NESTING + 8);
        parser.with_tokens_with_locations(tokens.to_vec())
    }
}
