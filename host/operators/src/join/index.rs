//! Finds a join's rows by key, and then by time.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use hashbrown::HashTable;

use crate::slots::{FreeSlots, grown};

/// The room that a bucket keeps for its next key, so that short-lived keys allocate nothing.
const KEPT_ROWS: usize = 16;

/// A bucket for each key. It stores no keys: `same_key` is asked about the slot of one of its rows.
#[derive(Default)]
pub(super) struct Index {
    table: HashTable<u32>,
    buckets: Vec<Bucket>,
    free: FreeSlots,
}

#[derive(Default)]
struct Bucket {
    hash: u64,
    /// Times and slots, in order of time. Never empty while the table has the bucket.
    rows: VecDeque<(i64, u32)>,
}

impl Index {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    #[inline]
    fn bucket(&self, hash: u64, same_key: impl Fn(u32) -> bool) -> Option<u32> {
        let is_it = |&bucket: &u32| same_key(self.buckets[bucket as usize].rows[0].1);
        self.table.find(hash, is_it).copied()
    }

    /// Adds a row, and gives its bucket.
    #[inline]
    pub fn insert(
        &mut self,
        hash: u64,
        same_key: impl Fn(u32) -> bool,
        time: i64,
        slot: u32,
    ) -> u32 {
        let bucket = self.bucket(hash, same_key).unwrap_or_else(|| {
            let bucket = self.free.take();
            grown(&mut self.buckets, bucket).hash = hash;
            let rehash = |&bucket: &u32| self.buckets[bucket as usize].hash;
            self.table.insert_unique(hash, bucket, rehash);
            bucket
        });
        let rows = &mut self.buckets[bucket as usize].rows;
        match rows.back() {
            Some(&(latest, _)) if time < latest => {
                rows.insert(rows.partition_point(|row| row.0 <= time), (time, slot));
            }
            _ => rows.push_back((time, slot)),
        }
        bucket
    }

    /// The slots of the rows that have a key and one of these times, in order of time.
    #[inline]
    pub fn find(
        &self,
        hash: u64,
        same_key: impl Fn(u32) -> bool,
        times: RangeInclusive<i128>,
    ) -> impl Iterator<Item = u32> {
        let (earliest, latest) = times.into_inner();
        let from_earliest = self.bucket(hash, same_key).map(|bucket| {
            let rows = &self.buckets[bucket as usize].rows;
            rows.range(rows.partition_point(|row| i128::from(row.0) < earliest)..)
        });
        let rows = from_earliest.unwrap_or_default();
        rows.map_while(move |&(time, slot)| (i128::from(time) <= latest).then_some(slot))
    }

    #[inline]
    pub fn remove_earliest(&mut self, number: u32) {
        let Bucket { hash, rows } = &mut self.buckets[number as usize];
        rows.pop_front();
        // Or else every bucket in turn would keep the room that a hot key once needed.
        if rows.capacity() > KEPT_ROWS.max(4 * rows.len()) {
            rows.shrink_to(KEPT_ROWS.max(2 * rows.len()));
        }
        if rows.is_empty()
            && let Ok(entry) = self.table.find_entry(*hash, |&other| other == number)
        {
            entry.remove();
            self.free.give_back(number);
        }
    }
}
