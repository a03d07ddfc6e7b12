//! How large a query may be. With these, no script exhausts the stack, memory or patience.

use std::cell::Cell;

use sqlparser::tokenizer::Span;
use symbiote_model::{Expr, ExprKind, Value};

use crate::error::{QueryError, Result};

pub const SCRIPT_BYTES: usize = 1 << 20;
pub const TOKENS: usize = 25_000;
pub const NAME_BYTES: usize = symbiote_model::NAME_BYTES;
/// Parentheses, `CASE`s and subqueries, one inside another.
pub const NESTING: usize = 64;
/// Operands that the parser may try. It tries each of an ordinary script's once or twice.
pub const PARSE_ATTEMPTS: usize = 4 * TOKENS;
/// The depth of an expression, once views are expanded. Whatever runs one may recurse.
pub const EXPRESSION_DEPTH: usize = 200;
/// The columns, literals and operators in an expression, once views are expanded.
pub const EXPRESSION_TERMS: usize = 20_000;
/// The terms that expanding views and shorthands may copy, over the whole script.
pub const COPIED_TERMS: usize = 250_000;
pub const COLUMNS: usize = symbiote_model::MOST_COLUMNS;
/// Table reads, joins, unions, sorts and windows, once views are expanded.
pub const OPERATORS: usize = 256;
/// Views with parameters, each called in the query of the one before.
pub const CALLS: usize = 16;
pub const PARAMETERS: usize = 64;
pub const WINDOWS_PER_ROW: i64 = 100_000;
pub const SORTED_ROWS: usize = 1_000_000;
/// Enough for the deepest syntax tree that [`TOKENS`] allows. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 128 << 20;

/// What is left of [`COPIED_TERMS`].
///
/// Copying is the one way in which a query outgrows its text, so each copy is paid for first.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(COPIED_TERMS))
    }

    pub fn spend(&self, terms: usize, span: Span) -> Result<()> {
        let left = self.0.get().checked_sub(terms).ok_or_else(|| {
            too_large(span, "the query, written out in full,", COPIED_TERMS, "terms")
        })?;
        self.0.set(left);
        Ok(())
    }

    pub fn copy(&self, expr: &Expr, span: Span) -> Result<Expr> {
        self.spend(terms(expr), span)?;
        Ok(expr.clone())
    }
}

/// The size of an expression. Long text counts for as many terms as would fill its memory.
pub fn terms(expr: &Expr) -> usize {
    match &expr.kind {
        ExprKind::Literal(Value::Text(text)) => 1 + text.len() / size_of::<Expr>(),
        _ => 1 + expr.operands().into_iter().map(terms).sum::<usize>(),
    }
}

fn depth(expr: &Expr) -> usize {
    1 + expr.operands().into_iter().map(depth).max().unwrap_or(0)
}

pub fn check_expression(expr: &Expr, span: Span) -> Result<()> {
    if depth(expr) > EXPRESSION_DEPTH {
        return Err(too_deep(span));
    }
    if terms(expr) > EXPRESSION_TERMS {
        let what = "the expression, written out in full,";
        return Err(too_large(span, what, EXPRESSION_TERMS, "terms"));
    }
    Ok(())
}

pub fn too_deep(span: Span) -> QueryError {
    too_large(span, "the expression", EXPRESSION_DEPTH, "levels")
        .help("group a long chain with parentheses, as in (a + b) + (c + d)")
}

pub fn too_large(span: Span, what: &str, limit: usize, units: &str) -> QueryError {
    QueryError::new(span, format!("{what} has more than {limit} {units}"))
        .help("simplify the query, or split it into several")
}

/// The number of rows that a bounded sort holds, if it is one.
pub fn sorted_rows(rows: Option<i128>, what: &str, span: Span) -> Result<usize> {
    let rows = rows.and_then(|rows| usize::try_from(rows).ok());
    rows.filter(|&rows| rows <= SORTED_ROWS).ok_or_else(|| {
        QueryError::new(span, format!("{what} must be a number of rows"))
            .help(format!("give a whole number from 0 to {SORTED_ROWS}"))
    })
}
