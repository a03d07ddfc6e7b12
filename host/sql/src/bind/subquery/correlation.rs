//! `WHERE`, and those of its conditions by which a subquery reads the row that it is asked about.

use sqlparser::ast::{self, BinaryOperator, InTarget, Spanned};
use symbiote_model::plan::Call;
use symbiote_model::{Comparison, Expr, ExprKind, Value};

use super::Unknown;
use crate::bind::derived::{Derived, Stage, is_derived, stands_for};
use crate::bind::expr::unnest;
use crate::bind::scope::Scope;
use crate::bind::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::relation::{Field, Reach, Relation, find_or_add};
use crate::simplify::{conjuncts, simplify};
use crate::typing::{exact, predicate};

/// The first column that stands for a field of the outer row. No relation has as many.
const OUTER: usize = 1 << 16;

pub struct Correlation {
    outer: Vec<Field>,
    /// What the conditions read of the subquery's own rows, over the fields of its `FROM`.
    pub inner: Vec<Expr>,
    /// Over those values, and over the outer fields from [`OUTER`] on.
    conditions: Vec<Expr>,
    is_by_equality: bool,
    /// If the subquery is an aggregate of one row, its value when it has no rows to read.
    single: Option<Expr>,
}

impl Binder<'_> {
    /// Applies a `WHERE` clause, but for the conjuncts that read an outer row.
    pub(in crate::bind) fn restrict(
        &self,
        from: Relation,
        condition: &ast::Expr,
        correlation: Option<&mut Correlation>,
    ) -> Result<Relation> {
        let width = from.fields.len();
        let outer = correlation.iter().flat_map(|it| &it.outer).map(|it| behind(it, &from.fields));
        let fields: Vec<_> = from.fields.iter().cloned().chain(outer).collect();
        let mut scope = Scope { binder: Some(self), ..self.scope(&fields, "WHERE") };
        let bound = scope.filter(condition)?;
        let derived = scope.derived;
        let reads_outer = |it: &Expr| it.columns().range(width..fields.len()).next().is_some();
        let (correlated, own): (Vec<_>, Vec<_>) = match reads_outer(&bound) {
            true => conjuncts([bound]).into_iter().partition(reads_outer),
            false => (Vec::new(), vec![bound]),
        };
        let reaches_out = |it: &Derived| matches!(it, Derived::Subquery(it) if it.operands.iter().any(reads_outer));
        if correlated.iter().any(is_derived) || derived.iter().any(reaches_out) {
            let what = "a subquery in a condition that reads an outer row";
            return Err(QueryError::unsupported(condition.span(), what, "write it as a join"));
        }
        if let Some(correlation) = correlation {
            correlated.iter().for_each(|conjunct| correlation.add(conjunct, width));
        }
        let mut stage = Stage::new(from, &derived, self.budget).join_subqueries(&derived, false)?;
        own.iter().try_for_each(|conjunct| stage.restrict(conjunct))?;
        stage.relation.fields.truncate(width);
        Ok(stage.relation)
    }
}

impl Scope<'_> {
    /// A condition in which NULL is as good as false.
    fn filter(&mut self, condition: &ast::Expr) -> Result<Expr> {
        let (mut rest, mut bound) = (vec![condition], Vec::new());
        while let Some(next) = rest.pop() {
            match unnest(next) {
                ast::Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
                    rest.extend([&**right, &**left]);
                }
                ast::Expr::In {
                    expr, target: InTarget::Subquery(query), negated: false, ..
                } => {
                    let is_in = self.in_subquery(expr, query, Unknown::IsFalse);
                    bound.push(is_in.map_err(|error| error.or_else_at(|| expr.span()))?);
                }
                _ => bound.push(self.condition(next)?),
            }
        }
        Ok(if bound.len() == 1 { bound.remove(0) } else { predicate(ExprKind::And(bound)) })
    }
}

/// An outer field, which a name reaches only if none of the subquery's own answers to it.
fn behind(outer: &Field, own: &[Field]) -> Field {
    let mut field = outer.clone();
    if own.iter().any(|it| same_name(&it.name, &field.name)) {
        field.reach = Reach::Qualified;
        let is_taken = |table: &mut String| {
            own.iter().any(|it| it.qualifier.as_ref().is_some_and(|own| same_name(own, table)))
        };
        field.qualifier.take_if(is_taken);
    }
    field
}

