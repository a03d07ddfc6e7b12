//! `INSERT INTO`: fits a query's columns to a table's.

use std::sync::Arc;

use sqlparser::ast::Ident;
use symbiote_model::{Column, DataType, Expr, Location, Table};

use super::{Binder, Statement, declared_twice, same_name};
use crate::error::{QueryError, Result};
use crate::limits;
use crate::relation::{Field, Relation, Source};
use crate::syntax::NamedQuery;
use crate::typing::{cast, is_number, null};

impl Binder<'_> {
    pub(super) fn insert(&self, insert: &NamedQuery, tables: &[Arc<Table>]) -> Result<Statement> {
        let name = &insert.name;
        let table = self.sink(name, tables)?;
        let targets = targets(insert, table)?;
        let mut relation = self.query(&insert.query, name.span)?;
        if relation.fields.len() != targets.len() {
            let (given, taken) = (relation.fields.len(), targets.len());
            let message = format!(
                "wrong number of columns for `{}`: expected {taken}, found {given}",
                name.value
            );
            return Err(QueryError::new(name.span, message)
                .help("select one value for each, or list the columns after the table's name"));
        }
        let mut values = vec![null(); table.schema.width()];
        for (field, target) in relation.fields.drain(..).zip(targets) {
            values[target] = field.expr;
        }
        let fields = values.into_iter().zip(table.schema.columns());
        let fields = fields.map(|(value, column)| store(value, column, name));
        relation.fields = fields.collect::<Result<_>>()?;
        relation.span = name.span;
        Ok(Statement { relation, sink: Some(table.clone()) })
    }

    fn sink<'t>(&self, name: &Ident, tables: &'t [Arc<Table>]) -> Result<&'t Arc<Table>> {
        let what = match tables.iter().find(|table| same_name(&table.name, &name.value)) {
            Some(table) if table.location == Location::Stdin => "standard input",
            Some(table) if matches!(table.location, Location::Stream(_)) => "a stream for pushes",
            Some(table) if table.location.video().is_some() => "a video",
            Some(table) if matches!(table.location, Location::Generator(_)) => "a generator",
            Some(table) if table.location == Location::Violations => "the table of violations",
            Some(table) => return check_topic(name, table).map(|()| table),
            None => self.lookup(name).map(|_| "a view")?,
        };
        Err(QueryError::new(name.span, format!("`{}` is {what}, so it takes no rows", name.value))
            .help("insert into a table that has a 'path' or a 'topic'"))
    }
}

/// Refuses a topic that stands for many.
fn check_topic(name: &Ident, table: &Table) -> Result<()> {
    match &table.location {
        Location::Topic(topic) if topic.name.contains(['+', '#']) => {
            let message =
                format!("the topic of `{}` has a wildcard, so it takes no rows", name.value);
            Err(QueryError::new(name.span, message).help("declare a table with one topic for them"))
        }
        _ => Ok(()),
    }
}

/// The column of the table that each of the query's goes to.
fn targets(insert: &NamedQuery, table: &Table) -> Result<Vec<usize>> {
    let names = || table.schema.columns().iter().map(|column| column.name.as_str());
    let mut targets = Vec::new();
    for name in &insert.columns {
        let target = names().position(|known| same_name(known, &name.value));
        let target =
            target.ok_or_else(|| QueryError::unknown(name.span, "column", &name.value, names()))?;
        if targets.contains(&target) {
            return Err(declared_twice(name));
        }
        targets.push(target);
    }
    Ok(if targets.is_empty() { (0..table.schema.width()).collect() } else { targets })
}

/// A number goes into any column of numbers, but a fraction is never cut off unasked.
fn store(value: Expr, column: &Column, table: &Ident) -> Result<Field> {
    let (from, to) = (value.data_type, column.data_type);
    let is_whole = from != DataType::Double && from.scale() == 0;
    let is_converted = is_number(from) && is_number(to) && (is_whole || !to.is_integer());
    if from == to || is_converted || value == null() {
        return Ok(Field::new(&column.name, cast(value, to)));
    }
    let message = format!("`{}` is {to}, but the query gives {from} for it", column.name);
    Err(QueryError::new(table.span, message)
        .help("values go to columns by position; reorder them, or convert this one with CAST"))
}

/// Refuses a script that reads a table which it writes, or that is too large as a whole.
pub fn check_script(statements: &[Statement]) -> Result<()> {
    let mut operators = 0;
    for Statement { relation, sink } in statements {
        operators += relation.source.operators();
        if operators > limits::OPERATORS {
            let what = "the script, with its views written out,";
            return Err(limits::too_large(relation.span, what, limits::OPERATORS, "operators"));
        }
        if let Some(sink) = sink
            && statements.iter().any(|other| reads(&other.relation, sink))
        {
            let message = format!("the script both writes and reads `{}`", sink.name);
            return Err(QueryError::new(relation.span, message)
                .help("statements run together: declare the rows as a view, and read that"));
        }
    }
    Ok(())
}

fn reads(relation: &Relation, wanted: &Arc<Table>) -> bool {
    match &relation.source {
        Source::Scan(table) => Arc::ptr_eq(table, wanted),
        source => source.inputs().iter().any(|input| reads(input, wanted)),
    }
}
