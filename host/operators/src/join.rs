//! Interval join: pairs rows of two inputs whose keys are equal and whose times are close.
//!
//! Each row probes the earlier arrivals of the other side, and is then held until the watermark is
//! strictly past its last possible match. If it has none by then, an outer join gives its NULL row.
//!
//! A join to a table is the same with no times: a row is held until the other input ends.

mod grid;
mod index;
mod matches;
mod routes;
mod saved;
mod side;

pub use routes::routes;
pub use saved::SavedSide;
pub use side::Held;

use std::ops::RangeInclusive;
use std::sync::Arc;

use symbiote_model::plan::{Join, Lookup};
use symbiote_model::{
    Downstream, Effort, Interval, Operator, Result, Row, RowBatch, Schema, Stored, Watermark,
};

use grid::Grid;
use index::Listed;
use matches::Matches;
use side::Side;

/// Who finds the pairs that a row forms with later arrivals. The host keeps the row either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// [`IntervalJoin::arrive`] does.
    Host,
    /// A device does, and reports them to [`IntervalJoin::pair`].
    Device,
}

/// What became of a row that arrived.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The handle of the row.
    pub held: Held,
    /// Whether the host had to probe for it: the other side had rows whose home is the host, and
    /// its key had no NULL.
    pub probed: bool,
}

/// The interval join, and the host's half of one that a device runs. Side 0 is the left.
///
/// Results wait for their batch to fill, until [`Operator::settle`] or [`Operator::watermark`].
/// The latter also expires rows, so it must follow every pair of the rows that came before it.
pub struct IntervalJoin {
    plan: Join,
    /// The side that is a table, if one is. Every row then counts as being of one instant.
    table: Option<usize>,
    grid: Grid,
    sides: [Side; 2],
    watermarks: [Watermark; 2],
    matches: Matches,
    /// The slots that the row in hand has found, and how many all rows have.
    found: Vec<u32>,
    candidates: u64,
}

impl IntervalJoin {
    /// A join of rows of `inputs`. `output` is the schema of its node.
    pub fn new(plan: &Join, inputs: [&Schema; 2], output: &Schema, batch_rows: usize) -> Self {
        Self {
            plan: plan.clone(),
            table: None,
            grid: Grid::new(&plan.conditions, inputs),
            found: Vec::new(),
            candidates: 0,
            sides: [0, 1]
                .map(|side| Side::new(plan.keys.iter().map(|key| key[side]), inputs[side])),
            watermarks: [Watermark::START; 2],
            matches: Matches::new(plan, inputs, output, batch_rows),
        }
    }

    /// A join to a table.
    pub(crate) fn to_table(
        plan: &Lookup,
        inputs: [&Schema; 2],
        output: &Schema,
        batch_rows: usize,
    ) -> Self {
        let Lookup { table, outer, keys, conditions, marks } = plan.clone();
        let (time, zero) = ([0; 2], Interval(0));
        let (lower, upper, watermark_shift) = (zero, zero, [zero; 2]);
        let plan = Join { outer, keys, time, lower, upper, conditions, marks, watermark_shift };
        Self { table: Some(table), ..Self::new(&plan, inputs, output, batch_rows) }
    }

    /// Keeps a row, and pairs it with those rows of the other side whose home is the host.
    pub fn arrive(
        &mut self,
        side: usize,
        row: Row<'_>,
        home: Home,
        out: &mut dyn Downstream,
    ) -> Result<Arrival> {
        let time = self.time(side, row);
        let held = self.sides[side].hold(row, time);
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        let may_match = (home == Home::Host || other.has_findable()) && !own.key.has_null(row);
        let Some(point) = may_match.then(|| self.grid.point(side, row)).flatten() else {
            return Ok(Arrival { held, probed: false });
        };
        let (digest, probed) = (self.grid.digest(&own.key, row), other.has_findable());
        let (times, area) = (self.band(side, time), self.grid.reach(side, point));
        self.found.clear();
        for cell in self.grid.cells(area).filter(|_| probed) {
            let key = (grid::within(digest, cell), &own.key, row);
            other.find(key, &times, |point| grid::holds(area, point), &mut self.found);
        }
        self.candidates += self.found.len() as u64;
        for &found in &self.found {
            let pair = if side == 0 { [held.slot(), found] } else { [found, held.slot()] };
            self.matches.offer(&self.sides, pair, out)?;
        }
        if home == Home::Host && self.watermarks[1 - side] != Watermark::END {
            let digest = grid::within(digest, self.grid.cell(point));
            self.sides[side].make_findable(digest, Listed { time, point, slot: held.slot() });
        }
        Ok(Arrival { held, probed })
    }

