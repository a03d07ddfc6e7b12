//! When a generator's rows are due, and the times that they bear.

use std::time::Duration;

use symbiote_model::Moment;
use symbiote_model::generator::Rate;

/// Rows that are made together bear times a nanosecond apart.
const AT_ONCE: Rate = Rate(Rate::SPAN);

pub struct Schedule {
    mode: Mode,
    /// The time of the last row. Each row's is later.
    pub last_time: Option<Moment>,
}

enum Mode {
    /// Rows are made whenever they are asked for.
    OnDemand,
    /// So they are, but one at a time, and no sooner than this after the last.
    Spaced(Duration),
    /// Rows fall due whatever the reader does.
    Open { rate: Rate, start: Option<Moment>, taken: u64 },
}

/// The rows of one read.
pub struct Lot {
    pub rows: u64,
    pub times: Times,
    pub arrival: (Moment, Moment),
}

impl Schedule {
    pub fn new(rate: Option<Rate>, is_paced: bool, last_time: Option<Moment>) -> Self {
        let mode = match rate {
            None => Mode::OnDemand,
            Some(rate) if is_paced => {
                Mode::Spaced(Duration::from_nanos(Rate::SPAN.div_ceil(rate.0)))
            }
            Some(rate) => Mode::Open { rate, start: None, taken: 0 },
        };
        Self { mode, last_time }
    }

    /// When the next row is due, unless it may be had at any time.
    pub fn due(&self) -> Option<Moment> {
        match self.mode {
            Mode::OnDemand => None,
            Mode::Spaced(gap) => self.last_time.map(|last| last + gap),
            Mode::Open { rate, start, taken } => Some(Times::new(start?, rate, taken).next),
        }
    }

    /// The rows that have fallen due, and have not been taken.
    pub fn backlog(&self, now: Moment) -> u64 {
        match self.mode {
            Mode::Open { rate, start: Some(start), taken } if start <= now => {
                let span = (now.since(start).as_nanos() + 1) * u128::from(rate.0);
                (span.div_ceil(Rate::SPAN.into()) as u64).saturating_sub(taken)
            }
            _ => 0,
        }
    }

    /// Up to `wanted` rows, if any is due.
    pub fn take(&mut self, now: Moment, wanted: u64) -> Option<Lot> {
        // The clock of an earlier run may have been ahead of this one.
        let fresh = self.last_time.map_or(now, |last| now.max(last + Duration::from_nanos(1)));
        if let Mode::Open { start, .. } = &mut self.mode {
            start.get_or_insert(fresh);
        }
        let rows = wanted.min(match self.mode {
            Mode::OnDemand => wanted,
            Mode::Spaced(_) => self.due().is_none_or(|due| due <= now).into(),
            Mode::Open { .. } => self.backlog(now),
        });
        let to_last = rows.checked_sub(1)?;
        let (start, rate, first, is_open) = match &mut self.mode {
            Mode::Open { rate, start, taken } => {
                ((*start)?, *rate, std::mem::replace(taken, *taken + rows), true)
            }
            _ => (fresh, AT_ONCE, 0, false),
        };
        let times = Times::new(start, rate, first);
        let last = Times::new(start, rate, first + to_last).next;
        self.last_time = Some(last);
        Some(Lot { rows, times, arrival: if is_open { (times.next, last) } else { (now, now) } })
    }
}

/// `start + n / rate` for each `n` from some row on, rounded down, with no division for each.
#[derive(Clone, Copy)]
pub struct Times {
    next: Moment,
    /// What rounding has taken from `next`, in parts of which `rate` make a nanosecond.
    parts: u64,
    rate: u64,
    /// The time between two rows, in nanoseconds and parts.
    step: (i64, u64),
}

impl Times {
    fn new(start: Moment, Rate(rate): Rate, row: u64) -> Self {
        let parts = u128::from(row) * u128::from(Rate::SPAN);
        let whole = (parts / u128::from(rate)).try_into().unwrap_or(u64::MAX);
        Self {
            next: start + Duration::from_nanos(whole),
            parts: (parts % u128::from(rate)) as u64,
            rate,
            step: ((Rate::SPAN / rate) as i64, Rate::SPAN % rate),
        }
    }

    /// The time of the next row, in nanoseconds since 1970.
    #[inline]
    pub fn advance(&mut self) -> i64 {
        let time = self.next.0;
        self.parts += self.step.1;
        let carries = self.parts >= self.rate;
        self.parts -= if carries { self.rate } else { 0 };
        self.next.0 = time.wrapping_add(self.step.0 + i64::from(carries));
        time
    }
}
