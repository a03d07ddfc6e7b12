//! A case: tables with their rows, and a query over them as a tree.

mod aggregate;
mod expr;
mod join;
mod order;

use crate::value::{Type, Value};
pub use aggregate::{Aggregate, Call, Function, Shape, Windows};
pub use expr::{Arithmetic, Comparison, Expr};
pub use join::{Join, Pairing, Question, Subquery};
pub use order::{Frame, OrderBy, Over, OverCall, SortKey, Unit, follows_time};

#[derive(Clone)]
pub struct Case {
    pub tables: Vec<Table>,
    pub query: Relation,
}

/// Column 0 is a time: the event time, if there is a watermark.
#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The rows of each file. A glob reads them if there are several.
    pub files: Vec<Vec<Vec<Value>>>,
    /// None if there is no watermark.
    pub delay: Option<i128>,
    pub slack: usize,
    /// Whether it has a `'timezone'`.
    pub is_local: bool,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub of: Type,
    pub role: Role,
}

/// What a column is good for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// That of a table.
    EventTime,
    WindowTime,
    WindowStart,
    WindowEnd,
    /// One of the keys that all tables share, by number.
    Key(usize),
    Measure,
    Computed,
}

#[derive(Clone)]
pub struct Relation {
    pub operator: Operator,
    pub inputs: Vec<Relation>,
    pub columns: Vec<Column>,
}

#[derive(Clone)]
pub enum Operator {
    /// Reads the table with this index.
    Scan(usize),
    /// Keeps the rows that pass every conjunct.
    Filter(Vec<Expr>),
    Map(Vec<Expr>),
    Union,
    Bsort {
        column: usize,
        held: usize,
    },
    Join(Join),
    Subquery(Subquery),
    /// Gives each row once for each of its windows, with the window's start, end and time.
    Windows(Windows),
    Aggregate(Aggregate),
    Distinct,
    Over(Over),
    OrderBy(OrderBy),
}

/// What the contract says of the order of a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Any,
    Fixed,
    /// This column, a window's end, never falls.
    Rising(usize),
}

impl Column {
    pub fn is_event_time(self) -> bool {
        self.role == Role::EventTime || self.is_window_edge()
    }

    pub fn is_window_edge(self) -> bool {
        matches!(self.role, Role::WindowStart | Role::WindowEnd | Role::WindowTime)
    }

    /// The same column, once no watermark speaks for it.
    pub fn timeless(self) -> Self {
        if self.is_event_time() { Self { role: Role::Measure, ..self } } else { self }
    }
}

impl Relation {
    /// It and everything below it, each after its inputs.
    pub fn walk(&self) -> Vec<&Self> {
        self.inputs.iter().flat_map(Self::walk).chain([self]).collect()
    }

    pub fn has(&self, suits: impl Fn(&Operator) -> bool) -> bool {
        self.walk().iter().any(|at| suits(&at.operator))
    }

    pub fn reads(&self, table: usize) -> bool {
        self.has(|operator| matches!(operator, Operator::Scan(read) if *read == table))
    }

    /// Whether it only filters, maps and unites tables.
    pub fn is_plain(&self) -> bool {
        use Operator::{Filter, Map, Scan, Union};
        !self.has(|operator| !matches!(operator, Scan(_) | Filter(_) | Map(_) | Union))
    }

    pub fn waits_on_time(&self) -> bool {
        let is_time =
            |side: usize, column: usize| self.inputs[side].columns[column].is_event_time();
        let waits = match &self.operator {
            Operator::Join(Join { pairing, .. }) | Operator::Subquery(Subquery { pairing, .. }) => {
                match *pairing {
                    Pairing::Any => false,
                    Pairing::Within { .. } => true,
                    Pairing::AsOf { times: [a, b], .. } => is_time(0, a) || is_time(1, b),
                }
            }
            Operator::Windows(windows) => matches!(windows.shape, Shape::Sessions { .. }),
            Operator::Aggregate(by) => {
                let is_edge = |&key: &usize| self.inputs[0].columns[key].is_window_edge();
                by.windows.is_some() || by.keys.iter().any(is_edge)
            }
            Operator::Over(over) => over.waits_on_time(&self.inputs[0].columns),
            _ => false,
        };
        waits || self.inputs.iter().any(Self::waits_on_time)
    }

    pub fn order(&self) -> Order {
        match self.operator {
            Operator::Bsort { .. } | Operator::OrderBy(_) => Order::Fixed,
            Operator::Aggregate(Aggregate { windows: Some(_), .. }) => Order::Rising(1),
            Operator::Filter(_) => self.inputs[0].order(),
            Operator::Map(_) => match self.inputs[0].order() {
                Order::Rising(_) => {
                    let end = self.columns.iter().position(|c| c.role == Role::WindowEnd);
                    end.map_or(Order::Any, Order::Rising)
                }
                order => order,
            },
            _ => Order::Any,
        }
    }
}

impl Operator {
    /// The aggregate calls that it makes.
    pub fn calls(&self) -> Vec<&Call> {
        match self {
            Self::Aggregate(by) => by.calls.iter().collect(),
            Self::Subquery(Subquery { question: Question::Scalar(call), .. }) => vec![call],
            Self::Over(over) => over.calls.iter().filter_map(OverCall::aggregate).collect(),
            _ => Vec::new(),
        }
    }
}
