//! Puts sheds into a finished plan, as near to its sources as they may stand.

mod windows;

use std::collections::BTreeMap;

use symbiote_model::plan::{Input, Node, Op, Shed};
use symbiote_model::{Location, Table};

use crate::bind::{Policy, Priority, Shedding};
use crate::error::{QueryError, Result};

#[derive(Default)]
struct Places {
    /// By the node that is read. All its readers share the shed, but for a watermark node.
    after: BTreeMap<usize, Shed>,
    /// By the one node that reads through it, and the number of that input.
    before: BTreeMap<(usize, usize), Shed>,
}

pub fn with_sheds(nodes: Vec<Node>, Shedding { policy, span }: &Shedding) -> Result<Vec<Node>> {
    let places = match policy {
        Policy::Random => at_random(&nodes),
        Policy::Priority(priority) => by_priority(&nodes, priority),
        Policy::Windows => windows::places(&nodes),
    };
    places.map(|places| insert(nodes, &places)).map_err(|error| error.or_at(*span))
}

fn at_random(nodes: &[Node]) -> Result<Places> {
    let after = sources(nodes)?.into_iter().map(|(node, _)| (node, Shed::Random)).collect();
    Ok(Places { after, ..Places::default() })
}

fn by_priority(nodes: &[Node], priority: &Priority) -> Result<Places> {
    let sources = sources(nodes)?;
    priority.check(sources.iter().map(|(_, table)| *table))?;
    let shed = |(node, table): (usize, &Table)| {
        Some((node, Shed::Priority(table.position(priority.column(table)?)?)))
    };
    Ok(Places { after: sources.into_iter().filter_map(shed).collect(), ..Places::default() })
}

/// The nodes at which operators take the rows of a stream, each with its table.
fn sources(nodes: &[Node]) -> Result<Vec<(usize, &Table)>> {
    let (mut is_taken, mut is_looked_up) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for (index, Node { op, inputs, .. }) in nodes.iter().enumerate().rev() {
        for (side, input) in inputs.iter().enumerate() {
            is_taken[input.node] |= scan_of(nodes, index).is_none();
            is_looked_up[input.node] |=
                is_looked_up[index] || matches!(op, Op::Lookup(join) if join.table == side);
        }
    }
    let source = |node| {
        let (scan, table) = scan_of(nodes, node)?;
        let is_spared = is_looked_up[scan] || table.location == Location::Violations;
        (is_taken[node] && !is_spared).then_some((node, table))
    };
    let sources: Vec<_> = (0..nodes.len()).filter_map(source).collect();
    if sources.is_empty() {
        return Err(QueryError::unplaced("the query reads no stream that can be shed")
            .help("remove this setting: violations and the tables of joins are never shed"));
    }
    Ok(sources)
}

/// The scan and its table, if a node is that scan, its slack sort or its watermark node.
fn scan_of(nodes: &[Node], node: usize) -> Option<(usize, &Table)> {
    let input = || nodes[node].inputs[0].node;
    match &nodes[node].op {
        Op::Scan(table) => Some((node, table)),
        Op::Watermark(_) => scan_of(nodes, input()),
        Op::BoundedSort(_) => scan_of(nodes, input())
            .filter(|(scan, table)| *scan == input() && table.reading.slack > 0),
        _ => None,
    }
}

fn insert(old: Vec<Node>, places: &Places) -> Vec<Node> {
    let mut nodes = Vec::new();
    let behind = |nodes: &mut Vec<Node>, node: usize, shed: Option<&Shed>| {
        let Some(&shed) = shed else { return node };
        let schema = nodes[node].schema.clone();
        let inputs = vec![Input { node, schema: schema.clone() }];
        nodes.push(Node { op: Op::Shed(shed), inputs, schema });
        nodes.len() - 1
    };
    // For each old node, where it now is and where its readers read.
    let mut moved: Vec<(usize, usize)> = Vec::new();
    for (index, mut node) in old.into_iter().enumerate() {
        for (side, input) in node.inputs.iter_mut().enumerate() {
            let (whole, shed) = moved[input.node];
            let read = if matches!(node.op, Op::Watermark(_)) { whole } else { shed };
            input.node = behind(&mut nodes, read, places.before.get(&(index, side)));
        }
        let own = nodes.len();
        nodes.push(node);
        moved.push((own, behind(&mut nodes, own, places.after.get(&index))));
    }
    nodes
}
