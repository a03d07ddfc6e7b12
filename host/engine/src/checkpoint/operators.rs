//! The operators' part of a checkpoint: one state for each stateful node, in the plan's order.
//!
//! It tells nothing of stages or workers. So it restores into any placement or division of the
//! plan, and into a plan that differs only by nodes that have no state.

use serde::{Deserialize, Serialize};
use symbiote_fragment::States;
use symbiote_model::plan::{Call, Node, Op, Plan};
use symbiote_model::{Result, Schema, Stored};
use symbiote_operators::require;

/// What must be the same of the node that saves a state and the one that restores it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Signature {
    kind: String,
    /// The types of the columns that it keeps or sums up, and then of those that it gives.
    types: Vec<String>,
}

pub fn is_stateful(node: &Node) -> bool {
    Signature::of(node).is_some()
}

/// Stores the states of a plan's nodes.
pub fn seal(plan: &Plan, mut states: States) -> Stored {
    let sealed = signatures(plan).map(|(node, it)| (it, states.remove(&node).unwrap_or_default()));
    Stored::of(&Vec::from_iter(sealed))
}

/// The states that were stored, if they are those of this plan.
pub fn unseal(plan: &Plan, stored: &Stored) -> Result<States> {
    let sealed: Vec<(Signature, Stored)> = stored.read()?;
    require(sealed.len() == signatures(plan).count())?;
    let opened = |((node, own), (saved, state))| require(own == saved).map(|()| (node, state));
    signatures(plan).zip(sealed).map(opened).collect()
}

fn signatures(plan: &Plan) -> impl Iterator<Item = (usize, Signature)> {
    plan.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, Signature::of(node)?)))
}

impl Signature {
    /// There is none for a node that has no state, or none but its inputs' watermarks.
    fn of(node: &Node) -> Option<Self> {
        let (kind, calls) = match &node.op {
            Op::Aggregate(plan) => ("aggregate", Some(&plan.calls)),
            Op::Totals(plan) => ("totals", Some(&plan.calls)),
            Op::Sessions(plan) => ("sessions", plan.calls.as_ref()),
            Op::BoundedSort(_) => ("bsort", None),
            Op::Join(_) => ("join", None),
            Op::Lookup(_) => ("lookup", None),
            Op::AsOf(_) => ("asof", None),
            Op::Order(_) => ("order", None),
            Op::Over(_) => ("over", None),
            Op::Limit { .. } => ("limit", None),
            Op::Changes(_) => ("changes", None),
            Op::Fuse(_) => ("fuse", None),
            Op::Latest(_) => ("latest", None),
            Op::Block(_) => ("block", None),
            Op::Combine(whole) => return Self::of(whole),
            Op::Shed(_) | Op::Exchange(_) => return None,
            Op::Scan(_) | Op::Watermark(_) | Op::Write(_) | Op::Shift(_) => return None,
            Op::Filter(_) | Op::Map(_) | Op::Union | Op::Windows { .. } => return None,
        };
        let all = |schema: &Schema| types(schema, 0..schema.width());
        let read = |call: &Call| types(&node.inputs[0].schema, call.columns());
        let mut types: Vec<_> = match calls {
            Some(calls) => calls.iter().map(read).collect(),
            None => node.inputs.iter().map(|input| all(&input.schema)).collect(),
        };
        types.push(all(&node.schema));
        Some(Self { kind: kind.into(), types })
    }
}

fn types(schema: &Schema, columns: impl IntoIterator<Item = usize>) -> String {
    let names: Vec<_> = columns.into_iter().map(|it| schema.data_type(it).to_string()).collect();
    names.join(", ")
}
