//! Window aggregate: sums up each key in each pane, and builds windows from the panes.
//!
//! A row updates one group, however many windows hold it. Windows leave in order of their end, and
//! empty ones cost nothing.

mod accumulator;
mod fold;
mod keys;
mod panes;
mod sliding;

pub use fold::Partial;

use std::iter::repeat;
use std::sync::Arc;

use symbiote_model::evaluator::VECTOR_ROWS;
use symbiote_model::plan::Aggregate;
use symbiote_model::{
    Downstream, Effort, Operator, Pane, Result, Row, RowBatch, Schema, Watermark, Window,
};

use crate::Output;
use crate::key::Key;
use accumulator::{Accumulators, Totals};
use fold::Results;
use keys::Keys;
use panes::Panes;
use sliding::Sliding;

/// `window_start` and `window_end` come before the keys.
const EDGES: usize = 2;

/// The rows of a result that are written between two looks at how much text its batch holds.
const ROWS_WITH_TEXT: usize = 32;

/// The window aggregate. Rows and partials may be mixed freely, but none may be behind the
/// watermark. [`Operator::watermark`] gives the windows that it closes.
pub struct WindowAggregate {
    time: usize,
    window: Window,
    input_key: Key,
    partial_key: Key,
    accumulators: Accumulators,
    panes: Panes,
    sliding: Sliding,
    /// Room for the rows in hand, and for the group of each.
    picks: Vec<u32>,
    groups: Vec<u32>,
    output: Output,
    rows_at_once: usize,
    effort: Effort,
}

impl WindowAggregate {
    /// An aggregate over rows of `input`. `output` is the schema of its node.
    pub fn new(plan: &Aggregate, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let keys = Schema::new(plan.keys.iter().map(|&key| input.columns()[key].clone()));
        let mut accumulators = Accumulators::new(&plan.calls, input, output);
        Self {
            time: plan.time,
            window: plan.window,
            input_key: Key::new(plan.keys.iter().copied(), input),
            partial_key: Key::new(0..keys.width(), &keys),
            sliding: Sliding::new(&keys, &mut accumulators),
            accumulators,
            panes: Panes::new(keys),
            picks: Vec::new(),
            groups: Vec::new(),
            output: Output::new(output, batch_rows),
            rows_at_once: if output.has_text() { ROWS_WITH_TEXT } else { VECTOR_ROWS },
            effort: Effort::default(),
        }
    }

    /// Adds every row of a batch of the input.
    pub fn add_batch(&mut self, batch: &RowBatch) {
        let mut picks = std::mem::take(&mut self.picks);
        picks.clear();
        picks.extend(0..batch.len() as u32);
        self.add_picked(batch, &picks);
        self.picks = picks;
    }

