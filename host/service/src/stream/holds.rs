//! How far each running query has come in a stream, and so which rows a full stream may let go.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use symbiote_connect::{Bell, Overseer};

use crate::{LogStatus, lock};

/// A query that has only to take a checkpoint is slow if it keeps a push waiting for so long.
const SLOW: Duration = Duration::from_secs(1);

/// The least time between two warnings to one query.
const WARN_EVERY: Duration = Duration::from_secs(60);

pub struct Holds {
    /// What messages call the stream.
    title: String,
    /// How long a query may keep pushes waiting without moving.
    stall: Duration,
    checkpoint_every: Duration,
    readers: Mutex<Readers>,
    moved: Condvar,
}

#[derive(Default)]
struct Readers {
    by_number: HashMap<u64, Reader>,
    added: u64,
    /// How long pushes have waited for any of them.
    waited: Duration,
}

struct Reader {
    /// The offset of the next row that it will read.
    next: u64,
    /// The offsets in its two checkpoints, the older first. It may resume from either.
    checkpoints: [u64; 2],
    /// Since when a push has waited for it, unless it has moved since.
    awaited: Option<Instant>,
    /// The offset before which a push wants the rows to go.
    wanted: u64,
    warned: Option<Instant>,
    query: Option<Arc<dyn Overseer>>,
    bell: Option<Bell>,
}

/// One query's claim on the rows that it may still need. Dropping it lets them go.
pub struct Hold {
    holds: Arc<Holds>,
    number: u64,
}

impl Holds {
    pub fn new(title: String, stall: Duration, checkpoint_every: Duration) -> Self {
        Self { title, stall, checkpoint_every, readers: Mutex::default(), moved: Condvar::new() }
    }

    pub fn add(
        self: &Arc<Self>,
        [older, next]: [u64; 2],
        query: Option<Arc<dyn Overseer>>,
        bell: Option<Bell>,
    ) -> Hold {
        let readers = &mut *lock(&self.readers);
        readers.added += 1;
        let reader = Reader {
            next,
            checkpoints: [older, next],
            awaited: None,
            wanted: 0,
            warned: None,
            query,
            bell,
        };
        readers.by_number.insert(readers.added, reader);
        Hold { holds: self.clone(), number: readers.added }
    }

    /// Tells every query that there are new rows.
    pub fn ring(&self) {
        let readers = lock(&self.readers);
        readers.by_number.values().filter_map(|it| it.bell.as_ref()).for_each(Bell::ring);
    }

    /// Waits for the queries that need rows before `end`, and says whether those rows may go.
    ///
    /// Each is asked for checkpoints once it has read them. No push waits for the older checkpoint
    /// of a query that has read everything: the stream goes over its size by one push.
    pub fn release(&self, end: u64, log: LogStatus) -> bool {
        let mut readers = lock(&self.readers);
        loop {
            let in_need = |it: &&mut Reader| it.checkpoints[0] < end && it.next >= log.first_offset;
            let (mut has_idle, mut longest) = (false, Duration::ZERO);
            let mut slow = Vec::new();
            for reader in readers.by_number.values_mut().filter(in_need) {
                reader.want(end);
                if reader.checkpoints[1] == log.committed_offset {
                    has_idle = true;
                } else {
                    longest = longest.max(self.patience_left(reader, end));
                    slow.extend(reader.due_a_warning());
                }
            }
            if !slow.is_empty() {
                // A query drops its holds under the lock that a warning takes.
                drop(readers);
                slow.iter().for_each(|query| query.warn(&self.warning()));
                readers = lock(&self.readers);
                continue;
            }
            if longest.is_zero() {
                return !has_idle;
            }
            let since = Instant::now();
            let waited = self.moved.wait_timeout(readers, longest.min(SLOW));
            readers = waited.unwrap_or_else(PoisonError::into_inner).0;
            readers.waited += since.elapsed();
        }
    }

    /// How long pushes have waited for room, in all.
    pub fn waited(&self) -> Duration {
        lock(&self.readers).waited
    }

    fn warning(&self) -> String {
        format!(
            "pushes to {} wait for this query, which is behind\n  \
             help: stop it, move it to a faster device, or have the service keep more of a stream",
            self.title
        )
    }

    fn patience_left(&self, reader: &mut Reader, end: u64) -> Duration {
        let until_checkpoint =
            if reader.next >= end { self.checkpoint_every } else { Duration::ZERO };
        let waited = reader.awaited.get_or_insert_with(Instant::now).elapsed();
        self.stall.saturating_add(until_checkpoint).saturating_sub(waited)
    }
}

impl Reader {
    fn want(&mut self, end: u64) {
        if self.wanted != end {
            self.wanted = end;
            self.bell.iter().for_each(Bell::ring);
        }
    }

    /// Its query, if that is slow and has not been told so lately.
    fn due_a_warning(&mut self) -> Option<Arc<dyn Overseer>> {
        let is_slow =
            self.next < self.wanted || self.awaited.is_some_and(|at| at.elapsed() >= SLOW);
        if !is_slow || self.warned.is_some_and(|at| at.elapsed() < WARN_EVERY) {
            return None;
        }
        self.warned = Some(Instant::now());
        self.query.clone()
    }
}

impl Hold {
    /// Whether the query has read the rows that a push wants to go, and a checkpoint keeps them.
    pub fn wants_checkpoint(&self) -> bool {
        let readers = lock(&self.holds.readers);
        let reader = readers.by_number.get(&self.number);
        reader.is_some_and(|it| it.checkpoints[0] < it.wanted && it.wanted <= it.next)
    }

    /// Notes that the query has read the rows before an offset.
    pub fn read_to(&self, offset: u64) {
        self.change(|reader| reader.next = offset);
    }

    /// Notes that the query has a new checkpoint.
    pub fn checkpointed(&self, offset: u64) {
        self.change(|reader| reader.checkpoints = [reader.checkpoints[1], offset]);
    }

    fn change(&self, change: impl FnOnce(&mut Reader)) {
        if let Some(reader) = lock(&self.holds.readers).by_number.get_mut(&self.number) {
            let before = (reader.next, reader.checkpoints);
            change(reader);
            if before != (reader.next, reader.checkpoints) && reader.awaited.take().is_some() {
                self.holds.moved.notify_all();
            }
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        lock(&self.holds.readers).by_number.remove(&self.number);
        self.holds.moved.notify_all();
    }
}
