//! Between them, the workers save and restore what one process would.

use std::sync::Arc;

use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Operator, Result, RowBatch, Stored, Watermark};
use symbiote_operators::{Mute, build, merge_states, share_state};

use super::{Division, Duty, States};

/// The rows in a batch of partials, on their way from one state into another.
const BATCH_ROWS: usize = 4096;

impl Division {
    /// The states of the whole plan, from those of each worker's, all at the same watermarks.
    pub fn merge(&self, mut workers: Vec<States>) -> Result<States> {
        let (mut whole, mut partials) = (States::new(), None);
        for (index, seat) in self.seats.iter().enumerate() {
            let Some((origin, duty)) = &seat.duty else { continue };
            let holders = workers.iter_mut().enumerate().filter(|(worker, _)| seat.is_at(*worker));
            let mut states: Vec<_> = holders.filter_map(|(_, it)| it.remove(&index)).collect();
            let state = match duty {
                _ if states.is_empty() => continue,
                Duty::Partials => {
                    partials = Some((index, states));
                    continue;
                }
                Duty::Whole => states.swap_remove(0),
                Duty::Share(routes) => merge_states(&self.whole.nodes[*origin], routes, &states)?,
            };
            let nodes = &self.plan.nodes;
            let state = match partials.take() {
                Some((at, partials)) => absorb((&nodes[index], &state), &nodes[at], &partials)?,
                None => state,
            };
            whole.insert(*origin, state);
        }
        Ok(whole)
    }

    /// The states of each worker's plan, from those of the whole.
    pub fn share(&self, mut whole: States) -> Result<Vec<States>> {
        let mut workers: Vec<_> =
            (0..self.workers).map(|it| self.blank(it)).collect::<Result<_>>()?;
        for (index, seat) in self.seats.iter().enumerate() {
            let Some((origin, duty)) = &seat.duty else { continue };
            if matches!(duty, Duty::Partials) {
                continue;
            }
            let Some(state) = whole.remove(origin) else { continue };
            let shares = match duty {
                Duty::Share(routes) => {
                    share_state(&self.whole.nodes[*origin], routes, &state, self.workers)?
                }
                _ => vec![state],
            };
            for (states, share) in workers[seat.home.unwrap_or(0)..].iter_mut().zip(shares) {
                states.insert(index, share);
            }
        }
        Ok(workers)
    }

    /// What a worker's partial aggregates and stand-ins hold before any row.
    fn blank(&self, worker: usize) -> Result<States> {
        let is_blank = |op: &Op| matches!(op, Op::Aggregate(_) | Op::Totals(_) | Op::Limit { .. });
        let nodes = self.plan_of(worker).nodes.into_iter().enumerate();
        let blanks = nodes.filter(|(_, node)| is_blank(&node.op));
        blanks.map(|(index, node)| Ok((index, operator(&node).save()?))).collect()
    }
}

/// Adds to a combiner's state the partials that the workers have yet to send it.
fn absorb((combine, state): (&Node, &Stored), partial: &Node, held: &[Stored]) -> Result<Stored> {
    let mut combiner = operator(combine);
    combiner.restore(state)?;
    for state in held {
        let mut copy = operator(partial);
        copy.restore(state)?;
        copy.watermark(0, Watermark::END, &mut RowsInto(&mut *combiner))?;
    }
    combiner.save()
}

fn operator(node: &Node) -> Box<dyn Operator> {
    build(node, BATCH_ROWS).expect("aggregates and limits have software operators")
}

/// Gives an operator rows, and no watermark that would make it give its own.
struct RowsInto<'a>(&'a mut dyn Operator);

impl Downstream for RowsInto<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.rows(0, batch, &mut Mute)
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}
