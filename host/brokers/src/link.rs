//! How the link to a broker stands: up, down and being retried, or refused for good.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use symbiote_connect::{Bell, Overseer, Tidings};
use symbiote_model::broker::Topic;
use symbiote_model::{Error, Result};

use crate::lock;

/// A link that flaps while nobody reads says no more than this.
const MOST_WARNINGS: usize = 16;

#[derive(Clone, Copy)]
pub enum Direction {
    Read,
    Write,
}

/// A failure that trying again would not mend.
#[derive(Clone)]
pub struct Refusal {
    what: String,
    help: String,
}

impl Refusal {
    pub fn new(what: impl Into<String>, help: impl Into<String>) -> Self {
        Self { what: what.into(), help: help.into() }
    }

    pub fn of_login(why: impl Display) -> Self {
        Self::new(format!("the broker refuses the login: {why}"), "check 'user' and the password")
    }

    pub fn of_topic(why: impl Display) -> Self {
        let help = "check 'topic', and that the broker lets this user use it";
        Self::new(format!("the broker refuses the topic: {why}"), help)
    }

    pub fn of_tls(why: impl Display) -> Self {
        let help = "check the broker's name and port, and give its authority in 'ca-file'";
        Self::new(format!("TLS fails: {why}"), help)
    }

    pub fn error(&self, direction: Direction, origin: &str) -> Error {
        let text = |verb| format!("cannot {verb} {origin}: {}\n  help: {}", self.what, self.help);
        match direction {
            Direction::Read => Error::Input(text("read")),
            Direction::Write => Error::Output(text("write")),
        }
    }
}

/// Who hears a link's warnings.
pub enum Audience {
    /// A source, which is woken to pass them on.
    Reader(Bell),
    /// A sink's overseer, or else the log.
    Writer(Option<Arc<dyn Overseer>>),
}

pub struct Link {
    origin: String,
    audience: Audience,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_up: bool,
    /// Why it went down, until it is up again.
    outage: Option<String>,
    refusal: Option<Refusal>,
    warnings: Vec<String>,
}

impl Link {
    pub fn new(topic: &Topic, audience: Audience) -> Arc<Self> {
        Arc::new(Self { origin: topic.origin(), audience, state: Mutex::default() })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn is_up(&self) -> bool {
        lock(&self.state).is_up
    }

    /// Whether whoever runs the query will wait for the broker no longer.
    pub fn is_given_up(&self) -> bool {
        matches!(&self.audience, Audience::Writer(Some(overseer)) if overseer.has_given_up())
    }

    pub fn outage(&self) -> Option<String> {
        lock(&self.state).outage.clone()
    }

    /// Hears that the broker answers, and says so if that ends an outage.
    pub fn up(&self) {
        let mut state = lock(&self.state);
        state.is_up = true;
        if state.outage.take().is_some() {
            self.say(&mut state, "the broker is back");
        }
    }

    /// Hears that the broker does not answer, and says so if that starts an outage.
    pub fn down(&self, why: impl Display) {
        let mut state = lock(&self.state);
        state.is_up = false;
        if state.outage.replace(why.to_string()).is_none() && state.refusal.is_none() {
            self.say(&mut state, &format!("cannot reach the broker, and will keep trying: {why}"));
        }
    }

    pub fn warn(&self, warning: &str) {
        self.say(&mut lock(&self.state), warning);
    }

    fn say(&self, state: &mut State, warning: &str) {
        let warning = format!("{}: {warning}", self.origin);
        match &self.audience {
            Audience::Writer(None) => tracing::warn!("{warning}"),
            Audience::Writer(Some(overseer)) => overseer.warn(&warning),
            Audience::Reader(bell) if state.warnings.len() < MOST_WARNINGS => {
                state.warnings.push(warning);
                bell.ring();
            }
            Audience::Reader(_) => {}
        }
    }

    /// Ends the link. The first refusal is the one that is told.
    pub fn refuse(&self, refusal: Refusal) {
        lock(&self.state).refusal.get_or_insert(refusal);
        if let Audience::Reader(bell) = &self.audience {
            bell.ring();
        }
    }

    pub fn error(&self, refusal: &Refusal) -> Error {
        let direction = match self.audience {
            Audience::Reader(_) => Direction::Read,
            Audience::Writer(_) => Direction::Write,
        };
        refusal.error(direction, &self.origin)
    }

    /// Fails if the link has been refused.
    pub fn check(&self) -> Result<()> {
        lock(&self.state).refusal.as_ref().map_or(Ok(()), |refusal| Err(self.error(refusal)))
    }

    /// Passes on the warnings so far.
    pub fn tell(&self, tidings: &mut dyn Tidings) {
        let warnings = std::mem::take(&mut lock(&self.state).warnings);
        warnings.iter().for_each(|warning| tidings.warn(warning));
    }
}
