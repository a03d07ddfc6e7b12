//! Tests a join's conditions on many pairs at once, and builds the rows of its result.

use symbiote_model::evaluator::{Predicate, Rows, VECTOR_ROWS};
use symbiote_model::plan::Join;
use symbiote_model::{Downstream, Result, Row, Schema};

use super::side::Side;
use crate::Output;

pub(super) struct Matches {
    conditions: Predicate,
    /// The slots of pairs that meet the keys and the time bounds, and wait for the conditions.
    candidates: Vec<[u32; 2]>,
    picks: Vec<u32>,
    left_width: usize,
    /// Whether a match is only noted.
    marks: bool,
    pub output: Output,
}

impl Matches {
    pub fn new(
        plan: &Join,
        [left, right]: [&Schema; 2],
        output: &Schema,
        batch_rows: usize,
    ) -> Self {
        Self {
            conditions: Predicate::new(&plan.conditions, &left.concat(right)),
            candidates: Vec::new(),
            picks: Vec::new(),
            left_width: left.width(),
            marks: plan.marks,
            output: Output::new(output, batch_rows),
        }
    }

    /// Takes a pair that is a match if it meets the conditions. [`Matches::decide`] must come
    /// before either row expires.
    #[inline]
    pub fn offer(
        &mut self,
        sides: &[Side; 2],
        pair: [u32; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if self.conditions.is_empty() || self.marks && sides[0].is_matched(pair[0]) {
            return self.give(sides, pair, out);
        }
        self.candidates.push(pair);
        match self.candidates.len() {
            VECTOR_ROWS.. => self.decide(sides, out),
            _ => Ok(()),
        }
    }

    /// Gives the waiting pairs that meet the conditions, and drops the others.
    pub fn decide(&mut self, sides: &[Side; 2], out: &mut dyn Downstream) -> Result<()> {
        if self.candidates.is_empty() {
            return Ok(());
        }
        self.picks.clear();
        self.picks.extend(0..self.candidates.len() as u32);
        let pairs = Pairs { sides, slots: &self.candidates, left_width: self.left_width };
        self.conditions.retain(&pairs, &mut self.picks)?;
        for index in 0..self.picks.len() {
            self.give(sides, self.candidates[self.picks[index] as usize], out)?;
        }
        self.candidates.clear();
        Ok(())
    }

    /// Gives a pair that is known to match.
    #[inline]
    pub fn give(
        &mut self,
        sides: &[Side; 2],
        pair: [u32; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let (left, right) = (sides[0].matched_row(pair[0]), sides[1].matched_row(pair[1]));
        if self.marks {
            return Ok(());
        }
        self.output.push(out, |batch| batch.push_pair(left, right))
    }

    /// Gives a left row, and whether it has a match.
    pub fn give_marked(
        &mut self,
        row: Row<'_>,
        matched: bool,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.output.push(out, |batch| {
            let mut result = batch.push();
            result.copy_all(0, row);
            result.set_int(self.left_width, matched.into());
        })
    }

    /// Gives a row of one side beside NULLs.
    pub fn give_unmatched(
        &mut self,
        side: usize,
        row: Row<'_>,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.output.push(out, |batch| batch.push_padded(side * self.left_width, row))
    }
}

/// Pairs, seen as rows of the result without being copied.
struct Pairs<'a> {
    sides: &'a [Side; 2],
    slots: &'a [[u32; 2]],
    left_width: usize,
}

impl Rows for Pairs<'_> {
    #[inline]
    fn locate(&self, index: usize, column: usize) -> (Row<'_>, usize) {
        let side = usize::from(column >= self.left_width);
        let row = self.sides[side].row(self.slots[index][side]);
        (row, column - side * self.left_width)
    }

    #[inline]
    fn cells(&self, picks: &[u32], column: usize) -> impl Iterator<Item = Option<u64>> {
        let side = usize::from(column >= self.left_width);
        let place = self.sides[side].schema().place(column - side * self.left_width);
        let rows =
            picks.iter().map(move |&pick| self.sides[side].row(self.slots[pick as usize][side]));
        rows.map(move |row| row.cell_at(place))
    }
}
