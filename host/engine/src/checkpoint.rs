//! What a checkpoint holds. Nothing in it depends on devices, workers, threads or batch sizes.

mod folder;
mod operators;

pub use folder::Folder;
pub use operators::{is_stateful, seal, unseal};

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Result, Stored, Table};

use crate::gate::Clock;
use crate::inlet::Bookmark;
use crate::ledger::Tally;
use crate::outlets::Mark;

/// The time between checkpoints, unless the user says otherwise.
pub const DEFAULT_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);

/// A query works at least this many times as long as its last checkpoint took, before the next.
const WORK_FOR_EACH_PAUSE: u32 = 4;

/// Where a query keeps its checkpoints, and how often it takes one.
#[derive(Clone, Debug)]
pub struct Recovery {
    /// It is made if need be, and serves one run at a time.
    pub folder: PathBuf,
    /// The time between checkpoints.
    pub every: Duration,
    /// What of the script may not change. The checkpoints of any other are refused.
    pub script: String,
    /// The file for rejected rows, each once, in place of [`Outputs::rejects`](crate::Outputs).
    pub rejects: Option<PathBuf>,
}

/// The checkpoints that this run has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckpointCounts {
    /// How many.
    pub taken: u64,
    /// The size of the last.
    pub last_bytes: u64,
    /// For how long the last held the query up.
    pub last_pause: Duration,
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub signature: Signature,
    pub sources: Vec<SourceState>,
    /// In a plan that sheds, it is a pair: the operators, and then the sheds.
    pub operators: Stored,
    pub outlets: Vec<Mark>,
    pub rejects: Option<Stored>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SourceState {
    pub bookmark: Bookmark,
    pub clock: Option<Clock>,
    pub tally: Tally,
}

/// What tells one query from another.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Signature {
    /// The CRC of [`Recovery::script`].
    script: u32,
    /// Recording rejects widens the rows that operators hold.
    records_rejects: bool,
}

/// Says when a checkpoint is due.
pub struct Cadence {
    every: Duration,
    /// It is `None` if the interval is longer than the clock can tell.
    next: Option<Instant>,
    has_changed: bool,
    pub counts: CheckpointCounts,
}

impl SourceState {
    /// That of a whole table, from each worker's. All share it, unless it has one `reader`.
    pub fn merge(table: &Table, reader: Option<usize>, mut shares: Vec<Self>) -> Result<Self> {
        let mut tally = Tally::default();
        shares.iter().for_each(|share| tally.add(&share.tally));
        if let Some(reader) = reader {
            return Ok(Self { tally, ..shares.swap_remove(reader) });
        }
        let clock = |it: &Self| Some((it.clock.clone()?, it.bookmark.has_ended));
        let clock = shares.iter().map(clock).collect::<Option<_>>().map(Clock::merge);
        let bookmark = Bookmark::merge(table, shares.into_iter().map(|it| it.bookmark).collect())?;
        Ok(Self { bookmark, clock, tally })
    }
}

impl Signature {
    pub fn new(script: &str, records_rejects: bool) -> Self {
        Self { script: crc32fast::hash(script.as_bytes()), records_rejects }
    }

    /// Refuses a checkpoint that has another signature.
    pub fn check(self, stored: Self, folder: &Folder) -> Result<()> {
        let (what, help) = match stored.records_rejects {
            _ if stored.script != self.script => ("another query", "run the same script"),
            true if !self.records_rejects => ("a run that kept its rejects", "add `--rejects`"),
            false if self.records_rejects => ("a run that kept no rejects", "remove `--rejects`"),
            _ => return Ok(()),
        };
        Err(Error::Checkpoint(format!(
            "{} holds the checkpoints of {what}\n  \
             help: {help} to resume, or name another folder to start anew",
            folder.path().display()
        )))
    }
}

impl Cadence {
    pub fn new(every: Duration) -> Self {
        let (next, counts) = (Instant::now().checked_add(every), CheckpointCounts::default());
        Self { every, next, has_changed: false, counts }
    }

    /// Hears that the query has done something that the last checkpoint lacks.
    pub fn changed(&mut self) {
        self.has_changed = true;
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// The time until the next checkpoint, if there is anything to store.
    pub fn left(&self) -> Option<Duration> {
        let next = self.next.filter(|_| self.has_changed)?;
        Some(next.saturating_duration_since(Instant::now()))
    }

    pub fn took(&mut self, start: Instant, bytes: u64) {
        let last_pause = start.elapsed();
        self.next = Instant::now().checked_add(self.every.max(last_pause * WORK_FOR_EACH_PAUSE));
        self.has_changed = false;
        self.counts =
            CheckpointCounts { taken: self.counts.taken + 1, last_bytes: bytes, last_pause };
    }
}
