//! Changes: passes the rows that differ from the last that was passed for their key.

use std::sync::Arc;

use symbiote_model::number::rank;
use symbiote_model::plan::{self, Deadband};
use symbiote_model::{
    Downstream, Effort, Operator, Result, Row, RowBatch, Schema, Stored, Watermark,
};

use crate::key::{Key, Keys};
use crate::regroup::regroup_rows;
use crate::routing::Routing;
use crate::saved::{SavedRows, require};
use crate::slots::RowSlots;

/// Passes a key's first row, and then each that has changed. It never forgets a key.
///
/// What it keeps of a row is the columns of the key, and then the values. It is stored as
/// [`SavedRows`] of those, one for each key and in any order.
pub struct Changes {
    /// The columns of the input that are kept.
    kept: Vec<usize>,
    key: Key,
    keys: Keys,
    /// The values, in a row of the input and in one that is kept.
    values: [Key; 2],
    /// With the column of the only value.
    deadband: Option<(Deadband, usize)>,
    /// By the number of the key.
    last: RowSlots,
    picks: Vec<u32>,
}

impl Changes {
    /// One that has seen no row.
    pub fn new(plan: &plan::Changes, input: &Schema) -> Self {
        let kept = [&plan.keys[..], &plan.values].concat();
        let schema = Key::new(kept.iter().copied(), input).schema(input);
        let key = Key::new(plan.keys.iter().copied(), input);
        Self {
            keys: Keys::new(&key.schema(input)),
            key,
            values: [
                Key::new(plan.values.iter().copied(), input),
                Key::new(plan.keys.len()..kept.len(), &schema),
            ],
            deadband: plan.deadband.map(|deadband| (deadband, plan.values[0])),
            last: RowSlots::new(&schema),
            kept,
            picks: Vec::new(),
        }
    }

    /// Whether a row of the input is passed. If it is, it becomes the last of its key.
    #[inline]
    pub fn passes(&mut self, row: Row<'_>) -> bool {
        let known = self.keys.len();
        let number = self.keys.number(&self.key, row) as usize;
        let passes = number == known || self.differs(row, self.last.get(number));
        if passes {
            self.last.set_columns(number, row, &self.kept);
        }
        passes
    }

    /// Makes a row of the input the last of its key, because a device has passed it.
    pub fn remember(&mut self, row: Row<'_>) {
        let number = self.keys.number(&self.key, row) as usize;
        self.last.set_columns(number, row, &self.kept);
    }

    /// What is kept for every key.
    pub fn last_passed(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.keys.len()).map(|number| self.last.get(number))
    }

    /// See [`crate::regroup`].
    pub(crate) fn regroup(self, states: &[Stored], to: &Routing) -> Result<Vec<Stored>> {
        let schema = self.last.schema();
        regroup_rows(states, schema, &to.of_keys(&self.key, schema)?)
    }

    #[inline]
    fn differs(&self, row: Row<'_>, last: Row<'_>) -> bool {
        let at = self.kept.len() - 1;
        match self.deadband.filter(|&(_, column)| !row.is_null(column) && !last.is_null(at)) {
            None => !self.values[0].equal(row, &self.values[1], last),
            Some((Deadband::Exact(least), column)) => {
                row.exact(column).abs_diff(last.exact(at)) >= least.unsigned_abs()
            }
            Some((Deadband::Float(least), column)) => {
                let (new, old) = (row.float(column), last.float(at));
                let distance = (new - old).abs();
                distance >= least || distance.is_nan() && rank(new) != rank(old)
            }
        }
    }
}

impl Operator for Changes {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        self.picks.clear();
        for (index, row) in (0..).zip(batch.rows()) {
            if self.passes(row) {
                self.picks.push(index);
            }
        }
        match self.picks.len() {
            0 => Ok(()),
            all if all == batch.len() => out.rows(batch),
            _ => out.rows(Arc::new(batch.picked(&self.picks))),
        }
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&SavedRows::of(self.last_passed())))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let rows = state.read::<SavedRows>()?.load(self.last.schema())?;
        let key = Key::new(0..self.keys.schema().width(), self.last.schema());
        for row in rows.rows() {
            self.last.set(self.keys.number(&key, row) as usize, row);
        }
        require(self.keys.len() == rows.len())
    }

    fn held_bytes(&self) -> usize {
        self.keys.bytes() + self.last.bytes()
    }

    fn effort(&self) -> Effort {
        Effort { held: self.keys.len() as u64, ..Effort::default() }
    }
}
