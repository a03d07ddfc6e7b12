//! The grammar of `CREATE TABLE`.

use sqlparser::ast::{self, Ident};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Span, Token};

use super::Parsed;
use crate::error::QueryError;

pub struct CreateTable {
    pub name: Ident,
    pub columns: Vec<ColumnClause>,
    pub watermark: Option<WatermarkClause>,
    pub options: Vec<TableOption>,
    /// From the name to the last token.
    pub span: Span,
}

/// A column. The fields of a `ROW` are columns, named by their paths.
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

/// How many `ROW`s may enclose a column.
const ROW_DEPTH: usize = 16;

/// Words that start a clause which is refused, with its name and what to do.
const REFUSED: [(&[Keyword], &str, &str); 3] = [
    (&[Keyword::NOT, Keyword::NULL], "NOT NULL", "remove it: every column is nullable"),
    (&[Keyword::PRIMARY, Keyword::KEY], "PRIMARY KEY", "remove it: rows are only appended"),
    (&[Keyword::AS], "a computed column", "compute it in a view"),
];

/// What follows the table's name.
pub(super) fn parse(parser: &mut Parser, name: Ident) -> Parsed<CreateTable> {
    // A video has columns of its own.
    let is_bare = parser.peek_keyword(Keyword::WITH);
    let (columns, watermark) = if is_bare { (Vec::new(), None) } else { column_list(parser)? };
    skip_comment(parser)?;
    let mut options = Vec::new();
    if parser.parse_keyword(Keyword::WITH) {
        parser.expect_token(&Token::LParen)?;
        options = parser.parse_comma_separated(option)?;
        parser.expect_token(&Token::RParen)?;
    }
    let span = name.span.union(&parser.get_current_token().span);
    Ok(CreateTable { name, columns, watermark, options, span })
}

pub(super) fn option(parser: &mut Parser) -> Result<TableOption, ParserError> {
    let key = parser.parse_identifier()?;
    parser.expect_token(&Token::Eq)?;
    let value = parser.next_token();
    match value.token {
        Token::SingleQuotedString(text) | Token::Number(text, false) => {
            Ok(TableOption { key, value: Ident::with_span(value.span, text) })
        }
        _ => parser.expected("a value in single quotes", value),
    }
}

pub(super) fn column_list(
    parser: &mut Parser,
) -> Parsed<(Vec<ColumnClause>, Option<WatermarkClause>)> {
    let (mut columns, mut watermark) = (Columns::default(), None);
    parser.expect_token(&Token::LParen)?;
    loop {
        refuse_constraint(parser)?;
        let name = path(parser)?;
        if name.value.eq_ignore_ascii_case("watermark") && parser.parse_keyword(Keyword::FOR) {
            if watermark.replace(watermark_clause(parser)?).is_some() {
                let error = QueryError::new(name.span, "the table has a WATERMARK already");
                return Err(error.help("a table has one event time: keep one clause").into());
            }
        } else {
            columns.column(parser, name)?;
        }
        if parser.consume_token(&Token::RParen) {
            return Ok((columns.clauses, watermark));
        } else if !parser.consume_token(&Token::Comma) {
            parser.expected("`,` or `)`", parser.peek_token())?
        }
    }
}

fn watermark_clause(parser: &mut Parser) -> Parsed<WatermarkClause> {
    let column = path(parser)?;
    parser.expect_keyword_is(Keyword::AS)?;
    Ok(WatermarkClause { column, expr: parser.parse_expr()? })
}

/// A name, or the names of nested fields joined into one, as in `pos.lat`.
fn path(parser: &mut Parser) -> Parsed<Ident> {
    let mut path = parser.parse_identifier()?;
    while parser.consume_token(&Token::Period) {
        path = nested(&path, &parser.parse_identifier()?, path.span);
    }
    Ok(path)
}

fn nested(outer: &Ident, inner: &Ident, from: Span) -> Ident {
    Ident::with_span(from.union(&inner.span), format!("{}.{}", outer.value, inner.value))
}

/// The columns so far, with each `ROW` flattened.
#[derive(Default)]
struct Columns {
    clauses: Vec<ColumnClause>,
    /// How many `ROW`s are open.
    depth: usize,
    /// Whether the last token was `>>`, and its second half has yet to close a `ROW`.
    has_spare_bracket: bool,
}

impl Columns {
    fn column(&mut self, parser: &mut Parser, name: Ident) -> Parsed<()> {
        refuse_constraint(parser)?;
        let type_span = parser.peek_token_ref().span;
        if parser.parse_keyword(Keyword::ROW) {
            self.row(parser, &name, type_span)?;
        } else {
            let data_type = parser.parse_data_type()?;
            self.clauses.push(ColumnClause { name, data_type, type_span });
        }
        refuse_constraint(parser)?;
        let _ = parser.parse_keyword(Keyword::NULL);
        skip_comment(parser)
    }

    /// The fields of `ROW<…>` or `ROW(…)`.
    fn row(&mut self, parser: &mut Parser, name: &Ident, span: Span) -> Parsed<()> {
        if self.depth == ROW_DEPTH {
            let error = QueryError::new(span, format!("ROW is nested more than {ROW_DEPTH} deep"));
            return Err(error.help("name a deeper field by its path, as in `a.b.c` INT").into());
        }
        let is_angled = !parser.consume_token(&Token::LParen);
        if is_angled {
            parser.expect_token(&Token::Lt)?;
        }
        self.depth += 1;
        loop {
            let field = parser.parse_identifier()?;
            self.column(parser, nested(name, &field, field.span))?;
            if self.has_spare_bracket || !parser.consume_token(&Token::Comma) {
                break;
            }
        }
        self.depth -= 1;
        self.close(parser, is_angled)
    }

    fn close(&mut self, parser: &mut Parser, is_angled: bool) -> Parsed<()> {
        let is_closed = match (is_angled, std::mem::take(&mut self.has_spare_bracket)) {
            (true, true) => true,
            (true, false) => {
                self.has_spare_bracket = self.depth > 0 && parser.consume_token(&Token::ShiftRight);
                self.has_spare_bracket || parser.consume_token(&Token::Gt)
            }
            (false, has_spare) => !has_spare && parser.consume_token(&Token::RParen),
        };
        if !is_closed {
            let expected = if is_angled { "`,` or `>`" } else { "`,` or `)`" };
            parser.expected(expected, parser.peek_token())?
        }
        Ok(())
    }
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
