//! The tree between syntax and plan.
//!
//! A [`Relation`] is a source, then a filter, then a map. The filter and the map are both written
//! over the columns of the source, so stacked views merge as they are bound.

mod extent;
mod source;
mod stateful;

use sqlparser::tokenizer::Span;
use symbiote_model::{Column, Expr, Schema};

pub use extent::is_endless;
pub use source::{Band, Grouped, Join, Order, Over, Pairing, Source, Windowed, Windowing};
pub use stateful::{Stateful, Step};

use crate::error::Result;
use crate::limits::{self, Budget};
use crate::wording::abridge;

/// The columns that a window function adds.
pub const WINDOW_COLUMNS: [&str; 2] = ["window_start", "window_end"];
/// The name of a window's last instant, which is computed from its end.
pub const WINDOW_TIME: &str = "window_time";

#[derive(Clone)]
pub struct Relation {
    pub source: Source,
    /// Conjuncts over the source's columns.
    pub filter: Vec<Expr>,
    pub fields: Vec<Field>,
    /// Where the source is written.
    pub span: Span,
}

/// A column of a relation.
#[derive(Clone)]
pub struct Field {
    /// The table or alias by which it is reached.
    pub qualifier: Option<String>,
    pub name: String,
    /// Its value, over the source's columns.
    pub expr: Expr,
    pub reach: Reach,
}

/// How a query can reach a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Anyhow,
    /// Only through its qualifier, because `USING` has put a merged column in its place.
    Qualified,
    /// Only by its name: `*` leaves it out.
    Named,
}

impl Field {
    pub fn new(name: impl Into<String>, expr: Expr) -> Self {
        Self { qualifier: None, name: name.into(), expr, reach: Reach::Anyhow }
    }

    /// A field of the same name that reads a column of a new source.
    pub fn at(&self, column: usize) -> Self {
        Self {
            qualifier: self.qualifier.clone(),
            name: self.name.clone(),
            expr: Expr::column(column, self.expr.data_type),
            reach: self.reach,
        }
    }

    pub fn in_star(&self) -> bool {
        self.reach == Reach::Anyhow
    }

    /// The name with its qualifier, as in `a.speed`.
    pub fn path(&self) -> String {
        match &self.qualifier {
            Some(qualifier) => format!("{qualifier}.{}", self.name),
            None => self.name.clone(),
        }
    }
}

/// Fields that pass these on unchanged, as the columns of a source that reads them.
pub fn pass_through<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Vec<Field> {
    let fields = fields.into_iter().enumerate();
    fields.map(|(column, field)| field.at(column)).collect()
}

impl Relation {
    pub fn new(source: Source, fields: Vec<Field>, span: Span) -> Result<Self> {
        if source.operators() > limits::OPERATORS {
            let what = "the query, with its views written out,";
            return Err(limits::too_large(span, what, limits::OPERATORS, "operators"));
        }
        check_width(fields.len(), span)?;
        Ok(Self { source, filter: Vec::new(), fields, span })
    }

    /// Puts all its fields under one table name.
    pub fn qualify(&mut self, table: &str) {
        self.fields.retain(|field| field.reach != Reach::Qualified);
        for field in &mut self.fields {
            field.qualifier = Some(table.into());
        }
    }

    /// A name for an expression over the fields, by which a plan can be read.
    pub fn describe(&self, expr: &Expr) -> String {
        if let Some(column) = expr.as_column() {
            return self.fields[column].name.clone();
        }
        let columns =
            self.fields.iter().map(|field| Column::new(&field.name, field.expr.data_type));
        abridge(expr.display(&Schema::new(columns)).to_string(), limits::NAME_BYTES)
    }

    /// A copy, for one more use of a view.
    pub fn copy(&self, budget: &Budget, span: Span) -> Result<Self> {
        budget.spend(self.terms(), span)?;
        Ok(self.clone())
    }

    fn terms(&self) -> usize {
        let conditions = match &self.source {
            Source::Join(join) => join.conditions.as_slice(),
            _ => &[],
        };
        let fields = self.fields.iter().map(|field| &field.expr);
        let own = fields.chain(&self.filter).chain(conditions).map(limits::terms);
        own.chain(self.source.inputs().iter().map(Self::terms)).sum()
    }

    /// Rewrites an expression over the fields as one over the source's columns.
    pub fn inline(&self, mut expr: Expr, budget: &Budget) -> Result<Expr> {
        self.replace_columns(&mut expr, budget)?;
        limits::check_expression(&expr, self.span)?;
        Ok(expr)
    }

    fn replace_columns(&self, expr: &mut Expr, budget: &Budget) -> Result<()> {
        if let Some(column) = expr.as_column() {
            *expr = budget.copy(&self.fields[column].expr, self.span)?;
            return Ok(());
        }
        let mut operands = expr.operands_mut().into_iter();
        operands.try_for_each(|operand| self.replace_columns(operand, budget))
    }

    /// Adds a conjunct that is written over the fields.
    pub fn restrict(&mut self, conjunct: Expr, budget: &Budget) -> Result<()> {
        self.filter.push(self.inline(conjunct, budget)?);
        Ok(())
    }

    /// The index of a field that holds an expression over the fields, which is added if need be.
    pub fn compute(&mut self, expr: &Expr, budget: &Budget) -> Result<usize> {
        let value = self.inline(budget.copy(expr, self.span)?, budget)?;
        Ok(self.provide(Field::new(self.describe(expr), value)))
    }

    /// The value of a field, as an expression over the fields.
    pub fn column(&self, field: usize) -> Expr {
        Expr::column(field, self.fields[field].expr.data_type)
    }

    /// The index of a field with this one's value, which is added if there is none.
    pub fn provide(&mut self, field: Field) -> usize {
        find_or_add(&mut self.fields, field, |a, b| a.expr == b.expr)
    }
}

pub fn check_width(columns: usize, span: Span) -> Result<()> {
    if columns > limits::COLUMNS {
        return Err(limits::too_large(span, "the row", limits::COLUMNS, "columns"));
    }
    Ok(())
}

/// The index of an item's like in a list, at whose end it is added if there is none.
pub fn find_or_add<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    list.iter().position(|known| is_same(known, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
