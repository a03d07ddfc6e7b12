//! The logical plan: what a query computes, wherever it runs.
//!
//! The planner gives plans in a normal form, on which placement relies:
//!
//! - A table is scanned once. Only its scan, slack sort, watermark and shed may have several
//!   readers, so the rest is a tree for each statement.
//! - Between any other two nodes stand at most one filter and then at most one map.
//! - A stream's watermark is that of the time column which its reader waits on.

mod aggregate;
mod block;
mod changes;
mod exchange;
mod fusion;
mod join;
mod order;
mod shed;

use std::sync::Arc;

pub use aggregate::{Aggregate, Call, Fraction, Pick, Sessions, Spread, Totals};
pub use block::Block;
pub use changes::{Changes, Deadband};
pub use exchange::{Exchange, Route, Stripes};
pub use fusion::{Fuse, Latest, Port, Tagged};
pub use join::{AsOf, Join, Lookup, Nearest};
pub use order::{BoundedSort, Frame, Keep, Measure, Order, Over, SortKey};
pub use shed::{Cut, Shed};

use crate::{Expr, Interval, Schema, Table, Timing, Window};

/// A query. Every node comes after its inputs, and the last gives the result, unless it is an
/// [`Op::Write`].
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// What it asks of the wall clock.
    pub timing: Timing,
}

impl Plan {
    /// The tables that it reads, in the order of their scans.
    pub fn scanned(&self) -> impl Iterator<Item = &Arc<Table>> + Clone {
        self.nodes.iter().filter_map(|node| match &node.op {
            Op::Scan(table) => Some(table),
            _ => None,
        })
    }

    /// The tables of its `INSERT INTO` statements.
    pub fn written(&self) -> impl Iterator<Item = &Arc<Table>> + Clone {
        self.nodes.iter().filter_map(|node| match &node.op {
            Op::Write(table) => Some(table),
            _ => None,
        })
    }

    /// The columns of its result, unless it only inserts.
    pub fn result(&self) -> Option<&Schema> {
        self.nodes.last().filter(|node| !matches!(node.op, Op::Write(_))).map(|node| &node.schema)
    }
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
    /// Pairs rows with those of a table.
    Lookup(Lookup),
    /// Pairs each row with the nearest in time of another input.
    AsOf(AsOf),
    /// Sums up each key in each window.
    Aggregate(Aggregate),
    /// Sums up each key over an input that ends.
    Totals(Totals),
    /// Finds the runs of each key's rows that have no long gap.
    Sessions(Sessions),
    /// Sorts.
    Order(Order),
    /// Adds to each row what its neighbours sum up to.
    Over(Over),
    /// Passes only the rows that differ from the last of their key.
    Changes(Changes),
    /// Combines a waiting row of each of several inputs.
    Fuse(Fuse),
    /// Combines the latest value of each of several inputs.
    Latest(Latest),
    /// Runs the embedding program's code on each row.
    Block(Block),
    /// Drops rows when the query cannot keep its deadline.
    Shed(Shed),
    /// Passes on some of the first rows, and then ends, whether or not its input has.
    Limit {
        /// The rows to pass over.
        skip: u64,
        /// The rows to give after those.
        take: u64,
    },
    /// Moves the watermark, so that it speaks for another time of the same rows.
    Shift(Interval),
    /// Moves rows between the workers of a cluster. Only a divided plan has these.
    Exchange(Exchange),
    /// Gives what this [`Op::Aggregate`] or [`Op::Totals`] would, and holds the same state, but
    /// from the partials that each worker has made of its rows. Only a divided plan has these.
    Combine(Box<Node>),
    /// `INSERT INTO`: writes its input, which has the table's columns, and gives nothing.
    Write(Arc<Table>),
}
