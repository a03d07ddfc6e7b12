//! The bounds that a service's queries have not kept: a stream in memory, of the latest.
//!
//! A violation's event time is when this site heard of it, by its own clock. So times never go
//! back, and the clock itself is the watermark.

mod source;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

use serde::{Deserialize, Serialize};
use symbiote_connect::Bell;
use symbiote_model::{Bound, Clock, Moment, Violation};
use symbiote_realtime::SystemClock;

use crate::lock;
pub use source::ViolationSource;

const MOST_KEPT: usize = 10_000;
const MOST_A_REPORT: usize = 1000;

pub struct Violations {
    /// When the service was opened, which tells its numbers from those of any other run.
    epoch: i64,
    /// This site, if it is a node.
    node: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each beside when it was heard.
    kept: VecDeque<(Moment, Notice)>,
    /// The number of the next.
    next: u64,
    bells: Vec<Weak<Bell>>,
    /// On a node, the number of the first that its server has not had.
    untold: u64,
    /// On a server, how far it has heard those of each node.
    heard: BTreeMap<String, Place>,
}

/// A [`Violation`], and whose it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub query: String,
    #[serde(skip)]
    node: Option<String>,
    bound: Bound,
    source: Option<String>,
    required: f64,
    observed: f64,
    rows: u64,
}

/// A place among the violations of one run of a service.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    epoch: i64,
    number: u64,
}

/// Those that a node reports until its server has said that it has them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Untold {
    first: Place,
    notices: Vec<Notice>,
}

impl Notice {
    pub fn new(query: &str, violation: &Violation) -> Self {
        let Violation { bound, source, required, observed, rows, .. } = violation.clone();
        // JSON has no infinity.
        let observed = observed.min(f64::MAX);
        Self { query: query.into(), node: None, bound, source, required, observed, rows }
    }

    /// Its violation, if it is seen at this moment.
    fn seen(&self, at: Moment) -> Violation {
        let Self { bound, required, observed, rows, .. } = *self;
        let (source, rows) = (self.source.clone(), rows.min(i64::MAX.unsigned_abs()));
        Violation { at, bound, source, required, observed, rows }
    }
}

impl Violations {
    pub fn new(node: Option<String>) -> Arc<Self> {
        Arc::new(Self { epoch: SystemClock.now().0, node, state: Mutex::default() })
    }

    /// Takes one of this site's.
    pub fn add(&self, notice: Notice) {
        lock(&self.state).add(Notice { node: self.node.clone(), ..notice });
    }

    /// What a node has yet to tell its server.
    pub fn untold(&self) -> Option<Untold> {
        let state = lock(&self.state);
        let number = state.untold.max(state.first());
        let notices = state.from(number).take(MOST_A_REPORT).map(|(_, notice)| notice.clone());
        let first = Place { epoch: self.epoch, number };
        (number < state.next).then(|| Untold { first, notices: notices.collect() })
    }

    /// Hears that the server has those before a place.
    pub fn told(&self, place: Place) {
        let state = &mut *lock(&self.state);
        if place.epoch == self.epoch {
            state.untold = place.number.clamp(state.untold, state.next);
        }
    }

    /// Takes those of a node that are new and are of the server's queries, and says how far it has
    /// heard.
    pub fn hear(&self, node: &str, untold: Untold, is_ours: impl Fn(&Notice) -> bool) -> Place {
        let (Untold { first, notices }, state) = (untold, &mut *lock(&self.state));
        let end = Place { number: first.number.saturating_add(notices.len() as u64), ..first };
        let earlier = state.heard.insert(node.into(), end).filter(|it| it.epoch == first.epoch);
        let known = earlier.map_or(0, |it| it.number.saturating_sub(first.number));
        for notice in notices.into_iter().skip(known as usize).filter(is_ours) {
            state.add(Notice { node: Some(node.into()), ..notice });
        }
        end
    }

    pub fn forget_node(&self, node: &str) {
        lock(&self.state).heard.remove(node);
    }
}

impl State {
    fn add(&mut self, notice: Notice) {
        if self.kept.len() == MOST_KEPT {
            self.kept.pop_front();
        }
        self.kept.push_back((SystemClock.now(), notice));
        self.next += 1;
        self.bells.iter().filter_map(Weak::upgrade).for_each(|bell| bell.ring());
    }

    /// The number of the oldest that is kept.
    fn first(&self) -> u64 {
        self.next - self.kept.len() as u64
    }

    /// Those that are kept, from this number on.
    fn from(&self, number: u64) -> impl Iterator<Item = &(Moment, Notice)> {
        self.kept.range((number.clamp(self.first(), self.next) - self.first()) as usize..)
    }
}
