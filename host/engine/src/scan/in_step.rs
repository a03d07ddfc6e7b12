//! Reads the files of a glob in step by event time, so that the least of their watermarks moves.
//!
//! Each file's first row is looked at first. No row that is on time comes before it, less the
//! delay, so the file can stay closed until its turn: of a file for each day, one or two are open.
//! Of a file for each device, all are due at once. Those that find too many open are *parked*: read
//! whole into a spill, from which they are given at no cost in descriptors or buffers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use symbiote_connect::{Poll, Run, Spill};
use symbiote_model::{Result, RowBatch};

use super::{Clerk, File, Files, Order};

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
    Parking(Box<File>, Run),
    Parked(Run),
}

/// Hears of the rows that are only looked at. They are counted when they are read again.
struct Unheeded;

impl Clerk for Unheeded {}

impl InStep {
    pub fn new(files: &Arc<Files>) -> Self {
        let (states, queue, open) = Default::default();
        Self { files: files.clone(), states, queue, open, spill: Spill::new(&files.schema) }
    }

    /// Queues the next file. If it has no row or fails, it goes first, and is accounted for then.
    fn look_at_next(&mut self) -> Result<()> {
        let number = self.states.len();
        let mut file = self.files.open(number, false)?;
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
                *state =
                    State::Open { file: self.files.open(number, reads_ahead)?.into(), reads_ahead };
                self.open += 1;
            }
            State::Closed => {
                *state = State::Parking(self.files.open(number, false)?.into(), Run::default());
            }
            State::Open { file, reads_ahead } => {
                let poll = file.read(if *reads_ahead { rows } else { few }, clerk)?;
                self.open -= usize::from(matches!(poll, Poll::End));
                return Ok(poll);
            }
            // It stays at the head of the queue meanwhile, so its run is in one piece.
            State::Parking(file, run) => match file.read(few, clerk)? {
                Poll::Rows(batch) => self.spill.push(run, &batch)?,
                Poll::Pending => {}
                Poll::End => *state = State::Parked(run.clone()),
            },
            State::Parked(run) => return Ok(self.spill.pop(run)?.map_or(Poll::End, Poll::Rows)),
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
            self.states[number] = State::Closed;
            return Ok(self.files.no_rows());
        };
        self.queue.push(Reverse((self.times(&batch).fold(time, i64::max), number)));
        Ok(Poll::Rows(batch))
    }

    fn frontier(&self) -> Option<i64> {
        self.queue.peek().map(|&Reverse((time, _))| time)
    }
}
