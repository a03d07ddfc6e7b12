//! Calls of the functions that the embedding program provides.

use sqlparser::ast::{FunctionArg, Ident};
use symbiote_model::plan::Block;
use symbiote_model::{Column, Expr};

use super::argument::Call;
use super::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::relation::{Field, Relation, Source, Stateful, Step};

impl Binder<'_> {
    /// `declared` is the function's name as it was declared, and `results` are its columns.
    pub(super) fn block(
        &self,
        (declared, results): (&str, &[Column]),
        Ident { value: name, span, .. }: &Ident,
        list: &[FunctionArg],
    ) -> Result<Relation> {
        let by_time = format!("{name}(TABLE t, DESCRIPTOR(time))");
        let call = Call { list, usage: &format!("{name}(TABLE t), or {by_time}"), span: *span };
        let ([table], time) = call.arguments_and(["DATA"], "TIME")?;
        let input = self.table_argument(table)?;
        let time = time.map(|time| self.event_time(time, &input)).transpose()?;
        if time.is_none() && !input.has_one_order() {
            let message = format!(
                "the input of `{name}` has no one order: \
                 it comes from partitions, a union, a join or groups"
            );
            return Err(QueryError::new(*span, message).help(format!("write {by_time}")));
        }
        let mut fields = Vec::from_iter(time.map(|time| input.fields[time].at(0)));
        for Column { name: column, data_type } in results {
            if time.is_some() && same_name(&fields[0].name, column) {
                let message = format!("`{name}` returns `{column}`, which is the time's name too");
                return Err(QueryError::new(*span, message).help(
                    "remove it from RETURNS TABLE: the time is put in front of each result",
                ));
            }
            fields.push(Field::new(column, Expr::column(fields.len(), *data_type)));
        }
        let given = input.fields.iter().enumerate().filter(|(_, field)| field.in_star());
        let arguments = given.map(|(at, field)| (at, field.name.clone())).collect();
        let block = Block { name: declared.into(), arguments, carried: Vec::from_iter(time) };
        self.budget.spend(results.len(), *span)?;
        let stateful = Stateful { input, time, step: Step::Block(block, results.to_vec()) };
        let mut relation = Relation::new(Source::Stateful(stateful.into()), fields, *span)?;
        relation.qualify(name);
        Ok(relation)
    }
}
