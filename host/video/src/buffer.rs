//! The frame buffer, between the sampler and the detector.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use symbiote_model::Result;
use symbiote_vision::Frame;

use crate::lock;

/// Four seconds at the usual rate, and at most 4.5 MiB.
const FRAMES: usize = 64;

pub enum Item {
    /// A frame, and its time after `origin`, which is in nanoseconds since 1970 and never changes.
    Frame { frame: Frame, time: Duration, origin: i64 },
    /// A camera is lost for now, as this warning says.
    Break(String),
    /// The end, with a warning if the video was damaged.
    End(Result<Option<String>>),
}

pub struct FrameBuffer {
    state: Mutex<State>,
    changed: Condvar,
    /// Whether a full buffer drops its oldest frame, and does not wait.
    drops: bool,
}

#[derive(Default)]
struct State {
    items: VecDeque<Item>,
    dropped: u64,
    is_closed: bool,
}

impl FrameBuffer {
    pub fn new(drops: bool) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), drops }
    }

    /// Adds an item. Gives false once it is closed.
    pub fn put(&self, item: Item) -> bool {
        let waits = |it: &mut State| it.items.len() == FRAMES && !self.drops && !it.is_closed;
        let waited = self.changed.wait_while(lock(&self.state), waits);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if state.items.len() == FRAMES {
            let oldest = state.items.iter().position(|it| matches!(it, Item::Frame { .. }));
            state.items.remove(oldest.unwrap_or(0));
            state.dropped += u64::from(oldest.is_some());
        }
        state.items.push_back(item);
        self.changed.notify_all();
        !state.is_closed
    }

    /// The oldest item, unless none comes in time or it is closed.
    pub fn take(&self, timeout: Duration) -> Option<Item> {
        let waits = |it: &mut State| it.items.is_empty() && !it.is_closed;
        let waited = self.changed.wait_timeout_while(lock(&self.state), timeout, waits);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        self.changed.notify_all();
        state.items.pop_front().filter(|_| !state.is_closed)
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
                origin: 0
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
        let buffer = FrameBuffer::new(true);
        buffer.put(Item::Break("lost".into()));
        fill(&buffer, 100);
        assert_eq!((second(&buffer), second(&buffer), buffer.dropped()), (None, Some(37), 37));
    }

    #[test]
    fn a_file_waits_and_loses_nothing() {
        let buffer = FrameBuffer::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| fill(&buffer, 300));
            let seconds: Vec<_> = (0..300).map(|_| second(&buffer)).collect();
            assert!(seconds.into_iter().eq((0..300).map(Some)));
        });
        assert_eq!(buffer.dropped(), 0);
    }
}
