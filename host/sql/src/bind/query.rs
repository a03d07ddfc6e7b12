//! Queries: `WITH`, parentheses and `UNION ALL`.

use std::mem::replace;

use sqlparser::ast::{Query, SetExpr, SetOperator, SetQuantifier, Spanned};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;

use super::mismatch::common_type;
use super::{Binder, refusal, rename};
use crate::error::{QueryError, Result};
use crate::relation::{Relation, Source, pass_through};
use crate::typing::{cast, null};

impl Binder<'_> {
    /// Binds a query. An error that has no place of its own is put at `near`.
    pub(super) fn query(&mut self, query: &Query, near: Span) -> Result<Relation> {
        let start = start(query).unwrap_or(near);
        refusal::check_query(query, self.tokens, start)?;
        let outer = self.declared.len();
        for named in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = &named.alias.name;
            let mut relation = self.query(&named.query, name.span)?;
            rename(&mut relation, name, named.alias.columns.iter().map(|column| &column.name))?;
            self.declare(name, relation, outer)?;
        }
        let result = self.union(&query.body, start);
        self.declared.truncate(outer);
        result.map_err(|error| error.or_at(start))
    }

    /// Binds a whole chain of `UNION ALL` at once, so that a column's type suits every branch.
    fn union(&mut self, mut body: &SetExpr, start: Span) -> Result<Relation> {
        let mut rest = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            self.check_union(*op, *set_quantifier, left)?;
            rest.push(&**right);
            body = left;
        }
        let mut branches = vec![(self.branch(body, start)?, start)];
        for body in rest.into_iter().rev() {
            let span = body_start(body).unwrap_or(start);
            branches.push((self.branch(body, span)?, span));
        }
        align(&mut branches)?;
        let (first, _) = branches.remove(0);
        branches.into_iter().try_fold(first, |left, (right, span)| {
            let fields = pass_through(&left.fields);
            Relation::new(Source::Union([left, right].into()), fields, span)
        })
    }

    fn branch(&mut self, body: &SetExpr, near: Span) -> Result<Relation> {
        match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query, near),
            SetExpr::SetOperation { .. } => self.union(body, near),
            other => {
                let instead = "declare a table, and SELECT from it";
                Err(QueryError::unsupported(other.span(), "a query other than SELECT", instead)
                    .or_at(near))
            }
        }
    }

    fn check_union(
        &self,
        op: SetOperator,
        quantifier: SetQuantifier,
        mut left: &SetExpr,
    ) -> Result<()> {
        let (keyword, what) = match (op, quantifier) {
            (SetOperator::Union, SetQuantifier::All) => return Ok(()),
            (SetOperator::Union, SetQuantifier::None) => {
                (Keyword::UNION, "UNION without ALL".into())
            }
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
            SetOperator::Union => "write UNION ALL: dropping repeats would keep every row for ever",
            _ => "it would keep every row for ever: use a join with time bounds",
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
fn start(query: &Query) -> Option<Span> {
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
