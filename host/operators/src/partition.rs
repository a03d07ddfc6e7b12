//! One share of a join or an aggregate. Each is shown every row, and takes those that are its own.
//!
//! Rows are shared out by key. A join with no key shares out one side, by stripes along a band
//! or else in turn, and gives each row of the other to every share that might match it.

mod saved;

use foldhash::fast::FixedState;
use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Operator, Pane, Result, Row, RowBatch, Watermark};

use crate::join::Stripes;
use crate::key::Key;
use crate::{IntervalJoin, WindowAggregate};

/// One share of an operator. Between them, the shares give the operator's rows.
pub struct Partition {
    share: Share,
    /// For each input.
    routes: Vec<Route>,
    picks: Vec<u32>,
    operator: Keyed,
}

#[derive(Clone, Copy)]
struct Share {
    index: u64,
    count: u64,
}

enum Route {
    ByKey(Key),
    /// To the owner of each stripe that the row's value reaches.
    ByStripe(Stripes),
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
            let share = Share { index, count: count as u64 };
            Some(Self { share, routes, picks: Vec::new(), operator })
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

    fn pick(&mut self, input: usize, batch: &RowBatch) {
        let (share @ Share { index, count }, rows) = (self.share, batch.len() as u32);
        let owns = |word| share.owns(word);
        self.picks.clear();
        match &mut self.routes[input] {
            Route::ToAll => self.picks.extend(0..rows),
            Route::Dealt(dealt) => {
                let first = (index + count - *dealt % count) % count;
                self.picks.extend((first as u32..rows).step_by(count as usize));
                *dealt += u64::from(rows);
            }
            Route::ByKey(key) => match key.lone_column() {
                Some(column) => {
                    keep(&mut self.picks, batch.cells(column, 0..batch.len()).map(owns))
                }
                None => keep(&mut self.picks, batch.rows().map(|row| owns(word(key, row)))),
            },
            Route::ByStripe(stripes) => {
                let reached = batch
                    .cells(stripes.column, 0..batch.len())
                    .map(|it| stripes.reached(it as i64));
                keep(&mut self.picks, reached.map(|[first, last]| owns(first) | owns(last)));
            }
        }
    }
}

impl Share {
    /// Runs of numbers are dealt out evenly by their products with the golden ratio.
    #[inline]
    fn owns(self, word: u64) -> bool {
        ((word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * self.count) >> 32 == self.index
    }
}

/// What decides the share of a row's key.
#[inline]
fn word(key: &Key, row: Row<'_>) -> u64 {
    match key.lone_column() {
        Some(column) => row.int(column) as u64,
        // The seed is fixed, so that a run's order of rows can be repeated.
        None => key.digest(row, &FixedState::default()).word,
    }
}

/// Sets `picks` to the rows that are wanted, without a branch that half of them would mispredict.
#[inline]
fn keep(picks: &mut Vec<u32>, wanted: impl ExactSizeIterator<Item = bool>) {
    picks.resize(wanted.len(), 0);
    let (places, mut kept) = (&mut picks[..], 0);
    for (row, is_wanted) in wanted.enumerate() {
        places[kept] = row as u32;
        kept += usize::from(is_wanted);
    }
    picks.truncate(kept);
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
            let join = IntervalJoin::new(plan, [input(0), input(1)], &node.schema, batch_rows);
            // Only a row that has one share can be known to have no match.
            let single = usize::from(plan.outer[1]);
            let routes = match join.stripes(single) {
                _ if !plan.keys.is_empty() => [0, 1].map(by_key),
                _ if plan.outer == [true; 2] => return None,
                Some(stripes) => stripes.map(Route::ByStripe),
                None => {
                    [0, 1].map(|side| if side == single { Route::Dealt(0) } else { Route::ToAll })
                }
            };
            Some((routes.into(), Keyed::Join(Box::new(join))))
        }
        _ => None,
    }
}
