//! What the calls of an aggregate have gathered, in tables of one state for each group.
//!
//! Each call keeps its own column of every table, and works through many groups in one loop.

mod saved;

pub(crate) use saved::{SavedStates, Stacked};

use symbiote_model::plan::Call;
use symbiote_model::{Result, RowBatch, Schema};

use super::{Fold, Partial, Parts, Results, partials};
use crate::slots::{FreeSlots, grown};
use saved::Durable;

/// The number of a table.
#[derive(Clone, Copy)]
pub(crate) struct Table(u32);

/// The totals, by key, of a queue of parts that enter at one end and leave at the other.
///
/// The older parts form the *front*, and the newer ones the *back*. A part in the front holds, in
/// place of its own groups, what the front's totals were without it, and leaves by putting those
/// back. When the front is empty, the back becomes the front. So nothing is subtracted, which
/// `MIN`, `MAX` and `DOUBLE` would not bear. A fold whose states are too large to copy does
/// subtract, and keeps all in the back.
#[derive(Clone, Copy)]
pub(crate) struct Stacks {
    pub front: Table,
    pub back: Table,
}

/// Groups of a table from the `first` on, and the key under which [`Stacks`] total each.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub table: Table,
    pub first: u32,
    pub keys: &'a [u32],
}

pub(crate) struct Accumulators {
    calls: Vec<Box<dyn Accumulator>>,
    tables: FreeSlots,
}

/// One table or two, which between them hold the totals of some groups.
#[derive(Clone, Copy)]
pub(crate) struct Totals<'a> {
    calls: &'a [Box<dyn Accumulator>],
    tables: (Table, Option<Table>),
}

impl Accumulators {
    /// For calls over `input` that give the last columns of `output`.
    pub fn new(calls: &[Call], input: &Schema, output: &Schema) -> Self {
        let columns = calls.iter().zip(output.width() - calls.len()..);
        let calls = columns.map(|(&call, column)| super::of(call, input, column)).collect();
        Self { calls, tables: FreeSlots::default() }
    }

    /// The same, but they take rows of partials, in which each call has its `parts`.
    pub fn of_partials(calls: &[Call], parts: &[Parts], input: &Schema, output: &Schema) -> Self {
        let columns = calls.iter().zip(parts).zip(output.width() - calls.len()..);
        let calls = columns.map(|((&call, &parts), at)| partials::of(call, parts, input, at));
        Self { calls: calls.collect(), tables: FreeSlots::default() }
    }

    pub fn new_table(&mut self) -> Table {
        Table(self.tables.take())
    }

    pub fn new_stacks(&mut self) -> Stacks {
        Stacks { front: self.new_table(), back: self.new_table() }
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

    pub fn totals(&self, first: Table, second: Option<Table>) -> Totals<'_> {
        Totals { calls: &self.calls, tables: (first, second) }
    }

    pub fn bytes(&self) -> usize {
        self.calls.iter().map(|call| call.bytes()).sum()
    }
}

impl Totals<'_> {
    /// Writes the final values of some groups.
    pub fn write(self, groups: &[u32], results: &mut Results) -> Result<()> {
        self.calls.iter().try_for_each(|call| call.write(self.tables, groups, results))
    }
}

/// One call's column of every table.
pub(crate) trait Accumulator: Durable + Send {
    /// Adds empty groups until there are this many.
    fn grow(&mut self, table: Table, groups: usize);
    /// Drops every group, and keeps room for about as many.
    fn free(&mut self, table: Table);
    fn empty(&mut self, table: Table, groups: &[u32]);
    /// Adds the picked rows, each to the group beside it.
    fn add(&mut self, table: Table, batch: &RowBatch, picks: &[u32], groups: &[u32]);
    fn add_partial(&mut self, table: Table, group: u32, partial: Partial);
    /// Adds a part to the back.
    fn enter(&mut self, stacks: Stacks, part: Part);
    /// Adds a part of the back to the front. The newest comes first.
    fn stack(&mut self, stacks: Stacks, part: Part);
    /// Hears that every part of these keys is now in the front.
    fn stacked(&mut self, stacks: Stacks, keys: &[u32]);
    /// Takes out the oldest part, which is in the front.
    fn leave(&mut self, stacks: Stacks, part: Part);
    fn write(&self, from: (Table, Option<Table>), groups: &[u32], to: &mut Results) -> Result<()>;
    fn bytes(&self) -> usize;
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
    /// Visits each group of a part, after its total.
    #[inline]
    fn visit(
        &mut self,
        totals: Table,
        part: Part,
        visit: impl Fn(&F, &mut F::State, &mut F::State),
    ) {
        let tables = self.tables.get_disjoint_mut([totals.0 as usize, part.table.0 as usize]);
        let [totals, groups] = tables.expect("the totals are not a part");
        for (group, &key) in groups[part.first as usize..].iter_mut().zip(part.keys) {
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

    fn enter(&mut self, stacks: Stacks, part: Part) {
        self.visit(stacks.back, part, |fold, total, group| fold.merge(total, group));
    }

    fn stack(&mut self, stacks: Stacks, part: Part) {
        if F::SUBTRACT.is_none() {
            self.visit(stacks.front, part, |fold, total, group| {
                std::mem::swap(total, group);
                fold.merge(total, group);
            });
        }
    }

    fn stacked(&mut self, stacks: Stacks, keys: &[u32]) {
        if F::SUBTRACT.is_none() {
            self.empty(stacks.back, keys);
        }
    }

    fn leave(&mut self, stacks: Stacks, part: Part) {
        match F::SUBTRACT {
            Some(subtract) => self.visit(stacks.back, part, |_, total, it| subtract(total, it)),
            None => self.visit(stacks.front, part, |_, total, it| *total = std::mem::take(it)),
        }
    }

    fn write(&self, from: (Table, Option<Table>), groups: &[u32], to: &mut Results) -> Result<()> {
        let first = &self.tables[from.0.0 as usize][..];
        let second = from.1.map(|table| &self.tables[table.0 as usize][..]);
        let total = |&group: &u32| {
            let mut total = first[group as usize].clone();
            if let Some(second) = second {
                self.fold.merge(&mut total, &second[group as usize]);
            }
            total
        };
        self.fold.write(groups.iter().map(total), to)
    }

    fn bytes(&self) -> usize {
        let outside = |table: &Vec<_>| table.iter().map(F::heap_bytes).sum::<usize>();
        let inside = |table: &Vec<_>| table.capacity() * size_of::<F::State>();
        self.tables.iter().map(|table| inside(table) + outside(table)).sum()
    }
}
