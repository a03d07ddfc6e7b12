//! Times each batch from its arrival to its results, and acts on what it finds.

mod passage;
mod review;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use symbiote_model::plan::Plan;
use symbiote_model::{Location, Moment, Timing};
use symbiote_offload::Stage;
use symbiote_realtime::{BatchSize, Monitor, Relief};

use super::pacing::Pacing;
use super::shedding::Shedding;
use super::{Punctuality, Scheduler, Timeline, Violations};
use crate::graph::{Exits, Graph};
use crate::inlet::Inlet;
use crate::pipeline::Pipeline;
use passage::Passage;

/// A batch may take this part of the deadline, which shedding leaves free.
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
    has_shed: bool,
}

struct Source {
    /// Whether the bounds apply to it, as to any but the violations themselves.
    is_timed: bool,
    rows: u64,
    /// When it last had nothing more, so that no row that waits came before.
    drained: Moment,
    size: BatchSize,
    relief: Relief,
    pacing: Option<Pacing>,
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
            relief: Relief::default(),
            pacing: Pacing::of(inlet),
        };
        let watched = inlets.iter().map(|it| (it.table().name.clone(), is_timed(it) && it.ages()));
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
            has_shed: false,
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

    /// How long rows that are due may wait for others, so that they make a batch.
    pub fn linger(&self) -> Duration {
        let longest = Duration::from_millis(1);
        self.timing.deadline.map_or(longest, |deadline| longest.min(deadline / 20))
    }

    pub fn report(&self, graph: &Graph, most_rows: usize) -> Punctuality {
        let sizes = self.sources.iter().filter(|it| it.is_timed).map(|it| it.size.rows());
        let paces =
            self.sources.iter().filter_map(|it| it.pacing.as_ref().filter(|it| it.is_paced()));
        Punctuality {
            timing: self.timing,
            shed: (0..self.sources.len()).map(|source| self.rows_shed(source, graph)).collect(),
            violations: self.monitor.violations,
            late_rows: self.monitor.late_rows,
            latencies: self.monitor.latencies(),
            batch_rows: self.budget().and(sizes.max()).unwrap_or(most_rows),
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
}
