//! `GROUP BY` and `DISTINCT`: builds the aggregate, and rewrites expressions over its result.

mod windows;

use sqlparser::tokenizer::Span;
use symbiote_model::plan::Call;
use symbiote_model::{DataType, Expr};

use super::derived::{Derived, Stage, stands_for};
use crate::error::{QueryError, Result};
use crate::event_time::last_instant;
use crate::limits::Budget;
use crate::relation::{Field, Grouped, Relation, Source, WINDOW_TIME, pass_through};
use windows::Closing;

/// What a `SELECT` groups by and computes, over the fields of `FROM`.
pub struct Grouping<'a> {
    pub keys: &'a [Field],
    pub derived: &'a [Derived],
    pub span: Span,
}

/// Rewrites expressions over the fields of `FROM` as ones over the groups.
pub struct Regrouping {
    from: Vec<Field>,
    closing: Closing,
    /// The keys that the window does not stand for, and the column of each.
    keys: Vec<(Expr, usize)>,
    /// The field for the last instant of a window, which is no column of the aggregate.
    window_time: usize,
}

/// Drops repeated rows.
pub fn distinct(relation: Relation, span: Span, budget: &Budget) -> Result<Relation> {
    let mut fields = pass_through(&relation.fields);
    let grouping = Grouping { keys: &fields, derived: &[], span };
    let (Stage { relation: groups, .. }, regrouping) =
        grouping.apply(Stage::new(relation, &[], budget))?;
    for field in &mut fields {
        regrouping.rewrite(&mut field.expr, &[], span)?;
        field.expr = groups.inline(field.expr.clone(), budget)?;
    }
    Ok(Relation { fields, ..groups })
}

impl Grouping<'_> {
    pub fn apply(self, rows: Stage) -> Result<(Stage, Regrouping)> {
        let (from, budget) = (&rows.relation, rows.budget);
        let inline = |expr: &Expr| from.inline(budget.copy(expr, self.span)?, budget);
        let keys = self.keys.iter().map(|key| inline(&key.expr)).collect::<Result<Vec<_>>>()?;
        let calls = self.calls(&rows, &keys)?;
        let arguments = calls.iter().flat_map(|(_, call)| call.columns());
        let arguments: Vec<_> = arguments.map(|field| field.expr).collect();
        let closing = Closing::find(from, &keys, &arguments, self.span)?;

        // The aggregate's input is `from` with other fields: the time, the keys and the arguments.
        let fields = closing.time().into_iter().cloned().collect();
        let from = rows.relation;
        let mut input = Relation { fields, ..from };
        let mut grouped = Grouped { keys: Vec::new(), calls: Vec::new() };
        let (mut columns, mut key_columns) = (closing.edges(), Vec::new());
        let first_key = columns.len();
        for (key, expr) in self.keys.iter().zip(keys).filter(|(_, expr)| !closing.settles(expr)) {
            let field = input.provide(Field::new(&key.name, expr));
            let known = grouped.keys.iter().position(|&known| known == field);
            key_columns.push((key.expr.clone(), first_key + known.unwrap_or(grouped.keys.len())));
            if known.is_none() {
                grouped.keys.push(field);
                columns.push(input.fields[field].at(columns.len()));
            }
        }
        let mut values = vec![None; self.derived.len()];
        for (index, call) in calls {
            let Derived::Aggregate(aggregate) = &self.derived[index] else { continue };
            let result = aggregate.result.clone();
            let value = Expr::column(columns.len(), result.data_type);
            values[index] = Some(value.clone());
            columns.push(Field::new(&result.name, value));
            grouped.calls.push((call.map(|argument| input.provide(argument.clone())), result));
        }

        let window_time = columns.len();
        let end = closing.edges().pop();
        columns.extend(end.map(|end| Field::new(WINDOW_TIME, last_instant(end.expr))));
        let relation = Relation::new(closing.source(input, grouped, budget)?, columns, self.span)?;
        let regrouping = Regrouping { from: from.fields, closing, keys: key_columns, window_time };
        Ok((Stage { relation, values, budget }, regrouping))
    }

    /// Each call's index among the derived values, and its arguments over the source of `from`.
    fn calls(&self, rows: &Stage, keys: &[Expr]) -> Result<Vec<(usize, Call<Field>)>> {
        let (from, budget, mut calls) = (&rows.relation, rows.budget, Vec::new());
        for (index, derived) in self.derived.iter().enumerate() {
            let Derived::Aggregate(aggregate) = derived else { continue };
            let field = |it: Expr| Ok(Field::new(from.describe(&it), from.inline(it, budget)?));
            let arguments = aggregate.call.columns().into_iter().map(|it| field(rows.resolve(&it)));
            let mut call = aggregate.call.with(arguments.collect::<Result<_>>()?);
            if let Call::Pick(_, by @ None, _) = &mut call {
                *by = time_within_groups(from, keys);
            }
            calls.push((index, call));
        }
        Ok(calls)
    }
}

/// The event time by which one row of a group comes before another.
fn time_within_groups(from: &Relation, keys: &[Expr]) -> Option<Field> {
    let times = match &from.source {
        Source::Windows(windowed) => vec![windowed.time],
        source => source.event_times(),
    };
    let mut times = times.into_iter().map(|time| Expr::column(time, DataType::Timestamp));
    let time = times.find(|time| !keys.contains(time))?;
    let named = from.fields.iter().find(|field| field.expr == time);
    Some(Field::new(named.map_or("#time", |field| &field.name), time))
}

impl Regrouping {
    /// `mentions` says where the expression names each field, and `span` where it stands.
    pub fn rewrite(&self, expr: &mut Expr, mentions: &[(usize, Span)], span: Span) -> Result<()> {
        let Some(column) = self.try_rewrite(expr) else { return Ok(()) };
        let mention = mentions.iter().find(|(mentioned, _)| *mentioned == column);
        let name = &self.from[column].name;
        Err(QueryError::new(
            mention.map_or(span, |(_, span)| *span),
            format!("`{name}` is neither grouped by nor aggregated"),
        )
        .help(format!("add it to GROUP BY, or write a call such as MAX({name})")))
    }

    /// Gives the first field that has no one value in a group, if the expression reads any.
    fn try_rewrite(&self, expr: &mut Expr) -> Option<usize> {
        if let Some((_, column)) = self.keys.iter().find(|(key, _)| key == expr) {
            *expr = Expr::column(*column, expr.data_type);
            return None;
        }
        match expr.as_column() {
            None => return expr.operands_mut().into_iter().find_map(|it| self.try_rewrite(it)),
            Some(column) if stands_for(column).is_some() => {}
            Some(column) if self.closing.settles(&self.from[column].expr) => {
                *expr = self.closing.rewrite(&self.from[column].expr);
                if *expr == last_instant(Expr::column(1, DataType::Timestamp)) {
                    *expr = Expr::column(self.window_time, DataType::Timestamp);
                }
            }
            ungrouped => return ungrouped,
        }
        None
    }
}
