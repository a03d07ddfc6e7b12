//! Chooses the source to read next, so that sources keep in step by event time.
//!
//! A table in which a join looks rows up is read to its end before any other.
//!
//! The source that is furthest behind goes first. When that one is live and has nothing ready:
//!
//! - A file that is ahead of it waits, for its rows would only pile up in the operators.
//! - A live source that is ahead of it waits a moment, and is then read all the same. One program
//!   may be writing both, and be stuck on the full pipe. A query that keeps time does not wait.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How long a live source may hold back other live sources after its last rows.
const GRACE: Duration = Duration::from_millis(10);

/// What the engine should do next.
#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Read(usize),
    /// Sleep until one of these sources has input.
    Wait {
        sources: Vec<usize>,
        timeout: Option<Duration>,
    },
    Stop,
}

/// How far reading has come. Workers of a cluster keep in step by this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// Whether the tables that go first have ended.
    is_past_tables: bool,
    time: Option<i64>,
}

impl Position {
    pub const START: Self = Self { is_past_tables: false, time: None };
}

pub struct Schedule {
    /// The sources that have not ended. Those level in time take turns, from the front.
    open: Vec<Entry>,
    /// Those that wait for all of the others to end.
    deferred: Vec<Entry>,
    /// Whether a live source waits for one that is behind it.
    pub has_grace: bool,
}

struct Entry {
    source: usize,
    is_live: bool,
    /// How far it has come. It is `None` before its first row, or if nothing waits on its time.
    time: Option<i64>,
    /// Whether it has had nothing to give since the last wait or the last rows of any source.
    is_dry: bool,
    /// Whether it has let its grace pass since its last rows.
    is_silent: bool,
    /// Whether its `'timeout'` has passed too, so that not even a file waits for it. It is looked
    /// at first, as its time says nothing of its rows.
    has_timed_out: bool,
    /// Whether a wait for it might never end.
    is_exempt: bool,
}

impl Entry {
    fn is_awaited(&self) -> bool {
        !self.has_timed_out && !self.is_exempt
    }
}

impl Schedule {
    pub fn new(are_live: impl IntoIterator<Item = bool>) -> Self {
        let entry = |(source, is_live)| Entry {
            source,
            is_live,
            time: None,
            is_dry: false,
            is_silent: false,
            has_timed_out: false,
            is_exempt: false,
        };
        let open = are_live.into_iter().enumerate().map(entry).collect();
        Self { open, deferred: Vec::new(), has_grace: true }
    }

    /// Lets no other source wait for these.
    pub fn never_await(&mut self, is_exempt: impl Fn(usize) -> bool) {
        let entries = self.open.iter_mut().chain(&mut self.deferred);
        entries.for_each(|entry| entry.is_exempt = is_exempt(entry.source));
    }

    /// Has these sources, if there are any, read to their end before the others.
    pub fn put_first(&mut self, is_first: impl Fn(usize) -> bool) {
        if self.open.iter().any(|entry| is_first(entry.source)) {
            self.deferred = self.open.extract_if(.., |entry| !is_first(entry.source)).collect();
        }
    }

    pub fn next(&self) -> Action {
        let dry = || self.open.iter().filter(|entry| entry.is_dry);
        let wait =
            |timeout| Action::Wait { sources: dry().map(|entry| entry.source).collect(), timeout };
        let may_go = |entry: &&Entry| {
            !entry.is_dry
                && (entry.is_live || dry().all(|dry| entry.time <= dry.time || !dry.is_awaited()))
        };
        let next = self.open.iter().filter(may_go);
        match next.min_by_key(|entry| (!entry.has_timed_out, entry.time)) {
            Some(next) if next.has_timed_out => Action::Read(next.source),
            Some(next)
                if self.has_grace
                    && dry()
                        .any(|dry| dry.time < next.time && !dry.is_silent && dry.is_awaited()) =>
            {
                wait(Some(GRACE))
            }
            Some(next) => Action::Read(next.source),
            None if self.open.is_empty() => Action::Stop,
            None => wait(None),
        }
    }

    /// That of the source that is furthest behind, of those that others wait for.
    pub fn position(&self) -> Option<Position> {
        let times = self.open.iter().filter(|entry| entry.is_awaited()).map(|entry| entry.time);
        Some(Position { is_past_tables: self.deferred.is_empty(), time: times.min()? })
    }

    /// A source has come as far as `time`.
    pub fn moved(&mut self, source: usize, time: Option<i64>) {
        self.entry(source).into_iter().for_each(|entry| entry.time = time);
    }

