//! The naive batch evaluator: whole tables in memory, nested loops and 128-bit numbers.
//!
//! An overflow or a division by zero gives a fault, which travels on like any other value. That
//! tells a query that must fail from one whose fault nothing needs: see [`Failure`].
//!
//! Every operator gives its rows in the order by which later ones break ties, so a stable sort is
//! all that ties need.

mod aggregate;
mod call;
mod expression;
mod join;
mod number;
mod over;
mod sort;
mod windows;

use crate::tree::{Case, Column, Expr, Operator, Relation, Table};
use crate::value::Value;
use expression::{Conjunction, Evaluator};

pub struct Answer {
    pub rows: Vec<Vec<Value>>,
    pub failure: Failure,
    /// The rows dropped from each table.
    pub late: Vec<u64>,
}

/// Whether the query fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// Nothing faults, but for what the contract excuses.
    Never,
    /// The result does not depend on the fault: it is in a column that nothing reads, say, or
    /// in a row that a later filter drops. The planner chooses, for every device alike.
    Optional,
    Certain,
}

#[derive(Clone)]
struct Row {
    values: Vec<Value>,
    /// Whether it took a fault to decide that the row is there.
    tainted: bool,
}

pub fn answer(case: &Case) -> Answer {
    evaluate(&case.query, &case.tables, case.query.waits_on_time())
}

pub fn evaluate(query: &Relation, tables: &[Table], drops_late: bool) -> Answer {
    let mut batch =
        Batch { tables, drops_late, late: vec![0; tables.len()], evaluator: Evaluator::default() };
    let rows = batch.rows(query);
    let failure = match rows.iter().any(|row| row.tainted || row.values.contains(&Value::Fault)) {
        true => Failure::Certain,
        false if batch.evaluator.met_fault => Failure::Optional,
        false => Failure::Never,
    };
    Answer { rows: rows.into_iter().map(|row| row.values).collect(), failure, late: batch.late }
}

/// The value of an expression for one row.
pub fn value(expr: &Expr, row: &[Value]) -> Value {
    Evaluator::default().value(expr, row)
}

struct Batch<'a> {
    tables: &'a [Table],
    drops_late: bool,
    late: Vec<u64>,
    evaluator: Evaluator,
}

impl Batch<'_> {
    fn rows(&mut self, relation: &Relation) -> Vec<Row> {
        let inputs: Vec<_> = relation.inputs.iter().map(|input| self.rows(input)).collect();
        let evaluator = &mut self.evaluator;
        let columns = |input: usize| &relation.inputs[input].columns[..];
        let sides = || [&inputs[0][..], &inputs[1][..]];
        let rows = inputs.iter().flatten().cloned();
        match &relation.operator {
            Operator::Scan(table) => self.scan(*table),
            Operator::Filter(conjuncts) => {
                let condition = Conjunction::new(conjuncts);
                rows.filter_map(|row| evaluator.admit(&condition, row)).collect()
            }
            Operator::Map(exprs) => rows.map(|row| map(evaluator, exprs, &row)).collect(),
            Operator::Union => rows.map(|row| widen(evaluator, &relation.columns, row)).collect(),
            Operator::Bsort { column, held } => sort::bounded(rows, *column, *held),
            Operator::Join(on) => {
                join::join(evaluator, on, sides(), [0, 1].map(|n| columns(n).len()))
            }
            Operator::Subquery(subquery) => join::subquery(evaluator, subquery, sides()),
            Operator::Windows(by) => windows::rows(by, &inputs[0]),
            Operator::Aggregate(by) => aggregate::aggregate(evaluator, by, &inputs[0], columns(0)),
            Operator::Distinct => aggregate::distinct(rows.collect()),
            Operator::Over(over) => over::over(evaluator, over, &inputs[0]),
            Operator::OrderBy(order) => sort::order_by(order, rows.collect()),
        }
    }

    fn scan(&mut self, index: usize) -> Vec<Row> {
        let table = &self.tables[index];
        let mut kept = Vec::new();
        for file in &table.files {
            let rows = file.iter().map(|values| Row { values: values.clone(), tainted: false });
            let mut watermark = i128::MIN;
            kept.extend(sort::bounded(rows, 0, table.slack).into_iter().filter(|row| {
                let Some(delay) = table.delay.filter(|_| self.drops_late) else { return true };
                let time = row.values[0].time();
                watermark = watermark.max(time - delay);
                time >= watermark
            }));
        }
        self.late[index] = (table.files.iter().map(Vec::len).sum::<usize>() - kept.len()) as u64;
        kept
    }
}

impl Row {
    fn with(&self, added: impl IntoIterator<Item = Value>) -> Self {
        Self { values: self.values.iter().cloned().chain(added).collect(), tainted: self.tainted }
    }

    fn key(&self, columns: &[usize]) -> Vec<Value> {
        columns.iter().map(|&column| self.values[column].clone()).collect()
    }
}

fn map(evaluator: &mut Evaluator, exprs: &[Expr], row: &Row) -> Row {
    let values = exprs.iter().map(|expr| evaluator.value(expr, &row.values)).collect();
    Row { values, tainted: row.tainted }
}

fn widen(evaluator: &mut Evaluator, columns: &[Column], mut row: Row) -> Row {
    for (value, column) in row.values.iter_mut().zip(columns) {
        *value = evaluator.note(number::cast(value, column.of));
    }
    row
}
