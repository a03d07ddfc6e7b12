//! One batch, from its arrival to its results.

use symbiote_model::{Moment, Result, RowBatch};
use symbiote_realtime::share_to_drop;

use super::{Source, Timekeeper};
use crate::graph::{Exits, Graph};
use crate::inlet::Inlet;
use crate::pipeline::Pipeline;
use crate::timing::Cause;

/// A batch on its way.
pub struct Passage {
    cause: Cause,
    /// The source's rows that had been shed before it, and then those of its own that were.
    shed: u64,
    arrival: (Moment, Moment),
    /// Since when it has waited for this query, unless it was made on demand.
    queued: Option<Moment>,
    asked: Moment,
    /// When it was asked for, moved on by its wait for a turn.
    began: Moment,
    /// What each outlet had taken before it, if its source has a pace.
    taken: Vec<u64>,
}

impl Timekeeper<'_> {
    /// Starts to time a batch, for which `wanted` rows were `asked`, and waits for its turn.
    pub fn admit(
        &mut self,
        source: usize,
        batch: &RowBatch,
        (wanted, asked): (usize, Moment),
        pipeline: &Pipeline,
        exits: &mut Exits,
    ) -> Passage {
        let (inlet, state) = (&pipeline.inlets[source], &mut self.sources[source]);
        let drained = state.drained;
        let arrival = state.arrival(inlet, batch.len() < wanted, asked);
        // Shedding cannot win back the time that rows have lost before they came here.
        let is_on_demand = arrival.0 >= asked || inlet.table().reading.is_paced;
        let queued = Some(arrival.0.max(drained)).filter(|_| !is_on_demand);
        state.rows += batch.len() as u64;
        let taken = state.pacing.iter().flat_map(|_| exits.outlets.taken()).collect();
        let deadline = self.timing.deadline.filter(|_| state.is_timed);
        self.batches += 1;
        let (rows, rows_so_far) = (batch.len(), state.rows);
        let arrived = deadline.map(|_| arrival.0);
        let cause = Cause { batch: self.batches, source, rows, rows_so_far, arrived };
        exits.cause = cause;
        if let Some(column) = self.timing.freshness.and(inlet.table().time_column())
            && !inlet.table().is_link()
            && let Some(newest) = batch.cells(column, 0..batch.len()).map(|it| it as i64).max()
        {
            self.monitor.saw(source, Moment(newest));
        }
        let mut began = asked;
        if let Some(scheduler) = self.scheduler {
            let read = self.timeline.now().since(asked);
            scheduler.take_turn(deadline.map(|deadline| arrival.0 + deadline));
            began = self.timeline.now() - read;
        }
        let shed = self.rows_shed(source, &pipeline.graph);
        Passage { cause, shed, arrival, queued, asked, began, taken }
    }

    /// Sets the sheds for a batch, by how long its rows have waited and may yet wait in stations.
    pub fn shed(
        &mut self,
        passage: &Passage,
        batch: &RowBatch,
        pipeline: &mut Pipeline,
        exits: &mut Exits,
    ) -> Result<()> {
        let Some((shedding, deadline)) = self.shedding.as_mut().zip(self.timing.deadline) else {
            return Ok(());
        };
        let now = self.timeline.now();
        let ahead = self.passages.front().map(|oldest| now.since(oldest.began));
        let waited = passage.queued.map(|since| now.since(since) + ahead.unwrap_or_default());
        let (source, share) =
            (passage.cause.source, share_to_drop(waited.unwrap_or_default(), deadline));
        let on_host = self.sources[source].relief.is_needed(share, deadline, now);
        shedding.steer(source, batch, (share, on_host), pipeline, exits)
    }

    /// Hears that the query's thread is done with a batch.
    pub fn release(&mut self, mut passage: Passage, graph: &Graph, exits: &mut Exits) {
        self.scheduler.iter().for_each(|scheduler| scheduler.end_turn());
        let (source, now) = (passage.cause.source, self.timeline.now());
        if let Some(pacing) =
            self.sources[source].pacing.as_mut().filter(|_| passage.cause.rows > 0)
        {
            let taken = exits.outlets.taken().zip(&passage.taken).map(|(now, before)| now - before);
            pacing.pushed(passage.cause.rows, passage.asked, now.since(passage.asked), taken);
        }
        passage.shed = self.rows_shed(source, graph) - passage.shed;
        if passage.shed > 0 && !std::mem::replace(&mut self.has_shed, true) {
            exits.ledger.warn(
                "the query has fallen behind, and sheds rows to keep its deadline\n  \
                 help: this is said once; the statistics count them as `shed`",
            );
        }
        if passage.cause.rows > 0 && self.budget().is_some() {
            self.passages.push_back(passage);
        }
    }

    /// Ends the timing of the batches that are through.
    pub(super) fn finish_passages(&mut self, graph: &Graph, now: Moment) {
        let oldest = graph.oldest().unwrap_or(u64::MAX);
        while self.passages.front().is_some_and(|passage| passage.cause.batch < oldest) {
            self.passages.pop_front().into_iter().for_each(|passage| self.finish(&passage, now));
        }
    }

    fn finish(&mut self, passage: &Passage, now: Moment) {
        let (source, kept) =
            (passage.cause.source, passage.cause.rows.saturating_sub(passage.shed as usize));
        if let Some(budget) = self.budget() {
            self.sources[source].size.observe(
                passage.cause.rows,
                kept,
                now.since(passage.began),
                budget,
            );
        }
        if self.sources[source].is_timed {
            self.monitor.finished(source, kept as u64, passage.arrival, now);
        }
    }
}

impl Source {
    /// When the first and the last rows of a batch arrived, at the earliest.
    fn arrival(&mut self, inlet: &Inlet, is_short: bool, asked: Moment) -> (Moment, Moment) {
        let first = self.drained;
        if is_short && inlet.backlog() == 0 {
            self.drained = asked;
        }
        match inlet.arrival() {
            Some(known) => known,
            None if !inlet.is_live() || inlet.table().reading.is_paced => (asked, asked),
            None => (first, self.drained),
        }
    }
}
