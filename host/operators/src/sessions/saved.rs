//! The open sessions, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Stored};

use super::{Contents, Sessions};
use crate::fold::SavedStates;
use crate::regroup::{divide_by_time, numbered};
use crate::routing::Routing;
use crate::saved::{LoadedRows, SavedRows, require};

/// The sessions are in order of their end.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedSessions {
    keys: SavedRows,
    /// The times of each session's first row and of its last.
    spans: Vec<[i64; 2]>,
    contents: SavedContents,
}

#[derive(Serialize, Deserialize)]
enum SavedContents {
    Totals(SavedStates),
    Rows(SavedRows),
}

impl SavedSessions {
    pub fn of(sessions: &Sessions) -> Self {
        let Sessions { keys, starts, by_last_row, contents, .. } = sessions;
        let span = |(session, last)| (session, [starts[session as usize], last]);
        let (open, spans): (Vec<_>, _) = by_last_row.iter().map(span).unzip();
        let contents = match contents {
            Contents::Totals { accumulators, table, .. } => {
                SavedContents::Totals(accumulators.save(*table, &open))
            }
            Contents::Rows { store, slots } => {
                let slots = open.iter().flat_map(|&session| &slots[session as usize]);
                SavedContents::Rows(SavedRows::of(slots.map(|&slot| store.get(slot))))
            }
        };
        Self { keys: keys.save(&open), spans, contents }
    }

    pub fn restore(self, sessions: &mut Sessions) -> Result<()> {
        let Sessions { key, keys, starts, by_last_row, contents, .. } = sessions;
        let open = keys.restore(&self.keys)?;
        require(open.len() == self.spans.len())?;
        for (session, [first, last]) in (0..).zip(self.spans) {
            starts.push(first);
            by_last_row.touch(session, last);
        }
        match (contents, self.contents) {
            (Contents::Totals { accumulators, table, .. }, SavedContents::Totals(states)) => {
                accumulators.restore(*table, &states, &open)
            }
            (Contents::Rows { store, slots }, SavedContents::Rows(rows)) => {
                slots.resize_with(open.len(), Vec::new);
                for row in rows.load(store.schema())?.rows() {
                    let session = keys.find(key, row).ok_or_else(Stored::misfit)?;
                    slots[session as usize].push(store.hold(row));
                }
                Ok(())
            }
            _ => Err(Stored::misfit()),
        }
    }
}

impl Sessions {
    /// See [`crate::regroup`].
    pub fn regroup(mut self, states: &[Stored], to: &Routing) -> Result<Vec<Stored>> {
        let (saved, schema) = (Stored::read_all::<SavedSessions>(states)?, self.keys.schema());
        let keys = LoadedRows::pool(saved.iter().map(|it| &it.keys), schema)?;
        let keys: Vec<_> = keys.rows().collect();
        let spans: Vec<_> = saved.iter().flat_map(|it| &it.spans).copied().collect();
        require(keys.len() == spans.len())?;
        let shares = divide_by_time(&keys, |at| spans[at][1], &to.of_keys(&self.key, schema)?);
        let contents = self.contents.regroup(&saved, &shares, to)?;
        let save = |(open, contents): (&Vec<u32>, _)| {
            let (keys, spans) = (SavedRows::of(numbered(&keys, open)), numbered(&spans, open));
            Stored::of(&SavedSessions { keys, spans: spans.collect(), contents })
        };
        Ok(shares.iter().zip(contents).map(save).collect())
    }
}

impl Contents {
    /// Each of `shares` has the numbers of its sessions, among all that are `saved`.
    fn regroup(
        &mut self,
        saved: &[SavedSessions],
        shares: &[Vec<u32>],
        to: &Routing,
    ) -> Result<Vec<SavedContents>> {
        let (mut totals, mut rows) = (Vec::new(), Vec::new());
        for SavedSessions { spans, contents, .. } in saved {
            match contents {
                SavedContents::Totals(states) => totals.push((states, spans.len())),
                SavedContents::Rows(list) => rows.push(list),
            }
        }
        match self {
            Self::Totals { accumulators, .. } if rows.is_empty() => {
                let table = accumulators.pool(totals)?;
                let states = shares.iter().map(|open| accumulators.save(table, open));
                Ok(states.map(SavedContents::Totals).collect())
            }
            Self::Rows { store, .. } if totals.is_empty() => {
                let rows = LoadedRows::pool(rows, store.schema())?;
                Ok(to.divide_rows(rows.rows()).into_iter().map(SavedContents::Rows).collect())
            }
            _ => Err(Stored::misfit()),
        }
    }
}
