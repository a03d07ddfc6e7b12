//! Window aggregate: sums up each key in each pane, and builds windows from the panes.
//!
//! A row updates one group, however many windows hold it. Windows leave in order of their end, and
//! empty ones cost nothing.

mod accumulator;
mod groups;
mod panes;
mod sliding;

pub use accumulator::Partial;

use std::sync::Arc;

use symbiote_model::plan::Aggregate;
use symbiote_model::{
    Downstream, Operator, Pane, Result, Row, RowBatch, Schema, Watermark, Window,
};

use crate::Output;
use crate::key::Key;
use groups::Groups;
use panes::Panes;
use sliding::Sliding;

/// The window aggregate. Rows and partials may be mixed freely, but none may be behind the
/// watermark. [`Operator::watermark`] gives the windows that it closes.
pub struct WindowAggregate {
    time: usize,
    window: Window,
    input_key: Key,
    partial_key: Key,
    groups: Groups,
    panes: Panes,
    sliding: Sliding,
    /// The pane of the last row, which is nearly always that of the next, and whether it counts.
    recent: (Pane, bool),
    /// The group of each row of the batch in hand.
    row_groups: Vec<Option<u32>>,
    output: Output,
}

impl WindowAggregate {
    /// An aggregate over rows of `input`. `output` is the schema of its node.
    pub fn new(plan: &Aggregate, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let keys = Schema::new(plan.keys.iter().map(|&key| input.columns()[key].clone()));
        Self {
            time: plan.time,
            window: plan.window,
            input_key: Key::new(plan.keys.iter().copied(), input),
            partial_key: Key::new(0..keys.width(), &keys),
            groups: Groups::new(&keys, &plan.calls, input, output),
            panes: Panes::default(),
            sliding: Sliding::default(),
            recent: (Pane { start: 0, end: 0 }, false),
            row_groups: Vec::new(),
            output: Output::new(output, batch_rows),
        }
    }

    /// Adds every row of a batch of the input.
    pub fn add_batch(&mut self, batch: &RowBatch) {
        self.row_groups.clear();
        for row in batch.rows() {
            let group = self.group_of(row);
            self.row_groups.push(group);
        }
        let rows = batch.rows().zip(&self.row_groups);
        self.groups.add(rows.filter_map(|(row, &group)| Some((row, group?))));
    }

    /// Adds one row of the input.
    pub fn add_row(&mut self, row: Row<'_>) {
        if let Some(group) = self.group_of(row) {
            self.groups.add(std::iter::once((row, group)));
        }
    }

    /// Adds what was summed up elsewhere for one or more rows that share a pane and a key.
    ///
    /// `pane` is as [`Window::pane`] gives it, `key` has the key columns alone, and there is a
    /// partial for each call. Only `COUNT` may read `DOUBLE` or text.
    pub fn add_partial(&mut self, pane: Pane, key: Row<'_>, partials: &[Partial]) {
        if self.counts(pane) {
            let group = self.panes.group(&mut self.groups, pane, &self.partial_key, key);
            self.groups.add_partials(group, partials);
        }
    }

    /// The group to which a row adds, unless no window holds it.
    #[inline]
    fn group_of(&mut self, row: Row<'_>) -> Option<u32> {
        let time = row.int(self.time);
        if !self.recent.0.contains(time) {
            let pane = self.window.pane(time);
            self.recent = (pane, self.counts(pane));
        }
        let (pane, counts) = self.recent;
        counts.then(|| self.panes.group(&mut self.groups, pane, &self.input_key, row))
    }

    /// Whether any window holds a pane.
    fn counts(&self, pane: Pane) -> bool {
        self.window.slide <= self.window.size || self.window.first_start(pane.start) <= pane.start
    }

    /// The start of the next window that is not empty.
    fn next_start(&self) -> Option<i128> {
        let of_first_pane = || Some(self.window.first_start(self.panes.first()?.start));
        self.sliding.next_start().or_else(of_first_pane)
    }

    /// Gives the rows of the next window.
    fn close(&mut self, start: i128, out: &mut dyn Downstream) -> Result<()> {
        let edges = self.window.edges(start)?;
        let mut give = |groups: &Groups, key: u32, total: u32| {
            let write = |batch: &mut RowBatch| groups.write(edges, key, total, &mut batch.push());
            self.output.try_push(out, write)
        };
        let (groups, end) = (&mut self.groups, edges[1].into());
        if self.window.size <= self.window.slide {
            return self.panes.drain(groups, end, |groups, group| {
                give(groups, group, group)?;
                groups.free(group);
                Ok(())
            });
        }
        self.panes.drain(groups, end, |groups, group| {
            self.sliding.push(groups, group);
            Ok(())
        })?;
        self.sliding.totals(groups, give)?;
        self.sliding.slide_to(groups, start + i128::from(self.window.slide.0));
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
        let last_start = match watermark {
            Watermark::END => i128::MAX,
            _ => i128::from(watermark.time()) - i128::from(self.window.size.0),
        };
        while let Some(start) = self.next_start().filter(|&start| start <= last_start) {
            self.close(start, out)?;
        }
        self.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }
}
