//! Measures a link from what its receiver says, and finds the slowest stage beyond its sender.
//!
//! It is told the time, and compares no clock with another site's. A link that is long is not
//! thereby slow: its time for each row shows only while rows wait for those before them.

mod least;
mod runs;
mod trip;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use symbiote_model::{Moment, Pace};
use symbiote_realtime::Stage;

use crate::timing::is_sound;
use runs::Runs;
use trip::Trip;

/// The weight of a new measurement of the time for each row.
const WEIGHT: f64 = 0.25;
/// What is left of that time after rows that did not wait, so that a link may prove faster.
const DECAY: f64 = 0.95;
/// The period in seconds until the receiver has told its own, and the least that there is.
const FIRST_PERIOD: f64 = 1e-3;
const LEAST_PERIOD: f64 = 1e-9;
/// A datagram that has not come by so long after it was due never will.
const LOST_AFTER: Duration = Duration::from_millis(250);

/// What a receiver tells its sender. Each says all that is so, and replaces the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    /// The offset after the last entry that has come.
    pub received: u64,
    /// How long ago that came.
    pub held: Duration,
    /// The offset after the last entry that its query has read.
    pub read: u64,
    /// The slowest stage that the rows meet from there on.
    pub pace: Option<Pace>,
}

/// A sender's knowledge of its link.
pub struct Meter {
    name: String,
    runs: Runs,
    heard: Option<Feedback>,
    /// When the last receipt would have come if the receiver had not held it.
    receipt: Moment,
    /// When the receiver's query was last heard to have moved.
    progress: Moment,
    trip: Trip,
    /// The link's own time for each row, in seconds.
    period: f64,
    is_lossy: bool,
}

impl Meter {
    /// That of a link of this name.
    pub fn new(name: String) -> Self {
        let (runs, heard, receipt, progress, period, is_lossy) = Default::default();
        Self { name, runs, heard, receipt, progress, trip: Trip::new(), period, is_lossy }
    }

    /// Hears whether rows may be lost, and so are not awaited for ever.
    pub fn set_lossy(&mut self, is_lossy: bool) {
        self.is_lossy = is_lossy;
    }

    /// Hears of an entry that ends at this offset. A watermark has no rows.
    pub fn wrote(&mut self, end: u64, rows: u64, now: Moment) {
        self.runs.add(end, rows, now);
    }

    /// Hears how long the disk took to sync the entries that waited.
    pub fn synced(&mut self, took: Duration) {
        self.trip.synced(took);
    }

    /// Hears that the entry at an offset is handed to the network.
    pub fn left(&mut self, offset: u64, now: Moment) {
        if let Some(run) = self.runs.at_mut(offset) {
            run.left.get_or_insert(now);
        }
    }

    /// Takes what the receiver says.
    pub fn hear(&mut self, feedback: Feedback, now: Moment) {
        let before = self.heard.as_ref().map_or(0, |it| it.received);
        if feedback.received > before {
            let receipt = now - feedback.held;
            self.measure(before, feedback.received, receipt);
            self.receipt = receipt;
        }
        // A receiver that has had no row yet has measured nothing.
        let pace = feedback.pace.filter(|pace| is_sound(pace) && pace.period > 0.0);
        if self.heard.as_ref().is_none_or(|it| it.read != feedback.read || it.pace != pace) {
            self.progress = now;
        }
        self.runs.forget_before(feedback.read.min(feedback.received));
        self.heard = Some(Feedback { pace, ..feedback });
    }

    /// Whether the receiver has said anything.
    pub fn has_heard(&self) -> bool {
        self.heard.is_some()
    }

    /// How long an entry takes to come, if it waits nowhere: half a trip. The receiver adds the rest.
    pub fn transit(&self) -> Duration {
        self.trip.one_way()
    }

    /// The slowest of the link and the stages beyond it. News of a row takes a trip to come back,
    /// so a whole trip counts toward the lead.
    pub fn pace(&self, now: Moment) -> Pace {
        let (received, read) = self.heard.as_ref().map_or((0, 0), |it| (it.received, it.read));
        let beyond = self.heard.as_ref().and_then(|it| it.pace.as_ref()).map(|pace| Pace {
            bottleneck: format!("{}, beyond {}", pace.bottleneck, self.name),
            ..*pace
        });
        // While the receiver has rows to read, those behind them may only be waiting for room.
        let awaited =
            if self.is_lossy && read == received { self.awaited(read, now) } else { read };
        let held = self.runs.rows_from(awaited);
        let link = Stage {
            name: &self.name,
            period: self.period.max(if beyond.is_some() { LEAST_PERIOD } else { FIRST_PERIOD }),
            latency: self.trip.whole().as_secs_f64(),
            held: held as f64,
            done: self.runs.rows_from(read).saturating_sub(self.runs.rows_from(received)) as f64,
        };
        match link.before(beyond) {
            // Unlike a thread, a link has several rows under way at once.
            pace if pace.bottleneck == self.name => {
                let lead = (link.latency - link.period).max(0.0);
                self.advanced(Pace { lead, ..pace }, (received, self.receipt), now)
            }
            pace => self.advanced(pace, (read, self.progress), now),
        }
    }

    /// Allows for the work that the bottleneck has done on the entry at an offset, since it was
    /// last heard of. Without that, a source would wait for news of each row's end.
    fn advanced(&self, pace: Pace, (offset, heard): (u64, Moment), now: Moment) -> Pace {
        let run = self.runs.at(offset);
        let since_due = run.map_or(f64::MAX, |it| now.since(it.written).as_secs_f64() - pace.lead);
        let worked = now.since(heard).as_secs_f64().min(since_due);
        let done = (worked / pace.period).clamp(0.0, run.map_or(1, |it| it.rows.max(1)) as f64);
        Pace { in_flight: (pace.in_flight - done).max(0.0), ..pace }
    }

    /// The offset of the first entry that a lossy link may yet bring.
    fn awaited(&self, received: u64, now: Moment) -> u64 {
        received.max(self.runs.left_by(now - self.trip.whole() - LOST_AFTER))
    }

    /// Learns from the receipt of the entries from one offset to another.
    fn measure(&mut self, from: u64, to: u64, receipt: Moment) {
        let left = |offset| self.runs.at(offset)?.left;
        if let Some((first, last)) = left(from).zip(left(to - 1)) {
            self.trip.crossed(last, receipt, first >= self.receipt);
        }
        let rows = self.runs.rows_from(from) - self.runs.rows_from(to);
        let Some(first) = self.runs.at(from).filter(|_| rows > 0) else { return };
        if first.written + self.trip.whole() < self.receipt {
            let period = receipt.since(self.receipt).as_secs_f64() / rows as f64;
            self.period += (period - self.period) * WEIGHT;
        } else {
            self.period *= DECAY;
        }
    }
}
