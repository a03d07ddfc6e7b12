//! What a query has used of its device.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

/// The kinds of operator that have a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CoreKind {
    /// Load shedding.
    Shed,
    /// A filter.
    Filter,
    /// A map.
    Map,
    /// A union.
    Union,
    /// A bounded sort.
    Bsort,
    /// Changes only.
    Changes,
    /// An interval join.
    Join,
    /// A window aggregate.
    Aggregate,
}

/// The work of one offloaded operator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoreUsage {
    /// The operator.
    pub kind: CoreKind,
    /// Rows that the core took, by its own register.
    pub rows_in: u64,
    /// Rows, pairs or partials that the core gave, by its own register.
    pub rows_out: u64,
    /// Rows for which the host had to do the core's work.
    pub rows_spilled: u64,
    /// Pairs that the host checked, because the lanes compared only part of the condition.
    pub rows_rechecked: u64,
    /// Cycles in which the core worked, by its own register.
    pub busy_cycles: u64,
}

impl CoreUsage {
    pub(crate) fn idle(kind: CoreKind) -> Self {
        Self { kind, rows_in: 0, rows_out: 0, rows_spilled: 0, rows_rechecked: 0, busy_cycles: 0 }
    }
}

/// What a query has used of its device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Cycles in which the fabric had work of this query, by its own register.
    pub cycles: u64,
    /// Bytes that the fabric took, by its own register.
    pub bytes_in: u64,
    /// Bytes that the fabric gave, by its own register.
    pub bytes_out: u64,
    /// Stored rows with which a join's lanes compared an arriving one, by the fabric's register.
    pub comparisons: u64,
    /// Rows that the fabric shed, by its own registers.
    pub rows_shed: u64,
    /// Batches that were sent with none ahead of them, and so paid the link's whole delay.
    pub round_trips: u64,
    /// The offloaded operators, from the sources down.
    pub operators: Vec<CoreUsage>,
    /// How often each limit of the fabric was met.
    pub overflows: Overflows,
}

/// That of several devices. Each keeps its own lines for its operators.
impl<'a> std::iter::Sum<&'a Self> for Usage {
    fn sum<I: Iterator<Item = &'a Self>>(devices: I) -> Self {
        devices.fold(Self::default(), |mut all, more| {
            all.cycles += more.cycles;
            all.bytes_in += more.bytes_in;
            all.bytes_out += more.bytes_out;
            all.comparisons += more.comparisons;
            all.rows_shed += more.rows_shed;
            all.round_trips += more.round_trips;
            all.operators.extend_from_slice(&more.operators);
            all.overflows += more.overflows;
            all
        })
    }
}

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

impl std::ops::AddAssign for Overflows {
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

/// A running query's [`Usage`]. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct UsageMeter(Arc<Mutex<Usage>>);

impl UsageMeter {
    /// The usage so far.
    pub fn read(&self) -> Usage {
        self.update(|usage| usage.clone())
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Usage) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
