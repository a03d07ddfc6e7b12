//! Gives a source its watermarks, and drops its late rows.
//!
//! Each row is judged against the rows before it in its file or partition alone, so the verdict is
//! the same however the input is cut into batches, and however those take turns. Only after a
//! timeout can a row be behind the watermark that has been sent, and then it is late too.
//!
//! A source that gives its own watermarks is followed instead, and its rows judged by those alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::{Interval, Result, RowBatch, Share, Table, Watermark};

use crate::ledger::{Lateness, Leap, Ledger, Mark};
use crate::scan::place;

pub struct Gate {
    source: usize,
    /// The place of the event time. Only a link may have none, and then no row of it is late.
    time: Option<usize>,
    delay: Interval,
    /// Where the batch in hand comes from.
    pub turn: Turn,
    pub clock: Clock,
    sent: Watermark,
}

/// Where a batch comes from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    /// The only file that is being read.
    Alone,
    /// One of several files. The one that is furthest behind has come to the frontier with it.
    InStep { frontier: i64 },
    /// A partition. The source moves only in [`Gate::reach_least_of`].
    Partition(usize),
    /// A source that gives its own watermarks. It moves only in [`Gate::skip_to`].
    Promised,
}

/// How the time of a source has gone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clock {
    /// One for each file or partition that has given rows, if those take turns, and otherwise one.
    courses: Vec<Option<Course>>,
    /// How far the whole source has come.
    reached: Option<i64>,
}

/// How the time of one file or partition has gone.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Course {
    /// The first row that had the greatest time.
    peak: Mark,
    longest: Leap,
}

impl Gate {
    pub fn new(source: usize, table: &Table) -> Self {
        let time = table.time_column();
        let delay = table.event_time.map_or(Interval(0), |time| time.delay);
        Self {
            source,
            time,
            delay,
            turn: Turn::Alone,
            clock: Clock::default(),
            sent: Watermark::START,
        }
    }

    /// The event time to which the source has come.
    pub fn time(&self) -> Option<i64> {
        self.clock.reached
    }

    /// The greatest time of a row that was on time.
    pub fn latest(&self) -> Option<i64> {
        self.clock.courses.iter().flatten().map(|course| course.peak.time).max()
    }

    pub fn watermark(&self) -> Watermark {
        let behind = |time: i64| Watermark::at(time.saturating_sub(self.delay.0));
        self.clock.reached.map_or(Watermark::START, behind)
    }

    /// The rows that are on time, of a batch that has some. It is copied only if one is late.
    pub fn admit(&mut self, batch: &Arc<RowBatch>, ledger: &mut Ledger) -> Result<Arc<RowBatch>> {
        let Some(column) = self.time else { return Ok(batch.clone()) };
        let positions = batch.cells(batch.schema().width() - 1, 0..batch.len());
        let cells = batch.cells(column, 0..batch.len()).zip(positions);
        let (floor, first) = (self.watermark().time(), Mark::of(batch.row(0), column));
        let which = match self.turn {
            Turn::Alone => 0,
            Turn::InStep { .. } => place(first.position).0,
            Turn::Partition(partition) => partition,
            Turn::Promised => return self.admit_promised(batch, column, ledger),
        };
        let courses = &mut self.clock.courses;
        courses.resize(courses.len().max(which + 1), None);
        let mut course =
            courses[which].unwrap_or(Course { peak: first, longest: Leap::none(first) });
        let mut late = Vec::new();
        for (index, (time, position)) in (0..).zip(cells) {
            let time = time as i64;
            if time >= floor {
                course.take(Mark { time, position });
            }
            if time < floor || course.peak.time.abs_diff(time) > self.delay.0.unsigned_abs() {
                let lateness = course.lateness(time, self.delay);
                ledger.late(self.source, batch.row(index as usize), lateness)?;
                late.push(index);
            }
        }
        if late.len() < batch.len() {
            courses[which] = Some(course);
        }
        match self.turn {
            Turn::Alone => self.reach(course.peak.time),
            Turn::InStep { frontier } => self.reach(frontier),
            Turn::Partition(_) | Turn::Promised => false,
        };
        Ok(if late.is_empty() { batch.clone() } else { Arc::new(without(batch, &late)) })
    }

    fn admit_promised(
        &mut self,
        batch: &Arc<RowBatch>,
        column: usize,
        ledger: &mut Ledger,
    ) -> Result<Arc<RowBatch>> {
        let (floor, mut latest, mut late) = (self.watermark().time(), self.latest(), Vec::new());
        let mark = |time| Mark { time, position: 0 };
        for (index, row) in (0..).zip(batch.rows()).filter(|(_, row)| !row.is_null(column)) {
            if row.int(column) >= floor {
                latest = latest.max(Some(row.int(column)));
                continue;
            }
            let lateness = Lateness { behind: Interval(0), peak: mark(floor), leap: None };
            ledger.late(self.source, row, lateness)?;
            late.push(index);
        }
        let course = latest.map(mark).map(|peak| Course { peak, longest: Leap::none(peak) });
        self.clock.courses = vec![course];
        Ok(if late.is_empty() { batch.clone() } else { Arc::new(without(batch, &late)) })
    }

    /// Comes as far as the least of these partitions, if all have given rows. Says if it moved.
    pub fn reach_least_of(&mut self, partitions: impl Iterator<Item = usize>) -> bool {
        let peak = |partition: usize| Some(self.clock.courses.get(partition)?.as_ref()?.peak.time);
        partitions.map(peak).min().flatten().is_some_and(|least| self.reach(least))
    }

    /// Moves on to a watermark that no row has led to. Says if it moved.
    pub fn skip_to(&mut self, watermark: Watermark) -> bool {
        watermark > self.watermark() && self.reach(watermark.time().saturating_add(self.delay.0))
    }

    /// The watermark, if it has moved since it was last given.
    pub fn advance(&mut self) -> Option<Watermark> {
        let watermark = self.watermark();
        (std::mem::replace(&mut self.sent, watermark) < watermark).then_some(watermark)
    }

    fn reach(&mut self, time: i64) -> bool {
        let before = self.clock.reached;
        self.clock.reached = before.max(Some(time));
        self.clock.reached != before
    }
}

impl Clock {
    /// That of a whole source, from that of each worker, beside whether its share has ended.
    pub fn merge(shares: Vec<(Self, bool)>) -> Self {
        let reached = |(clock, _): &(Self, bool)| clock.reached;
        let least = shares.iter().filter(|(_, has_ended)| !has_ended).map(reached).min();
        let reached = least.or_else(|| shares.iter().map(reached).max()).flatten();
        let courses: Vec<_> = shares.into_iter().map(|(clock, _)| clock.courses).collect();
        Self { courses: Share::gather(&courses), reached }
    }
}

impl Course {
    #[inline]
    fn take(&mut self, row: Mark) {
        let step = row.time.saturating_sub(self.peak.time);
        if step > self.longest.runner_up.0 {
            self.longest.compare(row, Interval(step));
        }
        self.peak = if step > 0 { row } else { self.peak };
    }

    #[cold]
    fn lateness(self, time: i64, delay: Interval) -> Lateness {
        Lateness {
            behind: Interval(self.peak.time.saturating_sub(time)),
            peak: self.peak,
            leap: Some(self.longest).filter(|leap| leap.is_to_blame(time, delay)),
        }
    }
}

fn without(batch: &RowBatch, late: &[u32]) -> RowBatch {
    let mut late = late.iter().peekable();
    let kept: Vec<_> =
        (0..batch.len() as u32).filter(|row| late.next_if_eq(&row).is_none()).collect();
    batch.picked(&kept)
}
