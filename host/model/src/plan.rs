//! The logical plan: what a query computes, wherever it runs.
//!
//! The planner gives plans in a normal form, on which placement relies:
//!
//! - A table is scanned once. Only the last node of its scan, slack sort and watermark may have
//!   several readers, so the rest is a tree.
//! - Between any other two nodes stand at most one filter and then at most one map.
//! - A stream's watermark is that of the time column which its reader waits on.

use std::sync::Arc;

use crate::{Expr, Interval, Schema, Table, Watermark, Window};

/// A query. Every node comes after its inputs, and the last gives the result, unless it is an
/// [`Op::Write`].
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The nodes.
    pub nodes: Vec<Node>,
}

/// One operator of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// What it reads.
    pub inputs: Vec<Input>,
    /// The columns that it gives.
    pub schema: Schema,
}

/// An edge of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The index of the node that is read.
    pub node: usize,
    /// The columns of that node.
    pub schema: Schema,
}

/// What a node does.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Reads a table, as [`Table::scan_schema`]. Its only watermark is the end.
    Scan(Arc<Table>),
    /// Gives a scan its watermarks, and drops its late rows. Only a query that waits on time has
    /// these. The `'slack'` option puts a [`Op::BoundedSort`] between the two.
    Watermark(Arc<Table>),
    /// Keeps the rows for which every conjunct is true. A row that any rejects raises no error.
    Filter(Vec<Expr>),
    /// Computes one expression for each column of the result.
    Map(Vec<Expr>),
    /// The rows of two inputs that have the same column types.
    Union,
    /// Holds some rows, and releases the least as each new one arrives.
    BoundedSort(BoundedSort),
    /// Repeats a row for each window that holds it, with `window_start` and `window_end` added.
    /// It serves a window function that no `GROUP BY` follows.
    Windows {
        /// The event-time column.
        time: usize,
        /// The windows.
        window: Window,
    },
    /// Pairs rows of two inputs that are close in time.
    Join(Join),
    /// Sums up each key in each window.
    Aggregate(Aggregate),
    /// `INSERT INTO`: writes its input, which has the table's columns, and gives nothing.
    Write(Arc<Table>),
}

/// `BSORT`. Each arrival releases the least of `slack + 1` rows, the earliest of equals first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundedSort {
    /// The column to sort by. NULL is least.
    pub key: usize,
    /// Rows held.
    pub slack: usize,
    /// The event-time column, if the input has watermarks. They are held at its least held value.
    pub time: Option<usize>,
}

/// An interval join. It gives the columns of the left input, then those of the right.
///
/// Arrays of two are indexed by input: left, then right.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    /// Whether a row of each side that has no match is given once, beside NULLs.
    pub outer: [bool; 2],
    /// Pairs of columns, of one [`Storage`](crate::Storage) and scale, that must be equal.
    pub keys: Vec<[usize; 2]>,
    /// The event-time columns.
    pub time: [usize; 2],
    /// The least that the right time less the left time may be, inclusive.
    pub lower: Interval,
    /// The most that it may be, inclusive.
    pub upper: Interval,
    /// Further conjuncts, over the columns of the result, with the rules of [`Op::Filter`].
    pub conditions: Vec<Expr>,
    /// What to add to each input's watermark for the time that the join's reader waits on:
    /// `[0, -upper]` for the left time, and `[lower, 0]` for the right.
    pub watermark_shift: [Interval; 2],
}

impl Join {
    /// The watermark of the result.
    pub fn watermark(&self, inputs: [Watermark; 2]) -> Watermark {
        let [left, right] = self.watermark_shift;
        inputs[0].shifted(left).min(inputs[1].shifted(right))
    }

    /// For each side, the time below which its rows can match no row that is still to come.
    pub fn horizons(&self, [left, right]: [Watermark; 2]) -> [Watermark; 2] {
        [right.shifted(Interval(self.upper.0.saturating_neg())), left.shifted(self.lower)]
    }
}

/// A window aggregate. It gives `window_start`, `window_end`, the keys, then the calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// The event-time column.
    pub time: usize,
    /// The windows.
    pub window: Window,
    /// The columns to group by.
    pub keys: Vec<usize>,
    /// What to compute for each group.
    pub calls: Vec<Call>,
}

/// An aggregate function, and the column that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// `COUNT(*)`, a `BIGINT`.
    CountRows,
    /// `COUNT`, a `BIGINT`.
    Count(usize),
    /// `SUM`: a `BIGINT`, a `DECIMAL(38, s)` or a `DOUBLE`, as the column is.
    Sum(usize),
    /// `MIN`, of the column's type.
    Min(usize),
    /// `MAX`, of the column's type.
    Max(usize),
    /// `AVG`, a `DOUBLE`.
    Avg(usize),
}

impl Call {
    /// The column that it reads, unless it is `COUNT(*)`.
    pub fn column(self) -> Option<usize> {
        match self {
            Self::CountRows => None,
            Self::Count(column)
            | Self::Sum(column)
            | Self::Min(column)
            | Self::Max(column)
            | Self::Avg(column) => Some(column),
        }
    }
}
