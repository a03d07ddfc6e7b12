//! The SQL that parses but has no plan, and what to write instead.

use std::fmt::Display;

use sqlparser::ast::{self, Distinct, GroupByExpr, Query, Select};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;

use crate::error::{QueryError, Result};
use crate::syntax::Tokens;

const REMOVE: &str = "remove it";

/// A clause: whether it is present, its first keyword, its name, and what to do.
type Clause = (bool, Keyword, &'static str, &'static str);

/// Refuses the clauses around a query's body. The query starts at `from`.
pub fn check_query(query: &Query, tokens: &Tokens, from: Span) -> Result<()> {
    let sort = "a stream has no end to sort at: use BSORT, or sort the output";
    let cut = "cut the output instead, as with `head`";
    let recursive = query.with.as_ref().is_some_and(|with| with.recursive);
    let clauses = [
        (recursive, Keyword::RECURSIVE, "WITH RECURSIVE", "write each step out"),
        (query.order_by.is_some(), Keyword::ORDER, "ORDER BY", sort),
        (query.limit_clause.is_some(), Keyword::LIMIT, "LIMIT or OFFSET", cut),
        (query.fetch.is_some(), Keyword::FETCH, "FETCH", cut),
        (!query.locks.is_empty() || query.for_clause.is_some(), Keyword::FOR, "FOR", REMOVE),
        (query.settings.is_some(), Keyword::SETTINGS, "SETTINGS", REMOVE),
        (query.format_clause.is_some(), Keyword::FORMAT, "FORMAT", REMOVE),
    ];
    check(&clauses, tokens, from)
}

pub fn check_select(select: &Select, tokens: &Tokens) -> Result<()> {
    let distinct = !matches!(select.distinct, None | Some(Distinct::All));
    let (all, modifiers) = match &select.group_by {
        GroupByExpr::All(modifiers) => (true, modifiers),
        GroupByExpr::Expressions(_, modifiers) => (false, modifiers),
    };
    let by_window = "GROUP BY the columns within a TUMBLE window";
    let list = "list the window and the columns to group by";
    let clauses = [
        (distinct, Keyword::DISTINCT, "SELECT DISTINCT", by_window),
        (select.top.is_some(), Keyword::TOP, "TOP", REMOVE),
        (select.into.is_some(), Keyword::INTO, "SELECT INTO", "redirect the output instead"),
        (!select.lateral_views.is_empty(), Keyword::LATERAL, "LATERAL VIEW", REMOVE),
        (select.prewhere.is_some(), Keyword::PREWHERE, "PREWHERE", "use WHERE"),
        (!select.connect_by.is_empty(), Keyword::CONNECT, "CONNECT BY", REMOVE),
        (all, Keyword::GROUP, "GROUP BY ALL", list),
        (!modifiers.is_empty(), Keyword::GROUP, "a modifier of GROUP BY", list),
        (!select.cluster_by.is_empty(), Keyword::CLUSTER, "CLUSTER BY", REMOVE),
        (!select.distribute_by.is_empty(), Keyword::DISTRIBUTE, "DISTRIBUTE BY", REMOVE),
        (!select.sort_by.is_empty(), Keyword::SORT, "SORT BY", "use BSORT"),
        (!select.named_window.is_empty(), Keyword::WINDOW, "WINDOW", "use TUMBLE or HOP in FROM"),
        (select.qualify.is_some(), Keyword::QUALIFY, "QUALIFY", "use WHERE or HAVING"),
        (select.from.is_empty(), Keyword::SELECT, "SELECT without FROM", "name a table to read"),
    ];
    check(&clauses, tokens, select.select_token.0.span)
}

fn check(clauses: &[Clause], tokens: &Tokens, from: Span) -> Result<()> {
    match clauses.iter().find(|(present, ..)| *present) {
        Some((_, keyword, what, instead)) => {
            Err(QueryError::unsupported(tokens.find(*keyword, from), what, instead))
        }
        None => Ok(()),
    }
}

pub fn unknown_operator(op: &dyn Display) -> QueryError {
    let instead = "the operators are + - * / %, = <> < <= > >=, AND, OR and NOT";
    QueryError::unsupported(Span::empty(), format!("the operator `{op}`"), instead)
}

pub fn unsupported(expr: &ast::Expr) -> QueryError {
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
