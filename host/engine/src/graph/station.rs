//! A block that works beside the engine, behind a short queue, and how long it takes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use symbiote_model::{Downstream, Moment, Operator, Pace, Result, RowBatch, Watermark, lock};
use symbiote_realtime::{Ratio, Stage};

use super::fanout::Fanout;
use crate::timing::{Cause, Finished, Lane, Timeline};

/// One batch waits, one is in hand, and one is done.
const BATCHES: usize = 3;
/// The period of a block that has yet to finish a batch, so that a paced source waits for that.
const UNKNOWN_PERIOD: f64 = 1.0;

pub struct Station {
    name: String,
    operator: Arc<Mutex<Box<dyn Operator>>>,
    lane: Box<dyn Lane>,
    timeline: Arc<dyn Timeline>,
    queue: VecDeque<Entry>,
    /// When it ended the last batch that has left.
    free_since: Moment,
    /// One for each source.
    meters: Vec<Meter>,
}

struct Entry {
    cause: Cause,
    /// The source's rows for which it stands, with those that a filter has dropped before it.
    weight: f64,
    given: Moment,
    /// The watermark that follows it.
    watermark: Option<Watermark>,
}

#[derive(Clone, Copy, Default)]
struct Meter {
    /// [`Cause::rows_so_far`] of the last batch.
    rows_so_far: u64,
    period: Ratio,
    latency: Ratio,
    /// The source's rows that are dropped on the way, for each batch that comes.
    passed_over: Ratio,
}

impl Station {
    pub fn new(
        name: &str,
        operator: Box<dyn Operator>,
        lane: Box<dyn Lane>,
        timeline: Arc<dyn Timeline>,
    ) -> Self {
        let (name, operator) = (format!("block {name}"), Arc::new(Mutex::new(operator)));
        let (queue, free_since, meters) = Default::default();
        Self { name, operator, lane, timeline, queue, free_since, meters }
    }

    pub fn operator(&self) -> MutexGuard<'_, Box<dyn Operator>> {
        lock(&self.operator)
    }

    pub fn rows(&mut self, batch: Arc<RowBatch>, out: &mut Fanout) -> Result<()> {
        self.pass_on(BATCHES - 1, out)?;
        let cause = out.cause();
        self.meters.resize(self.meters.len().max(cause.source + 1), Meter::default());
        let so_far = &mut self.meters[cause.source].rows_so_far;
        let weight = cause.rows_so_far.saturating_sub(*so_far) as f64;
        *so_far = cause.rows_so_far.max(*so_far);
        self.queue.push_back(Entry { cause, weight, given: self.timeline.now(), watermark: None });
        let operator = self.operator.clone();
        self.lane.start(Box::new(move || {
            let mut results = Results::default();
            lock(&operator).rows(0, batch, &mut results).map(|()| results.0)
        }));
        Ok(())
    }

    pub fn watermark(&mut self, watermark: Watermark, out: &mut Fanout) -> Result<()> {
        if watermark == Watermark::END {
            self.pass_on(0, out)?;
        }
        let Some(last) = self.queue.back_mut() else { return out.watermark(watermark) };
        last.watermark = Some(watermark);
        Ok(())
    }

    /// Gives the results that are ready, and waits for more until at most `left` batches are here.
    pub fn pass_on(&mut self, left: usize, out: &mut Fanout) -> Result<()> {
        while !self.queue.is_empty()
            && let Some(finished) = self.lane.finished(self.queue.len() > left)?
            && let Some(entry) = self.queue.pop_front()
        {
            self.measure(&entry, &finished);
            out.because_of(entry.cause, |out| {
                finished.batches?.into_iter().try_for_each(|batch| out.rows(batch))?;
                entry.watermark.map_or(Ok(()), |watermark| out.watermark(watermark))
            })?;
        }
        Ok(())
    }

    /// The oldest of the engine's batches whose rows are still here.
    pub fn oldest(&self) -> Option<u64> {
        self.queue.iter().map(|entry| entry.cause.batch).min()
    }

    /// The pace before it for the rows of one source, given that after it.
    pub fn pace(&self, source: usize, after: Option<Pace>, now: Moment) -> Pace {
        let meter = self.meters.get(source).copied().unwrap_or_default();
        let entries = self.queue.iter().filter(|entry| entry.cause.source == source);
        let held = entries.map(|entry| entry.weight).sum();
        let latency = meter.latency.get().unwrap_or_default();
        let in_hand = self.queue.front().filter(|it| it.cause.source == source && it.weight > 0.0);
        let (period, done) = match (meter.period.get(), in_hand) {
            (None, _) => (if held > 0.0 { UNKNOWN_PERIOD } else { 0.0 }, 0.0),
            (Some(period), None) => (period, 0.0),
            (Some(period), Some(entry)) => {
                // A block that has slowed down shows it before its batch is done.
                let spent = now.since(entry.given.max(self.free_since)).as_secs_f64();
                let period = period.max(spent / entry.weight);
                (period, if period > 0.0 { spent / period } else { 0.0 })
            }
        };
        let pace = Stage { name: &self.name, period, latency, held, done }.before(after);
        if pace.bottleneck != self.name {
            return pace;
        }
        // Behind a filter, the source must start earlier by the rows that will not come.
        Pace { lead: pace.lead + period * meter.passed_over.get().unwrap_or_default(), ..pace }
    }

    fn measure(&mut self, entry: &Entry, finished: &Finished) {
        let meter = &mut self.meters[entry.cause.source];
        meter.period.add(finished.ended.since(finished.began).as_secs_f64(), entry.weight);
        meter.passed_over.add((entry.weight - entry.cause.rows as f64).max(0.0), 1.0);
        // With the time that the two threads take to wake, but not that behind another batch.
        let turn = entry.given.max(self.free_since);
        meter.latency.add(self.timeline.now().since(turn).as_secs_f64(), 1.0);
        self.free_since = finished.ended;
    }
}

#[derive(Default)]
struct Results(Vec<Arc<RowBatch>>);

impl Downstream for Results {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.push(batch);
        Ok(())
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}
