//! One share of a join or an aggregate. Each is shown every row, and takes those that are its own.
//!
//! Rows are shared out by key. A join with no key deals out the rows of one side, and gives each
//! share all those of the other.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Operator, Result, RowBatch, Watermark};

use crate::key::Key;
use crate::{IntervalJoin, WindowAggregate};

/// One share of an operator. Between them, the shares give the operator's rows.
pub struct Partition {
    index: u64,
    count: u64,
    /// For each input.
    routes: Vec<Route>,
    picks: Vec<u32>,
    operator: Keyed,
}

enum Route {
    ByKey(Key),
    /// In turn. It counts the rows so far.
    Dealt(u64),
    ToAll,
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
            Some(Self { index, count: count as u64, routes, picks: Vec::new(), operator })
        };
        (0..count as u64).map(share).collect()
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

    /// Whether its results have an order: that of the ends of their windows.
    pub fn has_windows(&self) -> bool {
        matches!(self.operator, Keyed::Aggregate(_))
    }

    /// The least watermark that closes a window, and about how many rows that has.
    pub fn next_window(&self) -> Option<(Watermark, usize)> {
        let Keyed::Aggregate(aggregate) = &self.operator else { return None };
        let (end, rows) = aggregate.next_window()?;
        let end = i64::try_from(end).ok().filter(|&end| end < i64::MAX);
        Some((end.map_or(Watermark::END, Watermark::at), rows))
    }

    fn pick(&mut self, input: usize, batch: &RowBatch) {
        let (index, count, rows) = (self.index, self.count, batch.len() as u32);
        self.picks.clear();
        match &mut self.routes[input] {
            Route::ToAll => self.picks.extend(0..rows),
            Route::Dealt(dealt) => {
                let first = (index + count - *dealt % count) % count;
                self.picks.extend((first as u32..rows).step_by(count as usize));
                *dealt += u64::from(rows);
            }
            Route::ByKey(key) => {
                // The seed is fixed, so that a run's order of rows can be repeated.
                let (seed, mut own) = (FixedState::default(), 0);
                self.picks.resize(batch.len(), 0);
                let offer = |(row, word): (u32, u64)| {
                    self.picks[own] = row;
                    own += usize::from(((seed.hash_one(word) >> 32) * count) >> 32 == index);
                };
                match key.lone_column() {
                    Some(column) => (0..).zip(batch.cells(column, 0..batch.len())).for_each(offer),
                    None => (0..)
                        .zip(batch.rows().map(|row| key.digest(row, &seed).word))
                        .for_each(offer),
                }
                self.picks.truncate(own);
            }
        }
    }
}

fn divide(node: &Node, batch_rows: usize) -> Option<(Vec<Route>, Keyed)> {
    let input = |index: usize| &node.inputs[index].schema;
    match &node.op {
        Op::Aggregate(plan) if !plan.keys.is_empty() => {
            let route = Route::ByKey(Key::new(plan.keys.iter().copied(), input(0)));
            let aggregate = WindowAggregate::new(plan, input(0), &node.schema, batch_rows);
            Some((vec![route], Keyed::Aggregate(Box::new(aggregate))))
        }
        Op::Join(plan) => {
            let by_key =
                |side| Route::ByKey(Key::new(plan.keys.iter().map(|key| key[side]), input(side)));
            // Only the one share that has a row can tell that it has no match.
            let routes = match plan.outer {
                _ if !plan.keys.is_empty() => [0, 1].map(by_key),
                [_, false] => [Route::Dealt(0), Route::ToAll],
                [false, true] => [Route::ToAll, Route::Dealt(0)],
                [true, true] => return None,
            };
            let join = IntervalJoin::new(plan, [input(0), input(1)], &node.schema, batch_rows);
            Some((routes.into(), Keyed::Join(Box::new(join))))
        }
        _ => None,
    }
}
