//! The rows that wait to be sent, and the order in which they go.
//!
//! Sources give one watermark a batch. If the fabric knew no more, it would have to hold whole
//! batches, and not only a window. So rows with a time wait here until the watermarks pass them,
//! and leave merged by time, while the earliest that still waits gives a watermark at every row.

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_model::{RowBatch, Watermark};

/// The rows of one input that may wait, or four batches if that is more.
const MOST_ROWS: usize = 1 << 16;

pub struct Queue {
    inputs: Vec<Input>,
    most_rows: usize,
}

struct Input {
    time: Option<usize>,
    batches: VecDeque<Arc<RowBatch>>,
    /// The rows of the first batch that have left.
    cursor: usize,
    /// How many rows have ever come, and left.
    pushed: u64,
    popped: u64,
    /// For the waiting rows before each count of `pushed`, a watermark that holds for them all.
    /// Both rise from front to back.
    floors: VecDeque<(u64, Watermark)>,
    declared: Watermark,
}

impl Queue {
    /// `times` has each input's event-time column, if its rows should wait.
    pub fn new(times: &[Option<usize>], batch_rows: usize) -> Self {
        let input = |&time| Input {
            time,
            batches: VecDeque::new(),
            cursor: 0,
            pushed: 0,
            popped: 0,
            floors: VecDeque::new(),
            declared: Watermark::START,
        };
        Self { inputs: times.iter().map(input).collect(), most_rows: MOST_ROWS.max(4 * batch_rows) }
    }

    pub fn push(&mut self, input: usize, batch: Arc<RowBatch>) {
        let input = &mut self.inputs[input];
        match input.time {
            Some(time) => batch.rows().for_each(|row| input.count(1, Watermark::at(row.int(time)))),
            None => input.count(batch.len(), input.declared),
        }
        input.batches.extend((!batch.is_empty()).then_some(batch));
    }

    pub fn declare(&mut self, input: usize, watermark: Watermark) {
        self.inputs[input].declared = watermark;
    }

    /// The input, batch and row that should go next, unless all should wait.
    #[inline]
    pub fn peek(&self, hurries: bool) -> Option<(usize, &Arc<RowBatch>, usize)> {
        let heads = self.inputs.iter().enumerate().filter_map(|(index, input)| {
            let batch = input.batches.front()?;
            Some((input.time.map(|time| batch.row(input.cursor).int(time)), index, batch))
        });
        let (time, index, batch) = heads.min_by_key(|&(time, ..)| time)?;
        let is_passed = |input: &Input| time <= Some(input.declared.time());
        let is_full = |input: &Input| input.pushed - input.popped > self.most_rows as u64;
        let goes = hurries || self.inputs.iter().all(is_passed) || self.inputs.iter().any(is_full);
        goes.then_some((index, batch, self.inputs[index].cursor))
    }

    /// Takes the row that [`Queue::peek`] gave.
    #[inline]
    pub fn pop(&mut self, input: usize) {
        let input = &mut self.inputs[input];
        input.popped += 1;
        input.cursor += 1;
        if input.batches.front().is_some_and(|batch| batch.len() == input.cursor) {
            input.batches.pop_front();
            input.cursor = 0;
        }
        if input.floors.front().is_some_and(|&(end, _)| end == input.popped) {
            input.floors.pop_front();
        }
    }

    /// For each input, a watermark for all rows that have not left. A lone input's counts twice.
    pub fn watermarks(&self) -> [Watermark; 2] {
        [0, self.inputs.len() - 1].map(|input| {
            let Input { floors, declared, .. } = &self.inputs[input];
            floors.front().map_or(*declared, |&(_, floor)| floor.min(*declared))
        })
    }
}

impl Input {
    #[inline]
    fn count(&mut self, rows: usize, floor: Watermark) {
        if rows == 0 {
            return;
        }
        self.pushed += rows as u64;
        while self.floors.back().is_some_and(|&(_, earlier)| earlier >= floor) {
            self.floors.pop_back();
        }
        self.floors.push_back((self.pushed, floor));
    }
}
