//! The trial for latency: rows at a steady rate, and then batches of each size.

use std::iter::successors;

use symbiote_engine::DEFAULT_BATCH_ROWS;

use super::ProfileOptions;
use super::trial::{Bench, Driver, Lap, Recording};
use crate::Result;

/// The fewest rows whose latency is taken, if there are that many: enough for a 99th percentile.
const PACED_ROWS: usize = 1000;
/// At a high rate more are taken, so that a queue has time to grow.
const PACED_SECONDS: f64 = 0.02;
const MOST_PACED_ROWS: usize = 100_000;

/// The most rows that go first, untimed, so that the operators have their usual state.
const WARM_UP_ROWS: usize = 20_000;

pub struct Course {
    rate: f64,
    fewest_batch_rows: usize,
    warm_up_rows: usize,
    paced_rows: usize,
    /// Each size of batch, and how many are timed.
    sizes: Vec<(usize, usize)>,
}

/// What one side did on the course.
#[derive(Default)]
pub struct Laps {
    pub batches: Vec<PacedBatch>,
    /// Each size of batch, and the median time from taking one until its results are out.
    pub sizes: Vec<(usize, f64)>,
}

/// Rows that the engine took together. Times are from the arrival of the course's first paced row.
pub struct PacedBatch {
    pub rows: usize,
    /// When the first of them arrived, when the engine took them, and when all their work was done.
    pub arrived: f64,
    pub taken: f64,
    pub done: f64,
    pub lap: Lap,
    /// Those of the fabric from `taken` to `done`.
    pub cycles: u64,
    /// Whether the engine then ran out of rows, and so waited for all that was in flight.
    settles: bool,
    /// The parcels that had been sent, and that were back, when the engine was through with them.
    parcels: (usize, usize),
}

impl Course {
    pub fn new(rows: u64, options: &ProfileOptions) -> Self {
        let rows = usize::try_from(rows).unwrap_or(usize::MAX);
        let wanted = ((options.rate * PACED_SECONDS) as usize).clamp(PACED_ROWS, MOST_PACED_ROWS);
        let paced_rows =
            wanted.max(5 * options.batch_rows).min((rows / 2).max(rows.min(PACED_ROWS / 2)));
        let mut left = rows - paced_rows;
        let sizes = successors(Some(1), |size| Some(size * 4))
            .take_while(|&size| size <= DEFAULT_BATCH_ROWS);
        let sizes = sizes.map_while(|size| {
            let batches = (2048 / size).clamp(3, 25);
            left = left.checked_sub(size * batches)?;
            Some((size, batches))
        });
        let sizes = sizes.collect();
        Self {
            rate: options.rate,
            fewest_batch_rows: options.batch_rows,
            warm_up_rows: left.min(WARM_UP_ROWS),
            paced_rows,
            sizes,
        }
    }

    /// The first run finds where batches end. A device then repeats it from the recording.
    pub fn run(&self, bench: &Bench) -> Result<Laps> {
        let mut recording = Recording::default();
        let first = bench.drive(&mut recording, |driver, _| self.follow(driver, None))?;
        match bench.fabric {
            Some(_) => {
                bench.drive(&mut recording, |driver, _| self.follow(driver, Some(&first.batches)))
            }
            None => Ok(first),
        }
    }

    fn follow(
        &self,
        driver: &mut Driver,
        script: Option<&[PacedBatch]>,
    ) -> symbiote_model::Result<Laps> {
        driver.take(self.warm_up_rows)?;
        driver.settle()?;
        driver.lap();
        let batches = self.pace(driver, script)?;
        let mut sizes = Vec::new();
        for &(size, count) in &self.sizes {
            let mut times = Vec::new();
            for _ in 0..count {
                let start = driver.timeline.now();
                let taken = driver.take(size)?;
                driver.settle()?;
                times.extend((taken == size).then(|| driver.timeline.now() - start));
            }
            times.sort_by(f64::total_cmp);
            sizes.extend(times.get(times.len() / 2).map(|&median| (size, median)));
        }
        Ok(Laps { batches, sizes })
    }

    /// Does as the engine does with a live source: takes what has come, and settles if no more has.
    fn pace(
        &self,
        driver: &mut Driver,
        script: Option<&[PacedBatch]>,
    ) -> symbiote_model::Result<Vec<PacedBatch>> {
        let timeline = driver.timeline.clone();
        let (start, mut read, mut batches) = (timeline.now(), 0, Vec::new());
        let arrival = |row: usize| row as f64 / self.rate;
        let arrivals = || self.paced_rows.min(((timeline.now() - start) * self.rate) as usize + 1);
        while read < self.paced_rows {
            let step = script.and_then(|script| script.get(batches.len()));
            let fewest = self.fewest_batch_rows.min(self.paced_rows - read);
            let wanted = step.map_or_else(
                || arrivals().saturating_sub(read).min(DEFAULT_BATCH_ROWS).max(fewest),
                |it| it.rows,
            );
            timeline.wait_until(start + arrival(read + wanted - 1));
            let (arrived, taken) = (arrival(read), timeline.now() - start);
            let rows = driver.take(wanted)?;
            read = if rows < wanted { self.paced_rows } else { read + rows };
            let is_idle = || read == self.paced_rows || arrivals() < read + self.fewest_batch_rows;
            let settles = step.map_or_else(is_idle, |it| it.settles);
            if settles {
                driver.settle()?;
            }
            let done = timeline.now() - start;
            timeline.pause(|| {
                let (lap, parcels) = (driver.lap(), driver.parcels());
                batches.push(PacedBatch {
                    rows,
                    arrived,
                    taken,
                    done,
                    cycles: lap.cycles,
                    lap,
                    settles,
                    parcels,
                });
            });
        }
        finish(&mut batches);
        Ok(batches)
    }
}

/// Puts off the end of each batch until the parcels that it sent are back.
fn finish(batches: &mut [PacedBatch]) {
    for index in 0..batches.len() {
        let sent = batches[index].parcels.0;
        let is_back = |later: &PacedBatch| later.settles || later.parcels.1 >= sent;
        if let Some(last) = batches[index..].iter().position(is_back).map(|later| index + later) {
            batches[index].done = batches[last].done;
            batches[index].cycles =
                batches[index..=last].iter().map(|batch| batch.lap.cycles).sum();
        }
    }
}

impl Laps {
    /// For each row, the time from its arrival until all its work was done.
    pub fn latencies(&self, rate: f64) -> impl Iterator<Item = f64> {
        let of = move |batch: &PacedBatch| {
            let first = batch.done - batch.arrived;
            (0..batch.rows).map(move |row| first - row as f64 / rate)
        };
        self.batches.iter().flat_map(of)
    }
}
