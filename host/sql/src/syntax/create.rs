//! The grammar of `CREATE`: views, routes and functions.

use sqlparser::ast::{self, Ident};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Span, Token};

use super::create_table::{self, ColumnClause, column_list};
use super::{NamedQuery, Parsed, Statement, column_names};
use crate::error::QueryError;

/// `CREATE VIEW name(parameter TYPE, …) AS query`.
pub struct CreateModule {
    pub name: Ident,
    pub parameters: Vec<(Ident, ParameterType)>,
    pub query: Box<ast::Query>,
    /// The length of the query, which each call pays for.
    pub tokens: usize,
}

pub enum ParameterType {
    Value(ast::DataType, Span),
    /// `TABLE`, with or without columns.
    Table(Vec<ColumnClause>),
}

/// `CREATE ROUTE FROM input WHEN condition THEN name … ELSE name`.
pub struct CreateRoute {
    pub input: ast::Expr,
    /// There is at least one.
    pub branches: Vec<(ast::Expr, Ident)>,
    pub otherwise: Option<Ident>,
}

/// `CREATE FUNCTION name RETURNS TABLE (…) LANGUAGE RUST`.
pub struct CreateFunction {
    pub name: Ident,
    pub results: Vec<ColumnClause>,
}

/// What follows `CREATE`.
pub(super) fn parse(parser: &mut Parser) -> Parsed<Statement> {
    // Whether a table outlives its script is for its connector to say.
    let _ = parser.parse_keyword(Keyword::TEMPORARY);
    if parse_word(parser, "ROUTE") {
        return Ok(Statement::Route(route(parser)?.into()));
    }
    let kind = parser.parse_one_of_keywords(&[Keyword::TABLE, Keyword::VIEW, Keyword::FUNCTION]);
    if kind.is_none() {
        parser.expected("TABLE, VIEW, ROUTE or FUNCTION", parser.peek_token())?
    }
    let _ = parser.parse_keywords(&[Keyword::IF, Keyword::NOT, Keyword::EXISTS]);
    let name = parser.parse_identifier()?;
    match kind {
        Some(Keyword::TABLE) => Ok(Statement::Table(create_table::parse(parser, name)?.into())),
        Some(Keyword::FUNCTION) => function(parser, name).map(Statement::Function),
        _ => view(parser, name),
    }
}

/// Takes a word that sqlparser has no keyword for, if it is next.
fn parse_word(parser: &mut Parser, wanted: &str) -> bool {
    let is_next = matches!(&parser.peek_token_ref().token,
        Token::Word(word) if word.value.eq_ignore_ascii_case(wanted));
    if is_next {
        parser.advance_token();
    }
    is_next
}

fn view(parser: &mut Parser, name: Ident) -> Parsed<Statement> {
    // A parameter has a type after its name, and a column has none.
    let [open, first, second] = parser.peek_tokens();
    let has_parameters = matches!((&open, &second), (Token::LParen, Token::Word(_)))
        && first != Token::RParen
        && !super::opens_query(&first);
    if !has_parameters {
        let columns = column_names(parser)?;
        parser.expect_keyword_is(Keyword::AS)?;
        return Ok(Statement::View(NamedQuery { name, columns, query: parser.parse_query()? }));
    }
    parser.advance_token();
    let mut parameters = vec![parameter(parser)?];
    while parser.consume_token(&Token::Comma) {
        parameters.push(parameter(parser)?);
    }
    parser.expect_token(&Token::RParen)?;
    parser.expect_keyword_is(Keyword::AS)?;
    let (start, query) = (parser.index(), parser.parse_query()?);
    Ok(Statement::Module(CreateModule { name, parameters, query, tokens: parser.index() - start }))
}

fn parameter(parser: &mut Parser) -> Parsed<(Ident, ParameterType)> {
    let (name, span) = (parser.parse_identifier()?, parser.peek_token_ref().span);
    let written = match parser.parse_keyword(Keyword::TABLE) {
        false => ParameterType::Value(parser.parse_data_type()?, span),
        true if parser.peek_token_ref().token == Token::LParen => {
            ParameterType::Table(plain_columns(parser)?)
        }
        true => ParameterType::Table(Vec::new()),
    };
    Ok((name, written))
}

fn plain_columns(parser: &mut Parser) -> Parsed<Vec<ColumnClause>> {
    let (columns, watermark) = column_list(parser)?;
    let Some(watermark) = watermark else { return Ok(columns) };
    let error = QueryError::new(watermark.column.span, "only CREATE TABLE takes a WATERMARK");
    Err(error.help("remove it: the event time is that of the table which is passed").into())
}

fn route(parser: &mut Parser) -> Parsed<CreateRoute> {
    if !parser.parse_keyword(Keyword::FROM) {
        let error = QueryError::unplaced("expected FROM: a route has no name, but its branches do");
        return Err(error.help("write CREATE ROUTE FROM t WHEN x > 0 THEN high ELSE low").into());
    }
    let (input, mut branches) = (parser.parse_expr()?, Vec::new());
    parser.expect_keyword_is(Keyword::WHEN)?;
    while branches.is_empty() || parser.parse_keyword(Keyword::WHEN) {
        let condition = parser.parse_expr()?;
        parser.expect_keyword_is(Keyword::THEN)?;
        branches.push((condition, parser.parse_identifier()?));
    }
    let otherwise = parser.parse_keyword(Keyword::ELSE).then(|| parser.parse_identifier());
    let otherwise = otherwise.transpose()?;
    // Whoever is used to `CASE` writes it.
    let _ = parser.parse_keyword(Keyword::END);
    Ok(CreateRoute { input, branches, otherwise })
}

fn function(parser: &mut Parser, name: Ident) -> Parsed<CreateFunction> {
    let other_kind = |span| {
        let instead = "write CREATE FUNCTION name RETURNS TABLE (column TYPE) LANGUAGE RUST, \
                       or a view with parameters";
        Err(QueryError::unsupported(span, "this kind of function", instead).into())
    };
    if !parser.parse_keywords(&[Keyword::RETURNS, Keyword::TABLE]) {
        return other_kind(parser.peek_token_ref().span);
    }
    let results = plain_columns(parser)?;
    if !(parser.parse_keyword(Keyword::LANGUAGE) && parse_word(parser, "RUST")) {
        return other_kind(parser.peek_token_ref().span);
    }
    Ok(CreateFunction { name, results })
}
