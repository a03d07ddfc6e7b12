//! What the calls of an aggregate have gathered, in tables of one state for each group.
//!
//! Each call keeps its own column of every table, and works through many groups in one loop.

use symbiote_model::plan::Call;
use symbiote_model::{Result, RowBatch, Schema};

use super::fold::{self, Fold, Partial, Results};
use crate::slots::{FreeSlots, grown};

/// The number of a table.
#[derive(Clone, Copy)]
pub(super) struct Table(u32);

pub(super) struct Accumulators {
    calls: Vec<Box<dyn Accumulator>>,
    tables: FreeSlots,
}

impl Accumulators {
    /// For calls over `input` that give the last columns of `output`.
    pub fn new(calls: &[Call], input: &Schema, output: &Schema) -> Self {
        let columns = calls.iter().zip(output.width() - calls.len()..);
        let calls = columns.map(|(&call, column)| fold::of(call, input, column)).collect();
        Self { calls, tables: FreeSlots::default() }
    }

    pub fn new_table(&mut self) -> Table {
        Table(self.tables.take())
    }

    pub fn free(&mut self, table: Table) {
        self.each(|call| call.free(table));
        self.tables.give_back(table.0);
    }

    #[inline]
    pub fn each(&mut self, mut work: impl FnMut(&mut dyn Accumulator)) {
        self.calls.iter_mut().for_each(|call| work(&mut **call));
    }

    pub fn add_partials(&mut self, table: Table, group: u32, partials: &[Partial]) {
        for (call, &partial) in self.calls.iter_mut().zip(partials) {
            call.add_partial(table, group, partial);
        }
    }

    /// Writes the final values of some groups, each summed over one table or two.
    pub fn write(&self, tables: Totals, groups: &[u32], results: &mut Results) -> Result<()> {
        self.calls.iter().try_for_each(|call| call.write(tables, groups, results))
    }
}

/// The tables that together hold a window.
pub(super) type Totals = (Table, Option<Table>);

/// One call's column of every table. `keys` has, for each group of a pane, its place in `totals`.
pub(super) trait Accumulator: Send {
    /// Adds empty groups until there are this many.
    fn grow(&mut self, table: Table, groups: usize);
    /// Drops every group, and keeps room for about as many.
    fn free(&mut self, table: Table);
    fn empty(&mut self, table: Table, groups: &[u32]);
    /// Adds the picked rows, each to the group beside it.
    fn add(&mut self, table: Table, batch: &RowBatch, picks: &[u32], groups: &[u32]);
    fn add_partial(&mut self, table: Table, group: u32, partial: Partial);
    fn merge(&mut self, totals: Table, pane: Table, keys: &[u32]);
    /// Merges, and leaves in the pane what the totals were before.
    fn stack(&mut self, totals: Table, pane: Table, keys: &[u32]);
    /// Undoes the last [`Accumulator::stack`].
    fn unstack(&mut self, totals: Table, pane: Table, keys: &[u32]);
    fn write(&self, tables: Totals, groups: &[u32], results: &mut Results) -> Result<()>;
}

struct Column<F: Fold> {
    fold: F,
    tables: Vec<Vec<F::State>>,
}

/// The accumulator of a fold.
pub(super) fn of(fold: impl Fold) -> Box<dyn Accumulator> {
    Box::new(Column { fold, tables: Vec::new() })
}

impl<F: Fold> Column<F> {
    /// Visits each group of a pane, after its total.
    #[inline]
    fn visit(
        &mut self,
        [totals, pane]: [Table; 2],
        keys: &[u32],
        visit: impl Fn(&F, &mut F::State, &mut F::State),
    ) {
        let tables = self.tables.get_disjoint_mut([totals.0 as usize, pane.0 as usize]);
        let [totals, pane] = tables.expect("the totals are not a pane");
        for (group, &key) in pane.iter_mut().zip(keys) {
            visit(&self.fold, &mut totals[key as usize], group);
        }
    }
}

impl<F: Fold> Accumulator for Column<F> {
    fn grow(&mut self, table: Table, groups: usize) {
        grown(&mut self.tables, table.0).resize_with(groups, F::State::default);
    }

    fn free(&mut self, table: Table) {
        let states = &mut self.tables[table.0 as usize];
        states.shrink_to(2 * states.len() + 8);
        states.clear();
    }

    fn empty(&mut self, table: Table, groups: &[u32]) {
        let states = &mut self.tables[table.0 as usize];
        groups.iter().for_each(|&group| states[group as usize] = F::State::default());
    }

    fn add(&mut self, table: Table, batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        self.fold.add(&mut self.tables[table.0 as usize], batch, picks, groups);
    }

    fn add_partial(&mut self, table: Table, group: u32, partial: Partial) {
        let state = grown(grown(&mut self.tables, table.0), group);
        if partial.count > 0 {
            self.fold.merge(state, &self.fold.of_partial(partial));
        }
    }

    fn merge(&mut self, totals: Table, pane: Table, keys: &[u32]) {
        self.visit([totals, pane], keys, |fold, total, group| fold.merge(total, group));
    }

    fn stack(&mut self, totals: Table, pane: Table, keys: &[u32]) {
        self.visit([totals, pane], keys, |fold, total, group| {
            std::mem::swap(total, group);
            fold.merge(total, group);
        });
    }

    fn unstack(&mut self, totals: Table, pane: Table, keys: &[u32]) {
        self.visit([totals, pane], keys, |_, total, group| *total = std::mem::take(group));
    }

    fn write(&self, (first, second): Totals, groups: &[u32], results: &mut Results) -> Result<()> {
        let first = &self.tables[first.0 as usize][..];
        let second = second.map(|table| &self.tables[table.0 as usize][..]);
        let total = |&group: &u32| {
            let mut total = first[group as usize].clone();
            if let Some(second) = second {
                self.fold.merge(&mut total, &second[group as usize]);
            }
            total
        };
        self.fold.write(groups.iter().map(total), results)
    }
}
