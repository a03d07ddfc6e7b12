//! A fragment's view of a link that it reads.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use event_listener::Event;
use serde::{Deserialize, Serialize};
use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_model::{Error, Moment, Pace, Result, RowBatch, Schema, Stored, Watermark};

use super::inbox::{Shared, State, bytes};
use super::{Entry, Inbox, LinkTicket, Network, Tempo};
use crate::arrival::Arrival;
use crate::node::{Receiving, site_title};
use crate::rows;
use crate::timing::is_sound;

pub struct Receiver {
    inbox: Inbox,
    origin: [String; 1],
    /// The offset after the last entry that was read.
    next: u64,
    watermark: Watermark,
    /// The offsets in its last bookmark, and in its newer checkpoint.
    bookmarked: u64,
    checkpointed: u64,
    /// How long an unreachable sender holds windows open, unless a table's `'timeout'` decides.
    timeout: Option<Duration>,
    /// Since when the server has known the sender to be silent.
    silent_since: Option<Instant>,
    arrival: Arrival,
}

/// The link that a receiver is to read.
pub struct Route<'a> {
    /// For its first entry.
    pub ticket: LinkTicket,
    pub sender: Option<String>,
    pub schema: &'a Schema,
    pub timeout: Option<Duration>,
    pub tempo: Tempo,
}

#[derive(Serialize, Deserialize)]
struct Bookmark {
    next: u64,
    watermark: Watermark,
    counts: Receiving,
}

impl Receiver {
    /// Has the transport start to bring what follows the bookmark.
    pub fn open(route: Route, bookmark: Option<&Stored>, network: &Arc<Network>) -> Result<Self> {
        let start = Bookmark { next: 0, watermark: Watermark::START, counts: Receiving::default() };
        let Bookmark { next, watermark, counts } = bookmark.map_or(Ok(start), Stored::read)?;
        let Route { ticket, sender, schema, timeout, tempo } = route;
        let state = State {
            ticket: LinkTicket { offset: next, channel: counts.channel.clone(), ..ticket },
            received: Instant::now(),
            read: next,
            pace: None,
            queue: VecDeque::new(),
            queued_bytes: 0,
            counts: Receiving { has_ended: watermark == Watermark::END, ..counts },
            down_since: Some(Instant::now()),
            news: None,
            failure: None,
            is_pressed: false,
            is_closed: watermark == Watermark::END,
        };
        let origin = [format!("the link from {}", site_title(sender.as_deref()))];
        let inbox = Inbox(Arc::new(Shared {
            sender,
            schema: schema.clone(),
            tempo,
            network: network.clone(),
            bell: Bell::new()?,
            state: Mutex::new(state),
            changed: Event::new(),
        }));
        if !inbox.is_closed() {
            network.receive(inbox.clone());
        }
        let (bookmarked, checkpointed, silent_since) = (next, next, None);
        Ok(Self {
            inbox,
            origin,
            next,
            watermark,
            bookmarked,
            checkpointed,
            timeout,
            silent_since,
            arrival: Arrival::start(),
        })
    }

    pub fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    /// Takes an entry, or so many of its rows. A watermark gives none, which counts as being heard.
    fn take(&mut self, state: &mut State, most: usize) -> Option<RowBatch> {
        let (offset, entry, arrived) = state.queue.pop_front()?;
        arrived.iter().for_each(|at| self.arrival.add(at.elapsed()));
        state.queued_bytes -= bytes(&entry);
        self.next = offset + entry.span();
        let mut batch = match entry {
            Entry::Rows(batch) => batch,
            Entry::Watermark(time) => {
                self.watermark = self.watermark.max(Watermark::at(time));
                RowBatch::new(self.inbox.schema())
            }
            Entry::End => {
                self.watermark = Watermark::END;
                return None;
            }
        };
        if batch.len() > most {
            let mut rest = RowBatch::new(batch.schema());
            rest.push_picked(&batch, &rows::picks(most..batch.len()));
            batch.truncate(most);
            self.next = offset + most as u64;
            state.queued_bytes += rest.used_bytes();
            state.queue.push_front((self.next, Entry::Rows(rest), arrived));
        }
        state.counts.rows += batch.len() as u64;
        Some(batch)
    }

    /// Takes what waits. A prompt link's entries are small, and one that is behind catches up only
    /// by taking several at once.
    fn gather(&mut self, state: &mut State, most: usize) -> Option<RowBatch> {
        let mut batch = self.take(state, most)?;
        while self.inbox.tempo() != Tempo::Checkpointed
            && !batch.is_full(most)
            && state.queue.front().is_some_and(|(_, entry, _)| !matches!(entry, Entry::End))
            && let Some(more) = self.take(state, most - batch.len())
        {
            batch.push_picked(&more, &rows::picks(0..more.len()));
        }
        Some(batch)
    }
}

impl LiveSource for Receiver {
    fn partitions(&self) -> &[String] {
        &self.origin
    }

    fn read(
        &mut self,
        rows: usize,
        tidings: &mut dyn Tidings,
    ) -> Result<Option<(usize, RowBatch)>> {
        let inbox = self.inbox.clone();
        let is_silent = inbox.peer().is_some_and(|peer| peer.is_silent);
        self.silent_since = is_silent.then(|| self.silent_since.unwrap_or_else(Instant::now));
        let mut state = inbox.state();
        state.read = self.next;
        self.arrival.clear();
        let (batch, news) = (self.gather(&mut state, rows), state.news.take());
        let failure = state.failure.clone().filter(|_| batch.is_none());
        drop(state);
        inbox.0.changed.notify(usize::MAX);
        news.iter().for_each(|why| tidings.warn(&format!("{} is down: {why}", self.origin[0])));
        failure.map_or(Ok(batch.map(|batch| (0, batch))), |why| Err(Error::Input(why)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(self.watermark)
    }

    fn bell(&self) -> &Bell {
        &self.inbox.0.bell
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.arrival.span()
    }

    fn pace(&mut self, pace: &Pace) {
        if self.inbox.tempo() != Tempo::Checkpointed {
            let mut state = self.inbox.state();
            (state.read, state.pace) = (self.next, Some(pace.clone()).filter(is_sound));
            self.inbox.0.changed.notify(usize::MAX);
        }
    }

    fn is_behind(&self, _partition: usize) -> bool {
        let state = self.inbox.state();
        let lost = state.down_since.into_iter().chain(self.silent_since).min();
        let is_awaited = |timeout| lost.is_none_or(|since| since.elapsed() < timeout);
        !state.queue.is_empty() || self.timeout.is_some_and(is_awaited)
    }

    fn is_cut_off(&self) -> bool {
        self.inbox.state().down_since.is_some() || self.silent_since.is_some()
    }

    fn backlog(&self) -> u64 {
        self.inbox.state().ticket.offset - self.next
    }

    fn wants_checkpoint(&self) -> bool {
        let state = self.inbox.state();
        state.is_pressed && state.queue.is_empty() && state.counts.acknowledged < self.next
    }

    fn bookmark(&mut self) -> Stored {
        self.bookmarked = self.next;
        let counts = self.inbox.receiving();
        Stored::of(&Bookmark { next: self.next, watermark: self.watermark, counts })
    }

    fn checkpointed(&mut self) {
        let mut state = self.inbox.state();
        state.counts.acknowledged = std::mem::replace(&mut self.checkpointed, self.bookmarked);
        state.is_pressed &= state.counts.acknowledged < self.next;
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let mut state = self.inbox.state();
        (state.is_closed, state.queue, state.queued_bytes) = (true, VecDeque::new(), 0);
        self.inbox.0.changed.notify(usize::MAX);
    }
}
