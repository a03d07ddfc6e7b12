//! The columns of a video, which a table need not declare.

use symbiote_model::video::Rows;
use symbiote_model::{Column, DataType, EventTime, Expr, Interval};

use crate::bind::same_name;
use crate::error::{QueryError, Result};
use crate::relation::Field;
use crate::syntax::CreateTable;

/// The declared fields if each is the video's, or all of the video's if none is declared.
pub fn fields(rows: Rows, create: &CreateTable, declared: Vec<Field>) -> Result<Vec<Field>> {
    let schema = rows.schema();
    if declared.is_empty() {
        let field =
            |(at, it): (usize, &Column)| Field::new(&it.name, Expr::column(at, it.data_type));
        return Ok(schema.columns().iter().enumerate().map(field).collect());
    }
    for (Field { name, expr, .. }, clause) in declared.iter().zip(&create.columns) {
        let Some(column) = schema.columns().iter().find(|it| same_name(&it.name, name)) else {
            let names = schema.columns().iter().map(|column| column.name.as_str());
            return Err(QueryError::unknown(clause.name.span, "video column", name, names));
        };
        if column.data_type != expr.data_type {
            let message = format!("a video's `{name}` is {}", column.data_type);
            return Err(QueryError::new(clause.type_span, message)
                .help("declare it so, or leave out the list of columns"));
        }
    }
    Ok(declared)
}

/// A video's rows come in order of their only timestamp.
pub fn event_time(fields: &[Field]) -> Option<EventTime> {
    let column = fields.iter().position(|field| field.expr.data_type == DataType::Timestamp)?;
    Some(EventTime { column, delay: Interval(0) })
}
