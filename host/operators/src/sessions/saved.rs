//! The open sessions, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Stored};

use super::{Contents, Sessions};
use crate::fold::SavedStates;
use crate::saved::{SavedRows, require};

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