    /// Adds some rows of a batch of the input, a run of one pane at a time.
    pub(crate) fn add_picked(&mut self, batch: &RowBatch, mut picks: &[u32]) {
        while let Some(&first) = picks.first() {
            let pane = self.window.pane(batch.row(first as usize).int(self.time));
            let times = batch.picked_cells(self.time, picks).take(VECTOR_ROWS);
            let [first, last] = [pane.start, pane.end - 1]
                .map(|it| it.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
            let rows = times
                .take_while(|time| (first..=last).contains(&(time.unwrap_or(0) as i64)))
                .count();
            let run;
            (run, picks) = picks.split_at(rows);
            if self.counts(pane) {
                self.add_run(pane, batch, run);
            }
        }
    }

    fn add_run(&mut self, pane: Pane, batch: &RowBatch, run: &[u32]) {
        let pane = self.panes.get(pane, &mut self.accumulators);
        let known = pane.keys.len();
        self.groups.clear();
        pane.keys.number_picked(&self.input_key, batch, run, &mut self.groups);
        self.accumulators.each(|call| {
            call.grow(pane.table, pane.keys.len());
            call.add(pane.table, batch, run, &self.groups);
        });
        self.effort.steps += (pane.keys.len() - known) as u64;
        self.effort.held = self.effort.held.max(pane.keys.len() as u64);
    }

    /// Adds what was summed up elsewhere for one or more rows that share a pane and a key.
    ///
    /// `pane` is as [`Window::pane`] gives it, `key` has the key columns alone, and there is a
    /// partial for each call. Only `COUNT` may read `DOUBLE` or text.
    pub fn add_partial(&mut self, pane: Pane, key: Row<'_>, partials: &[Partial]) {
        if self.counts(pane) {
            let pane = self.panes.get(pane, &mut self.accumulators);
            let group = pane.keys.number(&self.partial_key, key);
            self.accumulators.add_partials(pane.table, group, partials);
        }
    }

    /// Whether any window holds a pane.
    fn counts(&self, pane: Pane) -> bool {
        self.window.slide <= self.window.size || self.window.first_start(pane.start) <= pane.start
    }

    /// The end of the next window that is not empty, and about how many rows it has.
    pub(crate) fn next_window(&self) -> Option<(i128, usize)> {
        let first = self.panes.first();
        let of_first_pane = || Some(self.window.first_start(first?.0.start));
        let start = self.sliding.next_start().or_else(of_first_pane)?;
        let rows = self.sliding.live.len().max(first.map_or(0, |(_, keys)| keys));
        Some((start + i128::from(self.window.size.0), rows))
    }

    /// Gives the rows of the next window.
    fn close(&mut self, end: i128, out: &mut dyn Downstream) -> Result<()> {
        let start = end - i128::from(self.window.size.0);
        let mut result = WindowResult {
            edges: self.window.edges(start)?,
            output: &mut self.output,
            rows_at_once: self.rows_at_once,
        };
        let overlaps = self.window.size > self.window.slide;
        while let Some((pane, open)) = self.panes.close(end) {
            if overlaps {
                self.sliding.push(pane.start, &open, &mut self.accumulators);
            } else {
                self.groups.clear();
                self.groups.extend(0..open.keys.len() as u32);
                result.give(
                    &open.keys,
                    &self.groups,
                    &self.accumulators,
                    (open.table, None),
                    out,
                )?;
                self.accumulators.free(open.table);
            }
            self.panes.recycle(open.keys);
        }
        if overlaps {
            let Sliding { keys, live, front, back, .. } = &self.sliding;
            result.give(keys, live, &self.accumulators, (*front, Some(*back)), out)?;
            self.sliding.slide_to(start + i128::from(self.window.slide.0), &mut self.accumulators);
        }
        Ok(())
    }
}

struct WindowResult<'a> {
    edges: [i64; EDGES],
    output: &'a mut Output,
    rows_at_once: usize,
}

impl WindowResult<'_> {
    /// Gives a row for each of `groups`, which number both the keys and the totals.
    fn give(
        &mut self,
        keys: &Keys,
        mut groups: &[u32],
        accumulators: &Accumulators,
        totals: Totals,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        while !groups.is_empty() {
            let some;
            (some, groups) =
                groups.split_at(groups.len().min(self.output.room()).min(self.rows_at_once));
            self.output.extend(some.len(), out, |batch, first| {
                for (column, edge) in self.edges.into_iter().enumerate() {
                    batch.set_cells(column, first, repeat(Some(edge as u64)));
                }
                for column in 0..keys.schema().width() {
                    let rows = some.iter().map(|&group| keys.get(group));
                    batch.copy_from_rows((EDGES + column, first), rows, (keys.schema(), column));
                }
                accumulators.write(
                    totals,
                    some,
                    &mut Results { batch, first, window_start: self.edges[0] },
                )
            })?;
        }
        Ok(())
    }
}

impl Operator for WindowAggregate {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, _: &mut dyn Downstream) -> Result<()> {
        self.add_batch(&batch);
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        while let Some((end, _)) = self.next_window().filter(|&(end, _)| watermark.closes(end)) {
            self.close(end, out)?;
        }
        self.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }

    fn effort(&self) -> Effort {
        self.effort
    }
}
