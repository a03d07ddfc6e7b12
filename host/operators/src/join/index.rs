//! Finds a join's rows by key, and then by time.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::grid::Point;
use crate::key::{Digest, DigestTable};
use crate::slots::{FreeSlots, grown};

/// The room that a bucket keeps for its next key, so that short-lived keys allocate nothing.
const KEPT_ROWS: usize = 8;

/// A bucket of up to this many rows is read through, and a longer one is searched.
const SCANNED_ROWS: usize = 8;

/// A bucket for each key. It stores no keys: `same_key` is asked about the slot of one of its rows.
#[derive(Default)]
pub(super) struct Index {
    table: DigestTable,
    buckets: Vec<Bucket>,
    free: FreeSlots,
}

#[derive(Default)]
struct Bucket {
    digest: Digest,
    /// In order of time. Never empty while the table has the bucket.
    rows: VecDeque<Listed>,
}

/// What a probe must know of a row, so that it need not look at one that does not match.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub time: i64,
    pub point: Point,
    pub slot: u32,
}

impl Index {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    /// The memory of the buckets, without their rows.
    pub fn bytes(&self) -> usize {
        let bucket = size_of::<Bucket>() + KEPT_ROWS / 2 * size_of::<Listed>();
        self.table.bytes() + self.buckets.len() * bucket
    }

    #[inline]
    fn bucket(&self, digest: Digest, same_key: impl Fn(u32) -> bool) -> Option<u32> {
        self.table.find(digest, |bucket| same_key(self.buckets[bucket as usize].rows[0].slot))
    }

    /// Adds a row, and gives its bucket.
    #[inline]
    pub fn insert(&mut self, digest: Digest, same_key: impl Fn(u32) -> bool, row: Listed) -> u32 {
        let bucket = self.bucket(digest, same_key).unwrap_or_else(|| {
            let bucket = self.free.take();
            grown(&mut self.buckets, bucket).digest = digest;
            self.table.insert(digest, bucket);
            bucket
        });
        let rows = &mut self.buckets[bucket as usize].rows;
        match rows.back() {
            Some(latest) if row.time < latest.time => {
                rows.insert(rows.partition_point(|other| other.time <= row.time), row);
            }
            _ => rows.push_back(row),
        }
        bucket
    }

    /// Appends the slots of the rows of a key that have one of these times, and are `near`.
    #[inline]
    pub fn find(
        &self,
        (digest, same_key): (Digest, impl Fn(u32) -> bool),
        times: &RangeInclusive<i64>,
        near: impl Fn(Point) -> bool,
        found: &mut Vec<u32>,
    ) {
        let Some(bucket) = self.bucket(digest, same_key) else { return };
        let rows = &self.buckets[bucket as usize].rows;
        let (mut first, mut end) = (0, rows.len());
        if rows.len() > SCANNED_ROWS {
            first = rows.partition_point(|row| row.time < *times.start());
            end = rows.partition_point(|row| row.time <= *times.end()).max(first);
        }
        for &Listed { time, point, slot } in rows.range(first..end) {
            // Without a branch, which would be mispredicted for most matches.
            found.push(slot);
            let matches = (*times.start() <= time) & (time <= *times.end()) & near(point);
            found.truncate(found.len() - usize::from(!matches));
        }
    }

    #[inline]
    pub fn remove_earliest(&mut self, number: u32) {
        let Bucket { digest, rows } = &mut self.buckets[number as usize];
        rows.pop_front();
        // Or else every bucket in turn would keep the room that a hot key once needed.
        if rows.capacity() > KEPT_ROWS.max(4 * rows.len()) {
            rows.shrink_to(KEPT_ROWS.max(2 * rows.len()));
        }
        if rows.is_empty() {
            self.table.remove(*digest, number);
            self.free.give_back(number);
        }
    }
}
