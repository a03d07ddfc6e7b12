//! Reads the counts of a query's operators at this site.

mod stopwatch;

use symbiote_engine::{Front, StageCounts, Watch};
use symbiote_model::Phase;
use symbiote_model::plan::Plan;
use symbiote_offload::{Usage, place};
use symbiote_video::Facts;

use super::Query;
use crate::camera::NodeCamera;
use crate::graph::{Layout, Reading, Setting, Tally, Tap, Wire};
use crate::{SourceStatus, lock};
use stopwatch::{Account, Stopwatch, Times};

/// The counts of one placement. Its rows are those after the engine's last step.
pub struct Gauge {
    pub stopwatch: Stopwatch,
    wires: Vec<Wire>,
    stages: Vec<StageCounts>,
    /// For each source.
    videos: Vec<Option<Facts>>,
    /// The frames that the node's camera had dropped before.
    earlier_drops: u64,
}

/// What a gauge reads beside its own counts.
pub struct Dials<'a> {
    pub sources: &'a [SourceStatus],
    pub usage: Option<&'a Usage>,
    pub camera: Option<&'a NodeCamera>,
}

/// Times a run for its query, and gives that a new gauge with each placement.
pub struct Gauger<'a> {
    query: &'a Query,
    plan: &'a Plan,
    setting: Setting<'a>,
    stopwatch: Stopwatch,
}

impl Gauge {
    pub fn note(&mut self, stages: Vec<StageCounts>, fronts: &[Front]) {
        self.stages = stages;
        self.videos.clear();
        self.videos.extend(fronts.iter().map(|front| front.video));
    }

    pub fn read(&self, dials: &Dials) -> Reading {
        let times = self.stopwatch.read();
        let tallies = self.wires.iter().map(|wire| self.tally(wire, &times, dials)).collect();
        let clock = times.clock;
        Reading { run: clock.run, micros: clock.micros, is_last: clock.has_stopped, tallies }
    }

    fn tally(&self, Wire { stage, inputs, tap }: &Wire, times: &Times, dials: &Dials) -> Tally {
        let counts = |stage: &usize| self.stages.get(*stage).copied().unwrap_or_default();
        let (taken, given) =
            (inputs.iter().map(|it| counts(it).rows_out).sum(), counts(stage).rows_out);
        let time = |accounts: &[Account]| Some(times.micros(*stage, accounts));
        let backlog = |source: usize| dials.sources.get(source).map(|it| it.backlog);
        let core = |line: usize| dials.usage.and_then(|usage| usage.operators.get(line));
        let own = Tally { rows: [taken, given], busy: time(&[Account::Work]), ..Tally::default() };
        let writing = Tally { busy: time(&[Account::Work, Account::Outlet]), ..own };
        match *tap {
            Tap::Source { source, has_queue } => {
                Tally { rows: [given; 2], queued: backlog(source).filter(|_| has_queue), ..own }
            }
            Tap::Vision { is_camera: true, .. } => {
                let dropped = dropped_frames(dials.camera).saturating_sub(self.earlier_drops);
                Tally { rows: [given; 2], dropped: Some(dropped), ..Tally::default() }
            }
            Tap::Vision { source, is_paced, .. } => {
                let facts = self.videos.get(source).copied().flatten().unwrap_or_default();
                let (cycles, dropped) =
                    (facts.core.map(|it| it.cycles), (!is_paced).then_some(facts.dropped_frames));
                Tally { rows: [given; 2], cycles, dropped, ..Tally::default() }
            }
            Tap::Software => own,
            Tap::Write => writing,
            Tap::Send { .. } => Tally { waited: time(&[Account::Wait]), ..writing },
            Tap::SplitChoose => {
                let held = counts(stage).effort.held;
                Tally { rows: [taken, taken.saturating_sub(held)], queued: Some(held), ..own }
            }
            Tap::Core { line } => {
                let rows = core(line).map_or([0; 2], |it| [it.rows_in, it.rows_out]);
                let cycles = Some(core(line).map_or(0, |it| it.busy_cycles));
                Tally { rows, cycles, ..Tally::default() }
            }
            Tap::Merge { line } => {
                let rows = [core(line).map_or(0, |it| it.rows_out), given];
                Tally { rows, busy: time(&[Account::Merge]), waited: time(&[Account::Wait]), ..own }
            }
            Tap::Result => Tally { rows: [given; 2], busy: time(&[Account::Outlet]), ..own },
        }
    }
}

impl Query {
    /// Books a wait for room in a link to its sender.
    pub(super) fn timed_as_send(&self, link: u32, wait: impl FnOnce()) {
        let sender = lock(&self.life).journal.gauge.as_ref().and_then(|gauge| {
            let wire = gauge.wires.iter().find(|wire| wire.tap == Tap::Send { link })?;
            Some((gauge.stopwatch.clone(), wire.stage))
        });
        sender.iter().for_each(|(stopwatch, stage)| stopwatch.enter(*stage, Account::Wait));
        wait();
        sender.iter().for_each(|(stopwatch, _)| stopwatch.leave());
    }
}

impl<'a> Gauger<'a> {
    pub fn new(query: &'a Query, plan: &'a Plan, setting: Setting<'a>) -> Self {
        Self { query, plan, setting, stopwatch: Stopwatch::start(0) }
    }

    /// Publishes a placement, as a graph and as text, and counts from zero.
    pub fn start(&mut self, Layout { operators, wires, stages }: Layout, text: String) {
        self.stopwatch = Stopwatch::start(stages);
        let camera = self.query.parts.as_ref().ok().and_then(|parts| parts.camera.as_deref());
        let (stopwatch, earlier_drops) = (self.stopwatch.clone(), dropped_frames(camera));
        let gauge =
            Gauge { stopwatch, wires, stages: Vec::new(), videos: Vec::new(), earlier_drops };
        let mut life = lock(&self.query.life);
        (life.document.operators, life.document.plan) = (operators, text);
        life.journal.gauge = Some(gauge);
        // The last run's would count for the new cores until the first step.
        life.journal.usage = None;
    }
}

impl Watch for Gauger<'_> {
    fn enter(&mut self, stage: usize, _: usize) {
        self.stopwatch.enter(stage, Account::Work);
    }

    fn turn_to(&mut self, phase: Phase) {
        self.stopwatch.turn_to(phase);
    }

    fn leave(&mut self) {
        self.stopwatch.leave();
    }

    fn fail_over(&mut self, cause: &str) {
        let placement = place(self.plan, None);
        self.start(self.setting.after_failure(cause).lay_out(&placement), placement.to_string());
    }
}

impl Drop for Gauger<'_> {
    fn drop(&mut self) {
        self.stopwatch.stop();
    }
}

fn dropped_frames(camera: Option<&NodeCamera>) -> u64 {
    camera.map_or(0, |camera| camera.status().dropped_frames)
}
