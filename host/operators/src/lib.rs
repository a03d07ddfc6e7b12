//! The software operators.
//!
//! [`build`] gives each as an [`Operator`]. Their own methods serve the host's half of an offloaded
//! operator, so that both devices give their results through the same code.

mod aggregate;
mod filter;
mod join;
mod key;
mod map;
mod output;
mod partition;
mod slots;
mod sort;
mod union;
mod windows;

pub use aggregate::{Partial, WindowAggregate};
pub use filter::Filter;
pub use join::{Arrival, Held, Home, IntervalJoin};
pub use map::Map;
pub use output::Output;
pub use partition::Partition;
pub use sort::{Sort, SortSlots};
pub use union::Union;
pub use windows::Windows;

use symbiote_model::Operator;
use symbiote_model::plan::{Node, Op};

/// The operator for a node of a plan. Scans and their watermarks have none: the engine runs those.
///
/// It gives batches of at most `batch_rows` rows, or at most as many as it took in one.
pub fn build(node: &Node, batch_rows: usize) -> Option<Box<dyn Operator>> {
    let input = |index: usize| &node.inputs[index].schema;
    let output = &node.schema;
    Some(match &node.op {
        Op::Scan(_) | Op::Watermark(_) | Op::Write(_) => return None,
        Op::Filter(conjuncts) => Box::new(Filter::new(conjuncts, input(0))),
        Op::Map(exprs) => Box::new(Map::new(exprs, input(0), output)),
        Op::Union => Box::new(Union::default()),
        Op::BoundedSort(sort) => Box::new(Sort::new(sort, output, batch_rows)),
        Op::Windows { time, window } => Box::new(Windows::new(*time, *window, output, batch_rows)),
        Op::Join(join) => {
            let inputs = [input(0), input(1)];
            Box::new(IntervalJoin::new(join, inputs, output, batch_rows))
        }
        Op::Aggregate(plan) => Box::new(WindowAggregate::new(plan, input(0), output, batch_rows)),
    })
}
