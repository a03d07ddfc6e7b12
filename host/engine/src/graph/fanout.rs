//! The calls that carry rows from each stage to its readers.

use std::sync::Arc;

use symbiote_model::{Downstream, Phase, Result, RowBatch, Watermark};

use super::{Edge, Exits, Vertex, Work};
use crate::Delivery;
use crate::ledger::Ledger;
use crate::timing::Cause;

/// Hands one vertex's results to its readers, or to its outlet.
pub struct Fanout<'a, 'exits> {
    /// The vertex's number.
    pub(super) stage: usize,
    outlet: Option<usize>,
    rows_out: &'a mut u64,
    readers: &'a [Edge],
    pub(super) later: &'a mut [Vertex],
    pub(super) exits: &'a mut Exits<'exits>,
}

/// A vertex's work, and where its results go. `vertices` start at the stage `first`.
pub(super) fn enter<'a, 'exits>(
    vertices: &'a mut [Vertex],
    first: usize,
    index: usize,
    exits: &'a mut Exits<'exits>,
) -> (&'a mut Work, Fanout<'a, 'exits>) {
    let (earlier, later) = vertices.split_at_mut(index + 1);
    let Vertex { work, outlet, readers, rows_out, .. } = &mut earlier[index];
    let out = Fanout { stage: first + index, outlet: *outlet, rows_out, readers, later, exits };
    (work, out)
}

impl<'exits> Fanout<'_, 'exits> {
    pub fn ledger(&mut self) -> &mut Ledger<'exits> {
        &mut self.exits.ledger
    }

    pub fn cause(&self) -> Cause {
        self.exits.cause
    }

    /// Passes on what an earlier batch has led to.
    pub fn because_of(
        &mut self,
        cause: Cause,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let latest = std::mem::replace(&mut self.exits.cause, cause);
        let outcome = work(self);
        self.exits.cause = latest;
        outcome
    }

    /// Does some of the vertex's own work, on `rows` rows.
    #[inline]
    pub fn watched<T>(
        &mut self,
        rows: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.watched_as(self.stage, rows, work)
    }

    #[inline]
    fn watched_as<T>(
        &mut self,
        stage: usize,
        rows: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.exits.watch.iter_mut().for_each(|watch| watch.enter(stage, rows));
        let outcome = work(self);
        self.exits.watch.iter_mut().for_each(|watch| watch.leave());
        if outcome.is_err() {
            self.exits.failed = self.exits.failed.max(Some(stage));
        }
        outcome
    }
}

impl Downstream for Fanout<'_, '_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        *self.rows_out += batch.len() as u64;
        if let Some(outlet) = self.outlet {
            let sink = self.stage + self.later.len() + 1;
            self.watched_as(sink, batch.len(), |out| {
                out.exits.outlets.rows(outlet, &batch, out.exits.cause.arrived)
            })?;
        }
        for edge in self.readers {
            let (work, mut out) = enter(self.later, self.stage + 1, edge.skip, self.exits);
            out.watched(batch.len(), |out| match work {
                Work::Operator(operator) => {
                    operator.rows(edge.input, batch.clone(), out)?;
                    out.exits.scales.took(out.stage, &**operator, &batch)
                }
                Work::Gate(gate) => {
                    let on_time = gate.admit(&batch, out.ledger())?;
                    out.rows(on_time)?;
                    gate.advance().map_or(Ok(()), |watermark| out.watermark(watermark))
                }
                Work::Station(station) => station.rows(batch.clone(), out),
                Work::Exchange => out.exchange(Delivery::Rows(batch.clone())),
                Work::Write => out.rows(batch.clone()),
                Work::Scan => unreachable!("a scan has no inputs"),
            })?;
        }
        Ok(())
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        if let Some(outlet) = self.outlet {
            self.exits.outlets.watermark(outlet, watermark, self.exits.cause.arrived)?;
        }
        for edge in self.readers {
            match enter(self.later, self.stage + 1, edge.skip, self.exits) {
                (Work::Operator(operator), mut out) => {
                    out.watched(0, |out| operator.watermark(edge.input, watermark, out))?;
                }
                (Work::Station(station), mut out) => {
                    out.watched(0, |out| station.watermark(watermark, out))?;
                }
                (Work::Exchange, mut out) => out.exchange(Delivery::Watermark(watermark))?,
                (Work::Write, mut out) => out.watermark(watermark)?,
                (_, mut out) if watermark == Watermark::END => out.watermark(watermark)?,
                // A gate makes its own watermarks, and takes only the end from its input.
                _ => {}
            }
        }
        Ok(())
    }

    fn turns_to(&mut self, phase: Phase) {
        self.exits.watch.iter_mut().for_each(|watch| watch.turn_to(phase));
    }
}
