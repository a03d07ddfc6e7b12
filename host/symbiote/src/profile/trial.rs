//! Runs a query on one side: for its results, for a recording, or against the clock.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use symbiote_engine::{Engine, Outputs, Settings, Surroundings};
use symbiote_model::{RowBatch, lock};
use symbiote_offload::{Accelerator, Duty, Placement, Site, Usage, place, place_but};

use super::Subject;
use super::driver::{Driver, Lap};
use super::modelled::{Answer, Log, Modelled, Occupancy, Recorder};
use super::stopwatch::Stopwatch;
use super::timeline::Timeline;
use crate::device::Simulation;
use crate::platform::Platform;
use crate::run::Batches;
use crate::{Error, Result, Value};

/// The timed runs of each side. The fastest counts, as the others met more of the machine's noise.
const REPEATS: usize = 5;

/// One side of the comparison.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub(crate) subject: Subject<'a>,
    pub rows_a_source: u64,
    pub fabric: Option<Fabric<'a>>,
}

#[derive(Clone, Copy)]
pub struct Fabric<'a> {
    pub accelerator: &'a Accelerator,
    pub simulation: Simulation,
    pub platform: &'a Platform,
    /// The nodes that stay on the host although they fit.
    pub kept: &'a [usize],
}

/// A run of the whole input at full speed.
pub struct Whole {
    pub seconds: f64,
    pub lap: Lap,
    pub stages: Vec<StageOutline>,
    pub rows_in: u64,
    pub usage: Usage,
    pub occupancy: Occupancy,
    pub simulator_seconds: f64,
}

#[derive(Clone)]
pub struct StageOutline {
    pub is_superbox: bool,
    pub duties: Vec<Duty>,
    /// Why it is on the host.
    pub reason: Option<String>,
}

/// A first run, for its results. It also warms the page cache.
pub struct Rehearsal {
    results: Vec<Arc<RowBatch>>,
    pub rows_in: u64,
    recording: Recording,
    simulator_seconds: f64,
}

/// The fabric's answers in a run, which another run of the same steps can be given.
#[derive(Default)]
pub struct Recording(Option<Vec<Answer>>);

