//! The grammar of `CREATE TABLE`.

use sqlparser::ast::{self, Ident};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Span, Token};

use super::Parsed;
use crate::error::QueryError;

pub struct CreateTable {
    pub name: Ident,
    pub columns: Vec<ColumnClause>,
    pub watermark: Option<WatermarkClause>,
    pub options: Vec<TableOption>,
}

pub struct ColumnClause {
    pub name: Ident,
    pub data_type: ast::DataType,
    pub type_span: Span,
}

/// `WATERMARK FOR column AS expr`.
pub struct WatermarkClause {
    pub column: Ident,
    pub expr: ast::Expr,
}

/// `'key' = 'value'`.
pub struct TableOption {
    pub key: Ident,
    pub value: Ident,
}

/// Words that start a clause which is refused, with its name and what to do.
const REFUSED: [(&[Keyword], &str, &str); 3] = [
    (&[Keyword::NOT, Keyword::NULL], "NOT NULL", "remove it: every column is nullable"),
    (&[Keyword::PRIMARY, Keyword::KEY], "PRIMARY KEY", "remove it: rows are only appended"),
    (&[Keyword::AS], "a computed column", "compute it in a view"),
];

/// What follows the table's name.
pub(super) fn parse(parser: &mut Parser, name: Ident) -> Parsed<CreateTable> {
    let (mut columns, mut watermark) = (Vec::new(), None);
    parser.expect_token(&Token::LParen)?;
    loop {
        refuse_constraint(parser)?;
        let name = parser.parse_identifier()?;
        if name.value.eq_ignore_ascii_case("watermark") && parser.parse_keyword(Keyword::FOR) {
            if watermark.replace(watermark_clause(parser)?).is_some() {
                let error = QueryError::new(name.span, "the table has a WATERMARK already");
                return Err(error.help("a table has one event time: keep one clause").into());
            }
        } else {
            columns.push(column(parser, name)?);
        }
        if parser.consume_token(&Token::RParen) {
            break;
        } else if !parser.consume_token(&Token::Comma) {
            parser.expected("`,` or `)`", parser.peek_token())?
        }
    }
    skip_comment(parser)?;
    let mut options = Vec::new();
    if parser.parse_keyword(Keyword::WITH) {
        parser.expect_token(&Token::LParen)?;
        options = parser.parse_comma_separated(|parser| {
            let key = parser.parse_identifier()?;
            parser.expect_token(&Token::Eq)?;
            let value = parser.next_token();
            match value.token {
                Token::SingleQuotedString(text) | Token::Number(text, false) => {
                    Ok(TableOption { key, value: Ident::with_span(value.span, text) })
                }
                _ => parser.expected("a value in single quotes", value),
            }
        })?;
        parser.expect_token(&Token::RParen)?;
    }
    Ok(CreateTable { name, columns, watermark, options })
}

fn watermark_clause(parser: &mut Parser) -> Parsed<WatermarkClause> {
    let column = parser.parse_identifier()?;
    parser.expect_keyword_is(Keyword::AS)?;
    Ok(WatermarkClause { column, expr: parser.parse_expr()? })
}

fn column(parser: &mut Parser, name: Ident) -> Parsed<ColumnClause> {
    refuse_constraint(parser)?;
    let type_span = parser.peek_token_ref().span;
    let data_type = parser.parse_data_type()?;
    refuse_constraint(parser)?;
    let _ = parser.parse_keyword(Keyword::NULL);
    skip_comment(parser)?;
    Ok(ColumnClause { name, data_type, type_span })
}

fn skip_comment(parser: &mut Parser) -> Parsed<()> {
    if parser.parse_keyword(Keyword::COMMENT) {
        parser.parse_literal_string()?;
    }
    Ok(())
}

fn refuse_constraint(parser: &mut Parser) -> Parsed<()> {
    let span = parser.peek_token_ref().span;
    match REFUSED.iter().find(|(words, ..)| parser.parse_keywords(words)) {
        Some((_, what, instead)) => Err(QueryError::unsupported(span, what, instead).into()),
        None => Ok(()),
    }
}