    /// Gives whether it had timed out before.
    pub fn set_timed_out(&mut self, source: usize, has_timed_out: bool) -> bool {
        self.entry(source).is_some_and(|it| std::mem::replace(&mut it.has_timed_out, has_timed_out))
    }

    pub fn gave_rows(&mut self, source: usize) {
        if let Some(at) = self.open.iter().position(|entry| entry.source == source) {
            self.open[at].is_silent = false;
            self.open[at..].rotate_left(1);
        }
        self.retry_dry();
    }

    /// A source had nothing ready.
    pub fn ran_dry(&mut self, source: usize) {
        self.entry(source).into_iter().for_each(|entry| entry.is_dry = true);
    }

    pub fn ended(&mut self, source: usize) {
        self.open.retain(|entry| entry.source != source);
        self.deferred.retain(|entry| entry.source != source);
        if self.open.is_empty() {
            self.open.append(&mut self.deferred);
        }
    }

    /// A wait is over, because there is input or because its time ran out.
    pub fn waited(&mut self, has_input: bool) {
        if has_input {
            return self.retry_dry();
        }
        for entry in &mut self.open {
            entry.is_silent |= entry.is_dry;
        }
    }

    fn entry(&mut self, source: usize) -> Option<&mut Entry> {
        self.open.iter_mut().chain(&mut self.deferred).find(|entry| entry.source == source)
    }

    /// Has the sources that had nothing ready read again.
    pub fn retry_dry(&mut self) {
        self.open.iter_mut().for_each(|entry| entry.is_dry = false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_times(sources: &[(bool, i64)]) -> Schedule {
        let mut schedule = Schedule::new(sources.iter().map(|&(is_live, _)| is_live));
        for (source, &(_, time)) in sources.iter().enumerate() {
            schedule.moved(source, Some(time));
        }
        schedule
    }

    fn wait(sources: &[usize], timeout: Option<Duration>) -> Action {
        let sources = sources.to_vec();
        Action::Wait { sources, timeout }
    }

    #[test]
    fn the_source_furthest_behind_goes_first() {
        let mut schedule = at_times(&[(false, 30), (false, 10), (false, 20)]);
        for source in [1, 2, 0] {
            assert_eq!(schedule.next(), Action::Read(source));
            schedule.ended(source);
        }
        assert_eq!(schedule.next(), Action::Stop);
    }

    #[test]
    fn sources_with_no_time_take_turns() {
        let mut schedule = Schedule::new([false, true]);
        for source in [0, 1, 0, 1] {
            assert_eq!(schedule.next(), Action::Read(source));
            schedule.gave_rows(source);
        }
        schedule.ran_dry(1);
        assert_eq!(schedule.next(), Action::Read(0));
    }

    #[test]
    fn a_source_that_is_first_is_waited_for_and_read_to_its_end() {
        let mut schedule = at_times(&[(false, 10), (true, 20)]);
        schedule.put_first(|source| source == 1);
        assert_eq!(schedule.next(), Action::Read(1));
        schedule.ran_dry(1);
        assert_eq!(schedule.next(), wait(&[1], None));
        schedule.ended(1);
        assert_eq!(schedule.next(), Action::Read(0));
    }

    #[test]
    fn a_file_never_runs_ahead_of_a_live_source() {
        let mut schedule = at_times(&[(true, 10), (false, 20)]);
        schedule.ran_dry(0);
        assert_eq!(schedule.next(), wait(&[0], None));
        schedule.waited(true);
        assert_eq!(schedule.next(), Action::Read(0));
        schedule.gave_rows(0);
        schedule.moved(0, Some(25));
        assert_eq!(schedule.next(), Action::Read(1));
    }

    #[test]
    fn a_file_passes_a_live_source_that_has_timed_out() {
        let mut schedule = at_times(&[(true, 10), (false, 20)]);
        schedule.ran_dry(0);
        schedule.set_timed_out(0, true);
        assert_eq!(schedule.next(), Action::Read(1));
    }

    #[test]
    fn a_silent_source_holds_back_another_live_one_only_once() {
        let mut schedule = at_times(&[(true, 10), (true, 20)]);
        schedule.ran_dry(0);
        assert_eq!(schedule.next(), wait(&[0], Some(GRACE)));
        schedule.waited(false);
        assert_eq!(schedule.next(), Action::Read(1));
        schedule.gave_rows(1);
        schedule.moved(1, Some(30));
        assert_eq!(schedule.next(), Action::Read(0));
        schedule.ran_dry(0);
        assert_eq!(schedule.next(), Action::Read(1));
        schedule.ran_dry(1);
        assert_eq!(schedule.next(), wait(&[0, 1], None));
    }
}
