//! A case: tables with their rows, and a query over them as a tree.

use crate::value::{Type, Value};

#[derive(Clone)]
pub struct Case {
    pub tables: Vec<Table>,
    pub query: Relation,
}

/// A stream. Its event time is column 0.
#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
    pub delay: i128,
    pub slack: usize,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub of: Type,
    pub role: Role,
}

/// What a column is good for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    EventTime,
    /// One of the keys that all tables share, by number.
    Key(usize),
    Measure,
    Computed,
    WindowEnd,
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
    Aggregate(Aggregate),
}

/// Gives the left columns, then the right. Its expressions number them so.
#[derive(Clone)]
pub struct Join {
    pub keeps_left: bool,
    pub keeps_right: bool,
    pub left_time: usize,
    pub right_time: usize,
    /// The bounds on the right time less the left.
    pub low: i128,
    pub high: i128,
    /// Whether the bounds themselves are left out.
    pub strict: bool,
    pub conjuncts: Vec<Expr>,
}

/// Gives `window_start`, `window_end`, `window_time`, the keys, then the calls.
#[derive(Clone)]
pub struct Aggregate {
    pub time: usize,
    pub slide: i128,
    pub size: i128,
    pub keys: Vec<usize>,
    pub calls: Vec<Call>,
    /// Conjuncts over the columns that it gives.
    pub having: Vec<Expr>,
}

#[derive(Clone)]
pub struct Call {
    pub function: Function,
    /// None for `COUNT(*)`.
    pub argument: Option<Expr>,
    pub gives: Type,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Min,
    Max,
    Avg,
}

#[derive(Clone)]
pub enum Expr {
    Column(usize),
    Literal(Value),
    Arithmetic(Box<Expr>, Arithmetic, Box<Expr>),
    Cast(Box<Expr>, Type),
    Case { when: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr>, gives: Type },
    Compare(Box<Expr>, Comparison, Box<Expr>),
    Between(Box<Expr>, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Value>),
    IsNull(Box<Expr>),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// What the contract says of the order of a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Any,
    Fixed,
    /// This column, a window's end, never falls.
    Rising(usize),
}

impl Relation {
    /// It and everything below it, each after its inputs.
    pub fn walk(&self) -> Vec<&Self> {
        self.inputs.iter().flat_map(Self::walk).chain([self]).collect()
    }

    pub fn waits_on_time(&self) -> bool {
        let waits = |at: &Self| matches!(at.operator, Operator::Join(_) | Operator::Aggregate(_));
        self.walk().into_iter().any(waits)
    }

    pub fn reads(&self, table: usize) -> bool {
        self.walk().iter().any(|at| matches!(at.operator, Operator::Scan(read) if read == table))
    }

    pub fn order(&self) -> Order {
        match self.operator {
            Operator::Bsort { .. } => Order::Fixed,
            Operator::Aggregate(_) => Order::Rising(1),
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

impl Expr {
    pub fn compare(self, how: Comparison, other: Self) -> Self {
        Self::Compare(self.into(), how, other.into())
    }

    pub fn arithmetic(self, how: Arithmetic, other: Self) -> Self {
        Self::Arithmetic(self.into(), how, other.into())
    }
}
