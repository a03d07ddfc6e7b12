//! The parts of a query whose code is the embedding program's.

use std::sync::Arc;

use symbiote_connect::{LiveSource, Sink};
use symbiote_model::plan::{Block, Node};
use symbiote_model::{Error, Operator, Result, Stored, Table};

/// Finds a program's sources, sinks and blocks by their names.
pub trait Natives {
    /// Opens the source of a table, after a bookmark if there is one.
    fn source(&self, table: &Arc<Table>, bookmark: Option<&Stored>) -> Result<Box<dyn LiveSource>>;

    /// Opens the sink of a table.
    fn sink(&self, table: &Arc<Table>) -> Result<Box<dyn Sink>>;

    /// Makes a new block for one node of a plan.
    fn block(&self, block: &Block, node: &Node) -> Result<Native>;
}

/// A block, and where it runs.
pub enum Native {
    /// On the query's own thread.
    Inline(Box<dyn Operator>),
    /// On a thread of its own. It is given no watermarks, and holds no rows back.
    Aside(Box<dyn Operator>),
}

pub fn required<'a>(natives: Option<&'a dyn Natives>, name: &str) -> Result<&'a dyn Natives> {
    natives.ok_or_else(|| {
        Error::Input(format!(
            "`{name}` is written in Rust, and only a program that has its code can run it\n  \
             help: run the query with the library's `Query::on`, and register `{name}` there"
        ))
    })
}
