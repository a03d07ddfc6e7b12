//! The software operators.
//!
//! [`build`] gives each as an [`Operator`]. Their own methods serve the host's half of an offloaded
//! operator, so that both devices give their results through the same code.

mod aggregate;
mod as_of;
mod changes;
mod combine;
mod expiry;
mod filter;
mod fold;
mod fuse;
mod join;
mod key;
mod latest;
mod limit;
mod map;
mod order;
mod output;
mod over;
mod partition;
mod ports;
mod recency;
mod regroup;
mod router;
mod routing;
mod saved;
mod sessions;
mod shed;
mod shift;
mod slots;
mod sort;
mod totals;
mod union;
mod waiting;
mod windows;

pub use aggregate::WindowAggregate;
pub use changes::Changes;
pub use combine::PartialLayout;
pub use filter::Filter;
pub use fold::Partial;
pub use join::{Arrival, Held, Home, IntervalJoin, SavedSide, routes};
pub use key::KeyNumbers;
pub use map::Map;
pub use output::Output;
pub use partition::Partition;
pub use regroup::{merge_states, share_state};
pub use router::Router;
pub use saved::{LoadedRows, Mute, SavedRows, require};
pub use shed::Shed;
pub use sort::{Sort, SortSlots};
pub use union::Union;
pub use windows::Windows;

use symbiote_model::Operator;
use symbiote_model::plan::{Node, Op};

use as_of::AsOfJoin;
use fuse::Fuse;
use latest::Latest;
use limit::Limit;
use order::Order;
use over::Over;
use ports::Ports;
use sessions::Sessions;
use shift::Shift;
use totals::Totals;

/// The operator for a node of a plan. Scans, their watermarks and blocks have none: the engine runs
/// those.
///
/// It gives batches of at most `batch_rows` rows, or at most as many as it took in one.
pub fn build(node: &Node, batch_rows: usize) -> Option<Box<dyn Operator>> {
    let input = |index: usize| &node.inputs[index].schema;
    let pair = || [input(0), input(1)];
    let output = &node.schema;
    let results = || Output::new(output, batch_rows);
    Some(match &node.op {
        Op::Scan(_) | Op::Watermark(_) | Op::Write(_) | Op::Block(_) => return None,
        Op::Exchange(_) => return None,
        Op::Combine(whole) => combine::build(whole, input(0), batch_rows)?,
        Op::Shed(plan) => Box::new(Shed::new(*plan)),
        Op::Changes(plan) => Box::new(Changes::new(plan, input(0))),
        Op::Fuse(plan) => Box::new(Ports::new(Fuse::new(plan), &plan.inputs, input(0), results())),
        Op::Latest(plan) => {
            Box::new(Ports::new(Latest::new(plan, input(0)), &plan.inputs, input(0), results()))
        }
        Op::Filter(conjuncts) => Box::new(Filter::new(conjuncts, input(0))),
        Op::Map(exprs) => Box::new(Map::new(exprs, input(0), output)),
        Op::Union => Box::new(Union::default()),
        Op::BoundedSort(sort) => Box::new(Sort::new(sort, output, batch_rows)),
        Op::Windows { time, window } => Box::new(Windows::new(*time, *window, output, batch_rows)),
        Op::Join(plan) => Box::new(IntervalJoin::new(plan, pair(), output, batch_rows)),
        Op::Lookup(plan) => Box::new(IntervalJoin::to_table(plan, pair(), output, batch_rows)),
        Op::AsOf(plan) => Box::new(AsOfJoin::new(plan, pair(), output, batch_rows)),
        Op::Aggregate(plan) => Box::new(WindowAggregate::new(plan, input(0), output, batch_rows)),
        Op::Totals(plan) => Box::new(Totals::new(plan, input(0), output, batch_rows)),
        Op::Sessions(plan) => Box::new(Sessions::new(plan, input(0), output, batch_rows)),
        Op::Order(plan) => Box::new(Order::new(plan, output, batch_rows)),
        Op::Over(plan) => Box::new(Over::new(plan, input(0), output, batch_rows)),
        Op::Limit { skip, take } => Box::new(Limit::new(*skip, *take)),
        Op::Shift(by) => Box::new(Shift(*by)),
    })
}
