//! The frame buffer, between the sampler and the detector.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use symbiote_model::video::Source;
use symbiote_model::{Moment, Result};
use symbiote_vision::Frame;

use crate::lock;

/// Four seconds at the usual rate, and at most 4.5 MiB.
const FRAMES: usize = 64;

pub enum Item {
    /// A frame, and its time after `origin`, which is in nanoseconds since 1970 and never changes.
    /// By the wall clock, it left the decoder when it was `captured`.
    Frame { frame: Frame, time: Duration, origin: i64, captured: Moment },
    /// A camera is lost for now, as this warning says.
    Break(String),
    /// The end, with a warning if the video was damaged.
    End(Result<Option<String>>),
}

/// What becomes of the frames that the detector is not ready for.
#[derive(Clone, Copy, PartialEq)]
pub enum Surplus {
    /// They queue, and the sampler waits once the buffer is full.
    Waits,
    /// They queue, and a full buffer drops its oldest.
    Drops,
    /// Each replaces the one before it, and an item is given only when one has been asked for.
    Paced,
}

impl Surplus {
    pub fn of(source: &Source, is_paced: bool) -> Self {
        match source.is_live() {
            false => Self::Waits,
            true if is_paced => Self::Paced,
            true => Self::Drops,
        }
    }
}

pub struct FrameBuffer {
    state: Mutex<State>,
    changed: Condvar,
    surplus: Surplus,
}

#[derive(Default)]
struct State {
    items: VecDeque<Item>,
    dropped: u64,
    is_asked: bool,
    is_closed: bool,
}

impl FrameBuffer {
    pub fn new(surplus: Surplus) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), surplus }
    }

    /// Adds an item. Gives false once it is closed.
    pub fn put(&self, item: Item) -> bool {
        let may_wait = self.surplus == Surplus::Waits;
        let waits = |it: &mut State| it.items.len() == FRAMES && may_wait && !it.is_closed;
        let waited = self.changed.wait_while(lock(&self.state), waits);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let is_frame = |item: &Item| matches!(item, Item::Frame { .. });
        let oldest = state.items.iter().position(is_frame);
        let replaces = self.surplus == Surplus::Paced && is_frame(&item) && oldest.is_some();
        if replaces || state.items.len() == FRAMES {
            state.items.remove(oldest.unwrap_or(0));
            state.dropped += u64::from(oldest.is_some());
        }
        state.items.push_back(item);
        self.changed.notify_all();
        !state.is_closed
    }

    /// Lets a paced buffer give one more item.
    pub fn ask(&self) {
        lock(&self.state).is_asked = true;
        self.changed.notify_all();
    }

    /// The oldest item, unless none comes in time or it is closed.
    pub fn take(&self, timeout: Duration) -> Option<Item> {
        let may_give = |it: &State| it.is_asked || self.surplus != Surplus::Paced;
        let waits = |it: &mut State| (it.items.is_empty() || !may_give(it)) && !it.is_closed;
        let waited = self.changed.wait_timeout_while(lock(&self.state), timeout, waits);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if state.is_closed || !may_give(&state) {
            return None;
        }
        self.changed.notify_all();
        state.items.pop_front().inspect(|_| state.is_asked = false)
    }

    /// Sleeps until it is closed, but no longer than `timeout`. Says whether it is.
    pub fn is_closed_within(&self, timeout: Duration) -> bool {
        let waited =
            self.changed.wait_timeout_while(lock(&self.state), timeout, |it| !it.is_closed);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_closed
    }

    pub fn dropped(&self) -> u64 {
        lock(&self.state).dropped
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use symbiote_vision::Pixel;

    use super::*;

    fn fill(buffer: &FrameBuffer, frames: u64) {
        for second in 0..frames {
            let frame = Frame::new(16, 16, vec![Pixel::grey(0); 256]).unwrap();
            assert!(buffer.put(Item::Frame {
                frame,
                time: Duration::from_secs(second),
                origin: 0,
                captured: Moment(0),
            }));
        }
    }

    fn second(buffer: &FrameBuffer) -> Option<u64> {
        match buffer.take(Duration::from_secs(60))? {
            Item::Frame { time, .. } => Some(time.as_secs()),
            _ => None,
        }
    }

    #[test]
    fn a_camera_drops_its_oldest_frames_but_not_the_news_of_a_break() {
        let buffer = FrameBuffer::new(Surplus::Drops);
        buffer.put(Item::Break("lost".into()));
        fill(&buffer, 100);
        assert_eq!((second(&buffer), second(&buffer), buffer.dropped()), (None, Some(37), 37));
    }

    #[test]
    fn a_file_waits_and_loses_nothing() {
        let buffer = FrameBuffer::new(Surplus::Waits);
        std::thread::scope(|scope| {
            scope.spawn(|| fill(&buffer, 300));
            let seconds: Vec<_> = (0..300).map(|_| second(&buffer)).collect();
            assert!(seconds.into_iter().eq((0..300).map(Some)));
        });
        assert_eq!(buffer.dropped(), 0);
    }
}
