//! Flink's lexical rules, and its `TABLE t` arguments.

use sqlparser::ast::{Expr, Ident};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};

#[derive(Debug)]
pub struct Streaming;

impl Dialect for Streaming {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    /// Reads `TABLE x` as [`Expr::Prefixed`], which only a table function accepts.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        let span = parser.peek_token_ref().span;
        parser.parse_keyword(Keyword::TABLE).then(|| {
            let prefix = Ident::with_span(span, "TABLE");
            let value = Box::new(parser.parse_subexpr(u8::MAX)?);
            Ok(Expr::Prefixed { prefix, value })
        })
    }

    // These two are parsed so that they can be refused by name.

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_group_by_expr(&self) -> bool {
        true
    }
}
