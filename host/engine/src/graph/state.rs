//! The operators' part of a checkpoint: one state for each stateful node, in the plan's order.
//!
//! It tells nothing of stages. So it restores into any placement of the plan, and into a plan that
//! differs only by nodes that have no state.

use serde::{Deserialize, Serialize};
use symbiote_model::plan::{Call, Node, Op};
use symbiote_model::{Downstream, Operator, Phase, Result, Schema, Stored};
use symbiote_offload::{Site, Stage};
use symbiote_operators::require;

use super::fanout::enter;
use super::{Exits, Graph, Work};

/// A vertex whose operator has state.
pub(super) struct Keeper {
    vertex: usize,
    is_superbox: bool,
    /// Its stateful nodes, each by its place among all those of the plan.
    nodes: Vec<(usize, Signature)>,
}

/// What must be the same of the node that saves a state and the one that restores it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Signature {
    kind: String,
    /// The types of the columns that it keeps or sums up, and then of those that it gives.
    types: Vec<String>,
}

impl Graph {
    /// Gives every result that the rows so far allow, and stores what the operators then hold.
    pub fn save(&mut self, exits: &mut Exits<'_>) -> Result<Stored> {
        self.settle(exits)?;
        let mut all = vec![<(Signature, Stored)>::default(); self.stateful_nodes()];
        for keeper in 0..self.keepers.len() {
            let state = self.with_operator(keeper, exits, |operator| operator.save())?;
            let Keeper { is_superbox, nodes, .. } = &self.keepers[keeper];
            let states = if *is_superbox { state.read()? } else { vec![state] };
            for ((place, signature), state) in nodes.iter().zip(states) {
                all[*place] = (signature.clone(), state);
            }
        }
        Ok(Stored::of(&all))
    }

    /// Takes back what was saved, before any input. It gives no row.
    ///
    /// Each source must then give its last watermark again, or its end.
    pub fn restore(&mut self, state: &Stored, exits: &mut Exits<'_>) -> Result<()> {
        let mut all: Vec<(Signature, Stored)> = state.read()?;
        require(all.len() == self.stateful_nodes())?;
        for keeper in 0..self.keepers.len() {
            let Keeper { is_superbox, nodes, .. } = &self.keepers[keeper];
            require(nodes.iter().all(|(place, signature)| all[*place].0 == *signature))?;
            let mut states: Vec<_> =
                nodes.iter().map(|(place, _)| std::mem::take(&mut all[*place].1)).collect();
            let state = if *is_superbox { Stored::of(&states) } else { states.swap_remove(0) };
            self.with_operator(keeper, exits, |operator| operator.restore(&state))?;
        }
        // A limit that has been reached tells its readers so again.
        self.settle(exits)
    }

    fn stateful_nodes(&self) -> usize {
        self.keepers.iter().map(|keeper| keeper.nodes.len()).sum()
    }

    fn with_operator<T>(
        &mut self,
        keeper: usize,
        exits: &mut Exits<'_>,
        work: impl FnOnce(&mut dyn Operator) -> Result<T>,
    ) -> Result<T> {
        let Keeper { vertex, is_superbox, .. } = self.keepers[keeper];
        match enter(&mut self.vertices, 0, vertex, exits) {
            (Work::Operator(operator), mut out) => out.watched(0, |out| {
                // It tells of no phase meanwhile, and waits for its device.
                if is_superbox {
                    out.turns_to(Phase::Link);
                }
                work(&mut **operator)
            }),
            (Work::Station(station), _) => work(&mut **station.operator()),
            _ => unreachable!("only an operator does the work of a stateful node"),
        }
    }
}

impl Keeper {
    pub fn all(stages: &[Stage]) -> Vec<Self> {
        let keeper = |(vertex, Stage { site, duties, .. }): (usize, &Stage)| {
            let (nodes, is_superbox) = match site {
                Site::Host { node, .. } => (std::slice::from_ref(&**node), false),
                Site::Device(superbox) => (&superbox.nodes[..], true),
            };
            let nodes = duties.iter().zip(nodes);
            let nodes = nodes.filter_map(|(duty, node)| Some((duty.node, Signature::of(node)?)));
            Self { vertex, is_superbox, nodes: nodes.collect() }
        };
        let mut keepers: Vec<_> = stages.iter().enumerate().map(keeper).collect();
        keepers.retain(|keeper| !keeper.nodes.is_empty());
        // Placement may have put the stages in another order than the plan's.
        let mut nodes: Vec<_> = keepers.iter_mut().flat_map(|it| &mut it.nodes).collect();
        nodes.sort_by_key(|(index, _)| *index);
        nodes.into_iter().enumerate().for_each(|(place, (index, _))| *index = place);
        keepers
    }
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
