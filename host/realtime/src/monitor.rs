//! Watches a query's bounds, and sums up what breaks them in a few violations a second.

use std::time::Duration;

use symbiote_model::{Bound, Moment, Timing, Violation};

use crate::{Histogram, Latencies};

/// The least time between two violations of one source's deadline.
const LATE_EVERY: Duration = Duration::from_millis(100);
/// The same for its freshness, and the least time over which a rate is taken.
const STALE_EVERY: Duration = Duration::from_secs(1);
/// A batch's rows are timed in this many parts, each as its oldest row.
const PARTS: u64 = 8;

/// Sources are numbered as they were named.
pub struct Monitor {
    timing: Timing,
    sources: Vec<Source>,
    histogram: Histogram,
    /// When the stretch over which the rate is taken began, and the results by then.
    stretch: (Moment, u64),
    /// The rows that have missed the deadline.
    pub late_rows: u64,
    /// The violations of each of [`Bound::ALL`].
    pub violations: [u64; 3],
}

struct Source {
    name: String,
    /// The late rows that no violation has told of, and the longest that one took.
    untold: Option<(u64, Duration)>,
    may_be_late: Moment,
    may_be_stale: Moment,
    /// Its greatest event time, or the start before its first row, if it must stay fresh.
    newest: Option<Moment>,
    has_rows: bool,
}

impl Monitor {
    /// Starts to watch sources, each beside whether the freshness bound applies to it.
    pub fn new(timing: Timing, sources: impl Iterator<Item = (String, bool)>, now: Moment) -> Self {
        let source = |(name, ages): (String, bool)| Source {
            name,
            untold: None,
            may_be_late: now,
            may_be_stale: now,
            newest: timing.freshness.filter(|_| ages).map(|_| now),
            has_rows: false,
        };
        Self {
            timing,
            sources: sources.map(source).collect(),
            histogram: Histogram::default(),
            stretch: (now, 0),
            late_rows: 0,
            violations: [0; 3],
        }
    }

    /// Hears that rows are through, which had arrived evenly from `first` to `last`.
    pub fn finished(
        &mut self,
        source: usize,
        rows: u64,
        (first, last): (Moment, Moment),
        now: Moment,
    ) {
        let Some(deadline) = self.timing.deadline else { return };
        let parts = PARTS.min(rows);
        for part in 0..parts {
            let [from, to] = [part, part + 1].map(|part| part * rows / parts);
            let arrival = first + last.since(first).mul_f64(from as f64 / (rows - 1).max(1) as f64);
            let latency = now.since(arrival);
            self.histogram.record(latency, to - from);
            if latency > deadline {
                self.late_rows += to - from;
                let (late, worst) = self.sources[source].untold.get_or_insert_default();
                (*late, *worst) = (*late + to - from, latency.max(*worst));
            }
        }
    }

    /// Hears of an event time in a source's rows.
    pub fn saw(&mut self, source: usize, time: Moment) {
        let Source { newest: Some(newest), has_rows, .. } = &mut self.sources[source] else {
            return;
        };
        *newest = if std::mem::replace(has_rows, true) { time.max(*newest) } else { time };
    }

    /// Hears that a source has ended, and so cannot grow stale.
    pub fn ended(&mut self, source: usize) {
        self.sources[source].newest = None;
    }

    /// When [`Monitor::check`] may next find something, if nothing is heard meanwhile.
    pub fn next_check(&self) -> Option<Moment> {
        let late = self.sources.iter().filter_map(|it| it.untold.map(|_| it.may_be_late));
        let stale = self.sources.iter().filter_map(|it| it.stale_at(self.timing.freshness?));
        late.chain(stale).chain(self.stretch_end()).min()
    }

    /// The violations that are due, given the results so far. The last check holds none back.
    pub fn check(&mut self, now: Moment, results: u64, is_last: bool) -> Vec<Violation> {
        let mut found = Vec::new();
        for source in &mut self.sources {
            found.extend(self.timing.deadline.and_then(|it| source.lateness(it, now, is_last)));
            found.extend(self.timing.freshness.and_then(|it| source.staleness(it, now)));
        }
        found.extend(self.slowness(now, results));
        found.iter().for_each(|violation| self.violations[violation.bound as usize] += 1);
        found
    }

    /// Takes the rate from these results on, as after a checkpoint.
    pub fn count_from(&mut self, results: u64, now: Moment) {
        self.stretch = (now, results);
    }

    /// How long rows have taken, if there is a deadline.
    pub fn latencies(&self) -> Option<Latencies> {
        self.timing.deadline.map(|_| self.histogram.read())
    }

    fn stretch_end(&self) -> Option<Moment> {
        let one_row = Duration::try_from_secs_f64(self.timing.min_rate?.recip()).ok()?;
        Some(self.stretch.0 + one_row.max(STALE_EVERY) + Duration::from_nanos(1))
    }

    fn slowness(&mut self, now: Moment, results: u64) -> Option<Violation> {
        let required =
            self.timing.min_rate.filter(|_| self.stretch_end().is_some_and(|it| it <= now))?;
        let (start, before) = std::mem::replace(&mut self.stretch, (now, results));
        let (rows, seconds) =
            (results.saturating_sub(before) as f64, now.since(start).as_secs_f64());
        let (bound, observed) = (Bound::MinRate, rows / seconds);
        (rows < (required * seconds).floor()).then_some(Violation {
            at: now,
            bound,
            source: None,
            required,
            observed,
            rows: 0,
        })
    }
}

impl Source {
    fn stale_at(&self, freshness: Duration) -> Option<Moment> {
        Some(self.may_be_stale.max(self.newest? + freshness + Duration::from_nanos(1)))
    }

    fn lateness(&mut self, deadline: Duration, now: Moment, is_last: bool) -> Option<Violation> {
        let (rows, worst) = self.untold.take_if(|_| is_last || self.may_be_late <= now)?;
        self.may_be_late = now + LATE_EVERY;
        Some(Violation { rows, ..self.violation(Bound::Deadline, deadline, worst, now) })
    }

    fn staleness(&mut self, freshness: Duration, now: Moment) -> Option<Violation> {
        let newest =
            self.newest.filter(|_| self.stale_at(freshness).is_some_and(|it| it <= now))?;
        self.may_be_stale = now + STALE_EVERY;
        Some(self.violation(Bound::Freshness, freshness, now.since(newest), now))
    }

    fn violation(
        &self,
        bound: Bound,
        required: Duration,
        observed: Duration,
        at: Moment,
    ) -> Violation {
        let [required, observed] = [required, observed].map(|it| it.as_secs_f64());
        Violation { at, bound, source: Some(self.name.clone()), required, observed, rows: 0 }
    }
}
