//! `GROUP BY`: builds the aggregate, and rewrites the select list over its result.

mod windows;

use sqlparser::tokenizer::Span;
use symbiote_model::Expr;

use super::aggregate::AggregateCall;
use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Relation, Source, WINDOW_COLUMNS};
use windows::Closing;

/// A `SELECT` that groups. Its expressions are over the fields of `FROM`, and then the calls.
pub struct Grouping {
    pub keys: Vec<Field>,
    pub calls: Vec<AggregateCall>,
    pub items: Vec<Item>,
    pub having: Option<Item>,
    pub span: Span,
}

/// A column of the select list, or the condition of `HAVING`.
pub struct Item {
    pub field: Field,
    pub span: Span,
    /// Where it names each field outside a call.
    pub mentions: Vec<(usize, Span)>,
}

/// Rewrites expressions as ones over the aggregate's columns.
struct Regrouping<'a> {
    from: &'a Relation,
    closing: &'a Closing,
    /// The keys that the window does not stand for, over the fields, and the column of each.
    keys: Vec<(&'a Expr, usize)>,
    first_call: usize,
    budget: &'a Budget,
}

impl Grouping {
    pub fn apply(mut self, from: Relation, budget: &Budget) -> Result<Relation> {
        self.name_calls(from.fields.len());
        let inline = |expr: &Expr| from.inline(budget.copy(expr, self.span)?, budget);
        let keys = self.keys.iter().map(|key| inline(&key.expr)).collect::<Result<Vec<_>>>()?;
        let arguments =
            self.calls.iter().map(|call| call.argument.as_ref().map(inline).transpose());
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let closing = Closing::find(&from, &keys, &arguments, self.span)?;

        // The aggregate's input is `from` with other fields: the time, the keys and the arguments.
        let mut input = from.copy(budget, self.span)?;
        input.fields = vec![closing.time.clone()];
        let (mut key_fields, mut key_columns) = (Vec::new(), Vec::new());
        for (key, expr) in self.keys.iter().zip(keys).filter(|(_, expr)| !closing.settles(expr)) {
            let field = input.provide(Field::new(&key.name, expr));
            let known = key_fields.iter().position(|&known| known == field);
            key_columns.push((&key.expr, WINDOW_COLUMNS.len() + known.unwrap_or(key_fields.len())));
            key_fields.extend(known.is_none().then_some(field));
        }
        let calls = self.calls.iter().zip(arguments).map(|(call, argument)| {
            let name = || {
                call.argument.as_ref().map(|argument| from.describe(argument)).unwrap_or_default()
            };
            let column = argument.map(|argument| input.provide(Field::new(name(), argument)));
            (call.over(column), call.result.clone())
        });
        let calls = calls.collect();

        let first_call = WINDOW_COLUMNS.len() + key_fields.len();
        let regrouping =
            Regrouping { from: &from, closing: &closing, keys: key_columns, first_call, budget };
        let fields =
            self.items.into_iter().map(|item| regrouping.item(item)).collect::<Result<_>>()?;
        let having = self.having.map(|having| regrouping.item(having)).transpose()?;
        let windowed = closing.windowed(input, budget)?.into();
        let mut result = Relation::new(
            Source::Aggregate { windowed, keys: key_fields, calls },
            fields,
            self.span,
        )?;
        result.filter.extend(having.map(|having| having.expr));
        Ok(result)
    }

    /// Gives a call its alias, so that no map has to follow only to rename it.
    fn name_calls(&mut self, first_call: usize) {
        for Item { field, .. } in self.items.iter().rev() {
            if let Some(call) =
                field.expr.as_column().and_then(|column| column.checked_sub(first_call))
            {
                self.calls[call].result.name = field.name.clone();
            }
        }
    }
}

impl Regrouping<'_> {
    fn item(&self, mut item: Item) -> Result<Field> {
        let Some(column) = self.rewrite(&mut item.field.expr)? else {
            return Ok(item.field);
        };
        let mention = item.mentions.iter().find(|(mentioned, _)| *mentioned == column);
        let name = &self.from.fields[column].name;
        Err(QueryError::new(
            mention.map_or(item.span, |(_, span)| *span),
            format!("`{name}` is neither grouped by nor aggregated"),
        )
        .help(format!("add it to GROUP BY, or write a call such as MAX({name})")))
    }

    /// Gives the first field that has no one value in a group, if the expression reads any.
    fn rewrite(&self, expr: &mut Expr) -> Result<Option<usize>> {
        if let Some((_, column)) = self.keys.iter().find(|(key, _)| *key == expr) {
            *expr = Expr::column(*column, expr.data_type);
        } else if let Some(column) = expr.as_column() {
            *expr = match self.from.fields.get(column) {
                None => {
                    Expr::column(self.first_call + column - self.from.fields.len(), expr.data_type)
                }
                Some(field) if self.closing.settles(&field.expr) => {
                    self.closing.rewrite(&self.budget.copy(&field.expr, self.from.span)?)
                }
                Some(_) => return Ok(Some(column)),
            };
        } else {
            for operand in expr.operands_mut() {
                if let Some(ungrouped) = self.rewrite(operand)? {
                    return Ok(Some(ungrouped));
                }
            }
        }
        Ok(None)
    }
}
