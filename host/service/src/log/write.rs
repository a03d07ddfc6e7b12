//! All that changes a log's files.

use std::sync::Arc;

use super::{Log, Records, Segment};
use crate::{Error, Result, disk, lock};

/// A log is cut into about so many segments, so that making room loses little more than it must.
const SEGMENTS: u64 = 16;
const MOST_SEGMENT_BYTES: u64 = 64 << 20;

impl Log {
    /// Writes all of the records or none, and gives the offset of their first row.
    pub fn append(&self, records: Records) -> Result<u64> {
        let _writing = lock(&self.writing);
        self.refusal().map_or(Ok(()), Err)?;
        if self.is_due_to_roll() {
            self.roll()?;
        }
        let (last, mut end) = {
            let state = lock(&self.state);
            (state.last.clone(), state.written)
        };
        let (first, rows, bytes) = (end.offset, records.rows(), records.bytes());
        if let Err(error) = last.write(&records.at(first), end.byte) {
            last.truncate(end.byte).map_err(|error| self.broken(error))?;
            return Err(error);
        }
        (end.offset, end.byte) = (first + rows, end.byte + bytes);
        self.change(|state| state.written = end);
        Ok(first)
    }

    /// Makes all written rows durable, and gives the offset after them.
    pub fn sync(&self) -> Result<u64> {
        let written = lock(&self.state).written.offset;
        self.sync_to(written)
    }

    /// The same, unless a sync that others asked for has covered the rows before `offset`.
    pub fn sync_to(&self, offset: u64) -> Result<u64> {
        let _syncing = lock(&self.syncing);
        let (last, end) = {
            let state = lock(&self.state);
            if state.synced >= offset {
                return Ok(state.synced);
            }
            state.refusal.clone().map_or(Ok((state.last.clone(), state.written)), Err)?
        };
        last.sync(end).map_err(|error| self.broken(error))?;
        lock(&self.state).synced = end.offset;
        Ok(end.offset)
    }

    /// The offset before which rows must go next, if there is no room for so many more bytes.
    pub fn surplus(&self, more: u64) -> Option<u64> {
        let state = lock(&self.state);
        let second = state.full.get(1).map_or(state.last.first, |&(first, _)| first);
        (!state.full.is_empty() && state.bytes() + more > self.limit).then_some(second)
    }

    /// Deletes the oldest segment, unless it is the only one.
    pub fn shed(&self) -> Result<()> {
        let _writing = lock(&self.writing);
        self.refusal().map_or(Ok(()), Err)?;
        let oldest = self.change(|state| state.full.pop_front());
        oldest.map_or(Ok(()), |(first, _)| Segment::remove(&self.folder, first))
    }

    /// Takes back the rows from `offset` on, where an append began, and commits those before it.
    pub fn rewind(&self, offset: u64) -> Result<()> {
        let _writing = lock(&self.writing);
        if self.sync()? != offset {
            // Readers keep away from the rows that go, and drop what they were reading of them.
            let _syncing = lock(&self.syncing);
            let end = self.change(|state| {
                state.rewinds.push(offset);
                state.committed = state.committed.min(offset);
                let end = state.written.offset;
                state.written.offset = end.min(offset);
                end
            });
            self.cut(offset, end).map_err(|error| self.broken(error))?;
        }
        self.commit(offset);
        Ok(())
    }

    /// Makes the files end at `offset`, where they ended at `end`.
    fn cut(&self, offset: u64, end: u64) -> Result<()> {
        let is_kept = (self.status().first_offset..end).contains(&offset);
        let last = if is_kept {
            let first = lock(&self.state).segment_of(offset);
            Segment::open(&self.folder, first)?
        } else {
            Segment::create(&self.folder, offset)?
        };
        let others = Segment::list(&self.folder)?.into_iter().filter(|it| it.0 != last.first);
        let (full, gone): (Vec<_>, Vec<_>) = others.partition(|it| is_kept && it.0 < last.first);
        // From the newest down, so that a crash leaves no gap.
        gone.iter().rev().try_for_each(|&(first, _)| Segment::remove(&self.folder, first))?;
        disk::sync_folder(&self.folder)?;
        let written = if is_kept { last.find(offset, last.start())?.0 } else { last.start() };
        last.cut(written)?;
        self.change(|state| {
            (state.full, state.last) = (full.into(), Arc::new(last));
            (state.written, state.synced) = (written, written.offset);
        });
        Ok(())
    }

    fn is_due_to_roll(&self) -> bool {
        let state = lock(&self.state);
        state.written.offset > state.last.first
            && state.written.byte >= (self.limit / SEGMENTS).min(MOST_SEGMENT_BYTES)
    }

    /// Starts a segment. The last is synced first, so that only the newest can have a torn tail.
    fn roll(&self) -> Result<()> {
        let first = self.sync()?;
        let next = Segment::create(&self.folder, first).map(Arc::new).or_else(|error| {
            // A segment that stayed behind would hide the rows that the last one goes on to take.
            Segment::remove(&self.folder, first).map_err(|error| self.broken(error)).and(Err(error))
        })?;
        let state = &mut *lock(&self.state);
        state.full.push_back((state.last.first, state.written.byte));
        (state.written, state.last) = (next.start(), next);
        Ok(())
    }

    /// After a failed sync the system may have dropped the rows and will not say so again.
    fn broken(&self, error: Error) -> Error {
        let help = "mend the disk, and then restart the service";
        let error = Error::with_help(error.kind, error, help);
        self.change(|state| state.refusal.get_or_insert(error).clone())
    }
}
