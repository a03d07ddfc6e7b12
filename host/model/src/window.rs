//! Tumbling and hopping windows, and the panes that they are built from.

use crate::nanoseconds::DAY;
use crate::{Error, Interval, Result, Zone};

/// Windows `[k * slide, k * slide + size)` for every integer `k`. Both lengths are positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// From the start of one window to the start of the next. It equals `size` for `TUMBLE`.
    pub slide: Interval,
    /// The length of a window.
    pub size: Interval,
    /// The zone on whose clocks those are measured, if not UTC's. Both are then whole days.
    pub zone: Option<Zone>,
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
    /// Windows that each hold one value of a time.
    pub const INSTANTS: Self = Self::new(Interval(1), Interval(1));

    /// Windows that are aligned to the epoch in UTC.
    pub const fn new(slide: Interval, size: Interval) -> Self {
        Self { slide, size, zone: None }
    }

    /// Whether its edges are all midnights, so that it can follow a zone's days.
    pub fn is_in_days(self) -> bool {
        self.slide.0 % DAY == 0 && self.size.0 % DAY == 0
    }

    /// The least and the most that a window lasts. No zone has moved its clocks by over a day.
    pub fn lengths(self) -> [i128; 2] {
        let change = if self.zone.is_some() { DAY } else { 0 };
        [-change, change].map(|change| i128::from(self.size.0) + i128::from(change))
    }

    /// The pane that holds a time.
    ///
    /// A slide is one pane, or two if windows end inside it. When the slide is longer than the
    /// size, the second of those belongs to no window.
    pub fn pane(self, time: i64) -> Pane {
        let shown = self.shown(time.into());
        // A division of 128 bits is a call, and this runs for rows.
        let offset = match i64::try_from(shown) {
            Ok(shown) => shown.rem_euclid(self.slide.0),
            Err(_) => shown.rem_euclid(self.slide.0.into()) as i64,
        };
        let cut = self.size.0 % self.slide.0;
        let edges = if offset < cut { [0, cut] } else { [cut, self.slide.0] };
        let [start, end] = edges.map(|edge| self.instant(shown + i128::from(edge - offset)));
        Pane { start, end }
    }

    /// The start of the first window that ends after a time.
    ///
    /// That window holds the time, unless the slide is longer than the size and it starts later.
    pub fn first_start(self, time: i128) -> i128 {
        let slide = i128::from(self.slide.0);
        self.instant(((self.shown(time) - i128::from(self.size.0)).div_euclid(slide) + 1) * slide)
    }

    /// The start of the window after the one that starts here.
    pub fn next_start(self, start: i128) -> i128 {
        self.instant(self.shown(start) + i128::from(self.slide.0))
    }

    /// The end of the window that starts here.
    #[inline]
    pub fn end(self, start: i128) -> i128 {
        self.instant(self.shown(start) + i128::from(self.size.0))
    }

    /// `window_start` and `window_end` of the window that starts here, if both are timestamps.
    #[inline]
    pub fn edges(self, start: i128) -> Result<[i64; 2]> {
        let edge = |time: i128| i64::try_from(time).ok();
        let edges = edge(start).zip(edge(self.end(start)));
        edges.map(Into::into).ok_or_else(|| out_of_range(self.size))
    }

    /// A time on the clock that measures windows. In a zone it is the date alone, which unlike the
    /// time of day never goes back.
    #[inline]
    fn shown(self, time: i128) -> i128 {
        let Some(zone) = self.zone else { return time };
        let day = i128::from(DAY);
        let midnight = zone.local(time).div_euclid(day) * day;
        if zone.first_instant(midnight + day) <= time { midnight + day } else { midnight }
    }

    #[inline]
    fn instant(self, shown: i128) -> i128 {
        self.zone.map_or(shown, |zone| zone.first_instant(shown))
    }
}

/// The error for a window of this length whose edge is no timestamp.
#[cold]
pub fn out_of_range(length: Interval) -> Error {
    Error::Evaluation(format!(
        "overflow in a window of {length}: it reaches outside the years 1677 to 2262, \
         which a TIMESTAMP holds\n  \
         help: use a shorter window, or leave such rows out with WHERE"
    ))
}
