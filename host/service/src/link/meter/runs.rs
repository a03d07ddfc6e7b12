//! The entries that a link's receiver has yet to read. Watermarks take offsets, but are no rows.

use std::collections::VecDeque;

use symbiote_model::Moment;

/// Past so many, the last one grows instead.
const MOST_RUNS: usize = 4096;

#[derive(Default)]
pub struct Runs {
    runs: VecDeque<Run>,
    /// All that have been written.
    rows: u64,
}

/// What was written at once.
pub struct Run {
    /// The offset after it.
    end: u64,
    pub rows: u64,
    rows_before: u64,
    pub written: Moment,
    /// When it was handed to the network.
    pub left: Option<Moment>,
}

impl Runs {
    pub fn add(&mut self, end: u64, rows: u64, written: Moment) {
        let is_full = self.runs.len() == MOST_RUNS;
        match self.runs.back_mut().filter(|_| is_full) {
            Some(last) => (last.end, last.rows) = (end, last.rows + rows),
            None => {
                self.runs.push_back(Run { end, rows, rows_before: self.rows, written, left: None });
            }
        }
        self.rows += rows;
    }

    /// The first that ends after an offset.
    pub fn at(&self, offset: u64) -> Option<&Run> {
        self.runs.get(self.index(offset))
    }

    pub fn at_mut(&mut self, offset: u64) -> Option<&mut Run> {
        self.runs.get_mut(self.index(offset))
    }

    pub fn rows_from(&self, offset: u64) -> u64 {
        self.runs.get(self.index(offset)).map_or(0, |run| {
            self.rows - run.rows_before - run.rows.saturating_sub(run.end - offset)
        })
    }

    /// The offset after those that had left by then.
    pub fn left_by(&self, moment: Moment) -> u64 {
        let gone = self.runs.iter().take_while(|run| run.left.is_some_and(|left| left <= moment));
        gone.last().map_or(0, |run| run.end)
    }

    pub fn forget_before(&mut self, offset: u64) {
        self.runs.drain(..self.index(offset));
    }

    fn index(&self, offset: u64) -> usize {
        self.runs.partition_point(|run| run.end <= offset)
    }
}
