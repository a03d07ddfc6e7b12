//! The entries that have crossed a link, and that the receiver has yet to read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use event_listener::Event;
use symbiote_connect::Bell;
use symbiote_model::{Pace, Schema};

use super::{Entry, Feedback, LinkTicket, Network, Tempo};
use crate::node::{Receiving, site_title};
use crate::{Peer, lock};

/// An inbox has no room once it holds so many entries, or so many bytes.
const MOST_ENTRIES: usize = 256;
const MOST_BYTES: usize = 4 << 20;

/// A receiver's end of a link, which a [`Transport`](super::Transport) fills. No call blocks.
#[derive(Clone)]
pub struct Inbox(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub sender: Option<String>,
    pub schema: Schema,
    pub tempo: Tempo,
    pub network: Arc<Network>,
    pub bell: Bell,
    pub state: Mutex<State>,
    pub changed: Event,
}

pub(super) struct State {
    /// Its offset is that after the last entry that came.
    pub ticket: LinkTicket,
    /// When that came.
    pub received: Instant,
    /// Each entry after its offset, and before the time at which its cause arrived.
    pub queue: VecDeque<(u64, Entry, Option<Instant>)>,
    pub queued_bytes: usize,
    /// The offset up to which the query has pushed what it read, and what it then said.
    pub read: u64,
    pub pace: Option<Pace>,
    pub counts: Receiving,
    /// Since when the link has been down, if it is.
    pub down_since: Option<Instant>,
    /// Why it went down, until the user has been told.
    pub news: Option<String>,
    pub failure: Option<String>,
    /// Whether the sender is short of room, and so needs acknowledgements soon.
    pub is_pressed: bool,
    pub is_closed: bool,
}

impl Inbox {
    /// The node that sends, unless the server does.
    pub fn sender(&self) -> Option<&str> {
        self.0.sender.as_deref()
    }

    /// Where that node is now, if that is known.
    pub fn peer(&self) -> Option<Peer> {
        self.0.network.peer(self.sender()?)
    }

    /// The columns of the rows.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// How soon it is to pass things on.
    pub fn tempo(&self) -> Tempo {
        self.0.tempo
    }

    /// What the sender is to know now.
    pub fn feedback(&self) -> Feedback {
        let State { ticket, received, read, pace, .. } = &*self.state();
        let (held, pace) = (received.elapsed(), pace.clone());
        Feedback { received: ticket.offset, held, read: *read, pace }
    }

    /// Waits until there is more to tell than this.
    pub async fn outdates(&self, told: &Feedback) {
        self.until(|| {
            let State { ticket, read, pace, .. } = &*self.state();
            (ticket.offset, *read, pace) != (told.received, told.read, &told.pace)
        })
        .await;
    }

    /// What to ask of the sender, so as to go on after the last entry that came.
    pub fn ticket(&self) -> LinkTicket {
        self.state().ticket.clone()
    }

    /// Hears that the sender has answered, with the id of its channel.
    pub fn connected(&self, channel: &str) {
        let mut state = self.state();
        if state.ticket.channel.get_or_insert_with(|| channel.into()) != channel {
            state.failure.get_or_insert_with(|| made_anew(self.sender()));
        }
        state.down_since = None;
        self.0.bell.ring();
    }

    /// Hears that the link is down, so that its timeout runs.
    pub fn disconnected(&self, why: &str) {
        let mut state = self.state();
        if state.down_since.is_none() && !state.counts.has_ended {
            (state.down_since, state.news) = (Some(Instant::now()), Some(why.into()));
            self.0.bell.ring();
        }
    }

    /// Fails the query, once it has read what came before.
    pub fn fail(&self, why: &str) {
        self.state().failure.get_or_insert_with(|| why.into());
        self.0.bell.ring();
    }

    /// Takes an entry that cost so many bytes to send, unless it has come before. Its cause
    /// `arrived` at its source then, if that is known.
    ///
    /// A jump ahead is a gap if the sender is lossy, and else fails the query.
    pub fn deliver(&self, offset: u64, entry: Entry, arrived: Option<Instant>, wire_bytes: u64) {
        let is_lossy = self.peer().is_some_and(|peer| peer.is_lossy);
        let state = &mut *self.state();
        let next = state.ticket.offset;
        state.counts.bytes += wire_bytes;
        let is_over = state.is_closed || state.counts.has_ended || state.failure.is_some();
        if is_over || offset < next || entry.span() == 0 {
            return;
        }
        self.0.bell.ring();
        if offset > next && !is_lossy {
            let sender = site_title(self.sender());
            state.failure = Some(format!("{sender} sent entry {offset} where {next} was due"));
            return;
        }
        state.counts.gaps += u64::from(offset > next);
        state.counts.lost += offset - next;
        state.counts.has_ended = matches!(entry, Entry::End);
        state.ticket.offset = offset.saturating_add(entry.span());
        state.queued_bytes += bytes(&entry);
        state.queue.push_back((offset, entry, arrived));
        state.received = Instant::now();
        self.0.changed.notify(usize::MAX);
    }

    /// Whether it can take an entry.
    pub fn has_room(&self) -> bool {
        let state = self.state();
        state.queue.len() < MOST_ENTRIES && state.queued_bytes < MOST_BYTES
    }

    /// Waits until it can take an entry. It gives false once it is closed.
    pub async fn room(&self) -> bool {
        self.until(|| self.is_closed() || self.has_room()).await;
        !self.is_closed()
    }

    /// Whether its query has stopped, so that it takes nothing more.
    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }

    /// Waits until it is closed.
    pub async fn closed(&self) {
        self.until(|| self.is_closed()).await;
    }

    pub(crate) fn receiving(&self) -> Receiving {
        let state = self.state();
        let is_up = state.down_since.is_none() && !state.is_closed;
        Receiving { channel: state.ticket.channel.clone(), is_up, ..state.counts.clone() }
    }

    /// Hears whether the sender is short of room.
    pub(crate) fn press(&self, is_pressed: bool) {
        self.state().is_pressed = is_pressed;
        // Its reader also looks again whether the sender is silent.
        self.0.bell.ring();
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    async fn until(&self, holds: impl Fn() -> bool) {
        loop {
            let change = self.0.changed.listen();
            if holds() {
                return;
            }
            change.await;
        }
    }
}

/// The failure of a link whose channel is not that which the receiver has read.
pub fn made_anew(sender: Option<&str>) -> String {
    format!(
        "{} has lost what it had sent and buffered for this query\n  \
         help: restore its folder, or drop the query and submit it anew",
        site_title(sender)
    )
}

pub(super) fn bytes(entry: &Entry) -> usize {
    if let Entry::Rows(batch) = entry { batch.used_bytes() } else { 0 }
}
