//! Times each batch from its arrival to its results, and acts on what it finds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use symbiote_model::plan::Plan;
use symbiote_model::{Bound, Location, Moment, Result, RowBatch, Timing, Violation};
use symbiote_offload::Stage;
use symbiote_realtime::{BatchSize, Monitor, share_to_drop};

use super::pacing::Pacing;
use super::shedding::Shedding;
use super::{Cause, Punctuality, Scheduler, Timeline, Violations};
use crate::graph::{Exits, Graph};
use crate::inlet::Inlet;
use crate::pipeline::Pipeline;

/// A deadline is as long as this many batches: shedding keeps a row behind at most four.
const BATCHES_A_DEADLINE: u32 = 5;

pub struct Timekeeper<'a> {
    pub timeline: Arc<dyn Timeline>,
    pub violations: Arc<Violations>,
    pub shedding: Option<Shedding>,
    scheduler: Option<&'a dyn Scheduler>,
    timing: Timing,
    monitor: Monitor,
    sources: Vec<Source>,
    /// The batches that are not through, oldest first. Only stations leave any here.
    passages: VecDeque<Passage>,
    batches: u64,
    has_ended: bool,
}

struct Source {
    /// Whether the bounds apply to it, as to any but the violations themselves.
    is_timed: bool,
    rows: u64,
    /// When it last had nothing more, so that no row that waits came before.
    drained: Moment,
    size: BatchSize,
    pacing: Option<Pacing>,
}

/// A batch on its way.
pub struct Passage {
    cause: Cause,
    rows: usize,
    /// The source's rows that had been shed before it, and then those of its own that were.
    shed: u64,
    arrival: (Moment, Moment),
    asked: Moment,
    /// When it was asked for, moved on by its wait for a turn.
    began: Moment,
    /// What each outlet had taken before it, if its source has a pace.
    taken: Vec<u64>,
}

impl<'a> Timekeeper<'a> {
    pub fn new(
        timing: Timing,
        inlets: &[Inlet],
        batch_rows: usize,
        (timeline, violations): (Arc<dyn Timeline>, Arc<Violations>),
        scheduler: Option<&'a dyn Scheduler>,
    ) -> Self {
        let now = timeline.now();
        let is_timed = |inlet: &Inlet| inlet.table().location != Location::Violations;
        let source = |inlet| Source {
            is_timed: is_timed(inlet),
            rows: 0,
            drained: now,
            size: BatchSize::new(batch_rows),
            pacing: Pacing::of(inlet),
        };
        let watched = inlets.iter().map(|inlet| {
            let ages = is_timed(inlet) && inlet.is_live() && inlet.time_column().is_some();
            (inlet.table().name.clone(), ages && !inlet.table().is_link())
        });
        Self {
            timeline,
            violations,
            shedding: None,
            scheduler,
            timing,
            monitor: Monitor::new(timing, watched, now),
            sources: inlets.iter().map(source).collect(),
            passages: VecDeque::new(),
            batches: 0,
            has_ended: false,
        }
    }

    /// Takes over a new placement of the plan, which has had no rows.
    pub fn attach(&mut self, plan: &Plan, stages: &[Stage]) {
        self.shedding = Shedding::new(plan, stages);
        self.passages.clear();
        self.has_ended = false;
    }

    /// Hears of the results that earlier runs gave.
    pub fn resume(&mut self, exits: &Exits) {
        self.monitor.count_from(exits.outlets.results(), self.timeline.now());
    }

    /// Whether results must leave with each batch, and not when their own is full.
    pub fn is_urgent(&self, source: usize) -> bool {
        let is_paced = self.sources[source].pacing.as_ref().is_some_and(Pacing::is_paced);
        is_paced || self.timing.deadline.is_some()
    }

    /// How many rows to ask a source for, of at most `rows`, unless it is paced and must wait.
    pub fn allowance(
        &mut self,
        source: usize,
        rows: usize,
        pipeline: &mut Pipeline,
        exits: &Exits,
    ) -> Option<usize> {
        let rows = self.budget().map_or(rows, |_| self.sources[source].size.rows().min(rows));
        let Some(pacing) = &mut self.sources[source].pacing else { return Some(rows) };
        let now = self.timeline.now();
        if pacing.survey(source, &pipeline.graph, &exits.outlets, now) {
            pipeline.inlets[source].pace(&pacing.pace);
        }
        pacing.allowance(rows, now)
    }

    /// Whether a source is being held back, and until when.
    pub fn hold(&self, source: usize) -> Option<Moment> {
        self.sources[source].pacing.as_ref()?.held_until
    }