impl Correlation {
    pub(super) fn new(outer: &[Field]) -> Self {
        let (inner, conditions) = (Vec::new(), Vec::new());
        Self { outer: outer.to_vec(), inner, conditions, is_by_equality: true, single: None }
    }

    /// Whether each condition equates a value of the subquery's with one of the outer row's.
    pub fn is_by_equality(&self) -> bool {
        self.is_by_equality
    }

    pub fn reads_outer(&self) -> bool {
        !self.conditions.is_empty()
    }

    pub fn is_single(&self) -> bool {
        self.single.is_some()
    }

    /// Notes that the subquery gives one row, which starts with this value of its aggregates.
    pub fn single_row(&mut self, value: &Expr, derived: &[Derived]) {
        let call = |column| match &derived[stands_for(column)?] {
            Derived::Aggregate(aggregate) => Some(&aggregate.call),
            _ => None,
        };
        let of_no_rows = |column, data_type| match call(column) {
            Some(Call::CountRows | Call::Count(_) | Call::CountDistinct(_)) => exact(0, data_type),
            _ => Expr::literal(Value::Null, data_type),
        };
        let is_known = value.columns().into_iter().all(|column| call(column).is_some());
        self.single = is_known.then(|| simplify(value.substitute(&of_no_rows)));
    }

    pub(super) fn value_of_no_rows(&self) -> Option<Expr> {
        self.single.clone()
    }

    /// Takes a conjunct over `width` fields of the subquery's, and then the outer ones.
    fn add(&mut self, conjunct: &Expr, width: usize) {
        let mut conjunct = conjunct.clone();
        let is_own = |it: &Expr| it.columns().last().is_some_and(|&last| last < width);
        let is_outer = |it: &Expr| it.columns().first().is_some_and(|&first| first >= width);
        let comparison = match &conjunct.kind {
            ExprKind::Compare(op, a, b) if is_own(a) && is_outer(b) || is_own(b) && is_outer(a) => {
                Some(*op)
            }
            _ => None,
        };
        let is_equality = comparison == Some(Comparison::Equal);
        self.is_by_equality &= is_equality;
        if comparison.is_none() {
            self.renumber(&mut conjunct, width);
        }
        for operand in conjunct.operands_mut().into_iter().filter(|_| comparison.is_some()) {
            // What can fail, as a time plus a length can, stays in the condition if it may.
            if is_own(operand) && (is_equality || !operand.can_fail()) {
                *operand = self.provide(operand);
            } else {
                self.renumber(operand, width);
            }
        }
        self.conditions.push(conjunct);
    }

    fn renumber(&mut self, expr: &mut Expr, width: usize) {
        match expr.as_column().map(|column| column.checked_sub(width)) {
            Some(Some(field)) => *expr = Expr::column(OUTER + field, expr.data_type),
            Some(None) => *expr = self.provide(expr),
            None => expr.operands_mut().into_iter().for_each(|it| self.renumber(it, width)),
        }
    }

    fn provide(&mut self, value: &Expr) -> Expr {
        Expr::column(find_or_add(&mut self.inner, value.clone(), Expr::eq), value.data_type)
    }

    fn outer_fields(&self) -> Vec<usize> {
        let read = self.conditions.iter().flat_map(Expr::columns);
        let fields = read.filter_map(|column| column.checked_sub(OUTER));
        fields.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The outer fields that the conditions read.
    pub(super) fn operands(&self) -> Vec<Expr> {
        let operand = |field: usize| Expr::column(field, self.outer[field].expr.data_type);
        self.outer_fields().into_iter().map(operand).collect()
    }

    /// The conditions, with the operands as the columns from `first` on.
    pub(super) fn conditions(&self, first: usize) -> Vec<Expr> {
        let fields = self.outer_fields();
        let place = |column: usize, data_type| match column.checked_sub(OUTER) {
            Some(field) => {
                Expr::column(first + fields.partition_point(|&it| it < field), data_type)
            }
            None => Expr::column(column, data_type),
        };
        self.conditions.iter().map(|condition| condition.substitute(&place)).collect()
    }
}
