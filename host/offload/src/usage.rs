//! What a query has used of its device.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

/// The kinds of operator that have a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CoreKind {
    /// A filter.
    Filter,
    /// A map.
    Map,
    /// A union.
    Union,
    /// A bounded sort.
    Bsort,
    /// An interval join.
    Join,
    /// A window aggregate.
    Aggregate,
}

/// The work of one offloaded operator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

/// What a query has used of its device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Cycles in which the fabric had work of this query, by its own register.
    pub cycles: u64,
    /// Bytes that the fabric took, by its own register.
    pub bytes_in: u64,
    /// Bytes that the fabric gave, by its own register.
    pub bytes_out: u64,
    /// Batches that went to the device and came back.
    pub round_trips: u64,
    /// The offloaded operators, from the sources down.
    pub operators: Vec<CoreUsage>,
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
