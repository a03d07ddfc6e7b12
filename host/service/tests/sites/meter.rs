//! A paced source, a link and a receiver, on a virtual clock.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::{Moment, Pace};
use symbiote_realtime::Pacer;

use super::*;

const MS: Duration = Duration::from_millis(1);
const TICK: Duration = Duration::from_micros(100);
const START: Moment = Moment(1 << 60);

struct Line {
    random: ChaCha8Rng,
    now: Moment,
    meter: Meter,
    pacer: Pacer,
    /// The source looks again only then, as an engine does.
    held_until: Moment,
    /// The time for each way, beside the link's time for each row.
    length: Duration,
    /// The longest that the disk takes for all that waits, and the span of its latest sync.
    longest_sync: Duration,
    sync: [Moment; 2],
    written: u64,
    /// When each row comes to the receiver, and when that is through with it.
    rows: VecDeque<(Moment, Moment)>,
    /// When the link and the receiver are next free.
    free: [Moment; 2],
    told: Feedback,
    returning: VecDeque<(Moment, Feedback)>,
}

/// What a stretch of time has shown.
#[derive(Debug)]
struct Outcome {
    /// Of the bottleneck's capacity.
    share: f64,
    most_in_flight: u64,
    bottleneck: String,
}

impl Line {
    fn new(seed: u64, length: Duration) -> Self {
        let (random, meter) = (ChaCha8Rng::seed_from_u64(seed), Meter::new("link 1".into()));
        let (pacer, held_until, written, rows, free, told, returning) = Default::default();
        Self {
            random,
            now: START,
            meter,
            pacer,
            held_until,
            length,
            longest_sync: Duration::ZERO,
            sync: [START; 2],
            written,
            rows,
            free,
            told,
            returning,
        }
    }

    /// Runs for four seconds with these times a row, and tells of the last two.
    fn run(&mut self, link: Duration, receiver: Duration) -> Outcome {
        (0..20_000).for_each(|_| self.tick(link, receiver));
        let (before, mut most_in_flight) = (self.told.read, 0);
        for _ in 0..20_000 {
            self.tick(link, receiver);
            most_in_flight = most_in_flight.max(self.written - self.told.read);
        }
        let share = (self.told.read - before) as f64 * link.max(receiver).as_secs_f64() / 2.0;
        Outcome { share, most_in_flight, bottleneck: self.meter.pace(self.now).bottleneck }
    }

    fn tick(&mut self, link: Duration, receiver: Duration) {
        self.now = self.now + TICK;
        let now = self.now;
        let come = self.returning.partition_point(|(at, _)| *at <= now);
        self.returning.drain(..come).for_each(|(_, feedback)| self.meter.hear(feedback, now));
        if self.held_until <= now {
            let due = self.pacer.due(&self.meter.pace(now), now);
            self.held_until = due.min(now + 100 * MS);
            if due <= now {
                self.send(link, receiver);
            }
        }
        let mut feedback = self.told.clone();
        for _ in self.rows.drain(..self.rows.partition_point(|(_, through)| *through <= now)) {
            let (bottleneck, period) = ("the receiver".into(), receiver.as_secs_f64());
            feedback.pace = Some(Pace { bottleneck, period, ..Pace::default() });
            feedback.read += 1;
        }
        feedback.received = feedback.read + self.rows.partition_point(|row| row.0 <= now) as u64;
        if feedback != self.told {
            self.returning.push_back((now + self.length, feedback.clone()));
            self.told = feedback;
        }
    }

    fn send(&mut self, link: Duration, receiver: Duration) {
        self.written += 1;
        self.pacer.gave(1, self.now);
        self.meter.wrote(self.written, 1, self.now);
        if self.sync[0] < self.now {
            let start = self.sync[1].max(self.now);
            self.sync = [start, start + self.longest_sync.mul_f64(self.random.random())];
            self.meter.synced(self.sync[1].since(start));
        }
        self.meter.left(self.written - 1, self.sync[1]);
        let mut about = |time: Duration| time.mul_f64(self.random.random_range(0.95..1.05));
        self.free[0] = self.free[0].max(self.sync[1]) + about(link);
        let comes = self.free[0] + self.length;
        self.free[1] = self.free[1].max(comes) + about(receiver);
        self.rows.push_back((comes, self.free[1]));
    }
}

#[test]
fn a_source_follows_the_slower_of_a_link_and_its_receiver_as_that_moves() {
    for (seed, length) in (0..6).zip([0, 2, 20].into_iter().cycle()) {
        let mut line = Line::new(seed, length * MS);
        for (link, receiver) in [(1, 10), (20, 2), (1, 5), (8, 2)] {
            let outcome = line.run(link * MS, receiver * MS);
            let name = if link > receiver { "link 1" } else { "the receiver, beyond link 1" };
            let optimum = u64::from((2 * length + link + receiver).div_ceil(link.max(receiver)));
            assert!(
                outcome.share > 0.9
                    && outcome.most_in_flight <= optimum + 3
                    && outcome.bottleneck == name,
                "seed {seed}, {link} and {receiver} ms a row: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_disk_whose_syncs_vary_is_not_taken_for_a_slow_link() {
    for seed in 0..4 {
        let mut line = Line { longest_sync: 8 * MS, ..Line::new(seed, TICK) };
        let outcome = line.run(Duration::ZERO, MS);
        assert!(outcome.share > 0.8 && outcome.most_in_flight < 30, "seed {seed}: {outcome:?}");
    }
}

#[test]
fn an_age_takes_in_half_a_trip_and_leaves_a_queue_to_the_receiver() {
    let mut line = Line::new(0, 20 * MS);
    line.run(TICK, 5 * MS);
    assert_eq!(line.meter.transit().as_millis(), 20);
    line.length = 30 * MS;
    (0..3000).for_each(|_| line.tick(TICK, 5 * MS));
    assert_eq!(line.meter.transit().as_millis(), 20);
}

#[test]
fn a_lost_datagram_is_not_in_flight_for_ever() {
    let mut meter = Meter::new("link 1".into());
    for end in 1..=5 {
        meter.wrote(end, 1, START);
        meter.left(end - 1, START);
    }
    let in_flight = |meter: &Meter, after| meter.pace(START + after).in_flight;
    assert_eq!(in_flight(&meter, 1000 * MS), 4.0);
    meter.set_lossy(true);
    assert_eq!([100, 1000].map(|after| in_flight(&meter, after * MS)), [4.0, 0.0]);
}
