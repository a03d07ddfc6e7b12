//! Runs expressions over many rows, a column at a time, into buffers that it reuses.
//!
//! Every step runs on every row, and none can trap. A row on which a step has no value is only
//! marked as failed. The mark travels up as NULL does, `AND`, `OR` and `CASE` hide it where their
//! rules say so, and it becomes an error if it reaches the top.

mod arithmetic;
mod call;
mod cast;
mod failure;
mod logic;
mod predicate;
mod vector;

pub use predicate::Predicate;

use std::ops::Range;

use crate::{
    Arithmetic, Comparison, DataType, Error, Expr, ExprKind, Row, RowBatch, Schema, Value,
};
use vector::Vector;

/// The most rows to evaluate at once, so that an expression's buffers stay in the cache.
pub const VECTOR_ROWS: usize = 1024;

/// The indices of a batch's rows, in runs of at most [`VECTOR_ROWS`].
pub fn vectors(rows: usize) -> impl Iterator<Item = Range<u32>> {
    let firsts = (0..rows).step_by(VECTOR_ROWS);
    firsts.map(move |first| first as u32..rows.min(first + VECTOR_ROWS) as u32)
}

/// Rows that an expression can read. They need not be packed together: a join's pairs are not.
pub trait Rows {
    /// The packed row that holds a column of the row at `index`, and the column's place in it.
    fn locate(&self, index: usize, column: usize) -> (Row<'_>, usize);

    /// The first cell of a column, unless it is NULL, for each of the picked rows.
    fn cells(&self, picks: &[u32], column: usize) -> impl Iterator<Item = Option<u64>>;
}

impl Rows for RowBatch {
    #[inline]
    fn locate(&self, index: usize, column: usize) -> (Row<'_>, usize) {
        (self.row(index), column)
    }

    #[inline]
    fn cells(&self, picks: &[u32], column: usize) -> impl Iterator<Item = Option<u64>> {
        self.picked_cells(column, picks)
    }
}

/// A compiled expression, and its values on the rows that it last ran over.
pub struct Evaluator {
    expr: Expr,
    schema: Schema,
    root: Node,
}

impl Evaluator {
    /// Compiles an expression over the columns of `schema`.
    pub fn new(expr: &Expr, schema: &Schema) -> Self {
        Self { expr: expr.clone(), schema: schema.clone(), root: Node::compile(expr) }
    }

    /// Computes a value for each of the picked rows. See [`first_failure`] for those with none.
    pub fn run(&mut self, rows: &impl Rows, picks: &[u32]) {
        self.root.run(rows, picks);
    }

    /// Writes the values into a column of the rows of `batch` from `first` on.
    pub fn write(&self, batch: &mut RowBatch, first: usize, column: usize) {
        self.root.values.scatter(batch, first, column);
    }
}

/// The error of the earliest row on which any of these failed, after they ran over the same rows.
pub fn first_failure<'a>(evaluators: impl IntoIterator<Item = &'a Evaluator>) -> Option<Error> {
    let failures = evaluators
        .into_iter()
        .filter_map(|evaluator| Some((evaluator.root.values.first_failed()?, evaluator)));
    let (row, Evaluator { expr, schema, root }) = failures.min_by_key(|(row, _)| *row)?;
    Some(failure::explain(root, expr, schema, row))
}

impl Expr {
    /// The value of an expression that reads no column, unless computing it fails.
    pub fn constant(&self) -> Option<Value> {
        if !self.columns().is_empty() {
            return None;
        }
        let mut root = Node::compile(self);
        root.run(&RowBatch::new(&Schema::new([])), &[0]);
        let failed = root.values.first_failed().is_some();
        (!failed).then(|| root.values.value(0))
    }
}

/// One step of an expression. Its operands are in the order of [`Expr::operands`].
struct Node {
    step: Step,
    operands: Vec<Node>,
    values: Vector,
}

enum Step {
    Column(usize),
    Literal(Value),
    Arithmetic(Arithmetic),
    Compare(Comparison),
    And,
    Or,
    Not,
    IsNull,
    Case,
    Cast,
    Call(Box<call::Call>),
}

impl Node {
    fn compile(expr: &Expr) -> Self {
        let step = match &expr.kind {
            ExprKind::Column(index) => Step::Column(*index),
            ExprKind::Literal(value) => Step::Literal(value.clone()),
            ExprKind::Arithmetic(op, ..) => Step::Arithmetic(*op),
            ExprKind::Compare(op, ..) => Step::Compare(*op),
            ExprKind::And(_) => Step::And,
            ExprKind::Or(_) => Step::Or,
            ExprKind::Not(_) => Step::Not,
            ExprKind::IsNull(_) => Step::IsNull,
            ExprKind::Case(..) => Step::Case,
            ExprKind::Cast(_) => Step::Cast,
            ExprKind::Call(function, _) => Step::Call(call::Call::new(function)),
        };
        Self {
            step,
            operands: expr.operands().into_iter().map(Self::compile).collect(),
            values: Vector::new(expr.data_type),
        }
    }

    fn data_type(&self) -> DataType {
        self.values.data_type
    }

    fn run(&mut self, rows: &impl Rows, picks: &[u32]) {
        for operand in &mut self.operands {
            operand.run(rows, picks);
        }
        let out = &mut self.values;
        out.resize(picks.len());
        match (&mut self.step, &mut self.operands[..]) {
            (Step::Column(column), _) => out.gather(rows, picks, *column),
            (Step::Literal(value), _) => out.fill(value),
            (Step::Arithmetic(op), [a, b]) => {
                arithmetic::compute(*op, &mut a.values, &mut b.values, out);
            }
            (Step::Compare(op), [a, b]) => logic::compare(*op, &mut a.values, &mut b.values, out),
            (Step::And, all) => logic::connect(false, all, out),
            (Step::Or, all) => logic::connect(true, all, out),
            (Step::Not, [a]) => logic::not(&a.values, out),
            (Step::IsNull, [a]) => logic::is_null(&a.values, out),
            (Step::Case, all) => logic::case(all, out),
            (Step::Cast, [a]) => cast::cast(&mut a.values, out),
            (Step::Call(call), all) => call.run(all, out),
            _ => unreachable!("a step has the operands of its expression"),
        }
    }
}
