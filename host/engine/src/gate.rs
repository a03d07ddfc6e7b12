//! Gives a source its watermarks, and drops its late rows.
//!
//! Each row is judged against the rows before it in its file alone, so the verdict is the same
//! however the input is cut into batches, and however the files of a glob take turns.

use std::sync::Arc;

use symbiote_model::{EventTime, Interval, Result, RowBatch, Table, Watermark};

use crate::ledger::{Lateness, Leap, Ledger, Mark};
use crate::scan::place;

pub struct Gate {
    source: usize,
    time: EventTime,
    /// One for each file that has given rows, if files take turns. Otherwise there is just one.
    courses: Vec<Option<Course>>,
    /// How far the file that is furthest behind has come, if files take turns.
    frontier: Option<i64>,
    /// How far the whole source has come.
    reached: Option<i64>,
    sent: Watermark,
}

/// How the time of one file has gone.
#[derive(Clone, Copy)]
struct Course {
    /// The first row that had the greatest time.
    peak: Mark,
    longest: Leap,
}

impl Gate {
    pub fn new(source: usize, table: &Table) -> Self {
        let scanned =
            |time: EventTime| Some(EventTime { column: table.position(time.column)?, ..time });
        let time =
            table.event_time.and_then(scanned).expect("a scan with watermarks keeps its time");
        let (courses, frontier, reached) = Default::default();
        Self { source, time, courses, frontier, reached, sent: Watermark::START }
    }

    /// The event time to which the source has come.
    pub fn time(&self) -> Option<i64> {
        self.reached
    }

    /// Takes the source's [`frontier`](crate::scan::Scan::frontier), before the batch that led there.
    pub fn hold(&mut self, frontier: Option<i64>) {
        self.frontier = frontier;
    }

    /// The rows that are on time, of a batch that has some. It is copied only if one is late.
    pub fn admit(&mut self, batch: &Arc<RowBatch>, ledger: &mut Ledger) -> Result<Arc<RowBatch>> {
        let first = Mark::of(batch.row(0), self.time.column);
        let file = self.frontier.map_or(0, |_| place(first.position).0);
        self.courses.resize(self.courses.len().max(file + 1), None);
        // Only in a file that has changed since the query started is the first row behind.
        let peak = Mark { time: first.time.max(self.reached.unwrap_or(i64::MIN)), ..first };
        let mut course = self.courses[file].unwrap_or(Course { peak, longest: Leap::none(peak) });
        let positions = batch.cells(batch.schema().width() - 1, 0..batch.len());
        let cells = batch.cells(self.time.column, 0..batch.len()).zip(positions);
        let mut late = Vec::new();
        for (index, (time, position)) in (0..).zip(cells) {
            course.take(Mark { time: time as i64, position });
            if course.peak.time.abs_diff(time as i64) > self.time.delay.0.unsigned_abs() {
                let lateness = course.lateness(time as i64, self.time.delay);
                ledger.late(self.source, batch.row(index as usize), lateness)?;
                late.push(index);
            }
        }
        self.courses[file] = Some(course);
        self.reached = self.frontier.or(Some(course.peak.time));
        Ok(if late.is_empty() { batch.clone() } else { Arc::new(without(batch, &late)) })
    }

    /// The watermark, if it has moved since it was last given.
    pub fn advance(&mut self) -> Option<Watermark> {
        let watermark = Watermark::at(self.reached?.saturating_sub(self.time.delay.0));
        (std::mem::replace(&mut self.sent, watermark) < watermark).then_some(watermark)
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
    let mut on_time = RowBatch::with_capacity(batch.schema(), kept.len());
    on_time.push_picked(batch, &kept);
    on_time
}
