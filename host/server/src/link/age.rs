//! How long ago a row's cause arrived at its source, told between clocks that need not agree.
//!
//! The sender gives the age, and what its own clock reads. The least difference between that and the
//! receiver's clock stands for a crossing with no wait, and any more is time spent on the way.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use symbiote_model::{Clock, Moment, lock};
use symbiote_realtime::SystemClock;

/// The least difference is forgotten at one part in this many, which is faster than clocks drift.
const DRIFT: i64 = 5_000;

/// The age in nanoseconds, and then the sender's clock. Both are little-endian.
pub type Stamp = [u8; 16];

pub fn stamp(arrived: Instant) -> Stamp {
    stamp_at(arrived.elapsed(), SystemClock.now())
}

fn stamp_at(age: Duration, sent: Moment) -> Stamp {
    (u128::from(sent.0 as u64) << 64 | u128::from(age.as_nanos() as u64)).to_le_bytes()
}

/// Reads the stamps of one session. Clones are the same reader.
#[derive(Clone, Default)]
pub struct Ages(Arc<Mutex<Option<(i64, Moment)>>>);

impl Ages {
    /// When the cause of something that has just come arrived at its source.
    pub fn arrived(&self, stamp: Stamp) -> Option<Instant> {
        Instant::now().checked_sub(self.age_at(stamp, SystemClock.now()))
    }

    fn age_at(&self, stamp: Stamp, now: Moment) -> Duration {
        let stamp = u128::from_le_bytes(stamp);
        let difference = now.0.saturating_sub((stamp >> 64) as i64);
        let mut known = lock(&self.0);
        let aged = known.map(|(least, then)| least.saturating_add((now.0 - then.0) / DRIFT));
        let least = aged.map_or(difference, |least| least.min(difference));
        *known = Some((least, now));
        Duration::from_nanos(stamp as u64) + Duration::from_nanos(difference.abs_diff(least))
    }
}

#[test]
fn a_wait_on_the_way_adds_to_the_age_however_far_apart_the_clocks_are() {
    let ms = Duration::from_millis;
    for skew in [Moment(-1 << 60), Moment(0), Moment(1 << 60)] {
        let ages = Ages::default();
        let age = |sent, came| ages.age_at(stamp_at(ms(3), skew + ms(sent)), Moment(0) + ms(came));
        let found = [age(0, 9), age(10, 15), age(20, 2025), age(2030, 2035)];
        assert_eq!(found.map(|age| (age.as_micros() + 500) / 1000), [3, 3, 2003, 3]);
    }
}
