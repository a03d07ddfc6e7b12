//! Times a query on one device: the whole input for throughput, then single rows for latency.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use symbiote_engine::{Engine, Outputs, Report};
use symbiote_model::RowBatch;

use crate::run::Batches;
use crate::{Device, Error, Query, Result, Statistics, Value};

/// Rows whose latency is taken: enough for a 99th percentile, and a second or so of simulation.
const LATENCY_ROWS: usize = 300;

pub struct Trial {
    results: Vec<RowBatch>,
    pub statistics: Statistics,
    /// The cost of the whole input, in batches of the default size.
    pub whole: Cost,
    /// The cost of each of the first rows, sent alone and followed until nothing is in flight.
    pub single_rows: Vec<Cost>,
}

/// What a stretch of a run took.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Wall-clock time outside Verilator.
    pub host: Duration,
    /// Wall-clock time inside it.
    pub simulator: Duration,
    pub cycles: u64,
    /// Bytes to the device and from it.
    pub bytes: u64,
    pub round_trips: u64,
}

/// Runs a query on the CPU for its warnings alone.
pub fn warnings(query: &Query) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let cpu = Device::cpu();
    let run = query.on(&cpu);
    let run = run.on_warning(|warning| warnings.push(warning.to_owned()));
    run.pour(&mut Batches(discard))?;
    Ok(warnings)
}

impl Trial {
    pub fn run(query: &Query, device: &Device) -> Result<Self> {
        let mut results = Vec::new();
        let mut keep = Batches(|batch: &RowBatch| {
            results.push(batch.clone());
            ControlFlow::Continue(())
        });
        let (statistics, mut whole) = timed(device, || query.on(device).pour(&mut keep));
        let statistics = statistics?;
        if let Some(used) = &statistics.device {
            whole.cycles = used.cycles;
            whole.bytes = used.bytes_in + used.bytes_out;
            whole.round_trips = used.round_trips;
        }
        Ok(Self {
            results,
            statistics,
            whole,
            single_rows: single_rows(query, device).map_err(Error::running)?,
        })
    }

    pub fn rows(&self) -> Vec<Vec<Value>> {
        let rows = self.results.iter().flat_map(RowBatch::rows);
        rows.map(|row| Value::all_of(row).collect()).collect()
    }
}

fn single_rows(query: &Query, device: &Device) -> symbiote_model::Result<Vec<Cost>> {
    let outputs = Outputs { sink: &mut Batches(discard), rejects: None, warn: &mut |_| () };
    let mut engine = Engine::start(query.place(device), 1, outputs)?;
    let rows_read = |report: &Report| report.sources.iter().map(|(_, read)| read.rows).sum::<u64>();
    let mut costs = Vec::new();
    while costs.len() < LATENCY_ROWS {
        let before = engine.report();
        let (has_more, time) = timed(device, || {
            let has_more = engine.step()?;
            engine.settle().map(|()| has_more)
        });
        if !has_more? {
            break;
        }
        let after = engine.report();
        if rows_read(&after) > rows_read(&before) {
            let (before, after) = (before.usage, after.usage);
            costs.push(Cost {
                cycles: after.cycles - before.cycles,
                bytes: after.bytes_in + after.bytes_out - before.bytes_in - before.bytes_out,
                round_trips: after.round_trips - before.round_trips,
                ..time
            });
        }
    }
    Ok(costs)
}

/// Does some work, and splits its wall-clock time between the host and the simulator.
fn timed<T>(device: &Device, work: impl FnOnce() -> T) -> (T, Cost) {
    let simulation = device.simulation.as_ref();
    let simulated = || simulation.map_or(Duration::ZERO, |simulation| (simulation.elapsed)());
    let (before, start) = (simulated(), Instant::now());
    let outcome = work();
    let (wall, simulator) = (start.elapsed(), simulated().saturating_sub(before));
    let cost = Cost { host: wall.saturating_sub(simulator), simulator, ..Cost::default() };
    (outcome, cost)
}

fn discard(_: &RowBatch) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
