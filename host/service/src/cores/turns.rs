//! Earliest deadline first, as a state machine that is told the time.
//!
//! A turn is one batch, and is never cut short. Three rules keep any query from holding the others
//! up: a turn lapses, a batch that is late already is put off by its query's deadline, and the
//! queries with no deadline share a turn now and then whatever else waits.

use std::collections::BTreeMap;
use std::time::Duration;

use symbiote_model::Moment;

/// A turn should take this share of the tightest deadline, and this long at most.
const TURNS_A_DEADLINE: u32 = 4;
const LONGEST_TURN: Duration = Duration::from_millis(25);
/// A turn lapses after so many times that.
const TURNS_A_LEASE: u32 = 2;
/// A query with no deadline goes first if none has had a turn for so many times that.
const TURNS_A_ROUND: u32 = 10;

/// Who may push a batch, among the running queries of a service.
pub struct Turns {
    cores: usize,
    seats: BTreeMap<Seat, Sitter>,
    /// How many seats there have been.
    seated: u64,
    /// When a query with no deadline last took a turn.
    round_began: Moment,
}

/// A running query, as [`Turns`] knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat(u64);

struct Sitter {
    deadline: Option<Duration>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Idle,
    Waiting { due: Option<Moment>, since: Moment },
    Holding { until: Moment },
}

impl Turns {
    /// So many turns may be held at once.
    pub fn new(cores: usize) -> Self {
        Self { cores: cores.max(1), seats: BTreeMap::new(), seated: 0, round_began: Moment(0) }
    }

    /// Seats a query that starts.
    pub fn join(&mut self, deadline: Option<Duration>) -> Seat {
        self.seated += 1;
        self.seats.insert(Seat(self.seated), Sitter { deadline, state: State::Idle });
        Seat(self.seated)
    }

    /// Forgets a query, with any turn that it has.
    pub fn leave(&mut self, seat: Seat) {
        self.seats.remove(&seat);
    }

    /// How long a turn should take at most, if any query has a deadline.
    pub fn longest_turn(&self) -> Option<Duration> {
        let tightest = self.seats.values().filter_map(|sitter| sitter.deadline).min()?;
        Some(LONGEST_TURN.min(tightest / TURNS_A_DEADLINE))
    }

    /// Has a query wait for a turn, for a batch whose results are `due` by then.
    pub fn ask(&mut self, seat: Seat, due: Option<Moment>, now: Moment) {
        let Some(sitter) = self.seats.get_mut(&seat) else { return };
        let fresh = sitter.deadline.map(|deadline| now + deadline);
        sitter.state = State::Waiting { due: due.filter(|due| *due > now).or(fresh), since: now };
    }

    /// Gives a query that waits its turn, if a core is left by those that go before it.
    pub fn take(&mut self, seat: Seat, now: Moment) -> bool {
        let turn = self.longest_turn();
        let free = self.cores.saturating_sub(self.leases(now).count());
        let is_next = turn.is_none_or(|it| self.queue(it, now).take(free).any(|it| it == seat));
        let Some(sitter) = self.seats.get_mut(&seat).filter(|_| is_next) else { return false };
        sitter.state = State::Holding { until: now + turn.unwrap_or_default() * TURNS_A_LEASE };
        if sitter.deadline.is_none() {
            self.round_began = now;
        }
        true
    }

    /// Ends a query's turn, or its wait for one.
    pub fn end(&mut self, seat: Seat) {
        self.seats.get_mut(&seat).into_iter().for_each(|sitter| sitter.state = State::Idle);
    }

    /// When time alone will next change who may go: a turn lapses, or a round ends.
    pub fn next_lapse(&self, now: Moment) -> Option<Moment> {
        let round_end = self.longest_turn().and_then(|turn| self.round_end(turn));
        self.leases(now).chain(round_end.filter(|end| *end > now)).min()
    }

    /// Whether any query waits for a turn.
    pub fn has_queue(&self) -> bool {
        self.seats.values().any(|sitter| matches!(sitter.state, State::Waiting { .. }))
    }

    fn leases(&self, now: Moment) -> impl Iterator<Item = Moment> {
        self.seats.values().filter_map(move |sitter| match sitter.state {
            State::Holding { until } if until > now => Some(until),
            _ => None,
        })
    }

    /// When the query that has waited longest with no deadline goes first.
    fn round_end(&self, turn: Duration) -> Option<Moment> {
        let since = self.seats.values().filter_map(|sitter| match sitter.state {
            State::Waiting { due: None, since } => Some(since),
            _ => None,
        });
        Some(self.round_began.max(since.min()?) + turn * TURNS_A_ROUND)
    }

    /// Those that wait, in the order in which they go.
    fn queue(&self, turn: Duration, now: Moment) -> impl Iterator<Item = Seat> {
        let place = |(seat, sitter): (&Seat, &Sitter)| match sitter.state {
            State::Waiting { due, since } => Some((due.is_none(), due, since, *seat)),
            _ => None,
        };
        let mut queue: Vec<_> = self.seats.iter().filter_map(place).collect();
        queue.sort_unstable();
        if let Some(first) = queue.iter().position(|(_, due, ..)| due.is_none())
            && self.round_end(turn).is_some_and(|end| end <= now)
        {
            queue[..=first].rotate_right(1);
        }
        queue.into_iter().map(|(.., seat)| seat)
    }
}
