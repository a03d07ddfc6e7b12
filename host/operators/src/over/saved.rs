//! The open partitions of an `OVER`, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Measure;
use symbiote_model::{Result, Stored};

use super::frames::SavedFrames;
use super::{Counts, Over};
use crate::regroup::{divide_by_time, numbered};
use crate::routing::Routing;
use crate::saved::{LoadedRows, SavedRows, require};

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

impl Over {
    /// See [`crate::regroup`]. If partitions come in one piece, each worker's last is still open.
    /// They all stay so until a new one begins, so the one that has more rows to come goes on.
    pub fn regroup(mut self, states: &[Stored], to: &Routing) -> Result<Vec<Stored>> {
        let (saved, schema) = (Stored::read_all::<SavedOver>(states)?, self.keys.schema());
        let keys = LoadedRows::pool(saved.iter().map(|it| &it.keys), schema)?;
        let last_rows = saved.iter().map(|it| &it.last_rows);
        let last_rows = LoadedRows::pool(last_rows, self.frames.waiting.schema())?;
        let [keys, last_rows] = [&keys, &last_rows].map(|it| Vec::from_iter(it.rows()));
        let histories: Vec<_> = saved.iter().flat_map(|it| &it.histories).copied().collect();
        let has_peers = self.last_rows.is_some();
        require(keys.len() == histories.len() && (!has_peers || keys.len() == last_rows.len()))?;
        let shares = divide_by_time(&keys, |at| histories[at].0, &to.of_keys(&self.key, schema)?);
        let frames = Vec::from_iter(saved.iter().map(|it| &it.frames));
        let frames = self.frames.regroup(&frames, &shares)?;
        let save = |(open, frames): (&Vec<u32>, _)| {
            Stored::of(&SavedOver {
                keys: SavedRows::of(numbered(&keys, open)),
                histories: numbered(&histories, open).collect(),
                last_rows: SavedRows::of(numbered(&last_rows, if has_peers { open } else { &[] })),
                frames,
            })
        };
        Ok(shares.iter().zip(frames).map(save).collect())
    }
}
