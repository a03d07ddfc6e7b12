//! Totals: sums up each key, and gives the groups when its input ends.

use std::sync::Arc;

use symbiote_model::{
    Downstream, Effort, Operator, Result, RowBatch, Schema, Stored, Watermark, plan,
};

use crate::fold::{Accumulators, GroupOutput, SavedStates, Table};
use crate::key::{Key, Keys};
use crate::routing::Routing;
use crate::saved::{SavedRows, require};

pub(crate) struct Totals {
    key: Key,
    keys: Keys,
    accumulators: Accumulators,
    table: Table,
    /// Room for the rows in hand, and for the group of each.
    picks: Vec<u32>,
    groups: Vec<u32>,
    output: GroupOutput,
    has_given: bool,
}

/// A checkpoint has the key and the states of each group, unless the groups have been given.
type SavedTotals = Option<(SavedRows, SavedStates)>;

impl Totals {
    pub fn new(plan: &plan::Totals, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let accumulators = Accumulators::new(&plan.calls, input, output);
        Self::with(accumulators, &plan.keys, input, output, batch_rows)
    }

    /// The same, with these for its calls.
    pub fn with(
        mut accumulators: Accumulators,
        keys: &[usize],
        input: &Schema,
        output: &Schema,
        batch_rows: usize,
    ) -> Self {
        let key = Key::new(keys.iter().copied(), input);
        Self {
            keys: Keys::new(&key.schema(input)),
            key,
            table: accumulators.new_table(),
            accumulators,
            picks: Vec::new(),
            groups: Vec::new(),
            output: GroupOutput::new(output, batch_rows),
            has_given: false,
        }
    }

    /// See [`crate::regroup`].
    pub fn regroup(mut self, states: &[Stored], to: &Routing) -> Result<Vec<Stored>> {
        let (saved, schema) = (Stored::read_all::<SavedTotals>(states)?, self.keys.schema());
        if saved.iter().all(Option::is_none) {
            return Ok(vec![states[0].clone(); to.count()]);
        }
        require(saved.iter().all(Option::is_some))?;
        let lists = saved.iter().flatten().map(|(keys, states)| (keys, states));
        let shares = self.accumulators.regroup(lists, schema, &to.of_keys(&self.key, schema)?)?;
        Ok(shares.into_iter().map(|share| Stored::of(&SavedTotals::Some(share))).collect())
    }

    /// With no key there is one group, rows or none.
    fn group_count(&self) -> usize {
        self.keys.len().max(usize::from(self.key.is_empty()))
    }
}

impl Operator for Totals {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, _: &mut dyn Downstream) -> Result<()> {
        self.picks.clear();
        self.picks.extend(0..batch.len() as u32);
        self.groups.clear();
        self.keys.number_picked(&self.key, &batch, &self.picks, &mut self.groups);
        self.accumulators.each(|call| {
            call.grow(self.table, self.keys.len());
            call.add(self.table, &batch, &self.picks, &self.groups);
        });
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if watermark != Watermark::END {
            return Ok(());
        }
        let count =
            if std::mem::replace(&mut self.has_given, true) { 0 } else { self.group_count() };
        self.accumulators.each(|call| call.grow(self.table, count));
        let groups: Vec<_> = (0..count as u32).collect();
        let totals = self.accumulators.totals(self.table, None);
        self.output.give(&[], &self.keys, &groups, totals, out)?;
        self.output.rows.watermark(watermark, out)
    }

    fn save(&mut self) -> Result<Stored> {
        let saved: SavedTotals = (!self.has_given).then(|| {
            let groups: Vec<_> = (0..self.keys.len() as u32).collect();
            (self.keys.save(&groups), self.accumulators.save(self.table, &groups))
        });
        Ok(Stored::of(&saved))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let Some((keys, states)) = state.read::<SavedTotals>()? else {
            self.has_given = true;
            return Ok(());
        };
        self.accumulators.restore(self.table, &states, &self.keys.restore(&keys)?)
    }

    fn held_bytes(&self) -> usize {
        self.keys.bytes() + self.accumulators.bytes()
    }

    fn effort(&self) -> Effort {
        Effort { held: self.keys.len() as u64, steps: self.keys.len() as u64 }
    }
}