    /// Takes some rows of a batch of one side.
    pub(crate) fn arrive_all(
        &mut self,
        side: usize,
        batch: &RowBatch,
        rows: impl Iterator<Item = usize>,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        for row in rows {
            self.arrive(side, batch.row(row), Home::Host, out)?;
        }
        // Behind an input that is far ahead or has ended, rows expire as they arrive.
        self.expire(out)
    }

    /// Gives a pair, left then right, that a device found, and marks both rows as matched.
    ///
    /// With `recheck` it first tests the keys, the time bounds and the conditions. A pair with a
    /// row that has expired is no match, and is ignored.
    pub fn pair(&mut self, pair: [Held; 2], recheck: bool, out: &mut dyn Downstream) -> Result<()> {
        if !(self.holds(0, pair[0]) && self.holds(1, pair[1])) {
            return Ok(());
        }
        let slots = pair.map(Held::slot);
        if !recheck {
            return self.matches.give(&self.sides, slots, out);
        }
        let [left, right] = [0, 1].map(|side| self.row(side, pair[side]));
        let [left_key, right_key] = self.sides.each_ref().map(|side| &side.key);
        let band = self.band(0, left.int(self.plan.time[0]));
        if band.contains(&right.int(self.plan.time[1]))
            && !left_key.has_null(left)
            && left_key.equal(left, right_key, right)
        {
            self.matches.offer(&self.sides, slots, out)?;
        }
        Ok(())
    }

    /// Whether a row has yet to expire.
    #[inline]
    pub fn holds(&self, side: usize, held: Held) -> bool {
        self.sides[side].holds(held)
    }

    /// A row that has yet to expire.
    #[inline]
    pub fn row(&self, side: usize, held: Held) -> Row<'_> {
        self.sides[side].row(held.slot())
    }

    #[inline]
    fn time(&self, side: usize, row: Row<'_>) -> i64 {
        if self.table.is_some() { 0 } else { row.int(self.plan.time[side]) }
    }

    /// The times that a row of the other side may have, to match a row of `side` at `time`.
    #[inline]
    fn band(&self, side: usize, time: i64) -> RangeInclusive<i64> {
        let (lower, upper) = (self.plan.lower.0, self.plan.upper.0);
        let [earliest, latest] = grid::shifted(
            time,
            if side == 0 { [lower, upper] } else { [upper, lower].map(i64::saturating_neg) },
        );
        earliest..=latest
    }

    fn expire(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.matches.decide(&self.sides, out)?;
        let watermarks = match self.table {
            Some(_) => self.watermarks.map(only_the_end),
            None => self.watermarks,
        };
        for (side, horizon) in self.plan.horizons(watermarks).into_iter().enumerate() {
            while let Some((row, matched)) = self.sides[side].expire(horizon) {
                if self.plan.marks && side == 0 {
                    self.matches.give_marked(row, matched, out)?;
                } else if self.plan.outer[side] && !matched {
                    self.matches.give_unmatched(side, row, out)?;
                }
            }
        }
        Ok(())
    }
}

fn only_the_end(watermark: Watermark) -> Watermark {
    if watermark == Watermark::END { watermark } else { Watermark::START }
}

impl Operator for IntervalJoin {
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        self.arrive_all(input, &batch, 0..batch.len(), out)
    }

    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.watermarks[input] =
            if self.table == Some(input) { only_the_end(watermark) } else { watermark };
        self.expire(out)?;
        let watermark = self.plan.watermark(self.watermarks);
        self.matches.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.matches.decide(&self.sides, out)?;
        self.matches.output.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        let mut sides = <[SavedSide; 2]>::default();
        sides
            .iter_mut()
            .enumerate()
            .for_each(|(side, saved)| self.save_into(side, saved, |_| true));
        Ok(Stored::of(&sides))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let sides: [SavedSide; 2] = state.read()?;
        (0..2).try_for_each(|side| self.restore_share(side, &sides[side], |_| true))
    }

    fn held_bytes(&self) -> usize {
        self.sides.iter().map(Side::bytes).sum()
    }

    fn effort(&self) -> Effort {
        Effort {
            held: self.sides.iter().map(|side| side.len() as u64).sum(),
            steps: self.candidates,
        }
    }
}
