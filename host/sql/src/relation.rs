//! The tree between syntax and plan.
//!
//! A [`Relation`] is a source, then a filter, then a map. The filter and the map are both written
//! over the columns of the source, so stacked views merge as they are bound.

use std::sync::Arc;

use sqlparser::tokenizer::Span;
use symbiote_model::plan::Call;
use symbiote_model::{Column, Expr, Interval, Schema, Table, Window};

use crate::error::Result;
use crate::limits::{self, Budget};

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

/// An operator. Its indices are those of its inputs' fields.
#[derive(Clone)]
pub enum Source {
    Scan {
        table: Arc<Table>,
        slack: usize,
    },
    Union(Box<[Relation; 2]>),
    Sort {
        input: Box<Relation>,
        key: usize,
        slack: usize,
    },
    /// The input's columns, then `window_start` and `window_end`.
    Windows(Box<Windowed>),
    /// `window_start`, `window_end`, the keys, then the calls.
    Aggregate {
        windowed: Box<Windowed>,
        keys: Vec<usize>,
        calls: Vec<(Call, Column)>,
    },
    /// The left input's columns, then the right's.
    Join(Box<Join>),
}

/// A relation, and the windows that its rows fall in.
#[derive(Clone)]
pub struct Windowed {
    pub input: Relation,
    pub time: usize,
    pub window: Window,
}

#[derive(Clone)]
pub struct Join {
    pub inputs: [Relation; 2],
    pub outer: [bool; 2],
    /// At first the whole of `ON`. Optimizing moves keys, bounds and one-sided conditions out.
    pub conditions: Vec<Expr>,
    /// Values that must be equal, each over the columns of its input's source.
    pub keys: Vec<[Field; 2]>,
    pub band: Band,
}

/// A join's time bounds: `lower <= right time - left time <= upper`.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub time: [usize; 2],
    pub lower: Interval,
    pub upper: Interval,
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
        limits::abridge(expr.display(&Schema::new(columns)).to_string(), limits::NAME_BYTES)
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

    /// The index of a field with this one's value, which is added if there is none.
    pub fn provide(&mut self, field: Field) -> usize {
        let found = self.fields.iter().position(|own| own.expr == field.expr);
        found.unwrap_or_else(|| {
            self.fields.push(field);
            self.fields.len() - 1
        })
    }
}

pub fn check_width(columns: usize, span: Span) -> Result<()> {
    if columns > limits::COLUMNS {
        return Err(limits::too_large(span, "the row", limits::COLUMNS, "columns"));
    }
    Ok(())
}

impl Source {
    pub fn inputs(&self) -> &[Relation] {
        match self {
            Self::Scan { .. } => &[],
            Self::Union(inputs) => inputs.as_slice(),
            Self::Join(join) => &join.inputs,
            Self::Sort { input, .. } => std::slice::from_ref(input),
            Self::Windows(windowed) | Self::Aggregate { windowed, .. } => {
                std::slice::from_ref(&windowed.input)
            }
        }
    }

    fn operators(&self) -> usize {
        let below = self.inputs().iter().map(|input| input.source.operators());
        1 + below.sum::<usize>()
    }
}

impl Join {
    /// The side that a column of the result comes from, and its index there.
    pub fn locate(&self, column: usize) -> (usize, usize) {
        match column.checked_sub(self.inputs[0].fields.len()) {
            None => (0, column),
            Some(column) => (1, column),
        }
    }

    /// Whether an expression reads no column of the other side.
    pub fn reads_only(&self, side: usize, expr: &Expr) -> bool {
        expr.columns().into_iter().all(|column| self.locate(column).0 == side)
    }

    /// Rewrites an expression that reads one side as one over that side's fields.
    pub fn localize(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, data_type| Expr::column(self.locate(column).1, data_type))
    }

    /// Whether a side's columns can be NULL for want of a match.
    pub fn pads(&self, side: usize) -> bool {
        self.outer[1 - side]
    }
}
