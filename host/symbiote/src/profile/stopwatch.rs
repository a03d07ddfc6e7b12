//! Books the host's time to the stage that is at work, and not to those that called it.

use std::cell::RefCell;
use std::time::Instant;

use symbiote_engine::Watch;
use symbiote_model::Phase;

/// What a stage took.
#[derive(Clone, Copy, Debug, Default)]
pub struct StageTime {
    pub rows: u64,
    /// For each [`Phase`]. A software operator has all its time under the first.
    phases: [f64; 3],
}

impl StageTime {
    pub fn seconds(&self) -> f64 {
        self.phases.iter().sum()
    }

    pub fn of(&self, phase: Phase) -> f64 {
        self.phases[phase as usize]
    }
}

pub struct Stopwatch(RefCell<Books>);

struct Books {
    stages: Vec<StageTime>,
    /// The stages that are at work or wait for a reader, each with its phase.
    callers: Vec<(usize, usize)>,
    since: Instant,
}

impl Stopwatch {
    /// The sink counts as one more stage.
    pub fn new(stages: usize) -> Self {
        let stages = vec![StageTime::default(); stages + 1];
        Self(RefCell::new(Books { stages, callers: Vec::new(), since: Instant::now() }))
    }

    /// What each stage has taken since the last lap.
    pub fn lap(&self) -> Vec<StageTime> {
        self.0.borrow_mut().stages.iter_mut().map(std::mem::take).collect()
    }

    fn switch(&self, change: impl FnOnce(&mut Books)) {
        let (books, now) = (&mut *self.0.borrow_mut(), Instant::now());
        if let Some(&(stage, phase)) = books.callers.last() {
            books.stages[stage].phases[phase] += (now - books.since).as_secs_f64();
        }
        books.since = now;
        change(books);
    }
}

impl Watch for &Stopwatch {
    fn enter(&mut self, stage: usize, rows: usize) {
        self.switch(|books| {
            books.stages[stage].rows += rows as u64;
            books.callers.push((stage, 0));
        });
    }

    fn turn_to(&mut self, phase: Phase) {
        self.switch(|books| {
            books.callers.last_mut().into_iter().for_each(|it| it.1 = phase as usize)
        });
    }

    fn leave(&mut self) {
        self.switch(|books| books.callers.truncate(books.callers.len().saturating_sub(1)));
    }
}
