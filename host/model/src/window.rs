//! Tumbling and hopping windows, and the panes that they are built from.

use crate::{Error, Interval, Result};

/// Windows `[k * slide, k * slide + size)` for every integer `k`. Both lengths are positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// From the start of one window to the start of the next. It equals `size` for `TUMBLE`.
    pub slide: Interval,
    /// The length of a window.
    pub size: Interval,
}

/// A stretch of time `[start, end)` inside which no window starts or ends.
///
/// Its edges are 128 bits wide because they can lie outside the range of a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pane {
    /// The first nanosecond.
    pub start: i128,
    /// The nanosecond after the last.
    pub end: i128,
}

impl Pane {
    /// Whether a time lies in the pane.
    #[inline]
    pub fn contains(self, time: i64) -> bool {
        (self.start..self.end).contains(&time.into())
    }
}

impl Window {
    /// The pane that holds a time.
    ///
    /// A slide is one pane, or two if windows end inside it. When the slide is longer than the
    /// size, the second of those belongs to no window.
    pub fn pane(self, time: i64) -> Pane {
        let offset = time.rem_euclid(self.slide.0);
        let cut = self.size.0 % self.slide.0;
        let (start, end) = if offset < cut { (0, cut) } else { (cut, self.slide.0) };
        let base = i128::from(time) - i128::from(offset);
        Pane { start: base + i128::from(start), end: base + i128::from(end) }
    }

    /// The start of the first window that ends after a time.
    ///
    /// That window holds the time, unless the slide is longer than the size and it starts later.
    pub fn first_start(self, time: i128) -> i128 {
        let slide = i128::from(self.slide.0);
        ((time - i128::from(self.size.0)).div_euclid(slide) + 1) * slide
    }

    /// `window_start` and `window_end` of the window that starts here, if both are timestamps.
    #[inline]
    pub fn edges(self, start: i128) -> Result<[i64; 2]> {
        let edge = |time: i128| i64::try_from(time).ok();
        let edges = edge(start).zip(edge(start + i128::from(self.size.0)));
        edges.map(Into::into).ok_or_else(|| {
            Error::Evaluation(format!(
                "overflow in a window of {}: it reaches outside the years 1677 to 2262, \
                 which a TIMESTAMP holds\n  \
                 help: use a shorter window, or leave such rows out with WHERE",
                self.size
            ))
        })
    }
}
