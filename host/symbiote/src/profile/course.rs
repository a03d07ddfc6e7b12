//! The trial for latency: rows at a steady rate, and then batches of each size.

use std::iter::successors;

use symbiote_engine::DEFAULT_BATCH_ROWS;

use super::ProfileOptions;
use super::driver::{Driver, Lap};
use super::service::Service;
use super::trial::{Bench, Recording};
use crate::Result;

/// The fewest rows whose latency is taken, if there are that many: enough for a 99th percentile.
const PACED_ROWS: usize = 1000;
/// At a high rate more are taken, so that a queue has time to grow.
const PACED_SECONDS: f64 = 0.02;
const MOST_PACED_ROWS: usize = 100_000;

/// The most rows that go first, untimed, so that the operators have their usual state.
const WARM_UP_ROWS: usize = 20_000;
/// They go in short steps, so that sources are level in time when the paced rows begin.
const WARM_UP_STEP: usize = 64;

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

/// Those of a batch, from the arrival of the course's first paced row.
#[derive(Clone, Copy, Default)]
pub struct Times {
    /// When the first row arrived, when the engine took the batch, and when all its work was done.
    pub arrived: f64,
    pub taken: f64,
    pub done: f64,
    /// How much of that went by in the work of other batches.
    pub for_others: f64,
}

/// Rows that the engine took together.
#[derive(Default)]
pub struct PacedBatch {
    pub rows: usize,
    pub times: Times,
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
        let usual = wanted.max(5 * options.batch_rows).min((rows / 2).max(PACED_ROWS / 2));
        let paced_rows = options.latency_rows.unwrap_or(usual).min(rows);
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

    /// Runs the course in software.
    pub fn run(&self, bench: &Bench) -> Result<Laps> {
        bench.drive(&mut Recording::default(), |driver, _| self.follow(driver, None))
    }

    /// Runs the course with a device: in Verilator, and then timed against the recording.
    pub fn run_twice(&self, bench: &Bench, service: Service) -> Result<Laps> {
        let mut recording = Recording::default();
        let mut run =
            || bench.drive(&mut recording, |driver, _| self.follow(driver, Some(service)));
        run()?;
        run()
    }

    fn follow(
        &self,
        driver: &mut Driver,
        service: Option<Service>,
    ) -> symbiote_model::Result<Laps> {
        for taken in (0..self.warm_up_rows).step_by(WARM_UP_STEP) {
            driver.take(WARM_UP_STEP.min(self.warm_up_rows - taken))?;
        }
        driver.settle()?;
        driver.lap();
        let batches = self.pace(driver, service)?;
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

    /// Does as the engine does with a live source: takes what has come, and settles unless that
    /// fills a batch and more has come since.
    fn pace(
        &self,
        driver: &mut Driver,
        service: Option<Service>,
    ) -> symbiote_model::Result<Vec<PacedBatch>> {
        let timeline = driver.timeline.clone();
        let (start, mut expected, mut read, mut batches) = (timeline.now(), 0.0, 0, Vec::new());
        let arrival = |row: usize| row as f64 / self.rate;
        let arrivals =
            |time: f64| self.paced_rows.min(((time * self.rate) as usize).saturating_add(1));
        while read < self.paced_rows {
            let now = |expected| service.map_or_else(|| timeline.now() - start, |_| expected);
            let fewest = self.fewest_batch_rows.min(self.paced_rows - read);
            let wanted =
                arrivals(now(expected)).saturating_sub(read).min(DEFAULT_BATCH_ROWS).max(fewest);
            let (arrived, complete) = (arrival(read), arrival(read + wanted - 1));
            timeline.wait_until(start + complete);
            let taken = timeline.now() - start;
            let rows = driver.take(wanted)?;
            read = if rows < wanted { self.paced_rows } else { read + rows };
            let is_short = rows < DEFAULT_BATCH_ROWS;
            if let Some(Service { a_batch, a_row }) = service {
                expected = complete.max(expected)
                    + a_row * rows as f64
                    + if is_short { a_batch } else { 0.0 };
            }
            let settles = is_short || arrivals(now(expected)) < read + self.fewest_batch_rows;
            if settles {
                driver.settle()?;
            }
            let done = timeline.now() - start;
            timeline.pause(|| {
                let (lap, parcels) = (driver.lap(), driver.parcels());
                let (times, cycles) = (Times { arrived, taken, done, for_others: 0.0 }, lap.cycles);
                batches.push(PacedBatch { rows, times, cycles, lap, settles, parcels });
            });
        }
        finish(&mut batches);
        if let Some(service) = service.filter(|_| batches.iter().all(|batch| batch.settles)) {
            service.regroup(&mut batches, self.rate);
        }
        Ok(batches)
    }
}

/// Puts off the end of each batch until the parcels that it sent are back.
fn finish(batches: &mut [PacedBatch]) {
    for index in 0..batches.len() {
        let sent = batches[index].parcels.0;
        let is_back = |later: &PacedBatch| later.settles || later.parcels.1 >= sent;
        if let Some(last) = batches[index..].iter().position(is_back).map(|later| index + later) {
            batches[index].times.for_others = batches[last].times.done - batches[index].times.done;
            batches[index].times.done = batches[last].times.done;
            batches[index].cycles =
                batches[index..=last].iter().map(|batch| batch.lap.cycles).sum();
        }
    }
}

impl Laps {
    /// For each row, the time from its arrival until all its work was done.
    pub fn latencies(&self, rate: f64) -> impl Iterator<Item = f64> {
        let of = move |batch: &PacedBatch| {
            let first = batch.times.done - batch.times.arrived;
            (0..batch.rows).map(move |row| first - row as f64 / rate)
        };
        self.batches.iter().flat_map(of)
    }
}
