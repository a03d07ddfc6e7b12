//! Books a query's time to the stage that has its thread.
//!
//! It reads the clock as a batch enters and leaves a stage, and never for a row. Other threads can
//! read it, so a stage that is stuck shows as busy.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use symbiote_model::Phase;

use crate::lock;

/// What a stage spends time on.
#[derive(Clone, Copy)]
pub enum Account {
    /// A software operator's work, or a superbox's split-choose.
    Work,
    Merge,
    /// Writing its rows to the result, a table or a link.
    Outlet,
    /// Waiting for the fabric, or for room in a link.
    Wait,
}

/// Clones are the same stopwatch.
#[derive(Clone)]
pub struct Stopwatch(Arc<Mutex<Books>>);

/// The times so far.
pub struct Times {
    pub clock: Clock,
    stages: Vec<[Duration; 4]>,
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// When it was started, in microseconds since 1970.
    pub run: u64,
    pub micros: u64,
    pub has_stopped: bool,
}

struct Books {
    run: u64,
    start: Instant,
    /// Up to when time has been booked.
    booked: Instant,
    has_stopped: bool,
    stages: Vec<[Duration; 4]>,
    /// The stage at work, after those that wait for it.
    callers: Vec<(usize, Account)>,
}

impl Stopwatch {
    pub fn start(stages: usize) -> Self {
        let run = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let (start, stages) = (Instant::now(), vec![Default::default(); stages]);
        let callers = Vec::new();
        let books = Books { run, start, booked: start, has_stopped: false, stages, callers };
        Self(Arc::new(Mutex::new(books)))
    }

    /// The engine calls every outlet the stage after the last, so that is booked to its writer.
    pub fn enter(&self, stage: usize, account: Account) {
        self.after_booking(|Books { stages, callers, .. }| {
            // A scan gives its rows after its turn, and has an outlet only as the last stage.
            let writer = callers.last().map_or(stage.saturating_sub(1), |&(writer, _)| writer);
            let is_outlet = stage == stages.len();
            callers.push(if is_outlet { (writer, Account::Outlet) } else { (stage, account) });
        });
    }

    pub fn turn_to(&self, phase: Phase) {
        let account = match phase {
            Phase::SplitChoose => Account::Work,
            Phase::Link => Account::Wait,
            Phase::Merge => Account::Merge,
        };
        self.after_booking(|it| it.callers.last_mut().into_iter().for_each(|it| it.1 = account));
    }

    pub fn leave(&self) {
        self.after_booking(|books| books.callers.pop());
    }

    pub fn stop(&self) {
        self.after_booking(|books| books.has_stopped = true);
    }

    pub fn clock(&self) -> Clock {
        self.after_booking(|books| books.clock())
    }

    pub fn read(&self) -> Times {
        self.after_booking(|books| Times { clock: books.clock(), stages: books.stages.clone() })
    }

    fn after_booking<T>(&self, change: impl FnOnce(&mut Books) -> T) -> T {
        let books = &mut *lock(&self.0);
        if !books.has_stopped {
            let now = Instant::now();
            if let Some(&(stage, account)) = books.callers.last()
                && let Some(accounts) = books.stages.get_mut(stage)
            {
                accounts[account as usize] += now - books.booked;
            }
            books.booked = now;
        }
        change(books)
    }
}

impl Books {
    fn clock(&self) -> Clock {
        let micros = (self.booked - self.start).as_micros() as u64;
        Clock { run: self.run, micros, has_stopped: self.has_stopped }
    }
}

impl Times {
    pub fn micros(&self, stage: usize, accounts: &[Account]) -> u64 {
        let times = accounts.iter().map(|&account| self.stages[stage][account as usize]);
        times.sum::<Duration>().as_micros() as u64
    }
}
