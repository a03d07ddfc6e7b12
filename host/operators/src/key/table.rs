//! Finds a number by the digest of a key.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::HashTable;

use super::Digest;

/// The digest lies in the table itself, so an exact one is found with one miss of the cache.
#[derive(Default)]
pub(crate) struct DigestTable {
    /// The faster hash spreads runs of small integers badly, with some seeds.
    seed: RandomState,
    entries: HashTable<Entry>,
}

struct Entry {
    word: u64,
    is_exact: bool,
    number: u32,
}

impl DigestTable {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.entries.allocation_size()
    }

    /// `has_key` is asked about a number only if the digest is not exact.
    #[inline]
    pub fn find(&self, digest: Digest, has_key: impl Fn(u32) -> bool) -> Option<u32> {
        let is_it = |entry: &Entry| {
            entry.word == digest.word
                && entry.is_exact == digest.is_exact
                && (entry.is_exact || has_key(entry.number))
        };
        self.entries.find(self.seed.hash_one(digest.word), is_it).map(|entry| entry.number)
    }

    /// Adds a key that [`DigestTable::find`] does not find.
    #[inline]
    pub fn insert(&mut self, Digest { word, is_exact }: Digest, number: u32) {
        let hash = |entry: &Entry| self.seed.hash_one(entry.word);
        let entry = Entry { word, is_exact, number };
        self.entries.insert_unique(hash(&entry), entry, hash);
    }

    #[inline]
    pub fn remove(&mut self, digest: Digest, number: u32) {
        let hash = self.seed.hash_one(digest.word);
        if let Ok(entry) = self.entries.find_entry(hash, |entry| entry.number == number) {
            entry.remove();
        }
    }

    /// Empties the table, and keeps room for about as many keys as it had.
    pub fn clear(&mut self) {
        let keys = self.entries.len();
        self.entries.clear();
        if self.entries.capacity() > 4 * keys + 16 {
            self.entries = HashTable::with_capacity(keys);
        }
    }
}
