//! Takes a running query step by step, and notes what each stretch took.

use std::sync::{Arc, Mutex};

use symbiote_engine::Engine;
use symbiote_model::lock;
use symbiote_offload::Usage;

use super::Bounds;
use super::modelled::Log;
use super::stopwatch::{StageTime, Stopwatch};
use super::timeline::Timeline;

/// A running query, and the clock by which it is timed.
pub struct Driver<'a> {
    pub engine: Engine<'a>,
    pub timeline: Timeline,
    stopwatch: &'a Stopwatch,
    pub bounds: &'a Bounds,
    pub log: Arc<Mutex<Log>>,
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

impl<'a> Driver<'a> {
    pub fn new(
        engine: Engine<'a>,
        timeline: Timeline,
        stopwatch: &'a Stopwatch,
        bounds: &'a Bounds,
        log: Arc<Mutex<Log>>,
    ) -> Self {
        let (usage, given) = (engine.report().usage, vec![0; engine.stage_counts().len()]);
        Self { engine, timeline, stopwatch, bounds, log, usage, given }
    }

    /// Pushes this many rows through, or as many as are left, and counts them.
    pub fn take(&mut self, rows: usize) -> symbiote_model::Result<usize> {
        self.bounds.check_wanted()?;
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
