//! One `SELECT`: its clauses, in the order in which they take effect.

use std::fmt::Display;
use std::mem::take;

use sqlparser::ast::{
    self, GroupByExpr, Ident, Select, SelectItem, SelectItemQualifiedWildcardKind, Spanned,
};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;

use super::expr::unnest;
use super::group::{Grouping, Item};
use super::scope::Scope;
use super::{Binder, refusal, simple_name};
use crate::error::{QueryError, Result};
use crate::limits;
use crate::relation::{Field, Relation, check_width};

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &Select) -> Result<Relation> {
        refusal::check_select(select, self.tokens)?;
        let start = select.select_token.0.span;
        let mut relation = self.from(&select.from, start)?;
        if let Some(condition) = &select.selection {
            let bound = Scope::new(&relation.fields, "WHERE", self.budget).condition(condition)?;
            relation.restrict(bound, self.budget)?;
        }
        let mut scope =
            Scope { forbids_calls: None, ..Scope::new(&relation.fields, "SELECT", self.budget) };
        let items = scope.items(&select.projection, start)?;
        scope.aliases = items.iter().map(|item| item.field.clone()).collect();
        let having = select.having.as_ref().map(|having| scope.having(having)).transpose()?;
        let keys = scope.keys(&select.group_by)?;
        let calls = scope.calls;
        if keys.is_empty() && calls.is_empty() && having.is_none() {
            let inline = |Item { field, .. }| {
                Ok(Field { expr: relation.inline(field.expr, self.budget)?, ..field })
            };
            relation.fields = items.into_iter().map(inline).collect::<Result<_>>()?;
            return Ok(relation);
        }
        let span = if keys.is_empty() { start } else { self.tokens.find(Keyword::GROUP, start) };
        Grouping { keys, calls, items, having, span }.apply(relation, self.budget)
    }
}

impl Scope<'_> {
    fn items(&mut self, list: &[SelectItem], start: Span) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for item in list {
            match item {
                SelectItem::UnnamedExpr(expr) => items.push(self.item(expr, None)?),
                SelectItem::ExprWithAlias { expr, alias } => {
                    items.push(self.item(expr, Some(alias))?)
                }
                SelectItem::Wildcard(star) => {
                    items.extend(self.expand(None, star.wildcard_token.0.span)?)
                }
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(table),
                    _,
                ) => {
                    items.extend(self.expand(Some(simple_name(table)?), table.span())?);
                }
                _ => {
                    return Err(QueryError::unsupported(
                        item.span(),
                        "this kind of column",
                        "write `value AS name`",
                    ));
                }
            }
            check_width(items.len(), start)?;
        }
        Ok(items)
    }

    fn item(&mut self, expr: &ast::Expr, alias: Option<&Ident>) -> Result<Item> {
        let bound = self.expr(expr)?;
        let name = alias.map_or_else(|| column_name(expr), |alias| alias.value.clone());
        Ok(self.finish(name, bound, expr.span()))
    }

    fn expand(&mut self, table: Option<&Ident>, span: Span) -> Result<Vec<Item>> {
        let columns = self.star(table)?.into_iter();
        let item = |column: usize| {
            let expr = self.mention(column, span);
            self.finish(self.fields[column].name.clone(), expr, span)
        };
        Ok(columns.map(item).collect())
    }

    fn having(&mut self, condition: &ast::Expr) -> Result<Item> {
        let bound = self.condition(condition)?;
        Ok(self.finish(String::new(), bound, condition.span()))
    }

    fn finish(&mut self, name: String, expr: symbiote_model::Expr, span: Span) -> Item {
        Item { field: Field::new(name, expr), span, mentions: take(&mut self.mentions) }
    }

    fn keys(&mut self, group_by: &GroupByExpr) -> Result<Vec<Field>> {
        self.forbids_calls = Some("GROUP BY");
        let GroupByExpr::Expressions(keys, _) = group_by else {
            return Ok(Vec::new());
        };
        check_width(keys.len(), keys.first().map_or(Span::empty(), Spanned::span))?;
        keys.iter().map(|key| self.key(key)).collect()
    }

    /// An expression to group by, or the name or position of one in the select list.
    fn key(&mut self, key: &ast::Expr) -> Result<Field> {
        let mut field = Field::new(String::new(), self.expr(key)?);
        field.name = column_name(key);
        if let (ast::Expr::Value(_), Some(position)) = (key, self.integer(key)?) {
            let index = usize::try_from(position - 1).ok();
            let item = index.and_then(|index| self.aliases.get(index)).ok_or_else(|| {
                QueryError::new(key.span(), format!("the select list has no column {position}"))
                    .help(format!("count from 1 to {}", self.aliases.len()))
            })?;
            field = Field::new(&item.name, self.budget.copy(&item.expr, key.span())?);
        }
        if field.expr.columns().last().is_some_and(|&column| column >= self.fields.len()) {
            let message = format!("`{}` is an aggregate, so it cannot be grouped by", field.name);
            return Err(QueryError::new(key.span(), message).help("remove it from GROUP BY"));
        }
        Ok(field)
    }
}

/// The name of a column that has no alias.
fn column_name(expr: &ast::Expr) -> String {
    match unnest(expr) {
        ast::Expr::Identifier(name) => name.value.clone(),
        ast::Expr::CompoundIdentifier(parts) if parts.len() == 2 => parts[1].value.clone(),
        other => name_of(other),
    }
}

/// A piece of SQL as a name.
pub fn name_of(sql: &dyn Display) -> String {
    limits::abridge(sql.to_string(), limits::NAME_BYTES)
}
