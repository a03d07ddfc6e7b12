//! Where whole windows can be shed, so that those which are delivered stay exact.

use symbiote_model::plan::{Node, Op, Shed};
use symbiote_model::{Location, Window};

use super::Places;
use crate::error::{QueryError, Result};

/// The column of an aggregate that has its window's start.
const WINDOW_START: usize = 0;

pub(super) fn places(nodes: &[Node]) -> Result<Places> {
    let (aggregate, window) = only_aggregate(nodes)?;
    let mut places = Places::default();
    add_sources(nodes, aggregate, window, &mut places)?;
    check_readers(nodes, aggregate)?;
    if window.size > window.slide {
        places.after.insert(aggregate, Shed::Spoilt(WINDOW_START));
    }
    Ok(places)
}

/// A handler of violations may have windows of its own.
fn only_aggregate(nodes: &[Node]) -> Result<(usize, Window)> {
    let aggregate = |(index, node): (usize, &Node)| match &node.op {
        Op::Aggregate(it) if !is_handler(nodes, index) => Some((index, it.window)),
        _ => None,
    };
    let message = match nodes.iter().enumerate().filter_map(aggregate).collect::<Vec<_>>()[..] {
        [] | [(_, Window::INSTANTS)] => "the query has no TUMBLE or HOP aggregate to shed".into(),
        [only] => return Ok(only),
        ref all => format!("the query has {} aggregates, whose windows could differ", all.len()),
    };
    Err(QueryError::unplaced(message)
        .help("'windows' needs one GROUP BY over TUMBLE or HOP; else shed at 'random'"))
}

fn is_handler(nodes: &[Node], node: usize) -> bool {
    match &nodes[node].op {
        Op::Scan(table) => table.location == Location::Violations,
        _ => nodes[node].inputs.iter().all(|input| is_handler(nodes, input.node)),
    }
}

fn add_sources(nodes: &[Node], reader: usize, window: Window, places: &mut Places) -> Result<()> {
    for (side, input) in nodes[reader].inputs.iter().enumerate() {
        match &nodes[input.node].op {
            Op::Filter(_) | Op::Map(_) | Op::Union => {
                add_sources(nodes, input.node, window, places)?;
            }
            Op::Watermark(table) if table.location == Location::Violations => {
                return Err(QueryError::unplaced(
                    "violations are never shed, so their windows would not be whole",
                )
                .help("sum them up in a statement of their own"));
            }
            Op::Watermark(table) => {
                let time = table.time_column();
                let time = time.expect("a watermark's column is scanned");
                places.before.insert((reader, side), Shed::Windows { time, window });
            }
            other => return Err(inexact(other, "before")),
        }
    }
    Ok(())
}

fn check_readers(nodes: &[Node], read: usize) -> Result<()> {
    let reader = nodes.iter().position(|node| node.inputs.iter().any(|input| input.node == read));
    match reader.map(|reader| (reader, &nodes[reader].op)) {
        None => Ok(()),
        Some((reader, Op::Filter(_) | Op::Map(_) | Op::Shift(_) | Op::Write(_))) => {
            check_readers(nodes, reader)
        }
        Some((_, other)) => Err(inexact(other, "after")),
    }
}

fn inexact(op: &Op, side: &str) -> QueryError {
    let what = match op {
        Op::Join(_) | Op::Lookup(_) | Op::AsOf(_) => "a join",
        Op::Order(_) | Op::BoundedSort(_) => "a sort",
        Op::Union => "a union",
        Op::Limit { .. } => "LIMIT",
        _ => "an operator that reads other rows",
    };
    QueryError::unplaced(format!("windows might not stay exact, with {what} {side} the aggregate"))
        .help("put only WHERE, SELECT and, before it, UNION ALL around it; or shed at 'random'")
}
