//! Reads the files of a glob in step by event time, so that the least of their watermarks moves.
//!
//! Each file's first row is looked at first. No row that is on time comes before it, less the
//! delay, so the file can stay closed until its turn: of a file for each day, one or two are open.
//! Of a file for each device, all are due at once. Those that find too many open are *parked*: read
//! whole into a spill, from which they are given at no cost in descriptors or buffers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::{Poll, Spill};
use symbiote_model::{Result, RowBatch, Stored};

use super::parked::Parked;
use super::{Account, Clerk, File, Files, Order};

const MOST_OPEN: usize = 32;

/// So many files take whole batches, and the help of other threads.
const MOST_READING_AHEAD: usize = 2;

/// Each file may be a batch ahead of the watermark, and operators hold those rows. So all the other
/// files share this many.
const ROWS_AHEAD: usize = 1 << 18;
const FEWEST_ROWS: usize = 16;

pub struct InStep {
    files: Arc<Files>,
    /// One for each file that has been looked at.
    states: Vec<State>,
    /// The files that have not ended, by the greatest time that each has given, or its first.
    queue: BinaryHeap<Reverse<(i64, usize)>>,
    open: usize,
    spill: Spill,
}

enum State {
    Closed,
    Open { file: Box<File>, reads_ahead: bool },
    Parked(Parked),
    Ended(Account),
}

/// A [`State`], as a bookmark holds it.
#[derive(Serialize, Deserialize)]
enum Saved {
    Closed,
    Open { file: Stored, reads_ahead: bool },
    Parked(Account, u64),
    Ended(Account),
}

/// Hears of the rows that are only looked at. They are counted when they are read again.
struct Unheeded;

impl Clerk for Unheeded {}

impl InStep {
    pub fn new(files: &Arc<Files>, bookmark: Option<&Stored>) -> Result<Self> {
        let (saved, queue): (Vec<Saved>, Vec<(i64, usize)>) =
            bookmark.map(Stored::read).transpose()?.unwrap_or_default();
        if saved.len() > files.count() || queue.iter().any(|&(_, number)| number >= saved.len()) {
            return Err(Stored::misfit());
        }
        let restore = |(number, saved)| State::restore(files, number, saved);
        let states: Vec<_> = saved.into_iter().enumerate().map(restore).collect::<Result<_>>()?;
        Ok(Self {
            files: files.clone(),
            open: states.iter().filter(|state| matches!(state, State::Open { .. })).count(),
            states,
            queue: queue.into_iter().map(Reverse).collect(),
            spill: Spill::new(&files.schema),
        })
    }

    /// Queues the next file. If it has no row or fails, it goes first, and is accounted for then.
    fn look_at_next(&mut self) -> Result<()> {
        let number = self.states.len();
        let mut file = File::open(&self.files, number, false, Account::default())?;
        let first = loop {
            match file.read(FEWEST_ROWS, &mut Unheeded) {
                Ok(Poll::Rows(batch)) if batch.is_empty() => {}
                Ok(Poll::Rows(batch)) => break batch.row(0).int(self.files.time()),
                _ => break i64::MIN,
            }
        };
        self.states.push(State::Closed);
        self.queue.push(Reverse((first, number)));
        Ok(())
    }

    /// The next rows of one file.
    fn read_file(&mut self, number: usize, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let few = rows.min(FEWEST_ROWS.max(ROWS_AHEAD / self.files.count()));
        let state = &mut self.states[number];
        match state {
            State::Closed if self.open < MOST_OPEN => {
                let reads_ahead = self.open < MOST_READING_AHEAD;
                let file = File::open(&self.files, number, reads_ahead, Account::default())?;
                *state = State::Open { file: file.into(), reads_ahead };
                self.open += 1;
            }
            State::Closed => *state = State::Parked(Parked::default()),
            State::Open { file, reads_ahead } => {
                let poll = file.read(if *reads_ahead { rows } else { few }, clerk)?;
                if matches!(poll, Poll::End) {
                    (*state, self.open) = (State::Ended(file.account()), self.open - 1);
                }
                return Ok(poll);
            }
            // It stays at the head of the queue while it is read, so its run is in one piece.
            State::Parked(parked) => {
                let poll = parked.read((&self.files, number), &mut self.spill, few, clerk)?;
                if matches!(poll, Poll::End) {
                    *state = State::Ended(parked.account());
                }
                return Ok(poll);
            }
            State::Ended(_) => return Ok(Poll::End),
        }
        Ok(self.files.no_rows())
    }

    fn times(&self, batch: &RowBatch) -> impl Iterator<Item = i64> {
        batch.cells(self.files.time(), 0..batch.len()).map(|cell| cell as i64)
    }
}

impl Order for InStep {
    fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        if self.states.len() < self.files.count() {
            return self.look_at_next().map(|()| self.files.no_rows());
        }
        let Some(Reverse((time, number))) = self.queue.pop() else { return Ok(Poll::End) };
        let Poll::Rows(batch) = self.read_file(number, rows, clerk)? else {
            return Ok(self.files.no_rows());
        };
        self.queue.push(Reverse((self.times(&batch).fold(time, i64::max), number)));
        Ok(Poll::Rows(batch))
    }

    fn bookmark(&mut self) -> Result<Stored> {
        let saved: Vec<_> = self.states.iter_mut().map(State::save).collect::<Result<_>>()?;
        let queue: Vec<_> = self.queue.iter().map(|&Reverse(entry)| entry).collect();
        Ok(Stored::of(&(saved, queue)))
    }

    fn frontier(&self) -> Option<i64> {
        self.queue.peek().map(|&Reverse((time, _))| time)
    }
}

impl State {
    fn save(&mut self) -> Result<Saved> {
        Ok(match self {
            Self::Closed => Saved::Closed,
            Self::Open { file, reads_ahead } => {
                Saved::Open { file: file.bookmark()?, reads_ahead: *reads_ahead }
            }
            Self::Parked(parked) => Saved::Parked(parked.account(), parked.given()),
            Self::Ended(account) => Saved::Ended(*account),
        })
    }

    fn restore(files: &Files, number: usize, saved: Saved) -> Result<Self> {
        if let Saved::Parked(account, _) | Saved::Ended(account) = &saved {
            files.check(number, account)?;
        }
        Ok(match saved {
            Saved::Closed => Self::Closed,
            Saved::Open { file, reads_ahead } => {
                let file = File::resume(files, number, reads_ahead, &file)?.into();
                Self::Open { file, reads_ahead }
            }
            Saved::Parked(account, given) => Self::Parked(Parked::again(account, given)),
            Saved::Ended(account) => Self::Ended(account),
        })
    }
}
