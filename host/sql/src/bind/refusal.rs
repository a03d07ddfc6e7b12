//! The SQL that parses but has no plan, and what to write instead.

use sqlparser::ast::{Distinct, GroupByExpr, LimitClause, Query, Select};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;

use crate::error::{QueryError, Result};
use crate::syntax::Tokens;

const REMOVE: &str = "remove it";

/// A clause: whether it is present, its first keyword, its name, and what to do.
type Clause = (bool, Keyword, &'static str, &'static str);

/// Refuses the clauses around a query's body. The query starts at `from`.
pub fn check_query(query: &Query, tokens: &Tokens, from: Span) -> Result<()> {
    let recursive = query.with.as_ref().is_some_and(|with| with.recursive);
    let is_inexact = query.fetch.as_ref().is_some_and(|fetch| fetch.percent || fetch.with_ties);
    let has_by = matches!(
        &query.limit_clause,
        Some(LimitClause::LimitOffset { limit_by, .. }) if !limit_by.is_empty()
    );
    let clauses = [
        (recursive, Keyword::RECURSIVE, "WITH RECURSIVE", "write each step out"),
        (is_inexact, Keyword::FETCH, "FETCH with PERCENT or TIES", "filter on RANK() OVER (…)"),
        (has_by, Keyword::LIMIT, "LIMIT … BY", "filter on ROW_NUMBER() OVER (PARTITION BY …)"),
        (!query.locks.is_empty() || query.for_clause.is_some(), Keyword::FOR, "FOR", REMOVE),
        (query.settings.is_some(), Keyword::SETTINGS, "SETTINGS", REMOVE),
        (query.format_clause.is_some(), Keyword::FORMAT, "FORMAT", REMOVE),
    ];
    check(&clauses, tokens, from)
}

pub fn check_select(select: &Select, tokens: &Tokens) -> Result<()> {
    let distinct_on = matches!(select.distinct, Some(Distinct::On(_)));
    let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) = &select.group_by;
    let first = "write QUALIFY ROW_NUMBER() OVER (PARTITION BY … ORDER BY …) = 1";
    let list = "list the window and the columns to group by";
    let clauses = [
        (distinct_on, Keyword::DISTINCT, "DISTINCT ON", first),
        (select.top.is_some(), Keyword::TOP, "TOP", "use LIMIT"),
        (select.into.is_some(), Keyword::INTO, "SELECT INTO", "use INSERT INTO"),
        (!select.lateral_views.is_empty(), Keyword::LATERAL, "LATERAL VIEW", REMOVE),
        (select.prewhere.is_some(), Keyword::PREWHERE, "PREWHERE", "use WHERE"),
        (!select.connect_by.is_empty(), Keyword::CONNECT, "CONNECT BY", REMOVE),
        (!modifiers.is_empty(), Keyword::GROUP, "a modifier of GROUP BY", list),
        (!select.cluster_by.is_empty(), Keyword::CLUSTER, "CLUSTER BY", REMOVE),
        (!select.distribute_by.is_empty(), Keyword::DISTRIBUTE, "DISTRIBUTE BY", REMOVE),
        (!select.sort_by.is_empty(), Keyword::SORT, "SORT BY", "use ORDER BY"),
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
