//! Sessions: the runs of each key's rows that have no gap longer than a given one.
//!
//! Rows come sorted by time, so a key has at most one open session and none ever merge. Sessions
//! leave in order of their end, once a row or the watermark is strictly past it.

mod saved;

use std::sync::Arc;

use symbiote_model::{
    Downstream, Interval, Operator, Result, RowBatch, Schema, Stored, Watermark, out_of_range, plan,
};

use crate::fold::{Accumulators, GroupOutput, Table};
use crate::key::{Key, Keys};
use crate::recency::Recency;
use crate::slots::{RowStore, grown};
use crate::windows::push_with_edges;
use saved::SavedSessions;

pub(crate) struct Sessions {
    time: usize,
    gap: Interval,
    key: Key,
    /// The keys that have an open session. Their numbers serve for the sessions too.
    keys: Keys,
    starts: Vec<i64>,
    by_last_row: Recency,
    contents: Contents,
    output: GroupOutput,
}

/// What is kept of the open sessions' rows.
enum Contents {
    Totals {
        accumulators: Accumulators,
        table: Table,
        /// The rows of the batch in hand that have yet to be added, and the session of each.
        picks: Vec<u32>,
        sessions: Vec<u32>,
    },
    Rows {
        store: RowStore,
        slots: Vec<Vec<u32>>,
    },
}

impl Sessions {
    pub fn new(plan: &plan::Sessions, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let key = Key::new(plan.keys.iter().copied(), input);
        let contents = match &plan.calls {
            Some(calls) => {
                let mut accumulators = Accumulators::new(calls, input, output);
                let table = accumulators.new_table();
                Contents::Totals { accumulators, table, picks: Vec::new(), sessions: Vec::new() }
            }
            None => Contents::Rows { store: RowStore::new(input), slots: Vec::new() },
        };
        Self {
            time: plan.time,
            gap: plan.gap,
            keys: Keys::new(&key.schema(input)),
            key,
            starts: Vec::new(),
            by_last_row: Recency::default(),
            contents,
            output: GroupOutput::new(output, batch_rows),
        }
    }

    /// Takes the session that ends first and its last row's time, if no row from `now` on joins it.
    fn next_ended(&mut self, now: Watermark) -> Option<(u32, i64)> {
        let gap = i128::from(self.gap.0);
        self.by_last_row.pop_if(|last| now.closes(i128::from(last) + gap + 1))
    }

    fn give(&mut self, (session, last): (u32, i64), out: &mut dyn Downstream) -> Result<()> {
        let end = last.checked_add(self.gap.0).ok_or_else(|| out_of_range(self.gap))?;
        let edges = [self.starts[session as usize], end];
        match &mut self.contents {
            Contents::Totals { accumulators, table, .. } => {
                let totals = accumulators.totals(*table, None);
                self.output.give(&edges, &self.keys, &[session], totals, out)?;
                accumulators.each(|call| call.empty(*table, &[session]));
            }
            Contents::Rows { store, slots } => {
                for slot in std::mem::take(&mut slots[session as usize]) {
                    let row = store.release(slot);
                    self.output.rows.push(out, |batch| push_with_edges(batch, row, edges))?;
                }
            }
        }
        self.keys.remove(session);
        Ok(())
    }

    /// Adds up the rows that have been put off, all in one loop.
    fn catch_up(&mut self, batch: &RowBatch) {
        if let Contents::Totals { accumulators, table, picks, sessions } = &mut self.contents {
            accumulators.each(|call| {
                call.grow(*table, self.keys.issued());
                call.add(*table, batch, picks, sessions);
            });
            picks.clear();
            sessions.clear();
        }
    }
}

impl Operator for Sessions {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        for (index, row) in (0..).zip(batch.rows()) {
            let time = row.int(self.time);
            while let Some(ended) = self.next_ended(Watermark::at(time)) {
                self.catch_up(&batch);
                self.give(ended, out)?;
            }
            let session = self.keys.number(&self.key, row);
            if self.by_last_row.touch(session, time) {
                *grown(&mut self.starts, session) = time;
            }
            match &mut self.contents {
                Contents::Totals { picks, sessions, .. } => {
                    picks.push(index);
                    sessions.push(session);
                }
                Contents::Rows { store, slots } => grown(slots, session).push(store.hold(row)),
            }
        }
        self.catch_up(&batch);
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        while let Some(ended) = self.next_ended(watermark) {
            self.give(ended, out)?;
        }
        // A session may yet end at the watermark, and its `window_time` is the instant before.
        self.output.rows.watermark(watermark.shifted(Interval(-1)), out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.rows.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&SavedSessions::of(self)))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        state.read::<SavedSessions>()?.restore(self)
    }

    fn held_bytes(&self) -> usize {
        let contents = match &self.contents {
            Contents::Totals { accumulators, .. } => accumulators.bytes(),
            Contents::Rows { store, .. } => store.bytes(size_of::<u32>()),
        };
        contents + self.keys.bytes() + self.by_last_row.bytes()
    }
}
