//! Numbers keys, from zero up.

use hashbrown::DefaultHashBuilder;
use symbiote_model::{Result, Row, RowBatch, Schema};

use super::{Digest, DigestTable, Key};
use crate::saved::{SavedRows, require};
use crate::slots::{FreeSlots, PAGE_ROWS, RowSlots};

const UNKNOWN: u32 = u32::MAX;

pub(crate) struct Keys {
    table: DigestTable,
    rows: RowSlots,
    /// Every column of `rows`.
    key: Key,
    seed: DefaultHashBuilder,
    free: FreeSlots,
}

impl Keys {
    /// `schema` has the key columns alone.
    pub fn new(schema: &Schema) -> Self {
        Self {
            table: DigestTable::default(),
            rows: RowSlots::new(schema),
            key: Key::new(0..schema.width(), schema),
            seed: DefaultHashBuilder::default(),
            free: FreeSlots::default(),
        }
    }

    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + self.rows.bytes()
    }

    /// One more than the greatest number that has been given.
    pub fn issued(&self) -> usize {
        self.free.issued()
    }

    #[inline]
    pub fn get(&self, number: u32) -> Row<'_> {
        self.rows.get(number as usize)
    }

    /// The number of the `key` of a row, which is added if it is new.
    #[inline]
    pub fn number(&mut self, key: &Key, row: Row<'_>) -> u32 {
        let digest = key.digest(row, &self.seed);
        let has_key = |number| key.equal(row, &self.key, self.get(number));
        self.table.find(digest, has_key).unwrap_or_else(|| self.add(digest, key, row))
    }

    /// The same, if the key is known.
    #[inline]
    pub fn find(&self, key: &Key, row: Row<'_>) -> Option<u32> {
        let has_key = |number| key.equal(row, &self.key, self.get(number));
        self.table.find(key.digest(row, &self.seed), has_key)
    }

    /// Appends the number of each of the picked rows.
    pub fn number_picked(
        &mut self,
        key: &Key,
        batch: &RowBatch,
        picks: &[u32],
        numbers: &mut Vec<u32>,
    ) {
        let first = numbers.len();
        match key.lone_column() {
            // Nothing in this loop waits for the row before, so misses of the cache overlap.
            Some(column) => {
                let find = |word| self.table.find(Digest { word, is_exact: true }, |_| false);
                numbers.extend(
                    batch
                        .picked_cells(column, picks)
                        .map(|cell| cell.and_then(find).unwrap_or(UNKNOWN)),
                );
            }
            None => numbers.resize(first + picks.len(), UNKNOWN),
        }
        for (number, &row) in numbers[first..].iter_mut().zip(picks) {
            if *number == UNKNOWN {
                *number = self.number(key, batch.row(row as usize));
            }
        }
    }

    /// Appends the number of each key of `other`, which has had none removed.
    pub fn number_all(&mut self, other: &Self, numbers: &mut Vec<u32>) {
        let all: [u32; PAGE_ROWS] = std::array::from_fn(|row| row as u32);
        for (page, first) in other.rows.pages().zip((0..other.len()).step_by(PAGE_ROWS)) {
            self.number_picked(
                &other.key,
                page,
                &all[..PAGE_ROWS.min(other.len() - first)],
                numbers,
            );
        }
    }

    fn add(&mut self, digest: Digest, key: &Key, row: Row<'_>) -> u32 {
        let number = self.free.take();
        key.write(row, &mut self.rows.reset(number as usize));
        self.table.insert(digest, number);
        number
    }

    pub fn save(&self, numbers: &[u32]) -> SavedRows {
        SavedRows::of(numbers.iter().map(|&number| self.get(number)))
    }

    /// Takes back keys when it has had none, and gives their numbers, which run from zero.
    pub fn restore(&mut self, saved: &SavedRows) -> Result<Vec<Option<u32>>> {
        let (key, rows) = (self.key.clone(), saved.load(self.schema())?);
        let numbers: Vec<_> = rows.rows().map(|row| Some(self.number(&key, row))).collect();
        require(numbers.len() == self.len()).map(|()| numbers)
    }

    pub fn remove(&mut self, number: u32) {
        self.table.remove(self.key.digest(self.get(number), &self.seed), number);
        self.free.give_back(number);
    }

    /// Removes every key, and keeps room for about as many.
    pub fn clear(&mut self) {
        self.rows.keep_room_for(2 * self.len());
        self.table.clear();
        self.free = FreeSlots::default();
    }
}

/// Numbers the first keys that it meets, from zero up, for a table that has only so many places.
pub struct KeyNumbers {
    key: Key,
    keys: Keys,
    most: usize,
}

impl KeyNumbers {
    /// Gives numbers below `most` to the keys that these columns of `input` make.
    pub fn new(columns: &[usize], input: &Schema, most: usize) -> Self {
        let key = Key::new(columns.iter().copied(), input);
        Self { keys: Keys::new(&key.schema(input)), key, most }
    }

    /// The number of a row's key, unless the numbers ran out before it was met.
    #[inline]
    pub fn number(&mut self, row: Row<'_>) -> Option<u32> {
        match self.keys.len() < self.most {
            true => Some(self.keys.number(&self.key, row)),
            false => self.keys.find(&self.key, row),
        }
    }
}
