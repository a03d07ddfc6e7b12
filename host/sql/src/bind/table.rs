//! What `CREATE TABLE` means: its columns and its watermark.

mod implied;
mod options;
mod spelling;

use std::sync::Arc;

use sqlparser::ast::{self, BinaryOperator, Spanned};
use symbiote_model::{Column, DataType, EventTime, Expr, Interval, Schema, Table};

use super::data_type;
use super::scope::Scope;
use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Relation, Source};
use crate::syntax::{CreateTable, WatermarkClause};
use options::Options;
pub use options::{camera_options, every_option, is_field_option};

/// A scan of the declared table.
pub fn bind(create: &CreateTable, budget: &Budget) -> Result<Relation> {
    let declared = fields(&data_type::columns(&create.columns, create.name.span)?);
    let options = Options::new(create)?;
    let (fields, usual_time) = match options.implied_columns()? {
        Some(columns) => {
            let fields = implied::fields(columns, create, declared)?;
            let time = implied::event_time(&fields);
            (fields, time)
        }
        None if declared.is_empty() => {
            let error = QueryError::new(create.name.span, "the table has no columns");
            let help =
                "declare each, as in `(speed INT)`; only 'video' and 'violations' have their own";
            return Err(error.help(help));
        }
        None => (declared, None),
    };
    let watermark = create.watermark.as_ref();
    let event_time = watermark.map(|clause| event_time(clause, &fields, budget)).transpose()?;
    let event_time = event_time.or(usual_time);
    let schema = Schema::new(fields.iter().map(|it| Column::new(&it.name, it.expr.data_type)));
    let location = options.location(&schema)?;
    let table = Arc::new(Table {
        name: create.name.value.clone(),
        schema,
        scanned: (0..fields.len()).collect(),
        format: options.format(&location)?,
        node: options.node(&location)?,
        event_time,
        on_error: options.on_error(&location)?,
        reading: options.reading(&location)?,
        location,
        spelling: spelling::bind(&options)?,
    });
    Relation::new(Source::Scan(table), fields, create.name.span)
}

fn fields(columns: &[Column]) -> Vec<Field> {
    let field = |(at, it): (usize, &Column)| Field::new(&it.name, Expr::column(at, it.data_type));
    columns.iter().enumerate().map(field).collect()
}

fn event_time(clause: &WatermarkClause, fields: &[Field], budget: &Budget) -> Result<EventTime> {
    let mut scope = Scope::new(fields, "WATERMARK", budget);
    let column = scope.resolve(None, &clause.column)?;
    let Field { name, expr: time, .. } = &fields[column];
    if time.data_type != DataType::Timestamp {
        let message = format!("the event time `{name}` is {}", time.data_type);
        return Err(QueryError::new(clause.column.span, message).help("declare it as TIMESTAMP"));
    }
    let (base, delay) = match super::expr::unnest(&clause.expr) {
        ast::Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => {
            (&**left, scope.length(right, "the watermark's delay")?)
        }
        whole => (whole, Interval(0)),
    };
    if scope.expr(base)? != *time || delay.0 < 0 {
        let message = "a watermark must be its column, less a delay that is not negative";
        return Err(QueryError::new(clause.expr.span(), message)
            .help(format!("write `{name}` or `{name} - INTERVAL '5' SECOND`")));
    }
    Ok(EventTime { column, delay })
}
