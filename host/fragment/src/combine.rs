//! The part of an aggregate that each worker of a cluster does on its own rows.

use symbiote_model::plan::{Aggregate, Call, Node, Op, Totals};
use symbiote_model::{Column, DataType, Schema};
use symbiote_operators::PartialLayout;

use crate::emit::partial::{panes, spelt, sum_type};

/// The node that makes what [`Op::Combine`] takes for `whole`, if that can be done in parts.
///
/// It is an ordinary aggregate, and takes no more of the core's lanes than the whole: a mean's
/// count comes with its sum.
#[allow(dead_code)]
pub(crate) fn combinable(whole: &Node) -> Option<Node> {
    let PartialLayout { first_call, calls, .. } = PartialLayout::of(whole)?;
    let given = calls.iter().map(|&call| column(call, &whole.inputs[0].schema));
    let schema = Schema::new(whole.schema.columns()[..first_call].iter().cloned().chain(given));
    let op = match &whole.op {
        Op::Aggregate(it) => {
            Op::Aggregate(Aggregate { window: panes(it.window).ok()?, calls, ..it.clone() })
        }
        Op::Totals(it) => Op::Totals(Totals { keys: it.keys.clone(), calls }),
        _ => return None,
    };
    Some(Node { op, inputs: whole.inputs.clone(), schema })
}

fn column(call: Call, input: &Schema) -> Column {
    let data_type = match call {
        Call::Sum(it) => sum_type(input.data_type(it), input.data_type(it).scale()),
        Call::Min(it) | Call::Max(it) => input.data_type(it),
        _ => DataType::BigInt,
    };
    Column::new(spelt(call, input), data_type)
}
