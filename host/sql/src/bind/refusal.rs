//! The SQL that parses but has no plan, and what to write instead.

use sqlparser::ast::{Distinct, GroupByExpr, Query, Select};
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
