//! The memory in which commands are built, which a device may lend so that it need not copy them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use symbiote_abi::Word;

/// The size of every block: 32 KiB.
pub const BLOCK_WORDS: usize = 2048;

/// Room for [`BLOCK_WORDS`] words.
pub(crate) trait Memory: AsRef<[Word]> + AsMut<[Word]> + Send {
    /// Where the device finds it, if it can read it by itself.
    fn bus_address(&self) -> Option<u64>;
}

impl Memory for Vec<Word> {
    fn bus_address(&self) -> Option<u64> {
        None
    }
}

/// Blocks that go out on loan, and come back when they are dropped. Clones share them.
///
/// The default has none, and so always gives blocks of the heap.
#[derive(Clone, Default)]
pub struct Pool {
    own: Shelf,
    /// Blocks of the heap that have come back, and need not be zeroed again.
    spare: Shelf,
}

#[derive(Clone, Default)]
struct Shelf(Arc<Mutex<Vec<Box<dyn Memory>>>>);

impl Shelf {
    fn blocks(&self) -> MutexGuard<'_, Vec<Box<dyn Memory>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lend(&self, memory: Box<dyn Memory>) -> Block {
        Block { memory: Some(memory), words: 0, lender: self.clone() }
    }
}

impl Pool {
    /// An empty block. If all are on loan it is one of the heap, so that nobody waits for memory.
    pub fn block(&self) -> Block {
        self.lend().unwrap_or_else(|| {
            let spare = self.spare.blocks().pop();
            self.spare.lend(spare.unwrap_or_else(|| Box::new(vec![0; BLOCK_WORDS])))
        })
    }

    /// An empty block of the pool's own, unless all are on loan.
    pub(crate) fn lend(&self) -> Option<Block> {
        let memory = self.own.blocks().pop()?;
        Some(self.own.lend(memory))
    }

    #[cfg(any(test, all(feature = "vfio", target_os = "linux")))]
    pub(crate) fn add(&self, memory: Box<dyn Memory>) {
        self.own.blocks().push(memory);
    }
}

/// Up to [`BLOCK_WORDS`] words of input, which never move once they are written.
pub struct Block {
    /// Present until the block is dropped.
    memory: Option<Box<dyn Memory>>,
    words: usize,
    lender: Shelf,
}

impl Block {
    /// The words so far.
    pub fn words(&self) -> &[Word] {
        self.memory.as_deref().map_or(&[], |memory| &memory.as_ref()[..self.words])
    }

    /// How many more words fit.
    pub fn room(&self) -> usize {
        BLOCK_WORDS - self.words
    }

    /// Adds `count` words for the caller to fill. They hold any value.
    ///
    /// # Panics
    ///
    /// If they do not fit.
    pub fn grow(&mut self, count: usize) -> &mut [Word] {
        let added = self.words..self.words + count;
        self.words = added.end;
        self.memory.as_deref_mut().map_or(&mut [], |memory| &mut memory.as_mut()[added])
    }

    /// Where the device that lent it finds it, unless it is of the heap.
    pub fn bus_address(&self) -> Option<u64> {
        self.memory.as_ref()?.bus_address()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.lender.blocks().extend(self.memory.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_lent_to_one_at_a_time_and_comes_back_empty() {
        let pool = Pool::default();
        pool.add(Box::new(vec![7; BLOCK_WORDS]));
        let mut lent = pool.block();
        assert_eq!(lent.grow(2), [7, 7]);

        assert!(pool.lend().is_none());
        assert_eq!(pool.block().grow(2), [0, 0]);
        assert!(pool.lend().is_none(), "a block of the heap has joined the pool");

        drop(lent);
        let mut again = pool.block();
        assert_eq!((again.room(), again.grow(1)[0]), (BLOCK_WORDS, 7));
    }
}
