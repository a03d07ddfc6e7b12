//! Paces a device without looking at the clock, and corrects its times for that afterwards.

use symbiote_engine::DEFAULT_BATCH_ROWS;

use super::course::{PacedBatch, Times};
use super::trial::Whole;
use crate::Link;

/// About how long a batch takes with a device.
///
/// Two runs share a recording only if their batches end alike, so this decides where they do.
#[derive(Clone, Copy)]
pub struct Service {
    pub a_batch: f64,
    pub a_row: f64,
}

impl Service {
    /// What the host and the fabric take for a parcel, however short.
    const PARCEL_SECONDS: f64 = 4e-6;

    pub fn of(whole: &Whole, link: &Link) -> Self {
        let a_batch = link.round_trip_seconds + 2.0 * link.driver_seconds(1) + Self::PARCEL_SECONDS;
        Self { a_batch, a_row: whole.seconds / whole.rows_in.max(1) as f64 }
    }

    /// Times settled batches as the engine would have taken them.
    ///
    /// After a stall it takes all the rows that have come as one batch, which makes one round trip.
    pub fn regroup(self, mut batches: &mut [PacedBatch], rate: f64) {
        let complete = |it: &PacedBatch| it.times.arrived + it.rows.saturating_sub(1) as f64 / rate;
        let seconds = |it: &PacedBatch| it.times.done - it.times.taken;
        let mut free = 0.0;
        while let Some(first) = batches.first() {
            let (taken, mut rows) = (complete(first).max(free), first.rows);
            let joining = batches[1..].iter().take_while(|later| {
                rows += later.rows;
                complete(later) <= taken && rows <= DEFAULT_BATCH_ROWS
            });
            let added =
                |it: &PacedBatch| (seconds(it) - self.a_batch).max(self.a_row * it.rows as f64);
            let (count, work) = joining
                .fold((1, seconds(first)), |(count, work), it| (count + 1, work + added(it)));
            free = taken + work;
            let group;
            (group, batches) = batches.split_at_mut(count);
            for batch in group {
                let for_others = (work - seconds(batch)).max(0.0);
                batch.times = Times { taken, done: free, for_others, ..batch.times };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_come_during_a_stall_wait_for_it_and_then_share_a_round_trip() {
        // A row every 10 s takes 3 s, but the second takes 35 s.
        let batch = |row: u32| {
            let (arrived, mut batch) = (10.0 * f64::from(row), PacedBatch::default());
            let done = arrived + if row == 1 { 35.0 } else { 3.0 };
            (batch.rows, batch.times) =
                (1, Times { arrived, taken: arrived, done, for_others: 0.0 });
            batch
        };
        let mut batches: Vec<_> = (0..7).map(batch).collect();
        Service { a_batch: 2.0, a_row: 1.0 }.regroup(&mut batches, 0.1);
        let latencies: Vec<_> = batches.iter().map(|it| it.times.done - it.times.arrived).collect();
        assert_eq!(latencies, [3.0, 35.0, 30.0, 20.0, 10.0, 3.0, 3.0]);
    }
}