impl Bench<'_> {
    /// Runs the whole input, and gives its warnings too.
    pub fn rehearse(&self) -> Result<(Rehearsal, Vec<String>)> {
        let (mut results, mut warnings, mut recording) =
            (Vec::new(), Vec::new(), Recording::default());
        let (bounds, mut bytes) = (self.subject.bounds, 0);
        let mut sink = Batches(|batch: &Arc<RowBatch>| {
            bytes += batch.used_bytes() as u64;
            results.push(batch.clone());
            flow(bounds.check_results(bytes))
        });
        let outputs = Outputs {
            sink: &mut sink,
            rejects: None,
            warn: &mut |it| warnings.push(it.to_owned()),
        };
        let ran = self.drive_to(outputs, &mut recording, whole);
        bounds.check_results(bytes).map_err(Error::running)?;
        let Whole { rows_in, simulator_seconds, .. } = ran?;
        Ok((Rehearsal { results, rows_in, recording, simulator_seconds }, warnings))
    }

    /// Has `script` drive a new run. An empty recording is made, and a full one is played.
    pub fn drive<T>(
        &self,
        recording: &mut Recording,
        script: impl FnOnce(&mut Driver, Vec<StageOutline>) -> symbiote_model::Result<T>,
    ) -> Result<T> {
        let mut sink = Batches(|_: &Arc<RowBatch>| ControlFlow::Continue(()));
        self.drive_to(
            Outputs { sink: &mut sink, rejects: None, warn: &mut |_| () },
            recording,
            script,
        )
    }

    fn drive_to<T>(
        &self,
        outputs: Outputs,
        recording: &mut Recording,
        script: impl FnOnce(&mut Driver, Vec<StageOutline>) -> symbiote_model::Result<T>,
    ) -> Result<T> {
        let (timeline, is_recorded) = (Timeline::new(), recording.0.is_some());
        let log = Arc::new(Mutex::new(Log {
            answers: recording.0.take().unwrap_or_default(),
            ..Log::default()
        }));
        let placement = self.place(is_recorded, &log, &timeline)?;
        let outline = |stage: &symbiote_offload::Stage| StageOutline {
            is_superbox: matches!(stage.site, Site::Device(_)),
            duties: stage.duties.clone(),
            reason: match &stage.site {
                Site::Host { reason, .. } => reason.clone(),
                Site::Device(_) => None,
            },
        };
        let stages: Vec<_> = placement.stages.iter().map(outline).collect();
        let stopwatch = Stopwatch::new(stages.len());
        let (mut watch, Subject { samples, bounds, .. }) = (&stopwatch, self.subject);
        let (rows_a_source, max_state_bytes) = (self.rows_a_source, bounds.state_bytes);
        let settings = Settings { rows_a_source, max_state_bytes, ..Settings::default() };
        let around = Surroundings { samples, ..Surroundings::default() };
        let outputs = Outputs { sink: &mut *outputs.sink, rejects: None, warn: &mut *outputs.warn };
        let mut engine =
            Engine::start_with(placement, settings, outputs, around).map_err(Error::running)?;
        engine.watch(&mut watch);
        let mut driver = Driver::new(engine, timeline, &stopwatch, bounds, log.clone());
        let outcome = script(&mut driver, stages);
        let outcome = bounds.check_wanted().and(outcome).map_err(Error::running)?;
        recording.0 = Some(std::mem::take(&mut lock(&log).answers));
        Ok(outcome)
    }

    fn place(
        &self,
        is_recorded: bool,
        log: &Arc<Mutex<Log>>,
        timeline: &Timeline,
    ) -> Result<Placement> {
        let Some(Fabric { accelerator, simulation, platform, kept }) = self.fabric else {
            return Ok(place(self.subject.plan, None));
        };
        let simulator = (!is_recorded).then(simulation.start).transpose()?;
        let is_abandoned = self.subject.bounds.is_abandoned.clone();
        let recorder = simulator.map(|simulator| Recorder::new(simulator, is_abandoned));
        let device = Modelled::new(accelerator.capacities(), recorder, log, timeline, platform);
        let accelerator = accelerator.sibling(Box::new(device)).map_err(Error::running)?;
        Ok(place_but(self.subject.plan, &accelerator, kept))
    }
}

/// Times the whole input on both sides. They take turns, so that both meet the same machine.
pub fn fastest_of(sides: [(&Bench, Rehearsal); 2]) -> Result<[Whole; 2]> {
    let mut sides = sides.map(|(bench, it)| (bench, it.recording, it.simulator_seconds));
    let mut run_both = || {
        let [cpu, device] = sides.each_mut().map(|(bench, recording, simulator_seconds)| {
            let timed = bench.drive(recording, whole)?;
            Ok::<_, Error>(Whole { simulator_seconds: *simulator_seconds, ..timed })
        });
        Ok::<_, Error>([cpu?, device?])
    };
    let mut fastest = run_both()?;
    for _ in 1..REPEATS {
        for (fastest, next) in fastest.iter_mut().zip(run_both()?) {
            if next.seconds < fastest.seconds {
                *fastest = next;
            }
        }
    }
    Ok(fastest)
}

fn whole(driver: &mut Driver, stages: Vec<StageOutline>) -> symbiote_model::Result<Whole> {
    let start = driver.timeline.now();
    driver.engine.run_while(&mut |_| flow(driver.bounds.check_wanted()))?;
    let (seconds, lap, report) =
        (driver.timeline.now() - start, driver.lap(), driver.engine.report());
    let log = lock(&driver.log);
    Ok(Whole {
        seconds,
        lap,
        stages,
        rows_in: report.sources.iter().map(|(_, counts)| counts.rows).sum(),
        usage: report.usage,
        occupancy: log.occupancy,
        simulator_seconds: log.simulator_seconds,
    })
}

fn flow(checked: symbiote_model::Result<()>) -> ControlFlow<()> {
    checked.map_or(ControlFlow::Break(()), ControlFlow::Continue)
}

impl Rehearsal {
    pub fn rows(&self) -> Vec<Vec<Value>> {
        let rows = self.results.iter().flat_map(|batch| batch.rows());
        rows.map(|row| Value::all_of(row).collect()).collect()
    }
}
