//! Turns what some workers saved for a node into what another number of them would have.
//!
//! Each operator pools the states that it is given, and divides them as a [`Routing`] says. So a
//! merge is a division among one.

use symbiote_model::plan::{Node, Op, Route};
use symbiote_model::{Result, Row, Schema, Stored};

use crate::routing::{Among, Routing};
use crate::{
    AsOfJoin, Changes, IntervalJoin, LoadedRows, Over, SavedRows, Sessions, Totals,
    WindowAggregate, ports, require,
};

/// The operators that are built here only tell of their columns and calls, and give no batch.
const BATCH_ROWS: usize = 1;

/// The state of one operator that has had the rows of all workers.
///
/// Each of `states` is from a worker that has had what a [`Router`](crate::Router) sends it along
/// `routes`, one for each input. All are at the same watermarks, and an operator that needs sorted
/// rows has had the watermark that follows them.
pub fn merge_states(node: &Node, routes: &[Route], states: &[Stored]) -> Result<Stored> {
    regroup(node, routes, states, 1)?.pop().ok_or_else(Stored::misfit)
}

/// The state of each worker, had the rows of one operator been sent along `routes`.
pub fn share_state(
    node: &Node,
    routes: &[Route],
    state: &Stored,
    workers: usize,
) -> Result<Vec<Stored>> {
    regroup(node, routes, std::slice::from_ref(state), workers)
}

fn regroup(node: &Node, routes: &[Route], states: &[Stored], count: usize) -> Result<Vec<Stored>> {
    require(!routes.is_empty() && routes.len() == node.inputs.len())?;
    require(!states.is_empty() && count > 0)?;
    let input = |index: usize| &node.inputs[index].schema;
    let routing =
        |index: usize, count| Routing::new(&routes[index], input(index), Among::workers(count));
    let (pair, both) = (|| [0, 1].map(input), |count| [0, 1].map(|side| routing(side, count)));
    let (first, output, to) = (input(0), &node.schema, &routing(0, count));
    let join = |join: IntervalJoin| join.regroup(states, &both(states.len()), &both(count));
    match &node.op {
        Op::Join(plan) => join(IntervalJoin::new(plan, pair(), output, BATCH_ROWS)),
        Op::Lookup(plan) => join(IntervalJoin::to_table(plan, pair(), output, BATCH_ROWS)),
        Op::AsOf(plan) => {
            AsOfJoin::new(plan, pair(), output, BATCH_ROWS).regroup(states, &both(count))
        }
        Op::Aggregate(plan) => {
            WindowAggregate::new(plan, first, output, BATCH_ROWS).regroup(states, to)
        }
        Op::Totals(plan) => Totals::new(plan, first, output, BATCH_ROWS).regroup(states, to),
        Op::Sessions(plan) => Sessions::new(plan, first, output, BATCH_ROWS).regroup(states, to),
        Op::Over(plan) => Over::new(plan, first, output, BATCH_ROWS).regroup(states, to),
        Op::Changes(plan) => Changes::new(plan, first).regroup(states, to),
        Op::Fuse(plan) => ports::regroup(&plan.inputs, first, states, to),
        Op::Latest(plan) => ports::regroup(&plan.inputs, first, states, to),
        Op::Order(_) => regroup_rows(states, first, to),
        _ => Err(Stored::misfit()),
    }
}

/// For states that are nothing but rows. Those of one worker keep their order.
pub(crate) fn regroup_rows(
    states: &[Stored],
    schema: &Schema,
    to: &Routing,
) -> Result<Vec<Stored>> {
    let rows = LoadedRows::pool(&Stored::read_all::<SavedRows>(states)?, schema)?;
    Ok(to.divide_rows(rows.rows()).iter().map(Stored::of).collect())
}

/// The items that have these numbers.
pub(crate) fn numbered<T: Copy>(items: &[T], numbers: &[u32]) -> impl Iterator<Item = T> {
    numbers.iter().map(|&number| items[number as usize])
}

/// For each share, the numbers of its keys, from the earliest `time` on.
pub(crate) fn divide_by_time(
    keys: &[Row<'_>],
    time: impl Fn(usize) -> i64,
    to: &Routing,
) -> Vec<Vec<u32>> {
    let mut shares = to.divide(keys.iter().copied().zip(0..));
    for numbers in &mut shares {
        numbers.sort_by_key(|&number: &u32| time(number as usize));
    }
    shares
}
