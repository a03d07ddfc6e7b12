//! Puts a lossy link's datagrams and Flight messages back in one order.
//!
//! A missing datagram is waited for briefly. What comes over Flight is never skipped, so a gap in
//! the offsets is made of rows alone.

use std::collections::BTreeMap;
use std::time::Duration;

use symbiote_service::Entry;
use tokio::time::Instant;

/// How long an entry waits for the datagrams before it.
const PATIENCE: Duration = Duration::from_millis(200);
const MOST_WAITING: usize = 4096;

pub struct Arrival {
    pub offset: u64,
    pub entry: Entry,
    /// When its cause arrived at its source, if that is known.
    pub arrived: Option<std::time::Instant>,
    pub bytes: u64,
    /// For a datagram, the offset to which the Flight stream must have come first.
    pub after: u64,
}

pub struct Reorder {
    next: u64,
    waiting: BTreeMap<u64, (Arrival, Instant)>,
}

impl Reorder {
    pub fn new(next: u64) -> Self {
        Self { next, waiting: BTreeMap::new() }
    }

    /// Takes an arrival, unless it is a repeat or has been given up.
    pub fn put(&mut self, arrival: Arrival, now: Instant) {
        if arrival.offset >= self.next {
            self.waiting.entry(arrival.offset).or_insert((arrival, now));
        }
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= MOST_WAITING
    }

    /// When the first that waits may go. There is no such time while it waits for Flight.
    pub fn due(&self) -> Option<Instant> {
        let (first, since) = self.waiting.values().next()?;
        let has_no_wait = first.offset <= self.next || self.is_full();
        (first.after <= self.next).then(|| if has_no_wait { *since } else { *since + PATIENCE })
    }

    pub fn pop(&mut self, now: Instant) -> Option<Arrival> {
        self.due().filter(|due| *due <= now)?;
        let (_, (first, _)) = self.waiting.pop_first()?;
        self.next = self.next.max(first.offset + first.entry.span());
        Some(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(order: &mut Reorder, offset: u64, after: u64, now: Instant) {
        order.put(
            Arrival { offset, entry: Entry::Watermark(0), arrived: None, bytes: 0, after },
            now,
        );
    }

    fn popped(order: &mut Reorder, now: Instant) -> Vec<u64> {
        std::iter::from_fn(|| order.pop(now)).map(|arrival| arrival.offset).collect()
    }

    #[test]
    fn a_datagram_is_waited_for_and_then_given_up() {
        let (order, now) = (&mut Reorder::new(0), Instant::now());
        [1, 3, 0, 0].into_iter().for_each(|offset| put(order, offset, 0, now));
        assert_eq!(popped(order, now), [0, 1]);
        assert_eq!(popped(order, now + PATIENCE), [3]);
        put(order, 2, 0, now);
        assert!(order.due().is_none());
    }

    #[test]
    fn no_datagram_passes_what_was_sent_before_it_over_flight() {
        let (order, now) = (&mut Reorder::new(0), Instant::now());
        put(order, 2, 2, now);
        assert!(popped(order, now + 100 * PATIENCE).is_empty());
        put(order, 1, 0, now);
        assert_eq!(popped(order, now + PATIENCE), [1, 2]);
    }
}
