//! Counts the messages that a broker has yet to acknowledge, and makes their sink wait for it.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use symbiote_connect::Overseer;
use symbiote_model::broker::Topic;
use symbiote_model::{Interval, Result};

use crate::link::{Audience, Link, Refusal};
use crate::lock;

/// The most that a sink holds.
pub const MOST_MESSAGES: usize = 1 << 15;
const MOST_BYTES: usize = 16 << 20;

/// How often a sink that waits looks for a refusal, and asks its overseer.
const GLANCE: Duration = Duration::from_millis(50);

pub struct Outbox {
    pub link: Arc<Link>,
    timeout: Duration,
    held: Mutex<Held>,
    has_shrunk: Condvar,
}

struct Held {
    messages: usize,
    bytes: usize,
    /// When the broker last owed nothing, or acknowledged something.
    since: Instant,
}

impl Outbox {
    pub fn new(topic: &Topic, overseer: Option<Arc<dyn Overseer>>) -> Arc<Self> {
        Arc::new(Self {
            link: Link::new(topic, Audience::Writer(overseer)),
            timeout: topic.delivery_timeout,
            held: Mutex::new(Held { messages: 0, bytes: 0, since: Instant::now() }),
            has_shrunk: Condvar::new(),
        })
    }

    /// Waits until there is room for a message, and counts it.
    pub fn admit(&self, bytes: usize) -> Result<()> {
        self.wait_until(|held| held.messages < MOST_MESSAGES && held.bytes < MOST_BYTES)?;
        let mut held = lock(&self.held);
        if held.messages == 0 {
            held.since = Instant::now();
        }
        held.messages += 1;
        held.bytes += bytes;
        Ok(())
    }

    /// Hears that the broker has a message.
    pub fn delivered(&self, bytes: usize) {
        self.link.up();
        let mut held = lock(&self.held);
        *held =
            Held { messages: held.messages - 1, bytes: held.bytes - bytes, since: Instant::now() };
        self.has_shrunk.notify_one();
    }

    /// Fails if the broker has refused a message, or has been silent for too long.
    pub fn check(&self) -> Result<()> {
        self.wait_until(|_| true)
    }

    /// Waits until the broker has every message.
    pub fn drain(&self) -> Result<()> {
        self.wait_until(|held| held.messages == 0)
    }

    fn wait_until(&self, is_met: impl Fn(&Held) -> bool) -> Result<()> {
        let mut held = lock(&self.held);
        loop {
            if held.messages > 0 && held.since.elapsed() > self.timeout {
                self.link.refuse(self.overdue());
            }
            self.link.check()?;
            if is_met(&held) {
                return Ok(());
            }
            if self.link.is_given_up() {
                self.link.refuse(abandoned(held.messages));
                return self.link.check();
            }
            let woken = self.has_shrunk.wait_timeout(held, GLANCE);
            held = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub fn overdue(&self) -> Refusal {
        let timeout = Interval::saturating(self.timeout.as_nanos() as i128);
        let why = self.link.outage().map(|why| format!(": {why}")).unwrap_or_default();
        Refusal::new(
            format!("the broker has not acknowledged a message in {timeout}{why}"),
            "check that the broker is up, or raise 'delivery-timeout'",
        )
    }
}

fn abandoned(messages: usize) -> Refusal {
    Refusal::new(
        format!("the query was stopped before the broker acknowledged {messages} of its messages"),
        "check that the broker is up; a query that resumes from a checkpoint sends them again",
    )
}
