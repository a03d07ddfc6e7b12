//! The select list, and the keys that refer to it by name or position.

use std::fmt::Display;
use std::mem::take;

use sqlparser::ast::{
    self, ExcludeSelectItem, GroupByExpr, Ident, SelectItem, SelectItemQualifiedWildcardKind,
    Spanned, WildcardAdditionalOptions,
};
use sqlparser::tokenizer::Span;

use crate::bind::derived::is_derived;
use crate::bind::expr::unnest;
use crate::bind::scope::Scope;
use crate::bind::simple_name;
use crate::error::{QueryError, Result};
use crate::limits;
use crate::relation::{Field, check_width};
use crate::wording::abridge;

/// A column of the select list, or a condition on such columns.
pub struct Item {
    pub field: Field,
    pub span: Span,
    /// Where it names each field outside a call.
    pub mentions: Vec<(usize, Span)>,
}

impl Scope<'_> {
    pub(super) fn items(&mut self, list: &[SelectItem], start: Span) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for item in list {
            match item {
                SelectItem::UnnamedExpr(expr) => items.push(self.item(expr, None)?),
                SelectItem::ExprWithAlias { expr, alias } => {
                    items.push(self.item(expr, Some(alias))?)
                }
                SelectItem::Wildcard(star) => {
                    items.extend(self.expand(None, star, star.wildcard_token.0.span)?)
                }
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(table),
                    star,
                ) => {
                    items.extend(self.expand(Some(simple_name(table)?), star, table.span())?);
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
        if items.is_empty() {
            return Err(QueryError::new(start, "no column is selected").help("select at least one"));
        }
        Ok(items)
    }

    fn item(&mut self, expr: &ast::Expr, alias: Option<&Ident>) -> Result<Item> {
        let bound = self.expr(expr)?;
        let name = alias.map_or_else(|| column_name(expr), |alias| alias.value.clone());
        Ok(self.finish(name, bound, expr.span()))
    }

    fn expand(
        &mut self,
        table: Option<&Ident>,
        star: &WildcardAdditionalOptions,
        span: Span,
    ) -> Result<Vec<Item>> {
        let excluded = match &star.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ExcludeSelectItem::Multiple(names)) => names,
            None => &[],
        };
        let excluded = excluded.iter().map(|name| self.resolve(table, simple_name(name)?));
        let excluded = excluded.collect::<Result<Vec<_>>>()?;
        let columns = self.star(table)?.into_iter().filter(|column| !excluded.contains(column));
        let item = |column: usize| {
            let expr = self.mention(column, span);
            self.finish(self.fields[column].name.clone(), expr, span)
        };
        Ok(columns.map(item).collect())
    }

    pub(super) fn test(&mut self, condition: &ast::Expr) -> Result<Item> {
        let bound = self.condition(condition)?;
        Ok(self.finish(String::new(), bound, condition.span()))
    }

    fn finish(&mut self, name: String, expr: symbiote_model::Expr, span: Span) -> Item {
        Item { field: Field::new(name, expr), span, mentions: take(&mut self.mentions) }
    }

    pub(super) fn keys(&mut self, group_by: &GroupByExpr) -> Result<Vec<Field>> {
        (self.forbids_calls, self.forbids_over) = (Some("GROUP BY"), Some("GROUP BY"));
        let GroupByExpr::Expressions(keys, _) = group_by else {
            let is_key = |it: &&Field| !it.expr.columns().is_empty() && !is_derived(&it.expr);
            return Ok(self.aliases.iter().filter(is_key).cloned().collect());
        };
        check_width(keys.len(), keys.first().map_or(Span::empty(), Spanned::span))?;
        let key = |key: &ast::Expr| match self.key(key)? {
            field if is_derived(&field.expr) => {
                let message =
                    format!("`{}` reads other rows, so it cannot be grouped by", field.name);
                let help = "remove it from GROUP BY, or compute it in a subquery";
                Err(QueryError::new(key.span(), message).help(help))
            }
            field => Ok(field),
        };
        keys.iter().map(key).collect()
    }

    /// An expression to group or sort by, or the name or position of one in the select list.
    pub fn key(&mut self, key: &ast::Expr) -> Result<Field> {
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
        Ok(field)
    }
}

/// The name of a column that has no alias.
fn column_name(expr: &ast::Expr) -> String {
    match unnest(expr) {
        ast::Expr::Identifier(name) => name.value.clone(),
        ast::Expr::CompoundIdentifier(parts) if parts.len() > 1 => {
            parts[parts.len() - 1].value.clone()
        }
        other => name_of(other),
    }
}

/// A piece of SQL as a name.
pub fn name_of(sql: &dyn Display) -> String {
    abridge(sql.to_string(), limits::NAME_BYTES)
}
