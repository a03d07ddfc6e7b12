//! Flink's lexical rules, its `TABLE t PARTITION BY …` arguments, and DuckDB's `ASOF` joins.

use std::cell::Cell;

use sqlparser::ast::{BinaryOperator, Expr, Ident};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::{Keyword, RESERVED_FOR_IDENTIFIER};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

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

const PARTITION_BY: &str = "PARTITION BY";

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

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let is_next = is(parser, 0, Keyword::PARTITION) && is(parser, 1, Keyword::BY);
        is_next.then_some(Ok(1))
    }

    /// Reads `x PARTITION BY a, b` as [`partitioned`] expects it. The next argument ends the list.
    fn parse_infix(
        &self,
        parser: &mut Parser,
        table: &Expr,
        _: u8,
    ) -> Option<Result<Expr, ParserError>> {
        parser.parse_keywords(&[Keyword::PARTITION, Keyword::BY]).then(|| {
            let mut keys = match parser.parse_subexpr(1)? {
                Expr::Tuple(keys) => keys,
                first => vec![first],
            };
            while !is_before_argument(parser) && parser.consume_token(&Token::Comma) {
                keys.push(parser.parse_subexpr(1)?);
            }
            let (left, right) = (table.clone().into(), Expr::Tuple(keys).into());
            Ok(Expr::BinaryOp { left, op: BinaryOperator::Custom(PARTITION_BY.into()), right })
        })
    }

    fn supports_window_clause_named_window_reference(&self) -> bool {
        true
    }

    fn supports_window_function_null_treatment_arg(&self) -> bool {
        true
    }

    fn supports_select_wildcard_exclude(&self) -> bool {
        true
    }

    fn supports_order_by_all(&self) -> bool {
        true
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
        parser.with_tokens_with_locations(with_as_of_marked(tokens))
    }
}

/// sqlparser has no `ASOF … JOIN … ON`. It does have `GLOBAL` in the same place, which means nothing
/// here, so that word stands in for `ASOF`, and a join that is `global` is an `ASOF` join.
fn with_as_of_marked(tokens: &[TokenWithSpan]) -> Vec<TokenWithSpan> {
    use Keyword::{ASOF, FULL, GLOBAL, INNER, JOIN, LEFT, RIGHT};
    let keyword = |at: usize| match tokens.get(at).map(|it| &it.token) {
        Some(Token::Word(word)) => word.keyword,
        _ => Keyword::NoKeyword,
    };
    let mark = |(at, token): (usize, &TokenWithSpan)| match (keyword(at), keyword(at + 1)) {
        (GLOBAL, JOIN | INNER | LEFT | RIGHT | FULL) => None,
        (ASOF, JOIN | INNER | LEFT | RIGHT | FULL) => {
            Some(TokenWithSpan::new(Token::make_keyword("GLOBAL"), token.span))
        }
        _ => Some(token.clone()),
    };
    tokens.iter().enumerate().filter_map(mark).collect()
}

fn is(parser: &Parser, ahead: usize, keyword: Keyword) -> bool {
    matches!(&parser.peek_nth_token_ref(ahead).token, Token::Word(word) if word.keyword == keyword)
}

/// Whether what follows the next token is another argument, and no key.
fn is_before_argument(parser: &Parser) -> bool {
    matches!(parser.peek_nth_token_ref(2).token, Token::LParen | Token::RArrow)
        || is(parser, 1, Keyword::TABLE)
        || is(parser, 1, Keyword::INTERVAL)
        || is(parser, 2, Keyword::PARTITION)
}

/// A table argument, and the keys of its `PARTITION BY`.
pub fn partitioned(argument: &Expr) -> (&Expr, &[Expr]) {
    if let Expr::BinaryOp { left, op: BinaryOperator::Custom(op), right } = argument
        && let (PARTITION_BY, Expr::Tuple(keys)) = (op.as_str(), &**right)
    {
        return (left, keys);
    }
    (argument, &[])
}
