//! Joins as they are written. The optimizer finds their keys and time bounds.

use sqlparser::ast::{JoinConstraint, JoinOperator, ObjectName};
use sqlparser::tokenizer::Span;
use symbiote_model::{Comparison, Expr};

use super::mismatch::compare;
use super::scope::Scope;
use super::{Binder, same_name, simple_name};
use crate::error::{QueryError, Result};
use crate::relation::{Field, Join, Reach, Relation, Source, pass_through};

/// Which sides keep their unmatched rows, and the condition.
pub fn kind(operator: &JoinOperator, span: Span) -> Result<([bool; 2], &JoinConstraint)> {
    use JoinOperator as Sql;
    match operator {
        Sql::Join(on) | Sql::Inner(on) | Sql::CrossJoin(on) => Ok(([false, false], on)),
        Sql::Left(on) | Sql::LeftOuter(on) => Ok(([true, false], on)),
        Sql::Right(on) | Sql::RightOuter(on) => Ok(([false, true], on)),
        Sql::FullOuter(on) => Ok(([true, true], on)),
        _ => {
            let instead = "use an inner, LEFT, RIGHT, FULL or ASOF JOIN, or EXISTS";
            Err(QueryError::unsupported(span, "this kind of join", instead))
        }
    }
}

impl Binder<'_> {
    pub(super) fn join(
        &self,
        inputs: [Relation; 2],
        outer: [bool; 2],
        constraint: &JoinConstraint,
        span: Span,
    ) -> Result<Relation> {
        check_qualifiers(&inputs, span)?;
        let fields = pass_through(inputs.iter().flat_map(|input| &input.fields));
        let mut join = Join::new(inputs, outer);
        let fields = match constraint {
            JoinConstraint::None => fields,
            JoinConstraint::On(condition) => {
                join.conditions.push(self.scope(&fields, "ON").condition(condition)?);
                fields
            }
            JoinConstraint::Using(names) => self.using(&mut join, fields, names)?,
            JoinConstraint::Natural | JoinConstraint::UsingAlias(..) => {
                return Err(QueryError::unsupported(
                    span,
                    "a NATURAL or aliased join",
                    "write its conditions after ON",
                ));
            }
        };
        Relation::new(Source::Join(join.into()), fields, span)
    }

    /// Equates the named columns, and puts one column in front for each pair.
    fn using(
        &self,
        join: &mut Join,
        mut fields: Vec<Field>,
        names: &[ObjectName],
    ) -> Result<Vec<Field>> {
        let width = join.inputs[0].fields.len();
        let mut merged = Vec::new();
        for name in names {
            let name = simple_name(name)?;
            let resolve =
                |side: &[Field]| Scope::new(side, "USING", self.budget).resolve(None, name);
            let pair = [resolve(&fields[..width])?, width + resolve(&fields[width..])?];
            let [left, right]: [Expr; 2] = pair.map(|column| {
                fields[column].reach = Reach::Qualified;
                fields[column].expr.clone()
            });
            let equal = compare(Comparison::Equal, left.clone(), right.clone());
            join.conditions.push(equal.map_err(|error| error.or_at(name.span))?);
            let value = match join.outer {
                [_, false] => left,
                [false, true] => right,
                [true, true] => {
                    Scope::new(&[], "USING", self.budget).coalesce(vec![left, right])?
                }
            };
            merged.push(Field::new(&fields[pair[0]].name, value));
        }
        merged.append(&mut fields);
        Ok(merged)
    }
}

fn check_qualifiers(inputs: &[Relation; 2], span: Span) -> Result<()> {
    let [left, right] = inputs.each_ref().map(|input| {
        let mut tables: Vec<_> =
            input.fields.iter().filter_map(|field| field.qualifier.as_deref()).collect();
        tables.dedup();
        tables
    });
    match right.iter().find(|table| left.iter().any(|other| same_name(table, other))) {
        Some(table) => {
            Err(QueryError::new(span, format!("both sides of the join are called `{table}`"))
                .help(format!("give each an alias, as in `{table} a JOIN {table} b`")))
        }
        None => Ok(()),
    }
}
