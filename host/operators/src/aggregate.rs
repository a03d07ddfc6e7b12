//! Window aggregate: sums up each key in each pane, and builds windows from the panes.
//!
//! A row updates one group, however many windows hold it. Windows leave in order of their end, and
//! empty ones cost nothing.

mod panes;
mod saved;
mod sliding;

pub(crate) use saved::SavedAggregate;

use std::sync::Arc;

use symbiote_model::evaluator::VECTOR_ROWS;
use symbiote_model::plan::Aggregate;
use symbiote_model::{
    Downstream, Effort, Operator, Pane, Result, Row, RowBatch, Schema, Stored, Watermark, Window,
};

use crate::fold::{Accumulators, GroupOutput, Partial};
use crate::key::Key;
use crate::routing::Routing;
use panes::Panes;
use sliding::Sliding;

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
    output: GroupOutput,
    effort: Effort,
}

impl WindowAggregate {
    /// An aggregate over rows of `input`. `output` is the schema of its node.
    pub fn new(plan: &Aggregate, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        Self::with(Accumulators::new(&plan.calls, input, output), plan, input, output, batch_rows)
    }

    /// The same, with these in place of the plan's calls.
    pub(crate) fn with(
        mut accumulators: Accumulators,
        plan: &Aggregate,
        input: &Schema,
        output: &Schema,
        batch_rows: usize,
    ) -> Self {
        let input_key = Key::new(plan.keys.iter().copied(), input);
        let keys = input_key.schema(input);
        Self {
            time: plan.time,
            window: plan.window,
            input_key,
            partial_key: Key::new(0..keys.width(), &keys),
            sliding: Sliding::new(&keys, &mut accumulators),
            accumulators,
            panes: Panes::new(keys),
            picks: Vec::new(),
            groups: Vec::new(),
            output: GroupOutput::new(output, batch_rows),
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

    /// Where the keys of its groups go, if the rows of its input go this way.
    pub(crate) fn key_routing(&self, rows: &Routing) -> Result<Routing> {
        rows.of_keys(&self.input_key, self.panes.schema())
    }

    /// Whether any window holds a pane.
    fn counts(&self, pane: Pane) -> bool {
        self.window.slide <= self.window.size || self.window.first_start(pane.start) <= pane.start
    }

    /// The next window that is not empty, and about how many rows it has.
    pub(crate) fn next_window(&self) -> Option<(Pane, usize)> {
        let first = self.panes.first();
        let of_first_pane = || Some(self.window.first_start(first?.0.start));
        let start = self.sliding.next_start().or_else(of_first_pane)?;
        let rows = self.sliding.live.len().max(first.map_or(0, |(_, keys)| keys));
        Some((Pane { start, end: self.window.end(start) }, rows))
    }

    /// Gives the rows of the next window.
    fn close(&mut self, Pane { start, end }: Pane, out: &mut dyn Downstream) -> Result<()> {
        let edges = self.window.edges(start)?;
        let overlaps = self.window.size > self.window.slide;
        while let Some((pane, open)) = self.panes.close(end) {
            if overlaps {
                self.sliding.push(pane.start, &open, &mut self.accumulators);
            } else {
                self.groups.clear();
                self.groups.extend(0..open.keys.len() as u32);
                let totals = self.accumulators.totals(open.table, None);
                self.output.give(&edges, &open.keys, &self.groups, totals, out)?;
                self.accumulators.free(open.table);
            }
            self.panes.recycle(open.keys);
        }
        if overlaps {
            let Sliding { keys, live, stacks, .. } = &self.sliding;
            let totals = self.accumulators.totals(stacks.front, Some(stacks.back));
            self.output.give(&edges, keys, live, totals, out)?;
            self.sliding.slide_to(self.window.next_start(start), &mut self.accumulators);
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
        while let Some((next, _)) = self.next_window().filter(|(it, _)| watermark.closes(it.end)) {
            self.close(next, out)?;
        }
        self.output.rows.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.rows.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        let mut saved = SavedAggregate::default();
        self.save_into(&mut saved);
        Ok(Stored::of(&saved))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        self.restore_share(&state.read()?, &|_| true)
    }

    fn held_bytes(&self) -> usize {
        self.accumulators.bytes() + self.panes.bytes() + self.sliding.bytes()
    }

    fn effort(&self) -> Effort {
        self.effort
    }
}
