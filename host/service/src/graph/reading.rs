//! The counts of one site's operators at an instant, and the last few of those.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Counts;

/// The least time between two readings that are kept, or reported to a server.
const MARK_EVERY_MICROS: u64 = 500_000;

/// A stretch starts at the latest mark that is this old, so it lasts up to about two seconds.
const STRETCH_MICROS: u64 = 1_500_000;

/// Less than this says more of a query's start than of its load.
const SHORTEST_STRETCH_MICROS: u64 = 1_000_000;

/// Its times are in microseconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// It tells this run and placement from the site's others.
    pub run: u64,
    pub micros: u64,
    /// Whether the run is over.
    pub is_last: bool,
    /// One for each operator.
    pub tallies: Vec<Tally>,
}

/// The fields of [`Counts`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub rows: [u64; 2],
    pub queued: Option<u64>,
    pub busy: Option<u64>,
    pub waited: Option<u64>,
    pub cycles: Option<u64>,
    pub dropped: Option<u64>,
}

#[derive(Default)]
pub struct History {
    /// Oldest first, and all of the latest run.
    marks: VecDeque<Reading>,
    latest: Option<Reading>,
}

/// The time between two readings, or else the whole of a run that is over.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub from: Option<&'a Reading>,
    pub to: &'a Reading,
}

impl Reading {
    /// Fewer digits change from one of these to the next.
    fn in_milliseconds(&self) -> Self {
        let whole = |micros: u64| micros / 1000 * 1000;
        let tally =
            |it: &Tally| Tally { busy: it.busy.map(whole), waited: it.waited.map(whole), ..*it };
        let tallies = self.tallies.iter().map(tally).collect();
        Self { micros: whole(self.micros), tallies, ..*self }
    }

    pub fn counts(&self, operator: usize) -> Option<Counts> {
        let Tally { rows, queued, busy, waited, cycles, dropped } = *self.tallies.get(operator)?;
        Some(Counts {
            seconds: seconds(self.micros),
            rows_in: rows[0],
            rows_out: rows[1],
            queued_rows: queued,
            busy_seconds: busy.map(seconds),
            waited_seconds: waited.map(seconds),
            busy_cycles: cycles,
            dropped_frames: dropped,
        })
    }
}

impl History {
    pub fn add(&mut self, reading: Reading) {
        self.marks.retain(|mark| mark.run == reading.run);
        if self.is_due(reading.run, reading.micros) {
            self.marks.push_back(reading.clone());
        }
        let is_old = |mark: &Reading| reading.micros.saturating_sub(mark.micros) >= STRETCH_MICROS;
        while self.marks.get(1).is_some_and(is_old) {
            self.marks.pop_front();
        }
        self.latest = Some(reading);
    }

    /// Whether a reading of this run and time would be kept as a mark.
    pub fn is_due(&self, run: u64, micros: u64) -> bool {
        let last = self.marks.back().filter(|mark| mark.run == run);
        last.is_none_or(|mark| micros.saturating_sub(mark.micros) >= MARK_EVERY_MICROS)
    }

    pub fn latest(&self) -> Option<&Reading> {
        self.latest.as_ref()
    }

    /// What a server is told. A report that repeats the last one's costs next to nothing.
    pub fn reported(&self) -> Option<Reading> {
        let last = self.latest().filter(|latest| latest.is_last);
        last.cloned().or_else(|| self.marks.back().map(Reading::in_milliseconds))
    }

    /// The last second or two, if its site still runs and has for so long.
    pub fn recent(&self) -> Option<Stretch<'_>> {
        let (from, to) = (self.marks.front()?, self.latest().filter(|it| !it.is_last)?);
        let is_long_enough = to.micros.saturating_sub(from.micros) >= SHORTEST_STRETCH_MICROS;
        is_long_enough.then_some(Stretch { from: Some(from), to })
    }

    pub fn whole(&self) -> Option<Stretch<'_>> {
        Some(Stretch { from: None, to: self.latest().filter(|it| it.micros > 0)? })
    }
}

impl Stretch<'_> {
    pub fn seconds(&self) -> f64 {
        seconds(self.to.micros.saturating_sub(self.from.map_or(0, |from| from.micros)))
    }

    /// One of an operator's counts, at its start and at its end.
    pub fn ends(&self, operator: usize, count: fn(&Tally) -> Option<u64>) -> [u64; 2] {
        [self.from, Some(self.to)]
            .map(|it| count(it?.tallies.get(operator)?))
            .map(|it| it.unwrap_or(0))
    }

    pub fn gain(&self, operator: usize, count: fn(&Tally) -> Option<u64>) -> u64 {
        let [before, after] = self.ends(operator, count);
        after.saturating_sub(before)
    }

    /// The share of it that one of an operator's times has taken.
    pub fn share(&self, operator: usize, time: fn(&Tally) -> Option<u64>) -> f64 {
        seconds(self.gain(operator, time)) / self.seconds()
    }
}

fn seconds(micros: u64) -> f64 {
    micros as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(run: u64, millis: u64) -> Reading {
        Reading { run, micros: millis * 1000, ..Reading::default() }
    }

    #[test]
    fn a_stretch_is_the_last_second_or_two_of_one_run() {
        let mut history = History::default();
        for millis in (0..10_000).step_by(100) {
            history.add(at(1, millis));
            let seconds = history.recent().map(|stretch| stretch.seconds());
            assert_eq!(seconds.is_some(), millis >= 1000);
            assert!(seconds.is_none_or(|it| (1.0..=2.0).contains(&it)) && history.marks.len() <= 5);
        }
        assert_eq!(history.reported().unwrap().micros, 9_500_000);

        history.add(at(2, 20_000));
        assert!(history.recent().is_none());
        history.add(Reading { is_last: true, ..at(2, 20_100) });
        assert_eq!(history.reported().unwrap().micros, 20_100_000);
        assert_eq!(history.whole().unwrap().seconds(), 20.1);
    }
}
