//! Runs a query on one side, step by step, and notes what each stretch took.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use symbiote_engine::{Engine, Outputs, Settings};
use symbiote_model::RowBatch;
use symbiote_model::plan::Plan;
use symbiote_offload::{Accelerator, Duty, Placement, Site, Usage, place, place_but};

use super::modelled::{Answer, Log, Modelled, Occupancy};
use super::stopwatch::{StageTime, Stopwatch};
use super::timeline::{Timeline, lock};
use crate::device::Simulation;
use crate::platform::Platform;
use crate::run::Batches;
use crate::{Error, Result, Value};

/// The timed runs of each side. The fastest counts, as the others met more of the machine's noise.
const REPEATS: usize = 5;

/// One side of the comparison.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub plan: &'a Plan,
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

/// A running query, and the clock by which it is timed.
pub struct Driver<'a> {
    engine: Engine<'a>,
    pub timeline: Timeline,
    stopwatch: &'a Stopwatch,
    log: Arc<Mutex<Log>>,
    /// What there was at the last lap.
    usage: Usage,
    given: Vec<u64>,
}

/// What a stretch of a run took.
#[derive(Clone, Default)]
pub struct Lap {
    pub stages: Vec<StageTime>,
    /// The rows that each stage gave.
    pub given: Vec<u64>,
    pub cycles: u64,
    /// For each line of the usage, the rows that its core took and the cycles that it worked.
    pub cores: Vec<(u64, u64)>,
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
        let mut sink = Batches(|batch: &Arc<RowBatch>| {
            results.push(batch.clone());
            ControlFlow::Continue(())
        });
        let outputs = Outputs {
            sink: &mut sink,
            rejects: None,
            warn: &mut |it| warnings.push(it.to_owned()),
        };
        let Whole { rows_in, simulator_seconds, .. } =
            self.drive_to(outputs, &mut recording, whole)?;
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
        let (mut watch, settings) =
            (&stopwatch, Settings { rows_a_source: self.rows_a_source, ..Settings::default() });
        let outputs = Outputs { sink: &mut *outputs.sink, rejects: None, warn: &mut *outputs.warn };
        let mut engine = Engine::start(placement, settings, outputs).map_err(Error::running)?;
        engine.watch(&mut watch);
        let usage = engine.report().usage;
        let mut driver = Driver {
            engine,
            timeline,
            stopwatch: &stopwatch,
            log: log.clone(),
            usage,
            given: vec![0; stages.len()],
        };
        let outcome = script(&mut driver, stages).map_err(Error::running)?;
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
            return Ok(place(self.plan, None));
        };
        let simulator = (!is_recorded).then(simulation.start).transpose()?;
        let device = Modelled::new(accelerator.capacities(), simulator, log, timeline, platform);
        let accelerator = accelerator.sibling(Box::new(device)).map_err(Error::running)?;
        Ok(place_but(self.plan, &accelerator, kept))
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
    driver.engine.run()?;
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

impl Rehearsal {
    pub fn rows(&self) -> Vec<Vec<Value>> {
        let rows = self.results.iter().flat_map(|batch| batch.rows());
        rows.map(|row| Value::all_of(row).collect()).collect()
    }
}

impl Driver<'_> {
    /// Pushes this many rows through, or as many as are left, and counts them.
    pub fn take(&mut self, rows: usize) -> symbiote_model::Result<usize> {
        let mut taken = 0;
        while taken < rows
            && let Some(read) = self.engine.step(rows - taken)?
        {
            taken += read;
        }
        Ok(taken)
    }

    pub fn settle(&mut self) -> symbiote_model::Result<()> {
        self.engine.settle()
    }

    /// The parcels that have been sent, and that have come back.
    pub fn parcels(&self) -> (usize, usize) {
        let log = lock(&self.log);
        (log.sent, log.answered)
    }

    /// What the run has taken since the last lap.
    pub fn lap(&mut self) -> Lap {
        let before = std::mem::replace(&mut self.usage, self.engine.report().usage);
        let counts = self.engine.stage_counts().into_iter().zip(&mut self.given);
        let cores = self.usage.operators.iter().zip(&before.operators);
        Lap {
            stages: self.stopwatch.lap(),
            cycles: self.usage.cycles - before.cycles,
            cores: cores
                .map(|(now, then)| (now.rows_in - then.rows_in, now.busy_cycles - then.busy_cycles))
                .collect(),
            given: counts
                .map(|(now, then)| now.rows_out - std::mem::replace(then, now.rows_out))
                .collect(),
        }
    }
}
