//! Keeps workers in step by event time, so that a replay needs little more state than in one process.
//!
//! A head start is weighed by what it has put into the exchanges, for that is what others must hold. So
//! a worker whose rows come to a few partials may be days ahead.

use std::collections::VecDeque;

use crate::schedule::Position;

/// The longest head start, for each row of a batch and at most.
const BYTES_A_ROW: u64 = 1 << 10;
const MOST_BYTES: u64 = 32 << 20;

pub struct Headstart {
    longest: u64,
    /// The bytes that came of reading from each position that some worker has yet to reach.
    reads: VecDeque<(Position, u64)>,
    bytes: u64,
}

impl Headstart {
    pub fn new(batch_rows: usize) -> Self {
        let longest = MOST_BYTES.min(BYTES_A_ROW * batch_rows as u64);
        Self { longest, reads: VecDeque::new(), bytes: 0 }
    }

    pub fn add(&mut self, position: Position, bytes: u64) {
        if bytes > 0 {
            self.reads.push_back((position, bytes));
            self.bytes += bytes;
        }
    }

    /// Whether it may grow, given the worker that is furthest behind, if any is waited for.
    pub fn is_short(&mut self, slowest: Option<Position>) -> bool {
        while let Some(&(position, bytes)) = self.reads.front()
            && slowest.is_none_or(|slowest| position <= slowest)
        {
            self.reads.pop_front();
            self.bytes -= bytes;
        }
        self.bytes <= self.longest
    }
}