    /// Hears that a source had nothing just now.
    pub fn found_dry(&mut self, source: usize) {
        self.sources[source].drained = self.timeline.now();
    }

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
        let arrival = state.arrival(inlet, batch.len() < wanted, asked);
        state.rows += batch.len() as u64;
        let taken = state.pacing.iter().flat_map(|_| exits.outlets.taken()).collect();
        let deadline = self.timing.deadline.filter(|_| state.is_timed);
        self.batches += 1;
        let (rows, rows_so_far) = (batch.len() as u64, state.rows);
        let arrived = deadline.map(|_| arrival.0);
        let cause = Cause { batch: self.batches, source, rows, rows_so_far, arrived };
        exits.cause = cause;
        if let Some(column) = self.timing.freshness.and(inlet.time_column())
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
        Passage { cause, rows: batch.len(), shed, arrival, asked, began, taken }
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
        let waited = now.since(passage.arrival.0) + ahead.unwrap_or_default();
        // A file waits for nobody, and so loses no row.
        let source = passage.cause.source;
        let share =
            if pipeline.inlets[source].is_live() { share_to_drop(waited, deadline) } else { 0.0 };
        shedding.steer(source, batch, share, pipeline, exits)
    }

    /// Hears that the query's thread is done with a batch.
    pub fn release(&mut self, mut passage: Passage, graph: &Graph, exits: &Exits) {
        self.scheduler.iter().for_each(|scheduler| scheduler.end_turn());
        let (source, now) = (passage.cause.source, self.timeline.now());
        if let Some(pacing) = self.sources[source].pacing.as_mut().filter(|_| passage.rows > 0) {
            let taken = exits.outlets.taken().zip(&passage.taken).map(|(now, before)| now - before);
            pacing.pushed(passage.rows, passage.asked, now.since(passage.asked), taken);
        }
        passage.shed = self.rows_shed(source, graph) - passage.shed;
        if passage.rows > 0 && self.budget().is_some() {
            self.passages.push_back(passage);
        }
    }

    /// Ends the timing of the batches that are through, and tells of any violation.
    pub fn review(&mut self, pipeline: &mut Pipeline, exits: &mut Exits, is_stopped: bool) {
        let (now, oldest) = (self.timeline.now(), pipeline.graph.oldest().unwrap_or(u64::MAX));
        while self.passages.front().is_some_and(|passage| passage.cause.batch < oldest) {
            self.passages.pop_front().into_iter().for_each(|passage| self.finish(&passage, now));
        }
        let (mut is_open, mut has_timed) = (false, false);
        for (source, inlet) in
            pipeline.inlets.iter().enumerate().filter(|(at, _)| self.sources[*at].is_timed)
        {
            (is_open, has_timed) = (is_open || !inlet.has_ended(), true);
            if inlet.has_ended() {
                self.monitor.ended(source);
            }
        }
        if self.has_ended || !has_timed && self.scheduler.is_some() {
            return;
        }
        self.has_ended = !is_open;
        let found = self.monitor.check(now, exits.outlets.results(), self.has_ended || is_stopped);
        if !found.is_empty() || self.has_ended {
            self.violations.add(&found, self.has_ended);
            pipeline.schedule.retry_dry();
        }
        for violation in &found {
            self.scheduler.iter().for_each(|scheduler| scheduler.violated(violation));
            let of_its_kind = found.iter().filter(|it| it.bound == violation.bound).count() as u64;
            if self.monitor.violations[violation.bound as usize] == of_its_kind {
                exits.ledger.warn(&first_warning(violation));
            }
        }
    }

    /// When it must look again, though nothing has come.
    pub fn next_review(&self) -> Option<Moment> {
        self.monitor.next_check().filter(|_| !self.has_ended)
    }

    /// How long rows that are due may wait for others, so that they make a batch.
    pub fn linger(&self) -> Duration {
        let longest = Duration::from_millis(1);
        self.timing.deadline.map_or(longest, |deadline| longest.min(deadline / 20))
    }

    pub fn report(&self, graph: &Graph) -> Punctuality {
        let sizes = self.sources.iter().filter(|it| it.is_timed).map(|it| it.size.rows());
        let paces =
            self.sources.iter().filter_map(|it| it.pacing.as_ref().filter(|it| it.is_paced()));
        Punctuality {
            timing: self.timing,
            shed: (0..self.sources.len()).map(|source| self.rows_shed(source, graph)).collect(),
            violations: self.monitor.violations,
            late_rows: self.monitor.late_rows,
            latencies: self.monitor.latencies(),
            batch_rows: self.budget().and(sizes.max()).unwrap_or_else(|| graph.batch_rows()),
            pace: paces.map(|it| &it.pace).max_by(|a, b| a.period.total_cmp(&b.period)).cloned(),
        }
    }

    /// How long a batch may take.
    fn budget(&self) -> Option<Duration> {
        let own = self.timing.deadline.map(|deadline| deadline / BATCHES_A_DEADLINE);
        own.into_iter().chain(self.scheduler.and_then(|it| it.longest_turn())).min()
    }

    fn rows_shed(&self, source: usize, graph: &Graph) -> u64 {
        self.shedding.as_ref().map_or(0, |shedding| shedding.rows(source, graph))
    }

    fn finish(&mut self, passage: &Passage, now: Moment) {
        let (source, kept) =
            (passage.cause.source, passage.rows.saturating_sub(passage.shed as usize));
        if let Some(budget) = self.budget() {
            self.sources[source].size.observe(passage.rows, kept, now.since(passage.began), budget);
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

fn first_warning(Violation { bound, source, required, observed, .. }: &Violation) -> String {
    let (source, time) =
        (source.as_deref().unwrap_or_default(), |it: f64| Duration::from_micros((it * 1e6) as u64));
    let what = match bound {
        Bound::Deadline => {
            format!(
                "rows of `{source}` took {:?}, and the deadline is {:?}",
                time(*observed),
                time(*required)
            )
        }
        Bound::Freshness => format!(
            "the newest row of `{source}` is {:?} old, and the freshness bound is {:?}",
            time(*observed),
            time(*required)
        ),
        Bound::MinRate => {
            format!("{observed:.3} results came a second, and the minimum rate is {required:.3}")
        }
    };
    format!(
        "{what}\n  help: this is said once; a table with 'connector' = 'violations' has every such case"
    )
}
