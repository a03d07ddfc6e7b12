//! Subqueries in expressions. Each becomes a join that adds a column and keeps every row once.

mod correlation;
mod join;

use sqlparser::ast::{self, Query, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{Comparison, DataType, Expr, ExprKind};

use super::derived::Derived;
use super::mismatch::{case, compare};
use super::scope::Scope;
use crate::error::{QueryError, Result};
use crate::relation::Relation;
use crate::typing::{is_null, null, predicate, truth};
pub use correlation::Correlation;

#[derive(Clone)]
pub struct Subquery {
    /// What its conditions read, and then its value if that is not among them.
    rows: Relation,
    /// What they read of the row that it is asked about.
    pub operands: Vec<Expr>,
    /// Over the fields of `rows`, and then the operands.
    conditions: Vec<Expr>,
    answer: Answer,
    /// Whether it is asked about each group, if there are groups, or else about each row.
    pub is_after_grouping: bool,
    span: Span,
}

#[derive(Clone)]
enum Answer {
    /// Whether any row meets the conditions.
    Exists,
    /// The last field of the only row that does, or else this constant.
    Value { is_single: bool, otherwise: Expr },
}

/// What `IN` gives when only a NULL might have been equal.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    IsNull,
    /// This does for a conjunct of `WHERE`, and spares a join.
    IsFalse,
}

impl Scope<'_> {
    pub fn exists(&mut self, query: &Query) -> Result<Expr> {
        let (mut subquery, correlation) = self.subquery(query)?;
        if correlation.is_single() {
            return Ok(truth(true));
        }
        subquery.rows.fields.truncate(correlation.inner.len());
        subquery.conditions = correlation.conditions(subquery.rows.fields.len());
        self.derive_subquery(subquery, DataType::Boolean)
    }

    pub fn scalar_subquery(&mut self, query: &Query) -> Result<Expr> {
        let (mut subquery, correlation) = self.subquery_of_one_column(query)?;
        if !correlation.is_by_equality() {
            let what = "a subquery for one value that is matched by more than equalities";
            return Err(QueryError::unsupported(subquery.span, what, "write a join, or ASOF JOIN"));
        }
        let data_type = subquery.value().data_type;
        let otherwise = correlation.value_of_no_rows().unwrap_or_else(null);
        subquery.answer = Answer::Value { is_single: correlation.is_single(), otherwise };
        self.derive_subquery(subquery, data_type)
    }

    pub fn in_subquery(
        &mut self,
        value: &ast::Expr,
        query: &Query,
        unknown: Unknown,
    ) -> Result<Expr> {
        let value = self.expr(value)?;
        let (mut subquery, correlation) = self.subquery_of_one_column(query)?;
        if correlation.is_single() && correlation.reads_outer() {
            let what = "IN with a subquery that gives one row";
            return Err(QueryError::unsupported(subquery.span, what, "compare with = instead"));
        }
        let sought = subquery.rows.fields.len() + subquery.operands.len();
        let sought = Expr::column(sought, value.data_type);
        subquery.operands.push(value);
        let rows = subquery.rows.copy(self.budget, subquery.span)?;
        let mut doubt = Subquery { rows, ..subquery.clone() };
        subquery.conditions.push(compare(Comparison::Equal, sought.clone(), subquery.value())?);
        let found = self.derive_subquery(subquery, DataType::Boolean)?;
        if unknown == Unknown::IsFalse {
            return Ok(found);
        }
        let last = doubt.rows.fields.last_mut().expect("it has one column");
        last.expr = is_null(last.expr.clone());
        doubt.conditions.push(predicate(ExprKind::Or(vec![doubt.value(), is_null(sought)])));
        let doubt = self.derive_subquery(doubt, DataType::Boolean)?;
        case(vec![(found, truth(true)), (doubt, null())], truth(false))
    }

    fn subquery_of_one_column(&mut self, query: &Query) -> Result<(Subquery, Correlation)> {
        let (subquery, correlation) = self.subquery(query)?;
        match subquery.rows.fields.len() - correlation.inner.len() {
            1 => Ok((subquery, correlation)),
            width => {
                let message = format!("the subquery gives {width} columns");
                Err(QueryError::new(subquery.span, message).help("select one"))
            }
        }
    }

    fn subquery(&mut self, query: &Query) -> Result<(Subquery, Correlation)> {
        let span = super::query::start(query).unwrap_or_else(|| query.span());
        let Some(binder) = self.binder else {
            let place = self.forbids_calls.unwrap_or("this place");
            return Err(QueryError::new(span, format!("a subquery cannot be used in {place}"))
                .help("use it in WHERE, SELECT or HAVING, if need be those of a view"));
        };
        let mut correlation = Correlation::new(self.fields);
        let rows = binder.query_within(query, span, Some(&mut correlation))?;
        let conditions = correlation.conditions(rows.fields.len());
        let operands = correlation.operands();
        let (answer, is_after_grouping) = (Answer::Exists, self.forbids_calls.is_none());
        Ok((Subquery { rows, operands, conditions, answer, is_after_grouping, span }, correlation))
    }

    fn derive_subquery(&mut self, subquery: Subquery, data_type: DataType) -> Result<Expr> {
        if subquery.operands.iter().any(|it| self.reads(it, |it| matches!(it, Derived::Over(_)))) {
            return Err(QueryError::new(subquery.span, "subqueries come before OVER is computed")
                .help("select the OVER call in a view, and test it outside"));
        }
        self.derive(Derived::Subquery(subquery.into()), data_type)
    }
}

impl Subquery {
    fn value(&self) -> Expr {
        self.rows.column(self.rows.fields.len() - 1)
    }
}
