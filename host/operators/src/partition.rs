//! One share of a join or an aggregate. Each is shown every row, and takes those that are its own.

mod saved;

use symbiote_model::plan::{Input, Node, Op, Route};
use symbiote_model::{Downstream, Operator, Pane, Result, RowBatch, Share, Watermark};

use crate::routing::{Among, Routing};
use crate::{IntervalJoin, WindowAggregate, routes};

/// One share of an operator. Between them, the shares give the operator's rows.
pub struct Partition {
    share: Share,
    /// For each input.
    routings: Vec<Routing>,
    picks: Vec<u32>,
    operator: Keyed,
}

enum Keyed {
    Join(Box<IntervalJoin>),
    Aggregate(Box<WindowAggregate>),
}

impl Partition {
    /// The shares of a node, if its work can be divided.
    pub fn all(node: &Node, count: usize, batch_rows: usize) -> Option<Vec<Self>> {
        let share = |index| {
            let (routes, operator) = divide(node, batch_rows)?;
            let routing = |(route, input): (_, &Input)| {
                Routing::new(route, &input.schema, Among::threads(count))
            };
            let routings = routes.iter().zip(&node.inputs).map(routing).collect();
            Some(Self { share: Share { index, count }, routings, picks: Vec::new(), operator })
        };
        (0..count).map(share).collect()
    }

    /// As [`Operator::rows`].
    pub fn rows(&mut self, input: usize, batch: &RowBatch, out: &mut dyn Downstream) -> Result<()> {
        self.pick(input, batch);
        match &mut self.operator {
            Keyed::Join(join) => {
                join.arrive_all(input, batch, self.picks.iter().map(|&row| row as usize), out)
            }
            Keyed::Aggregate(aggregate) => {
                aggregate.add_picked(batch, &self.picks);
                Ok(())
            }
        }
    }

    /// The operator, for all but its rows.
    pub fn operator(&mut self) -> &mut dyn Operator {
        match &mut self.operator {
            Keyed::Join(join) => &mut **join,
            Keyed::Aggregate(aggregate) => &mut **aggregate,
        }
    }

    /// As [`Operator::held_bytes`].
    pub fn held_bytes(&self) -> usize {
        match &self.operator {
            Keyed::Join(join) => join.held_bytes(),
            Keyed::Aggregate(aggregate) => aggregate.held_bytes(),
        }
    }

    /// Whether its results have an order: that of the ends of their windows.
    pub fn has_windows(&self) -> bool {
        matches!(self.operator, Keyed::Aggregate(_))
    }

    /// The least watermark that closes a window, and about how many rows that has.
    pub fn next_window(&self) -> Option<(Watermark, usize)> {
        let Keyed::Aggregate(aggregate) = &self.operator else { return None };
        let (Pane { end, .. }, rows) = aggregate.next_window()?;
        let end = i64::try_from(end).ok().filter(|&end| end < i64::MAX);
        Some((end.map_or(Watermark::END, Watermark::at), rows))
    }

    /// Finds its own rows, without a branch that half of them would mispredict.
    fn pick(&mut self, input: usize, batch: &RowBatch) {
        self.picks.resize(batch.len(), 0);
        let (share, places, mut kept) = (self.share.index, &mut self.picks[..], 0);
        self.routings[input].each_row(batch, |row, owners| {
            places[kept] = row;
            kept += usize::from(owners.include(share));
        });
        self.picks.truncate(kept);
    }
}

fn divide(node: &Node, batch_rows: usize) -> Option<(Vec<Route>, Keyed)> {
    let input = |index: usize| &node.inputs[index].schema;
    match &node.op {
        Op::Aggregate(plan) if !plan.keys.is_empty() => {
            let aggregate = WindowAggregate::new(plan, input(0), &node.schema, batch_rows);
            Some((vec![Route::Key(plan.keys.clone())], Keyed::Aggregate(Box::new(aggregate))))
        }
        Op::Join(plan) => {
            let join = IntervalJoin::new(plan, [input(0), input(1)], &node.schema, batch_rows);
            Some((routes(node)?, Keyed::Join(Box::new(join))))
        }
        _ => None,
    }
}
