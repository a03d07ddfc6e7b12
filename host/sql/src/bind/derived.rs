//! Values that come from other rows: aggregates, `OVER` calls and subqueries.
//!
//! Binding an expression records each, and puts a stand-in column in its place. The operators that
//! compute them are then added to the relation, and the stand-ins give way to real columns.

use sqlparser::tokenizer::Span;
use symbiote_model::{DataType, Expr};

use super::aggregate::AggregateCall;
use super::over::OverCall;
use super::scope::Scope;
use super::subquery::Subquery;
use crate::error::Result;
use crate::limits::Budget;
use crate::relation::{Relation, check_width, find_or_add};

/// The first stand-in. No relation has as many fields.
const FIRST: usize = 1 << 20;

pub enum Derived {
    Aggregate(AggregateCall),
    Over(OverCall),
    Subquery(Box<Subquery>),
}

/// The index among the derived values that a column stands for, if it is a stand-in.
pub fn stands_for(column: usize) -> Option<usize> {
    column.checked_sub(FIRST)
}

/// Whether an expression reads any stand-in.
pub fn is_derived(expr: &Expr) -> bool {
    expr.columns().into_iter().any(|column| stands_for(column).is_some())
}

impl Derived {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Aggregate(a), Self::Aggregate(b)) => {
                a.call == b.call && a.result.data_type == b.result.data_type
            }
            (Self::Over(a), Self::Over(b)) => a.is_same(b),
            _ => false,
        }
    }

    /// What it reads of the rows that grouping leaves.
    pub fn operands_after_grouping(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Over(call) => call.operands_mut(),
            Self::Subquery(it) if it.is_after_grouping => it.operands.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Scope<'_> {
    /// Records a value, and gives its stand-in.
    pub fn derive(&mut self, value: Derived, data_type: DataType) -> Result<Expr> {
        let index = find_or_add(&mut self.derived, value, Derived::is_same);
        check_width(self.derived.len(), Span::empty())?;
        Ok(Expr::column(FIRST + index, data_type))
    }

    /// Whether an expression reads a derived value of some kind.
    pub fn reads(&self, expr: &Expr, is_kind: fn(&Derived) -> bool) -> bool {
        expr.columns().into_iter().filter_map(stands_for).any(|at| is_kind(&self.derived[at]))
    }
}

/// A relation on its way through the clauses of a `SELECT`. It only ever gains fields.
pub struct Stage<'a> {
    pub relation: Relation,
    /// Each derived value that has been computed, over the fields.
    pub values: Vec<Option<Expr>>,
    pub budget: &'a Budget,
}

impl<'a> Stage<'a> {
    pub fn new(relation: Relation, derived: &[Derived], budget: &'a Budget) -> Self {
        Self { relation, values: vec![None; derived.len()], budget }
    }

    /// An expression without its stand-ins, all of which have been computed.
    pub fn resolve(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, data_type| match stands_for(column) {
            Some(index) => self.values[index].clone().expect("clauses take effect in order"),
            None => Expr::column(column, data_type),
        })
    }

    pub fn restrict(&mut self, condition: &Expr) -> Result<()> {
        self.relation.restrict(self.resolve(condition), self.budget)
    }

    /// The field that holds a value, which is added if there is none.
    pub fn compute(&mut self, expr: &Expr) -> Result<usize> {
        self.relation.compute(&self.resolve(expr), self.budget)
    }

    /// Joins the subqueries that come after grouping, or else the others.
    pub fn join_subqueries(mut self, derived: &[Derived], after_grouping: bool) -> Result<Self> {
        for (index, derived) in derived.iter().enumerate() {
            if let Derived::Subquery(subquery) = derived
                && subquery.is_after_grouping == after_grouping
            {
                let operands: Vec<_> =
                    subquery.operands.iter().map(|it| self.resolve(it)).collect();
                let value;
                (self.relation, value) = subquery.join(self.relation, &operands, self.budget)?;
                self.values[index] = Some(value);
            }
        }
        Ok(self)
    }
}
