//! The limits of the fabric that a run has met.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// How often each limit of the fabric was met. None of them changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overflows {
    /// Rows or pairs whose arithmetic was too wide for a cell.
    pub ejected_rows: u64,
    /// Rows that found the aggregate's table full, or had a value too wide to sum there.
    pub lone_partials: u64,
    /// Groups that left the table early, because their counts were full.
    pub full_partials: u64,
    /// Times that the table was emptied early, because too many panes were open.
    pub early_flushes: u64,
    /// Pairs that the host added up, because too many panes were open behind a join.
    pub paneless_pairs: u64,
    /// Rows for which the join had no room.
    pub unstored_rows: u64,
    /// Times that the device was drained, so that the codes of old texts could be used again.
    pub dictionary_sweeps: u64,
}

impl Overflows {
    pub(super) fn new(met: symbiote_offload::Overflows) -> Self {
        Self {
            ejected_rows: met.ejected_rows,
            lone_partials: met.lone_partials,
            full_partials: met.full_partials,
            early_flushes: met.early_flushes,
            paneless_pairs: met.paneless_pairs,
            unstored_rows: met.unstored_rows,
            dictionary_sweeps: met.dictionary_sweeps,
        }
    }
}

impl AddAssign for Overflows {
    fn add_assign(&mut self, more: Self) {
        self.ejected_rows += more.ejected_rows;
        self.lone_partials += more.lone_partials;
        self.full_partials += more.full_partials;
        self.early_flushes += more.early_flushes;
        self.paneless_pairs += more.paneless_pairs;
        self.unstored_rows += more.unstored_rows;
        self.dictionary_sweeps += more.dictionary_sweeps;
    }
}
