//! Queries: `WITH`, parentheses and `UNION`.

use std::mem::replace;

use sqlparser::ast::{Query, SetExpr, SetOperator, SetQuantifier, Spanned};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;

use super::group::distinct;
use super::mismatch::common_type;
use super::names::Meaning;
use super::order::Ordering;
use super::subquery::Correlation;
use super::{Binder, refusal, rename};
use crate::error::{QueryError, Result};
use crate::relation::{Relation, Source, pass_through};
use crate::typing::{cast, null};

impl Binder<'_> {
    /// Binds a query. An error that has no place of its own is put at `near`.
    pub(super) fn query(&self, query: &Query, near: Span) -> Result<Relation> {
        self.query_within(query, near, None)
    }

    /// The same, for a subquery whose `WHERE` may read the row that it is asked about.
    pub(super) fn query_within(
        &self,
        query: &Query,
        near: Span,
        correlation: Option<&mut Correlation>,
    ) -> Result<Relation> {
        let start = start(query).unwrap_or(near);
        refusal::check_query(query, self.tokens, start)?;
        let mut binder = self.inner();
        for named in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = &named.alias.name;
            let mut relation = binder.query(&named.query, name.span)?;
            rename(&mut relation, name, named.alias.columns.iter().map(|column| &column.name))?;
            binder.declare(name, Meaning::Rows(relation))?;
        }
        let ordering = Ordering::new(query, self, start)?;
        let result = match &*query.body {
            SetExpr::Select(select) => binder.select(select, &ordering, correlation),
            body => binder.union(body, start).and_then(|it| ordering.of_result(it, self)),
        };
        result.map_err(|error| error.or_at(start))
    }

    /// Binds a whole chain of `UNION` at once, so that a column's type suits every branch.
    fn union(&self, mut body: &SetExpr, start: Span) -> Result<Relation> {
        let mut rest = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            let is_distinct = self.is_distinct_union(*op, *set_quantifier, left)?;
            rest.push((&**right, is_distinct));
            body = left;
        }
        // Dropping repeats once, where it is last asked for, does for all before.
        let last_distinct = rest.iter().rev().rposition(|(_, is_distinct)| *is_distinct);
        let mut branches = vec![(self.branch(body, start)?, start)];
        for (body, _) in rest.into_iter().rev() {
            let span = body_start(body).unwrap_or(start);
            branches.push((self.branch(body, span)?, span));
        }
        align(&mut branches)?;
        let (first, _) = branches.remove(0);
        branches.into_iter().enumerate().try_fold(first, |left, (index, (right, span))| {
            let fields = pass_through(&left.fields);
            let union = Relation::new(Source::Union([left, right].into()), fields, span)?;
            if Some(index) == last_distinct {
                distinct(union, span, self.budget)
            } else {
                Ok(union)
            }
        })
    }

    fn branch(&self, body: &SetExpr, near: Span) -> Result<Relation> {
        match body {
            SetExpr::Select(select) => self.select(select, &Ordering::default(), None),
            SetExpr::Query(query) => self.query(query, near),
            SetExpr::SetOperation { .. } => self.union(body, near),
            other => {
                let (what, instead) = match other {
                    SetExpr::Values(_) => ("VALUES", "put the rows in a file, or use CASE"),
                    SetExpr::Insert(_) => ("WITH before INSERT", "write INSERT INTO t WITH …"),
                    _ => ("a query other than SELECT", "declare a table, and SELECT from it"),
                };
                Err(QueryError::unsupported(other.span(), what, instead).or_at(near))
            }
        }
    }

    fn is_distinct_union(
        &self,
        op: SetOperator,
        quantifier: SetQuantifier,
        mut left: &SetExpr,
    ) -> Result<bool> {
        let (keyword, what) = match (op, quantifier) {
            (SetOperator::Union, SetQuantifier::All) => return Ok(false),
            (SetOperator::Union, SetQuantifier::None | SetQuantifier::Distinct) => return Ok(true),
            (SetOperator::Union, other) => (Keyword::UNION, format!("UNION {other}")),
            (SetOperator::Intersect, _) => (Keyword::INTERSECT, op.to_string()),
            (SetOperator::Except, _) => (Keyword::EXCEPT, op.to_string()),
            (SetOperator::Minus, _) => (Keyword::MINUS, op.to_string()),
        };
        while let SetExpr::SetOperation { right, .. } = left {
            left = right;
        }
        let span = body_start(left).map_or(Span::empty(), |from| self.tokens.find(keyword, from));
        let instead = match op {
            SetOperator::Union => "list the columns in the same order",
            _ => "use EXISTS or NOT EXISTS",
        };
        Err(QueryError::unsupported(span, what, instead))
    }
}

/// Gives each column of a union one type in all its branches.
fn align(branches: &mut [(Relation, Span)]) -> Result<()> {
    let [(first, _), .., (_, last)] = &*branches else {
        return Ok(());
    };
    let (width, last) = (first.fields.len(), *last);
    if let Some((odd, span)) = branches.iter().find(|(branch, _)| branch.fields.len() != width) {
        let message =
            format!("the sides of UNION ALL have {width} and {} columns", odd.fields.len());
        return Err(QueryError::new(*span, message)
            .help("select as many on each side; NULL can fill a gap"));
    }
    for column in 0..width {
        let what = format!("the values of `{}` in UNION ALL", branches[0].0.fields[column].name);
        let values = branches.iter().map(|(branch, _)| &branch.fields[column].expr);
        let data_type = common_type(values, &what).map_err(|error| error.or_at(last))?;
        for (branch, _) in branches.iter_mut() {
            let expr = &mut branch.fields[column].expr;
            *expr = cast(replace(expr, null()), data_type);
        }
    }
    Ok(())
}

/// The query's first keyword.
pub fn start(query: &Query) -> Option<Span> {
    match &query.with {
        Some(with) => Some(with.with_token.0.span),
        None => body_start(&query.body),
    }
}

fn body_start(mut body: &SetExpr) -> Option<Span> {
    loop {
        match body {
            SetExpr::Select(select) => return Some(select.select_token.0.span),
            SetExpr::Query(query) => return start(query),
            SetExpr::SetOperation { left, .. } => body = left,
            _ => return None,
        }
    }
}
