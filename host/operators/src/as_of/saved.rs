//! An `ASOF` join, as a checkpoint has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Stored};

use super::{AsOfJoin, Input, LEFT, Memory, RIGHT};
use crate::routing::Routing;
use crate::saved::{LoadedRows, Mute, SavedRows};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedAsOf {
    /// Looking back, each key's latest right row. Looking ahead, the left rows that wait for one.
    kept: SavedRows,
    /// The rows of each side that wait for the other to catch up.
    queued: [SavedRows; 2],
}

impl SavedAsOf {
    pub fn of(join: &AsOfJoin) -> Self {
        let kept = match &join.memory {
            Memory::Latest(latest) => SavedRows::of((0..join.keys.len()).map(|it| latest.get(it))),
            Memory::Unanswered(waiting, slots) => {
                SavedRows::of(slots.iter().flatten().map(|&slot| waiting.get(slot)))
            }
        };
        let queued = |Input { batches, taken, .. }: &Input| {
            SavedRows::of(batches.iter().flat_map(|batch| batch.rows()).skip(*taken))
        };
        Self { kept, queued: join.inputs.each_ref().map(queued) }
    }

    pub fn restore(self, join: &mut AsOfJoin) -> Result<()> {
        let side = join.kept_side();
        join.inputs[side].requeue(&self.kept)?;
        while !join.inputs[side].batches.is_empty() {
            join.take(side, &mut Mute)?;
        }
        join.inputs.iter_mut().zip(&self.queued).try_for_each(|(input, rows)| input.requeue(rows))
    }
}

impl AsOfJoin {
    fn kept_side(&self) -> usize {
        if matches!(self.memory, Memory::Latest(_)) { RIGHT } else { LEFT }
    }

    /// See [`crate::regroup`].
    pub fn regroup(self, states: &[Stored], to: &[Routing; 2]) -> Result<Vec<Stored>> {
        let saved = Stored::read_all::<SavedAsOf>(states)?;
        let divide = |side: usize, lists: Vec<&SavedRows>| -> Result<_> {
            let Input { schema, time, .. } = &self.inputs[side];
            let loaded = LoadedRows::pool(lists, schema)?;
            let mut rows: Vec<_> = loaded.rows().collect();
            rows.sort_by_key(|row| (!row.is_null(*time)).then(|| row.int(*time)));
            Ok(to[side].divide_rows(rows).into_iter())
        };
        let kept = divide(self.kept_side(), saved.iter().map(|it| &it.kept).collect())?;
        let queued = |side: usize| divide(side, saved.iter().map(|it| &it.queued[side]).collect());
        let shares = kept.zip(queued(LEFT)?.zip(queued(RIGHT)?));
        Ok(shares.map(|(kept, it)| Stored::of(&SavedAsOf { kept, queued: it.into() })).collect())
    }
}

impl Input {
    fn requeue(&mut self, rows: &SavedRows) -> Result<()> {
        let batches = rows.load(&self.schema)?.0.into_iter();
        self.batches.extend(batches.filter(|batch| !batch.is_empty()).map(Arc::new));
        Ok(())
    }
}
