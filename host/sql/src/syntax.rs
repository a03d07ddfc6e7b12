//! Text to syntax trees. sqlparser reads queries; the statements around them are read here.

mod create;
mod create_table;
mod diagnosis;
mod dialect;
mod places;
mod tokens;

use sqlparser::ast::{self, Ident};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Span, Token};

pub use create::{CreateFunction, CreateModule, CreateRoute, ParameterType};
pub use create_table::{ColumnClause, CreateTable, TableOption, WatermarkClause};
pub use dialect::partitioned;
pub use tokens::Tokens;

use crate::error::{QueryError, Result};
use crate::wording::nearest;
use dialect::Streaming;

pub struct Script {
    /// Only the last may be a `SELECT`.
    pub statements: Vec<Statement>,
    pub tokens: Tokens,
}

impl Script {
    /// Whether it does more than declare.
    pub fn has_query(&self) -> bool {
        self.statements.iter().any(|it| matches!(it, Statement::Insert(_) | Statement::Select(..)))
    }

    /// What each `SET` sets, and the place of all that statement.
    pub fn settings(&self) -> impl Iterator<Item = (&TableOption, Span)> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Set(option, span) => Some((option, *span)),
            _ => None,
        })
    }

    /// Moves an error of the binder from the operands of a faulty form to all of that form.
    pub fn widen(&self, error: QueryError) -> QueryError {
        error.widened(|span, opener| self.tokens.cover(span, opener))
    }

    /// The error for a script that only declares, where it must do more.
    pub fn no_query(&self) -> QueryError {
        let error = QueryError::unplaced("the script has no SELECT");
        error.help("end it with the query to run").or_at(self.tokens.end())
    }
}

pub enum Statement {
    Table(Box<CreateTable>),
    View(NamedQuery),
    Module(CreateModule),
    Route(Box<CreateRoute>),
    Function(CreateFunction),
    Set(TableOption, Span),
    Insert(NamedQuery),
    /// The query, and its first token.
    Select(Box<ast::Query>, Span),
}

/// A view, or the rows for a sink.
pub struct NamedQuery {
    pub name: Ident,
    /// The names of the columns, or none.
    pub columns: Vec<Ident>,
    pub query: Box<ast::Query>,
}

pub fn parse(text: &str) -> Result<Script> {
    let dialect = Streaming::default();
    let tokens = Tokens::new(text, &dialect)?;
    let mut parser = dialect.parser(tokens.all());
    let error = match statements(&mut parser) {
        Ok(statements) => return Ok(Script { statements, tokens }),
        Err(Stop::Grammar(error)) => tokens.diagnose(error, &dialect),
        Err(Stop::Refused(error)) => error,
    };
    Err(error.or_at(parser.peek_token_ref().span).or_at(tokens.end()))
}

/// Each `CREATE` that can be read, whatever stands around it.
pub fn sound_declarations(text: &str) -> Result<Script> {
    let dialect = Streaming::default();
    let tokens = Tokens::before_fault(text, &dialect)?;
    let opens = |it: &Token| matches!(it, Token::Word(word) if word.keyword == Keyword::CREATE);
    let pieces = tokens.all().chunk_by(|_, next| !opens(&next.token));
    let declarations = pieces.filter(|piece| opens(&piece[0].token));
    let statements = declarations.filter_map(|it| statement(&mut dialect.parser(it)).ok());
    Ok(Script { statements: statements.collect(), tokens })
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

fn statements(parser: &mut Parser) -> Parsed<Vec<Statement>> {
    let mut statements = Vec::new();
    while parser.consume_token(&Token::SemiColon) {}
    while parser.peek_token_ref().token != Token::EOF {
        if let Some(Statement::Select(..)) = statements.last() {
            let error = QueryError::unplaced("a statement follows the SELECT");
            let help = "a script ends with its one SELECT; make others views, or INSERT them";
            return Err(error.help(help).into());
        }
        if !statement_set(parser) {
            statements.push(statement(parser)?);
            end_of_statement(parser)?;
        }
    }
    Ok(statements)
}

fn statement(parser: &mut Parser) -> Parsed<Statement> {
    let first = parser.peek_token();
    if parser.parse_keyword(Keyword::CREATE) {
        create::parse(parser)
    } else if parser.parse_keyword(Keyword::SET) {
        let option = create_table::option(parser)?;
        let span = first.span.union(&option.value.span);
        Ok(Statement::Set(option, span))
    } else if parser.parse_keyword(Keyword::INSERT) {
        // A sink is always written anew.
        parser.expect_one_of_keywords(&[Keyword::INTO, Keyword::OVERWRITE])?;
        let (name, columns) = (parser.parse_identifier()?, column_names(parser)?);
        Ok(Statement::Insert(NamedQuery { name, columns, query: parser.parse_query()? }))
    } else if opens_query(&first.token) {
        Ok(Statement::Select(parser.parse_query()?, first.span))
    } else {
        Err(unknown_statement(&first.token.to_string(), first.span).into())
    }
}

/// Passes over the words that Flink puts around `INSERT`s that run together, as all do here.
fn statement_set(parser: &mut Parser) -> bool {
    use Keyword::{BEGIN, END, EXECUTE, SET, STATEMENT};
    let forms = [&[EXECUTE, STATEMENT, SET, BEGIN][..], &[BEGIN, STATEMENT, SET], &[END]];
    let found = forms.iter().any(|words| parser.parse_keywords(words));
    while found && parser.consume_token(&Token::SemiColon) {}
    found
}

fn opens_query(token: &Token) -> bool {
    match token {
        Token::Word(word) => matches!(word.keyword, Keyword::SELECT | Keyword::WITH),
        other => *other == Token::LParen,
    }
}

/// The names in parentheses that may follow a view's or a sink's.
fn column_names(parser: &mut Parser) -> Parsed<Vec<Ident>> {
    if opens_query(&parser.peek_nth_token_ref(1).token) || !parser.consume_token(&Token::LParen) {
        return Ok(Vec::new());
    }
    let names = parser.parse_comma_separated(Parser::parse_identifier)?;
    parser.expect_token(&Token::RParen)?;
    Ok(names)
}

fn end_of_statement(parser: &mut Parser) -> Parsed<()> {
    if parser.peek_token_ref().token != Token::EOF {
        parser.expect_token(&Token::SemiColon)?;
    }
    while parser.consume_token(&Token::SemiColon) {}
    Ok(())
}

fn unknown_statement(word: &str, span: Span) -> QueryError {
    let help = match nearest(word, ["CREATE", "INSERT", "SELECT", "SET", "WITH"]) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "a script has SET, CREATE and INSERT INTO, then one SELECT".into(),
    };
    QueryError::unsupported(span, format!("the statement `{word}`"), &help)
}
