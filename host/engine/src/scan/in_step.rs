//! Reads the files of a glob in step by event time, so that the least of their watermarks moves.
//!
//! Each file's first row is looked at first. No row that is on time comes before it, less the
//! delay, so the file can stay closed until its turn: of a file for each day, one or two are open.
//! Of a file for each device, all are due at once. Those that find too many open are *parked*: read
//! whole into a spill, from which they are given at no cost in descriptors or buffers.
//!
//! A worker of a cluster reads its share of a glob so too, and with no time to go by, one file after
//! another. To it, the others' files have ended.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::{Poll, Spill};
use symbiote_model::{Result, RowBatch, Share, Stored};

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
    /// The place of the event time, if the query waits on that.
    time: Option<usize>,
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
#[derive(Clone, Serialize, Deserialize)]
enum Saved {
    Closed,
    Open { file: Stored, reads_ahead: bool },
    Parked(Account, u64),
    Ended(Account),
}

/// The state of each file that has been looked at, and the queue.
type Bookmark = (Vec<Saved>, Vec<(i64, usize)>);

/// Hears of the rows that are only looked at. They are counted when they are read again.
struct Unheeded;

impl Clerk for Unheeded {}

impl InStep {
    pub fn new(files: &Arc<Files>, waits: bool, bookmark: Option<&Stored>) -> Result<Self> {
        let (saved, queue): Bookmark = bookmark.map(Stored::read).transpose()?.unwrap_or_default();
        if saved.len() > files.count() || queue.iter().any(|&(_, number)| number >= saved.len()) {
            return Err(Stored::misfit());
        }
        let restore = |(number, saved)| State::restore(files, number, saved);
        let states: Vec<_> = saved.into_iter().enumerate().map(restore).collect::<Result<_>>()?;
        Ok(Self {
            files: files.clone(),
            time: waits.then(|| files.time()),
            open: states.iter().filter(|state| matches!(state, State::Open { .. })).count(),
            states,
            queue: queue.into_iter().filter(|it| files.share.reads(it.1)).map(Reverse).collect(),
            spill: Spill::new(&files.schema),
        })
    }

    /// One bookmark for those of the workers that share a glob.
    pub fn merge(shares: &[Stored]) -> Result<Stored> {
        let shares: Vec<Bookmark> = Stored::read_all(shares)?;
        let (mut saved, mut queue): Bookmark = Default::default();
        for number in 0..shares.iter().map(|(saved, _)| saved.len()).max().unwrap_or(0) {
            let own = shares[Share::reader(number, shares.len())].0.get(number);
            // One that its reader has yet to look at goes first.
            queue.extend(own.is_none().then_some((i64::MIN, number)));
            saved.push(own.cloned().unwrap_or(Saved::Closed));
        }
        queue.extend(shares.into_iter().flat_map(|(_, queue)| queue));
        Ok(Stored::of(&(saved, queue)))
    }

    /// A bookmark for the place at which one of [`InTurn`](super::InTurn) stands.
    pub fn bookmark_of_turns(bookmark: &Stored) -> Result<Stored> {
        let (left, file): (Vec<Account>, Stored) = bookmark.read()?;
        let (queue, current) =
            (vec![(i64::MIN, left.len())], Saved::Open { file, reads_ahead: true });
        let saved: Vec<_> = left.into_iter().map(Saved::Ended).chain([current]).collect();
        Ok(Stored::of(&(saved, queue)))
    }

    /// Queues the next file, if it is read here.
    fn look_at_next(&mut self) -> Result<()> {
        let number = self.states.len();
        if !self.files.share.reads(number) {
            self.states.push(State::Ended(Account::default()));
            return Ok(());
        }
        self.queue.push(Reverse((self.first_time(number)?, number)));
        self.states.push(State::Closed);
        Ok(())
    }

    /// If a file has no row or fails, it goes first, and is accounted for then.
    fn first_time(&self, number: usize) -> Result<i64> {
        let Some(time) = self.time else { return Ok(i64::MIN) };
        let mut file = File::open(&self.files, number, false, Account::default())?;
        loop {
            match file.read(FEWEST_ROWS, &mut Unheeded) {
                Ok(Poll::Rows(batch)) if batch.is_empty() => {}
                Ok(Poll::Rows(batch)) => return Ok(batch.row(0).int(time)),
                _ => return Ok(i64::MIN),
            }
        }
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

    fn latest(&self, batch: &RowBatch) -> Option<i64> {
        batch.cells(self.time?, 0..batch.len()).map(|cell| cell as i64).max()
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
        self.queue.push(Reverse((self.latest(&batch).map_or(time, |it| it.max(time)), number)));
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
        if !files.share.reads(number) {
            return Ok(Self::Ended(Account::default()));
        }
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
