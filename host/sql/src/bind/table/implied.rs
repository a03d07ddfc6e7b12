//! The columns of a video or of the violations, which a table need not declare.

use symbiote_model::{DataType, EventTime, Interval, Schema};

use crate::bind::same_name;
use crate::error::{QueryError, Result};
use crate::relation::Field;
use crate::syntax::CreateTable;

/// The declared fields if each is in the schema of a `thing`, or all of those if none is declared.
pub fn fields(
    (thing, schema): (&str, Schema),
    create: &CreateTable,
    declared: Vec<Field>,
) -> Result<Vec<Field>> {
    if declared.is_empty() {
        return Ok(super::fields(schema.columns()));
    }
    for (Field { name, expr, .. }, clause) in declared.iter().zip(&create.columns) {
        let Some(column) = schema.columns().iter().find(|it| same_name(&it.name, name)) else {
            let names = schema.columns().iter().map(|column| column.name.as_str());
            let what = format!("{thing} column");
            return Err(QueryError::unknown(clause.name.span, &what, name, names));
        };
        if column.data_type != expr.data_type {
            let message = format!("a {thing}'s `{name}` is {}", column.data_type);
            return Err(QueryError::new(clause.type_span, message)
                .help("declare it so, or leave out the list of columns"));
        }
    }
    Ok(declared)
}

/// The rows come in order of their only timestamp.
pub fn event_time(fields: &[Field]) -> Option<EventTime> {
    let column = fields.iter().position(|field| field.expr.data_type == DataType::Timestamp)?;
    Some(EventTime { column, delay: Interval(0) })
}
