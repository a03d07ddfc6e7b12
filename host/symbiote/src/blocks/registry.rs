//! The code that a run has been given, by the names that its script uses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use symbiote_connect::LiveSource;
use symbiote_engine::{Native, Natives};
use symbiote_model::plan::{self, Node, Op, Plan};
use symbiote_model::{Location, Stored, Table};

use super::operator::BlockOperator;
use super::sink::Written;
use super::source::{Polled, Shared};
use super::{Block, Sink};
use crate::{Error, Result};

/// Names are in lower case.
#[derive(Default)]
pub struct Registry<'a> {
    pub sources: BTreeMap<String, Shared>,
    /// Each is taken when its table is opened.
    pub sinks: RefCell<BTreeMap<String, Box<dyn Sink>>>,
    /// What makes each, beside whether it has a thread of its own.
    pub blocks: BTreeMap<String, (Maker<'a>, bool)>,
}

type Maker<'a> = Box<dyn Fn() -> Box<dyn Block> + Send + 'a>;

impl Registry<'_> {
    /// Refuses a plan that needs code which is not here.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        plan.nodes.iter().try_for_each(|node| match &node.op {
            Op::Scan(table) if table.location == Location::Rust => {
                need("source", &table.name, &self.sources)
            }
            Op::Write(table) if table.location == Location::Rust => {
                need("sink", &table.name, &self.sinks.borrow())
            }
            Op::Block(block) => need("block", &block.name, &self.blocks),
            _ => Ok(()),
        })
    }
}

fn need<T>(kind: &str, name: &str, given: &BTreeMap<String, T>) -> Result<()> {
    if given.contains_key(&name.to_lowercase()) {
        return Ok(());
    }
    let others: String = given.keys().map(|other| format!("; it has `{other}`")).collect();
    Err(Error::usage(
        format!("the {kind} `{name}` is written in Rust, and this run does not have its code"),
        &format!("run the query from a program, and give it the code with `Run::{kind}`{others}"),
    ))
}

impl Natives for Registry<'_> {
    fn source(
        &self,
        table: &Arc<Table>,
        bookmark: Option<&Stored>,
    ) -> symbiote_model::Result<Box<dyn LiveSource>> {
        let source = self.sources[&table.name.to_lowercase()].clone();
        Ok(Box::new(Polled::open(table, source, bookmark)?))
    }

    fn sink(&self, table: &Arc<Table>) -> symbiote_model::Result<Box<dyn symbiote_connect::Sink>> {
        let (name, sink) =
            (table.name.clone(), self.sinks.borrow_mut().remove(&table.name.to_lowercase()));
        let twice = || symbiote_model::Error::Output(format!("sink `{name}` is written twice"));
        Ok(Box::new(Written { sink: sink.ok_or_else(twice)?, name }))
    }

    fn block(&self, block: &plan::Block, node: &Node) -> symbiote_model::Result<Native> {
        let (make, has_thread) = &self.blocks[&block.name.to_lowercase()];
        let operator = Box::new(BlockOperator::new(make(), block, node));
        Ok(if *has_thread { Native::Aside(operator) } else { Native::Inline(operator) })
    }
}
