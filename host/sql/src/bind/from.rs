//! `FROM`: tables, subqueries and their aliases.

use sqlparser::ast::{self, JoinConstraint, Spanned, TableAlias, TableFactor, TableWithJoins};
use sqlparser::tokenizer::Span;

use super::{Binder, rename, simple_name};
use crate::error::{QueryError, Result};
use crate::relation::Relation;

impl Binder<'_> {
    /// Binds a list that is not empty. A comma is an inner join, whose conditions are in `WHERE`.
    pub(super) fn from(&self, list: &[TableWithJoins], near: Span) -> Result<Relation> {
        let first = self.joined(&list[0], near)?;
        list[1..].iter().try_fold(first, |left, next| {
            let right = self.joined(next, near)?;
            self.join([left, right], [false; 2], &JoinConstraint::None, place(&next.relation))
        })
    }

    fn joined(&self, joined: &TableWithJoins, near: Span) -> Result<Relation> {
        let first = self.factor(&joined.relation, near)?;
        joined.joins.iter().try_fold(first, |left, join| {
            let span = place(&join.relation);
            let (outer, constraint) = super::join::kind(&join.join_operator, span)?;
            let right = self.factor(&join.relation, near)?;
            match join.global {
                true => self.as_of([left, right], outer, constraint, span),
                false => self.join([left, right], outer, constraint, span),
            }
        })
    }

    fn factor(&self, factor: &TableFactor, near: Span) -> Result<Relation> {
        let (relation, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                sample: None,
                with_ordinality: false,
                ..
            } if with_hints.is_empty() => {
                let name = simple_name(name)?;
                match args {
                    Some(list) => (self.table_function(name, &list.args)?, alias),
                    None => (self.lookup(name)?, alias),
                }
            }
            TableFactor::TableFunction { expr: call @ ast::Expr::Function(_), alias } => {
                (self.table_argument(call)?, alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                (self.query(subquery, near)?, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                (self.joined(table_with_joins, near)?, alias)
            }
            _ => {
                let instead = "FROM takes tables, views, subqueries and table functions";
                return Err(QueryError::unsupported(factor.span(), "this kind of table", instead)
                    .or_at(near));
            }
        };
        aliased(relation, alias.as_ref())
    }
}

fn aliased(mut relation: Relation, alias: Option<&TableAlias>) -> Result<Relation> {
    if let Some(TableAlias { name, columns, .. }) = alias {
        relation.qualify(&name.value);
        rename(&mut relation, name, columns.iter().map(|column| &column.name))?;
    }
    Ok(relation)
}

/// Where to point at a table: its name if it has one.
fn place(factor: &TableFactor) -> Span {
    match factor {
        TableFactor::Table { name, .. } => name.span(),
        TableFactor::Derived { alias: Some(alias), .. } => alias.name.span,
        other => other.span(),
    }
}
