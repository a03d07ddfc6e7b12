//! What each reader of a plan asks of its input: the columns, the time, and the same site.

use std::collections::BTreeSet;

use symbiote_model::Expr;
use symbiote_model::plan::{Node, Op, Plan, Shed};

use crate::columns::{passed_inputs, read};
use crate::kind::Kind;

/// For each node, what it asks of each of its inputs.
pub struct Demand(Vec<Vec<Wants>>);

/// What a reader asks of one input.
#[derive(Clone, Default)]
pub struct Wants {
    pub columns: BTreeSet<usize>,
    /// The column for which watermarks must speak.
    pub awaited: Option<usize>,
    pub bond: Option<Bond>,
}

/// Why no link may stand between a node and its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bond {
    /// The reader takes each run of sorted rows in one piece.
    Sorted,
    /// The watermark speaks for a time that is not a column yet.
    Time,
    /// One engine must choose the windows to shed, for every input of their aggregate.
    Windows,
}

impl Wants {
    pub fn all(node: &Node) -> Self {
        Self { columns: (0..node.schema.width()).collect(), ..Self::default() }
    }
}

impl Demand {
    pub fn of(plan: &Plan) -> Self {
        let mut asked: Vec<_> = plan.nodes.iter().map(Wants::all).collect();
        let mut all = vec![Vec::new(); plan.nodes.len()];
        let before_aggregate = shed_by_window(plan);
        for (index, node) in plan.nodes.iter().enumerate().rev() {
            all[index] = of_inputs(node, &asked[index]);
            for (input, wants) in node.inputs.iter().zip(&mut all[index]) {
                if before_aggregate[input.node] || matches!(node.op, Op::Shed(Shed::Spoilt(_))) {
                    wants.bond = Some(Bond::Windows);
                }
                if Kind::of(plan, input.node).is_source() {
                    wants.bond = None;
                } else {
                    asked[input.node] = wants.clone();
                }
            }
        }
        Self(all)
    }

    pub fn of_node(&self, node: usize) -> &[Wants] {
        &self.0[node]
    }
}

/// For each node, whether it is a shed of windows or lies between one and its aggregate.
fn shed_by_window(plan: &Plan) -> Vec<bool> {
    let mut all = Vec::<bool>::new();
    for node in &plan.nodes {
        all.push(match node.op {
            Op::Shed(Shed::Windows { .. }) => true,
            Op::Aggregate(_) => false,
            _ => node.inputs.iter().any(|input| all[input.node]),
        });
    }
    all
}

fn of_inputs(node: &Node, asked: &Wants) -> Vec<Wants> {
    let mut inputs = vec![Wants::default(); node.inputs.len()];
    let mut first = 0;
    for (side, (input, wants)) in node.inputs.iter().zip(&mut inputs).enumerate() {
        let own = first..first + input.schema.width();
        let local = |column: &usize| own.contains(column).then(|| column - own.start);
        if matches!(node.op, Op::Union | Op::Write(_) | Op::Fuse(_) | Op::Latest(_)) {
            wants.columns.extend(0..input.schema.width());
        } else if side < passed_inputs(&node.op) {
            wants.columns.extend(asked.columns.iter().filter_map(local));
        }
        wants.awaited = match &node.op {
            Op::Lookup(join) if join.table == side => None,
            Op::Lookup(_) => asked.awaited.as_ref().and_then(local),
            _ => awaited(node, side, asked.awaited),
        };
        wants.columns.extend(wants.awaited);
        wants.bond = bond(&node.op, asked);
        first = own.end;
    }
    for (side, column) in read(node) {
        inputs[side].columns.insert(column);
    }
    inputs
}

/// The column of an input that a node waits on, for its own sake or for that of its reader.
fn awaited(node: &Node, side: usize, asked: Option<usize>) -> Option<usize> {
    match &node.op {
        Op::Map(exprs) => exprs[asked?].columns().first().copied(),
        Op::Windows { time, .. } => {
            asked.map(|column| if column < node.inputs[0].schema.width() { column } else { *time })
        }
        Op::BoundedSort(sort) => sort.time,
        Op::Join(join) => Some(join.time[side]),
        Op::Aggregate(aggregate) => Some(aggregate.time),
        Op::Order(order) => order.keys.first().filter(|_| order.is_by_time).map(|key| key.column),
        Op::Block(block) => block.carried.get(asked?).copied(),
        // The sorts that these are bound to wait for them.
        Op::Sessions(_) | Op::Over(_) | Op::AsOf(_) | Op::Fuse(_) | Op::Latest(_) => None,
        Op::Totals(_) | Op::Write(_) | Op::Exchange(_) | Op::Combine(_) => None,
        _ => asked,
    }
}

fn bond(op: &Op, asked: &Wants) -> Option<Bond> {
    let is_computed = |expr: &Expr| expr.as_column().is_none();
    match op {
        Op::Sessions(_) | Op::Over(_) | Op::AsOf(_) => Some(Bond::Sorted),
        Op::Fuse(_) | Op::Latest(_) => Some(Bond::Sorted),
        Op::Shift(_) => Some(Bond::Time),
        Op::Map(exprs) if asked.awaited.is_some_and(|time| is_computed(&exprs[time])) => {
            Some(Bond::Time)
        }
        Op::Map(_) => asked.bond.filter(|bond| *bond == Bond::Sorted),
        Op::Filter(_) => asked.bond,
        _ => None,
    }
}
