//! Over: adds to each row the totals of a frame of its neighbours.
//!
//! The planner writes `LAG`, `LEAD` and the ranks as such totals too. Rows come sorted. Each leaves
//! once its frame is whole, and until then holds the watermark at its time. A key is forgotten when
//! its partition ends, or when a frame of time can no longer reach its last row.

mod frames;
mod saved;

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::{self, Measure, SortKey};
use symbiote_model::{Downstream, Operator, Result, Row, RowBatch, Schema, Stored, Watermark};

use crate::key::{Key, Keys};
use crate::order::compare;
use crate::recency::Recency;
use crate::slots::{RowSlots, grown};
use frames::Frames;
use saved::SavedOver;

/// The place of NULL in a range, which is further from any value than a frame reaches.
const FAR: i128 = 1 << 100;

pub(crate) struct Over {
    plan: plan::Over,
    key: Key,
    /// The keys of the open partitions. Their numbers serve for the partitions too.
    keys: Keys,
    by_last_row: Recency,
    counts: Vec<Counts>,
    /// The last row of each partition, if peers must be told apart.
    last_rows: Option<RowSlots>,
    /// The time and the partition of each row whose frame a watermark may complete.
    due: VecDeque<(i64, u32)>,
    frames: Frames,
}

/// What a partition has had so far. Checkpoints have it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
    rows: u64,
    peer_groups: u64,
}

impl Over {
    pub fn new(plan: &plan::Over, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let key = Key::new(plan.keys.iter().copied(), input);
        let has_peers = plan.numbers_peers || plan.frame.measure == Measure::Peers;
        Self {
            plan: plan.clone(),
            keys: Keys::new(&key.schema(input)),
            key,
            by_last_row: Recency::default(),
            counts: Vec::new(),
            last_rows: has_peers.then(|| RowSlots::new(input)),
            due: VecDeque::new(),
            frames: Frames::new(plan, input, output, batch_rows),
        }
    }

    fn arrive(&mut self, row: Row<'_>, single: u32, out: &mut dyn Downstream) -> Result<()> {
        if !self.plan.is_by_time && self.keys.find(&self.key, row).is_none() {
            self.finish_stale(|_| true, out)?;
        }
        let number = self.keys.number(&self.key, row);
        let time = if self.plan.is_by_time { row.int(self.plan.order[0].column) } else { 0 };
        self.by_last_row.touch(number, time);
        let Counts { rows, peer_groups } = self.count(number, row);
        let (place, unseen) = match self.plan.frame.measure {
            Measure::Rows => (rows.into(), i128::from(rows) + 1),
            Measure::Peers => (peer_groups.into(), peer_groups.into()),
            Measure::Range => {
                let place = place_in_range(self.plan.order[0], row);
                (place, place)
            }
        };
        if self.plan.is_by_time && self.plan.frame.measure != Measure::Rows {
            self.due.push_back((time, number));
        }
        self.frames.push(number, (row, single), place, peer_groups);
        self.frames.answer(number, unseen, out)
    }

    fn count(&mut self, number: u32, row: Row<'_>) -> Counts {
        let counts = grown(&mut self.counts, number);
        if let Some(last_rows) = &mut self.last_rows
            && (counts.rows == 0
                || compare(&self.plan.order, last_rows.get(number as usize), row).is_ne())
        {
            counts.peer_groups += 1;
            last_rows.set(number as usize, row);
        }
        counts.rows += 1;
        *counts
    }

    /// Ends the partitions whose last row's time is stale.
    fn finish_stale(
        &mut self,
        is_stale: impl Fn(i64) -> bool,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        while let Some((number, _)) = self.by_last_row.pop_if(&is_stale) {
            self.frames.finish(number, out)?;
            self.counts[number as usize] = Counts::default();
            self.keys.remove(number);
        }
        Ok(())
    }

    /// Gives the rows whose frames are whole now that no earlier row can come.
    fn pass(&mut self, watermark: Watermark, out: &mut dyn Downstream) -> Result<()> {
        let plan::Frame { measure, from, to } = self.plan.frame;
        let ahead = if measure == Measure::Range { to.unwrap_or(0).max(0) } else { 0 };
        let is_past = |time: i64, by: i128| i128::from(time) + by < watermark.time().into();
        while let Some(&(time, number)) = self.due.front() {
            // A group of peers shares a time, so all of it has come.
            let unseen = match measure {
                Measure::Range if is_past(time, ahead.into()) => watermark.time().into(),
                Measure::Range => break,
                _ => i128::from(self.counts[number as usize].peer_groups) + 1,
            };
            self.due.pop_front();
            self.frames.answer(number, unseen, out)?;
        }
        match (measure, from.zip(to)) {
            (Measure::Range, Some((from, _))) if !self.plan.numbers_peers => {
                let reach = (-i128::from(from)).max(ahead.into());
                self.finish_stale(|last| is_past(last, reach), out)
            }
            _ => Ok(()),
        }
    }
}

fn place_in_range(key: SortKey, row: Row<'_>) -> i128 {
    match row.is_null(key.column) {
        true if key.nulls_first => -FAR,
        true => FAR,
        false if key.is_descending => -i128::from(row.int(key.column)),
        false => row.int(key.column).into(),
    }
}

impl Operator for Over {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let singles = self.frames.fold_singly(&batch);
        batch.rows().zip(singles).try_for_each(|(row, single)| self.arrive(row, single, out))
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if self.plan.is_by_time && watermark != Watermark::END {
            self.pass(watermark, out)?;
        } else {
            self.finish_stale(|_| true, out)?;
        }
        self.frames.output.watermark(self.frames.waiting.allow(watermark), out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.frames.output.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&SavedOver::of(self)))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        state.read::<SavedOver>()?.restore(self)
    }

    fn held_bytes(&self) -> usize {
        let last_rows = self.last_rows.as_ref().map_or(0, RowSlots::bytes);
        self.frames.bytes() + self.keys.bytes() + self.by_last_row.bytes() + last_rows
    }
}
