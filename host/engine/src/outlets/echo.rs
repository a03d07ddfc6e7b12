//! Keeps a sink from getting a row twice when a query goes back to its last checkpoint.
//!
//! Software gives the same rows as the device did, but in another order. So the rows that a sink
//! has had since the checkpoint are remembered, and each cancels its like when that comes again.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::{Row, RowBatch, Storage};

/// The low bits of a `DOUBLE` in which two sums of the same values may differ.
const UNSURE_BITS: u32 = 28;

/// The rows that a sink has had, and those that have yet to come again. Only those are stored.
#[derive(Default, Serialize, Deserialize)]
pub struct Echo {
    #[serde(skip)]
    given: Vec<Arc<RowBatch>>,
    /// How often each row has yet to come again.
    awaited: HashMap<Vec<u8>, u64>,
    has_sums: bool,
}

impl Echo {
    /// Takes rows that the sink has had.
    pub fn remember(&mut self, batch: &Arc<RowBatch>) {
        self.given.push(batch.clone());
    }

    /// Awaits the rows that it remembers. If the query `has_sums`, their last bits may differ.
    pub fn await_given(&mut self, has_sums: bool) {
        self.has_sums = has_sums;
        for batch in std::mem::take(&mut self.given) {
            batch.rows().for_each(|row| *self.awaited.entry(key(row, has_sums)).or_default() += 1);
        }
    }

    /// Whether any row has yet to come again.
    pub fn awaits(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// The rows of a batch that are not awaited.
    pub fn cancel(&mut self, batch: &RowBatch) -> RowBatch {
        let mut new = RowBatch::new(batch.schema());
        for row in batch.rows() {
            match self.awaited.entry(key(row, self.has_sums)) {
                Entry::Vacant(_) => new.push_row(row),
                Entry::Occupied(times) if *times.get() == 1 => drop(times.remove()),
                Entry::Occupied(mut times) => *times.get_mut() -= 1,
            }
        }
        new
    }
}

fn key(row: Row<'_>, has_sums: bool) -> Vec<u8> {
    let mut key = Vec::new();
    for (index, column) in row.schema().columns().iter().enumerate() {
        key.push(row.is_null(index).into());
        match column.data_type.storage() {
            Storage::Float if has_sums => {
                let rounded = row.int(index).wrapping_add(1 << (UNSURE_BITS - 1)) >> UNSURE_BITS;
                key.extend(rounded.to_le_bytes());
            }
            Storage::Int | Storage::Float => key.extend(row.int(index).to_le_bytes()),
            Storage::Wide => key.extend(row.wide(index).to_le_bytes()),
            Storage::Text => {
                key.extend((row.text(index).len() as u64).to_le_bytes());
                key.extend(row.text(index).bytes());
            }
        }
    }
    key
}
