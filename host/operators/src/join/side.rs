//! The rows that a join holds for one of its inputs.

use std::cell::Cell;
use std::ops::RangeInclusive;

use symbiote_model::{Row, Schema, Watermark};

use super::grid::Point;
use super::index::{Index, Listed};
use crate::expiry::Expiry;
use crate::key::{Digest, Key};
use crate::slots::{RowStore, grown};

/// A handle on a row that one side of a join holds. It is valid until the row expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Held {
    slot: u32,
    generation: u32,
}

impl Held {
    pub(super) fn slot(self) -> u32 {
        self.slot
    }
}

pub(super) struct Side {
    pub key: Key,
    rows: RowStore,
    tenants: Vec<Tenant>,
    expiry: Expiry,
    index: Index,
}

/// What is known of the row in a slot.
#[derive(Default)]
struct Tenant {
    /// How many rows have left the slot.
    generation: u32,
    /// Where the index has the row, if it is findable.
    bucket: Option<u32>,
    /// Set in the middle of a probe, which borrows the side.
    matched: Cell<bool>,
}

impl Side {
    pub fn new(key: impl IntoIterator<Item = usize>, schema: &Schema) -> Self {
        Self {
            key: Key::new(key, schema),
            rows: RowStore::new(schema),
            tenants: Vec::new(),
            expiry: Expiry::default(),
            index: Index::default(),
        }
    }

    #[inline]
    pub fn hold(&mut self, row: Row<'_>, time: i64) -> Held {
        let slot = self.rows.hold(row);
        self.expiry.push(time, slot);
        let generation = grown(&mut self.tenants, slot).generation;
        Held { slot, generation }
    }

    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    pub fn len(&self) -> usize {
        self.expiry.len()
    }

    /// The slot of every row, nearly in order of time.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.expiry.slots()
    }

    pub fn bytes(&self) -> usize {
        let beside_row = size_of::<Tenant>() + size_of::<Listed>() + size_of::<(i64, u32)>();
        self.rows.bytes(beside_row) + self.index.bytes()
    }

    #[inline]
    pub fn holds(&self, held: Held) -> bool {
        let tenant = self.tenants.get(held.slot as usize);
        tenant.is_some_and(|tenant| tenant.generation == held.generation)
    }

    #[inline]
    pub fn row(&self, slot: u32) -> Row<'_> {
        self.rows.get(slot)
    }

    /// A row, which is noted to have a match.
    #[inline]
    pub fn matched_row(&self, slot: u32) -> Row<'_> {
        self.tenants[slot as usize].matched.set(true);
        self.row(slot)
    }

    #[inline]
    pub fn is_matched(&self, slot: u32) -> bool {
        self.tenants[slot as usize].matched.get()
    }

    #[inline]
    pub fn has_findable(&self) -> bool {
        !self.index.is_empty()
    }

    /// Lets [`Side::find`] see a row.
    #[inline]
    pub fn make_findable(&mut self, digest: Digest, row: Listed) {
        let (key, rows, slot) = (&self.key, &self.rows, row.slot);
        let same_key = |other| key.equal(rows.get(slot), key, rows.get(other));
        self.tenants[slot as usize].bucket = Some(self.index.insert(digest, same_key, row));
    }

    /// As [`Index::find`], for the `key` of a `row` of the other side.
    #[inline]
    pub fn find(
        &self,
        (digest, key, row): (Digest, &Key, Row<'_>),
        times: &RangeInclusive<i64>,
        near: impl Fn(Point) -> bool,
        found: &mut Vec<u32>,
    ) {
        let same_key = |slot| key.equal(row, &self.key, self.row(slot));
        self.index.find((digest, same_key), times, near, found);
    }

    /// Lets go of the earliest row if it is below the horizon, and tells whether it had a match.
    ///
    /// The index is right again only once this has given `None`.
    #[inline]
    pub fn expire(&mut self, horizon: Watermark) -> Option<(Row<'_>, bool)> {
        let slot = self.expiry.pop_below(horizon)?;
        let tenant = &mut self.tenants[slot as usize];
        tenant.generation = tenant.generation.wrapping_add(1);
        if let Some(bucket) = tenant.bucket.take() {
            self.index.remove_earliest(bucket);
        }
        Some((self.rows.release(slot), tenant.matched.take()))
    }
}
