//! The rows that wait to be sent, and the order in which they go.
//!
//! Sources give one watermark a batch. If the fabric knew no more, it would have to hold whole
//! batches, and not only a window. So rows with a time wait here until the watermarks pass them,
//! and leave merged by time, while the earliest that still waits gives a watermark at every row.

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_model::plan::Cut;
use symbiote_model::{RowBatch, Watermark};

/// The rows of one input that may wait, or four batches if that is more.
const MOST_ROWS: usize = 1 << 16;

pub struct Queue {
    inputs: Vec<Input>,
    most_rows: usize,
}

struct Input {
    time: Option<usize>,
    batches: VecDeque<Waiting>,
    /// The rows of the first batch that have left.
    cursor: usize,
    /// How many rows wait.
    rows: usize,
    /// How many batches have left.
    popped: u64,
    /// For the batches after the first, up to each number, a watermark that holds for them all.
    /// Both rise from front to back.
    later_floors: VecDeque<(u64, Watermark)>,
    declared: Watermark,
}

struct Waiting {
    batch: Arc<RowBatch>,
    /// That of its input when it came.
    cut: Cut,
    /// The time of each row, if they have one.
    times: Vec<i64>,
    /// For each row, a watermark for it and the rest of the batch. The last holds for any after.
    floors: Vec<Watermark>,
}

/// Neighbouring rows that may go next.
pub struct Run<'a> {
    pub input: usize,
    pub batch: &'a Arc<RowBatch>,
    pub cut: Cut,
    pub first: usize,
    /// It ends after this many rows, or before the first whose time is past `latest`.
    most: usize,
    times: &'a [i64],
    latest: i64,
}

impl Queue {
    /// `times` has each input's event-time column, if its rows should wait.
    pub fn new(times: &[Option<usize>], batch_rows: usize) -> Self {
        let input = |&time| Input {
            time,
            batches: VecDeque::new(),
            cursor: 0,
            rows: 0,
            popped: 0,
            later_floors: VecDeque::new(),
            declared: Watermark::START,
        };
        Self { inputs: times.iter().map(input).collect(), most_rows: MOST_ROWS.max(4 * batch_rows) }
    }

    pub fn push(&mut self, input: usize, batch: Arc<RowBatch>, cut: Cut) {
        if !batch.is_empty() {
            self.inputs[input].push(batch, cut);
        }
    }

    pub fn declare(&mut self, input: usize, watermark: Watermark) {
        self.inputs[input].declared = watermark;
    }

    pub fn rows(&self) -> usize {
        self.inputs.iter().map(|input| input.rows).sum()
    }

    /// The rows that should go next, unless all should wait.
    #[inline]
    pub fn peek(&self, hurries: bool) -> Option<Run<'_>> {
        let heads = [self.inputs[0].head(), self.inputs.get(1).and_then(Input::head)];
        let (index, latest) = match heads {
            [Some(left), Some(right)] if right < left => (1, left - 1),
            [Some(_), right] => (0, right.unwrap_or(i64::MAX)),
            [None, right] => (right.map(|_| 1)?, i64::MAX),
        };
        let (input, last) = (&self.inputs[index], &self.inputs[self.inputs.len() - 1]);
        let Waiting { batch, cut, times, .. } = input.batches.front()?;
        let (first, most) = (input.cursor, batch.len() - input.cursor);
        let run = Run {
            input: index,
            batch,
            cut: *cut,
            first,
            most,
            times: times.get(first..).unwrap_or(&[]),
            latest,
        };
        let passed = self.inputs[0].declared.min(last.declared).time();
        let excess = self.inputs[0].rows.max(last.rows).saturating_sub(self.most_rows);
        match heads[index] {
            _ if hurries => Some(run),
            time if time <= Some(passed) => Some(Run { latest: latest.min(passed), ..run }),
            _ => (excess > 0).then(|| Run { most: most.min(excess), ..run }),
        }
    }

    /// Takes the first rows of the run that [`Queue::peek`] gave.
    #[inline]
    pub fn pop(&mut self, input: usize, rows: usize) {
        let input = &mut self.inputs[input];
        input.rows -= rows;
        input.cursor += rows;
        if input.batches.front().is_some_and(|first| first.batch.len() == input.cursor) {
            input.batches.pop_front();
            (input.cursor, input.popped) = (0, input.popped + 1);
            if input.later_floors.front().is_some_and(|&(number, _)| number == input.popped) {
                input.later_floors.pop_front();
            }
        }
    }

    /// For each input, a watermark for all rows that have not left. A lone input's counts twice.
    pub fn watermarks(&self) -> [Watermark; 2] {
        [0, self.inputs.len() - 1].map(|input| {
            let Input { batches, cursor, later_floors, declared, .. } = &self.inputs[input];
            let first = batches.front().map(|it| it.floors[(it.floors.len() - 1).min(*cursor)]);
            let later = later_floors.front().map(|&(_, floor)| floor);
            first.into_iter().chain(later).fold(*declared, Watermark::min)
        })
    }
}

impl Input {
    /// The time of the next row. One that has none goes before all others.
    #[inline]
    fn head(&self) -> Option<i64> {
        Some(self.batches.front()?.times.get(self.cursor).copied().unwrap_or(i64::MIN))
    }

    fn push(&mut self, batch: Arc<RowBatch>, cut: Cut) {
        let (mut times, mut floors) = (Vec::new(), vec![self.declared]);
        if let Some(time) = self.time {
            times.extend(batch.cells(time, 0..batch.len()).map(|cell| cell as i64));
            floors.resize(times.len(), Watermark::END);
            let mut least = Watermark::END;
            for (floor, &time) in floors.iter_mut().zip(&times).rev() {
                least = least.min(Watermark::at(time));
                *floor = least;
            }
        }
        if !self.batches.is_empty() {
            while self.later_floors.back().is_some_and(|&(_, earlier)| earlier >= floors[0]) {
                self.later_floors.pop_back();
            }
            self.later_floors.push_back((self.popped + self.batches.len() as u64, floors[0]));
        }
        self.rows += batch.len();
        self.batches.push_back(Waiting { batch, cut, times, floors });
    }
}

impl Run<'_> {
    /// Its length, up to `most`, and up to the first row after the first that does not `belong`.
    #[inline]
    pub fn length(&self, most: usize, belongs: impl Fn(usize) -> bool) -> usize {
        let most = most.min(self.most);
        if self.times.is_empty() {
            return most;
        }
        let later = (self.first..).zip(&self.times[..most]).skip(1);
        1 + later.take_while(|&(row, &time)| time <= self.latest && belongs(row)).count()
    }
}
