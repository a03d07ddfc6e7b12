//! The open partitions of an `OVER`, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::Result;
use symbiote_model::plan::Measure;

use super::frames::SavedFrames;
use super::{Counts, Over};
use crate::saved::{SavedRows, require};

/// The partitions are in order of their last rows.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedOver {
    keys: SavedRows,
    /// The time of each partition's last row, and what it has had so far.
    histories: Vec<(i64, Counts)>,
    /// Those rows, if peers must be told apart.
    last_rows: SavedRows,
    frames: SavedFrames,
}

impl SavedOver {
    pub fn of(over: &mut Over) -> Self {
        let history = |(number, time)| (number, (time, over.counts[number as usize]));
        let (open, histories): (Vec<_>, _) = over.by_last_row.iter().map(history).unzip();
        let last_rows = over.last_rows.iter();
        let last_rows = last_rows.flat_map(|rows| open.iter().map(|&it| rows.get(it as usize)));
        Self {
            keys: over.keys.save(&open),
            histories,
            last_rows: SavedRows::of(last_rows),
            frames: over.frames.save(&open),
        }
    }

    pub fn restore(self, over: &mut Over) -> Result<()> {
        let open = over.keys.restore(&self.keys)?.len();
        require(open == self.histories.len())?;
        for (number, (time, counts)) in (0..).zip(self.histories) {
            over.by_last_row.touch(number, time);
            over.counts.push(counts);
        }
        if let Some(last_rows) = &mut over.last_rows {
            let saved = self.last_rows.load(last_rows.schema())?;
            require(open == saved.len())?;
            saved.rows().enumerate().for_each(|(number, row)| last_rows.set(number, row));
        }
        over.frames.restore(self.frames, open)?;
        if over.plan.is_by_time && over.plan.frame.measure != Measure::Rows {
            let time = over.plan.order[0].column;
            over.due.extend(over.frames.unanswered().map(|(number, row)| (row.int(time), number)));
            over.due.make_contiguous().sort_by_key(|&(time, _)| time);
        }
        Ok(())
    }
}
