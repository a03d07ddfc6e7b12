//! The join that answers a subquery: an interval join if time bounds it, or else one to a table.

use symbiote_model::function::Function;
use symbiote_model::plan::Call;
use symbiote_model::{Column, Comparison, DataType, Expr, ExprKind};

use super::{Answer, Subquery};
use crate::bind::function::apply;
use crate::bind::mismatch::case;
use crate::bind::order::never_ends;
use crate::error::Result;
use crate::limits::Budget;
use crate::optimize::has_time_bounds;
use crate::relation::{Field, Grouped, Join, Relation, Source, pass_through};
use crate::typing::{is_null, null, truth};

impl Subquery {
    /// Joins it to the rows that it is asked about. Gives those, and its answer over their fields.
    pub fn join(
        &self,
        left: Relation,
        operands: &[Expr],
        budget: &Budget,
    ) -> Result<(Relation, Expr)> {
        let (width, inner) = (left.fields.len(), self.rows.fields.len());
        let place = |column: usize, data_type| match column.checked_sub(inner) {
            Some(operand) => operands[operand].clone(),
            None => Expr::column(width + column, data_type),
        };
        let mut fields = pass_through(&left.fields);
        let mut join = Join::new([left, self.rows.copy(budget, self.span)?], [true, false]);
        join.conditions = self.conditions.iter().map(|it| it.substitute(&place)).collect();
        let is_ready = match self.answer {
            Answer::Exists => has_time_bounds(&join),
            Answer::Value { is_single, .. } => {
                is_single && (self.rows.is_table() || has_time_bounds(&join))
            }
        };
        if !is_ready {
            let Join { inputs: [left, rows], outer, conditions, .. } = join;
            join = Join { conditions, ..Join::new([left, self.as_table(rows)?], outer) };
        }
        let right =
            |field| join.inputs[1].column(field).substitute(&|at, it| Expr::column(width + at, it));
        let answer = match &self.answer {
            Answer::Exists => Expr::column(width + join.inputs[1].fields.len(), DataType::Boolean),
            Answer::Value { is_single: false, .. } => {
                let is_sound = apply(Function::AtMostOne, [right(inner)], DataType::Boolean);
                case(vec![(is_sound, right(inner - 1))], null())?
            }
            Answer::Value { otherwise, .. } if inner > 1 && otherwise.kind != null().kind => {
                case(vec![(is_null(right(0)), otherwise.clone())], right(inner - 1))?
            }
            Answer::Value { .. } => right(inner - 1),
        };
        join.marks = matches!(self.answer, Answer::Exists);
        let value = Expr::column(width, answer.data_type);
        fields.push(Field::new("#subquery", answer));
        Ok((Relation::new(Source::Join(join.into()), fields, self.span)?, value))
    }

    /// Its rows, one for each value of what the conditions read. If it stands for a value, a last
    /// field counts the rows that each stands for.
    fn as_table(&self, mut rows: Relation) -> Result<Relation> {
        if let Some(table) = rows.endless_table() {
            let instead = "bound its event time by that of the outer row, above and below";
            return Err(never_ends(self.span, "the subquery", table, instead));
        }
        if rows.fields.is_empty() {
            rows.fields.push(Field::new("#any", truth(true)));
        }
        let summed = match self.answer {
            Answer::Exists => self.extreme(),
            Answer::Value { .. } => Some(Call::Max(rows.fields.len() - 1)),
        };
        let mut grouped = Grouped { keys: (0..rows.fields.len()).collect(), calls: Vec::new() };
        let mut places = grouped.keys.clone();
        if let Some(call @ (Call::Min(at) | Call::Max(at))) = summed {
            let Field { name, expr, .. } = &rows.fields[at];
            grouped.keys.remove(at);
            grouped.calls.push((call, Column::new(name, expr.data_type)));
            places[at..].rotate_right(1);
        }
        let mut fields: Vec<_> = rows.fields.iter().zip(places).map(|(it, at)| it.at(at)).collect();
        if let Answer::Value { .. } = self.answer {
            grouped.calls.push((Call::CountRows, Column::new("rows", DataType::BigInt)));
            fields.push(Field::new("rows", Expr::column(fields.len(), DataType::BigInt)));
        }
        Relation::new(Source::Totals(rows.into(), grouped), fields, self.span)
    }

    /// If a field is read only to ask whether any row's exceeds something of the outer row, then
    /// only the greatest counts. That turns a test of every pair into one look-up.
    fn extreme(&self) -> Option<Call> {
        let width = self.rows.fields.len();
        let readers =
            |field| self.conditions.iter().filter(|it| it.columns().contains(&field)).count();
        self.conditions.iter().find_map(|condition| {
            let ExprKind::Compare(comparison, a, b) = &condition.kind else { return None };
            [(*comparison, a, b), (comparison.mirrored(), b, a)].into_iter().find_map(
                |(op, own, outer)| {
                    let field = own.as_column().filter(|&it| it < width && readers(it) == 1)?;
                    match op {
                        _ if outer.columns().first().is_some_and(|&it| it < width) => None,
                        Comparison::Greater | Comparison::GreaterOrEqual => Some(Call::Max(field)),
                        Comparison::Less | Comparison::LessOrEqual => Some(Call::Min(field)),
                        Comparison::Equal | Comparison::NotEqual => None,
                    }
                },
            )
        })
    }
}
