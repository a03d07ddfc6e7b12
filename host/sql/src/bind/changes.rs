//! `CHANGES`.

use sqlparser::ast::{self, Spanned};
use symbiote_model::number::power_of_ten;
use symbiote_model::plan::{Changes, Deadband};
use symbiote_model::{DataType, Expr, ExprKind, Value};

use super::Binder;
use super::argument::Call;
use crate::error::{QueryError, Result};
use crate::relation::{Field, Relation, Source, Stateful, Step, check_width, pass_through};
use crate::simplify::simplify;
use crate::typing::{cast, exact_literal, is_exact_number, is_number};

impl Binder<'_> {
    pub(super) fn changes(&self, call: Call) -> Result<Relation> {
        let ([table, values], deadband) = call.arguments_and(["DATA", "VALUES"], "DEADBAND")?;
        let (mut input, keys) = self.keyed_table(table, "CHANGES")?;
        let described = self.described(values, &input)?.ok_or_else(|| {
            QueryError::new(values.span(), "expected a DESCRIPTOR of the columns to compare")
                .help("write DESCRIPTOR(column), or DESCRIPTOR(column, column)")
        })?;
        let values: Vec<_> = described.into_iter().map(|(field, _)| field).collect();
        check_width(keys.len() + values.len(), call.span)?;
        let deadband = deadband.map(|it| self.deadband(it, &input, &values)).transpose()?;
        let fields = pass_through(&input.fields);
        let time = if input.has_one_order() { None } else { input.provide_event_time() };
        if !input.has_one_order() && time.is_none() && !input.is_finite() {
            let message = "the input of CHANGES has no one order, and no event time to sort by";
            return Err(QueryError::new(call.span, message)
                .help("give its tables a WATERMARK clause, and select that column"));
        }
        let step = Step::Changes(Changes { keys, values, deadband });
        Relation::new(Source::Stateful(Stateful { input, time, step }.into()), fields, call.span)
    }

    fn deadband(&self, sql: &ast::Expr, input: &Relation, values: &[usize]) -> Result<Deadband> {
        let refusal = |message: String, help| QueryError::new(sql.span(), message).help(help);
        let &[value] = values else {
            let message =
                format!("a deadband is for one column, but {} are compared", values.len());
            return Err(refusal(message, "keep one in the DESCRIPTOR, or remove the deadband"));
        };
        let Field { name, expr: Expr { data_type, .. }, .. } = &input.fields[value];
        let width = simplify(self.scope(&[], "a deadband").expr(sql)?);
        let (deadband, help) = match *data_type {
            DataType::Double => (in_doubles(width), "write a constant number above zero"),
            DataType::Timestamp | DataType::Interval => (
                exact_literal(&width)
                    .filter(|_| width.data_type == DataType::Interval)
                    .and_then(above_zero),
                "write a constant INTERVAL above zero",
            ),
            exact if is_exact_number(exact) => (
                in_units(&width, exact.scale()).and_then(above_zero),
                "write a constant number above zero, with no exponent",
            ),
            _ => (None, "remove the deadband: only numbers and times have a distance"),
        };
        let message = format!("this is no deadband for `{name}`, which is {data_type}");
        deadband.ok_or_else(|| refusal(message, help))
    }
}

fn in_doubles(width: Expr) -> Option<Deadband> {
    match is_number(width.data_type).then(|| cast(width, DataType::Double))?.kind {
        ExprKind::Literal(Value::Float(width)) if width > 0.0 => Some(Deadband::Float(width)),
        _ => None,
    }
}

/// The least number of a column's last digits that is at least so far.
fn in_units(width: &Expr, scale: u8) -> Option<i128> {
    let value = exact_literal(width).filter(|&it| it > 0 && is_exact_number(width.data_type))?;
    match scale.checked_sub(width.data_type.scale()) {
        Some(added) => value.checked_mul(power_of_ten(added)),
        None => Some((value - 1) / power_of_ten(width.data_type.scale() - scale) + 1),
    }
}

fn above_zero(units: i128) -> Option<Deadband> {
    (units > 0).then_some(Deadband::Exact(units))
}
