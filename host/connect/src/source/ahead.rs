//! Parses chunks of a CSV file on other threads, ahead of its reader.
//!
//! A chunk guesses that a record starts on its first whole line, and takes plain rows from there.
//! Its rows are used only if the reader comes to stand at exactly that offset. All else, such as a
//! malformed row or a line break in quotes, the reader takes in order as it does on one thread.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use symbiote_crew::{Crew, Ticket};
use symbiote_model::RowBatch;

use super::csv::Plain;
use super::feed::Feed;
use super::input::Input;

/// Tests take small ones, to meet many edges in a short file.
const CHUNK_BYTES: usize = if cfg!(test) { 150 } else { 192 << 10 };

/// How far past its chunk a row may reach.
const OVERHANG_BYTES: usize = if cfg!(test) { 80 } else { 4 << 10 };

/// Enough that a thread has a chore to do while an operator's partitions are uneven.
const CHUNKS_A_THREAD: usize = 6;
const MOST_CHUNKS: usize = 48;

pub struct Ahead {
    input: Input,
    crew: Crew,
    /// The bytes that no chunk has yet been given.
    unassigned: Range<u64>,
    ring: VecDeque<Ticket<Chunk>>,
    /// A chunk that starts after the reader's offset.
    later: Option<Chunk>,
    /// The rest of the chunk at hand.
    batches: Batches,
}

struct Chunk {
    /// Where its rows lie in the file.
    bytes: Range<u64>,
    batches: Batches,
}

/// Each beside the offset of its first row.
type Batches = VecDeque<(u64, RowBatch)>;

impl Ahead {
    /// There is none for an input that can only be read in order.
    pub fn new(input: &Input, crew: &Crew) -> Option<Self> {
        Some(Self {
            input: input.clone(),
            crew: crew.clone(),
            unassigned: 0..input.length()?,
            ring: VecDeque::new(),
            later: None,
            batches: VecDeque::new(),
        })
    }

    /// The next batch, if a chunk has it. The feed must stand at the start of a record.
    pub fn next(&mut self, feed: &mut Feed, plain: &Plain, rows: usize) -> Option<RowBatch> {
        while self.batches.is_empty() {
            self.assign(feed.offset(), plain, rows);
            let chunk = self.later.take().or_else(|| Some(self.ring.pop_front()?.wait()))?;
            if chunk.bytes.is_empty() || chunk.bytes.start < feed.offset() {
                continue;
            }
            if chunk.bytes.start > feed.offset() {
                self.later = Some(chunk);
                return None;
            }
            feed.skip_to(chunk.bytes.end);
            self.batches = chunk.batches;
        }
        self.batches.pop_front().map(|(_, batch)| batch)
    }

    /// The offset of the first row that the feed has passed, but that has not been given.
    pub fn first_held(&self) -> Option<u64> {
        self.batches.front().map(|&(offset, _)| offset)
    }

    /// The offset up to which the reader must go on alone, if that is known.
    pub fn next_start(&self) -> Option<u64> {
        self.later.as_ref().map(|chunk| chunk.bytes.start)
    }

    /// Fills the ring, but never with chunks that lie far past the reader.
    fn assign(&mut self, offset: u64, plain: &Plain, rows: usize) {
        let chunks = MOST_CHUNKS.min(CHUNKS_A_THREAD * self.crew.threads());
        let horizon = self.unassigned.end.min(offset + (chunks * CHUNK_BYTES) as u64);
        self.unassigned.start = self.unassigned.start.max(offset);
        while self.unassigned.start < horizon && self.ring.len() < chunks {
            let (input, plain, first) = (self.input.clone(), plain.clone(), self.unassigned.start);
            self.ring.push_back(self.crew.chore(move || Chunk::read(&input, first, plain, rows)));
            self.unassigned.start += CHUNK_BYTES as u64;
        }
    }
}

impl Chunk {
    /// The plain rows from the first line that starts at `first` or after it, which is not zero.
    fn read(input: &Input, first: u64, mut plain: Plain, rows: usize) -> Self {
        thread_local! {
            static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; CHUNK_BYTES + OVERHANG_BYTES]);
        }
        BUFFER.with_borrow_mut(|buffer| {
            // What cannot be read here is left to the reader, which reports it in its place.
            let length = input.read_at(buffer, first - 1).unwrap_or(0);
            let (bytes, end) = (&buffer[..length], length.min(CHUNK_BYTES + 1));
            let start = memchr::memchr(b'\n', &bytes[..end]).map_or(end, |at| at + 1);
            let (mut at, mut batches) = (start, VecDeque::new());
            while at < end {
                let (offset, mut batch) = (first - 1 + at as u64, plain.batch(rows, end - at));
                match plain.decode(&bytes[at..], end - at, &mut batch, rows) {
                    0 => break,
                    taken => at += taken,
                }
                batches.push_back((offset, batch));
            }
            let [start, at] = [start, at].map(|at| first - 1 + at as u64);
            Self { bytes: start..at, batches }
        })
    }
}
