//! Text to syntax trees. sqlparser reads queries; the statements around them are read here.

mod create_table;
mod diagnosis;
mod dialect;
mod places;
mod tokens;

use sqlparser::ast::{self, Ident};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Span, Token};

pub use create_table::{CreateTable, TableOption, WatermarkClause};
pub use tokens::Tokens;

use crate::error::{QueryError, Result, nearest};
use dialect::Streaming;

/// Declarations, then the query that gives the result.
pub struct Script {
    pub declarations: Vec<Declaration>,
    pub query: Box<ast::Query>,
    /// The query's first token.
    pub span: Span,
    pub tokens: Tokens,
}

pub enum Declaration {
    Table(Box<CreateTable>),
    View(CreateView),
}

pub struct CreateView {
    pub name: Ident,
    /// New names for the columns, or none.
    pub columns: Vec<Ident>,
    pub query: Box<ast::Query>,
}

pub fn parse(text: &str) -> Result<Script> {
    let dialect = Streaming::default();
    let tokens = Tokens::new(text, &dialect)?;
    let mut parser = dialect.parser(tokens.all());
    let error = match statements(&mut parser) {
        Ok((declarations, query, span)) => {
            return Ok(Script { declarations, query, span, tokens });
        }
        Err(Stop::Grammar(error)) => tokens.diagnose(error, &dialect),
        Err(Stop::Refused(error)) => error,
    };
    Err(error.or_at(parser.peek_token_ref().span).or_at(tokens.end()))
}

/// Why parsing stopped.
enum Stop {
    Grammar(ParserError),
    Refused(QueryError),
}

type Parsed<T> = std::result::Result<T, Stop>;

impl From<ParserError> for Stop {
    fn from(error: ParserError) -> Self {
        Self::Grammar(error)
    }
}

impl From<QueryError> for Stop {
    fn from(error: QueryError) -> Self {
        Self::Refused(error)
    }
}

fn statements(parser: &mut Parser) -> Parsed<(Vec<Declaration>, Box<ast::Query>, Span)> {
    let mut declarations = Vec::new();
    while parser.consume_token(&Token::SemiColon) {}
    while parser.parse_keyword(Keyword::CREATE) {
        declarations.push(declaration(parser)?);
        end_of_statement(parser)?;
    }
    let first = parser.peek_token();
    match &first.token {
        Token::Word(word) if matches!(word.keyword, Keyword::SELECT | Keyword::WITH) => {}
        Token::LParen => {}
        Token::EOF => {
            let error = QueryError::unplaced("the script has no SELECT");
            return Err(error.help("end it with the query to run").into());
        }
        other => return Err(unknown_statement(&other.to_string(), first.span).into()),
    }
    let query = parser.parse_query()?;
    end_of_statement(parser)?;
    if parser.peek_token_ref().token != Token::EOF {
        let error = QueryError::unplaced("a statement follows the SELECT");
        return Err(error.help("a script ends with its one query; make others views").into());
    }
    Ok((declarations, query, first.span))
}

fn end_of_statement(parser: &mut Parser) -> Parsed<()> {
    if parser.peek_token_ref().token != Token::EOF {
        parser.expect_token(&Token::SemiColon)?;
    }
    while parser.consume_token(&Token::SemiColon) {}
    Ok(())
}

fn unknown_statement(word: &str, span: Span) -> QueryError {
    let help = match nearest(word, ["CREATE", "SELECT", "WITH"]) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "a script has CREATE TABLE and CREATE VIEW statements, then one SELECT".into(),
    };
    QueryError::unsupported(span, format!("the statement `{word}`"), &help)
}

/// What follows `CREATE`.
fn declaration(parser: &mut Parser) -> Parsed<Declaration> {
    // Nothing outlives its script, so every declaration is temporary.
    let _ = parser.parse_keyword(Keyword::TEMPORARY);
    let is_table = parser.parse_keyword(Keyword::TABLE);
    if !is_table && !parser.parse_keyword(Keyword::VIEW) {
        parser.expected("TABLE or VIEW", parser.peek_token())?
    }
    let _ = parser.parse_keywords(&[Keyword::IF, Keyword::NOT, Keyword::EXISTS]);
    let name = parser.parse_identifier()?;
    if is_table {
        return Ok(Declaration::Table(create_table::parse(parser, name)?.into()));
    }
    let mut columns = Vec::new();
    if parser.consume_token(&Token::LParen) {
        columns = parser.parse_comma_separated(Parser::parse_identifier)?;
        parser.expect_token(&Token::RParen)?;
    }
    parser.expect_keyword_is(Keyword::AS)?;
    let query = parser.parse_query()?;
    Ok(Declaration::View(CreateView { name, columns, query }))
}
