//! A query's view of the violations.

use std::sync::Arc;

use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_model::{Clock, Moment, Result, RowBatch, Stored, Table, Violation, Watermark};
use symbiote_realtime::SystemClock;

use super::{MOST_KEPT, Notice, Place, Violations};
use crate::lock;

pub struct ViolationSource {
    violations: Arc<Violations>,
    table: Arc<Table>,
    origin: [String; 1],
    bell: Arc<Bell>,
    next: u64,
    /// The rows that it has given, in all its runs.
    given: i64,
    /// No later row is earlier, even if the clock has been set back since the last run.
    watermark: Moment,
    next_tick: Moment,
}

impl ViolationSource {
    /// Reads from a bookmark, or else those that are kept and were heard `since` then.
    pub fn open(
        violations: &Arc<Violations>,
        table: &Arc<Table>,
        since: Moment,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let stored: Option<(Place, i64, i64)> = bookmark.map(Stored::read).transpose()?;
        let (place, given, watermark) = stored.unwrap_or_default();
        let (bell, state) = (Arc::new(Bell::new()?), &mut *lock(&violations.state));
        state.bells.retain(|bell| bell.strong_count() > 0);
        state.bells.push(Arc::downgrade(&bell));
        let next = match place.epoch == violations.epoch {
            true => place.number,
            false => state.first() + state.kept.partition_point(|(seen, _)| *seen < since) as u64,
        };
        Ok(Self {
            violations: violations.clone(),
            table: table.clone(),
            origin: [table.location.origin()],
            bell,
            next,
            given,
            watermark: Moment(watermark),
            next_tick: Moment(0),
        })
    }

    fn push(&mut self, batch: &mut RowBatch, notice: &Notice) {
        self.given += 1;
        let names = [Some(&*notice.query), notice.node.as_deref()];
        notice.seen(self.watermark).push(names, self.given, &self.table, batch);
    }
}

impl LiveSource for ViolationSource {
    fn partitions(&self) -> &[String] {
        &self.origin
    }

    fn read(
        &mut self,
        rows: usize,
        tidings: &mut dyn Tidings,
    ) -> Result<Option<(usize, RowBatch)>> {
        let violations = self.violations.clone();
        let (state, mut batch) =
            (lock(&violations.state), RowBatch::new(&self.table.scan_schema()));
        let (missed, now) = (state.first().saturating_sub(self.next), SystemClock.now());
        for (seen, notice) in state.from(self.next).take(rows) {
            self.watermark = self.watermark.max(*seen);
            self.push(&mut batch, notice);
        }
        self.next += missed + batch.len() as u64;
        if self.next == state.next && now >= self.next_tick {
            (self.watermark, self.next_tick) = (self.watermark.max(now), now + Violation::TICK);
        }
        drop(state);
        if missed > 0 {
            let kept = format!("as only the last {MOST_KEPT} are kept");
            tidings.warn(&format!("`{}` has missed {missed} violations, {kept}", self.table.name));
        }
        Ok((!batch.is_empty()).then_some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(Watermark::at(self.watermark.0))
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn due(&self) -> Option<Moment> {
        Some(self.next_tick)
    }

    fn backlog(&self) -> u64 {
        lock(&self.violations.state).next.saturating_sub(self.next)
    }

    fn bookmark(&mut self) -> Stored {
        let place = Place { epoch: self.violations.epoch, number: self.next };
        Stored::of(&(place, self.given, self.watermark.0))
    }
}
