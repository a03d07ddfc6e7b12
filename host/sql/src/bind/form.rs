//! Functions that have a syntax of their own.

use std::fmt::Display;

use sqlparser::ast::{self, BinaryOperator};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;
use symbiote_model::Expr;

use super::scope::Scope;
use crate::error::{QueryError, Result};

impl Scope<'_> {
    /// A form that is no name, literal, operator, `CASE` or call.
    pub fn special_form(&mut self, expr: &ast::Expr) -> Result<Expr> {
        Err(unsupported(expr))
    }

    /// An operator that is neither arithmetic nor a comparison.
    pub fn special_operator(&mut self, op: &BinaryOperator, _: Expr, _: Expr) -> Result<Expr> {
        Err(unknown_operator(op))
    }
}

pub fn unknown_operator(op: &dyn Display) -> QueryError {
    let instead = "the operators are + - * / %, = <> < <= > >=, AND, OR and NOT";
    QueryError::unsupported(Span::empty(), format!("the operator `{op}`"), instead)
}

fn unsupported(expr: &ast::Expr) -> QueryError {
    use ast::Expr as Sql;
    let functions = &super::function::help();
    let (what, instead): (_, &str) = match expr {
        Sql::Subquery(_)
        | Sql::Exists { .. }
        | Sql::In { .. }
        | Sql::AnyOp { .. }
        | Sql::AllOp { .. } => {
            ("a subquery inside an expression", "put it in FROM, and join it within time bounds")
        }
        Sql::Like { .. } | Sql::ILike { .. } | Sql::SimilarTo { .. } | Sql::RLike { .. } => {
            ("matching a pattern with LIKE or its kin", "compare text with =, IN or BETWEEN")
        }
        Sql::Cast { format: Some(_), .. } => ("CAST with a FORMAT", "remove the FORMAT"),
        Sql::Cast { .. } => ("TRY_CAST", "use CAST, inside a CASE that keeps bad values from it"),
        Sql::Rollup(_) | Sql::Cube(_) | Sql::GroupingSets(_) => (
            "ROLLUP, CUBE or GROUPING SETS",
            "write a query for each grouping, with UNION ALL between",
        ),
        Sql::CompoundIdentifier(_) => {
            ("a name of more than two parts", "write `column` or `table.column`")
        }
        Sql::Tuple(_) => ("a row of values", "treat its values one by one"),
        Sql::Prefixed { .. } => ("TABLE as a value", "pass it to TUMBLE, HOP or BSORT, in FROM"),
        Sql::AtTimeZone { .. } => {
            ("AT TIME ZONE", "times are in UTC: add an INTERVAL to shift one")
        }
        Sql::Extract { .. } => ("EXTRACT", functions),
        Sql::Floor { .. } => ("FLOOR", functions),
        Sql::Ceil { .. } => ("CEIL", functions),
        Sql::Substring { .. } => ("SUBSTRING", functions),
        Sql::Trim { .. } => ("TRIM", functions),
        _ => ("this kind of expression", functions),
    };
    QueryError::unsupported(Span::empty(), what, instead).opened_by(opener(expr))
}

/// The first word of a form for which sqlparser records only the place of the operands.
fn opener(expr: &ast::Expr) -> Option<Keyword> {
    use ast::Expr as Sql;
    Some(match expr {
        Sql::Cast { kind: ast::CastKind::TryCast, .. } => Keyword::TRY_CAST,
        Sql::Exists { .. } => Keyword::EXISTS,
        Sql::Rollup(_) => Keyword::ROLLUP,
        Sql::Cube(_) => Keyword::CUBE,
        Sql::GroupingSets(_) => Keyword::GROUPING,
        Sql::Extract { .. } => Keyword::EXTRACT,
        Sql::Floor { .. } => Keyword::FLOOR,
        Sql::Ceil { .. } => Keyword::CEIL,
        Sql::Substring { shorthand: false, .. } => Keyword::SUBSTRING,
        Sql::Trim { .. } => Keyword::TRIM,
        _ => return None,
    })
}
