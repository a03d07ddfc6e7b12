//! Who gets the cores, on a virtual clock.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::Moment;

use super::*;

const MS: Duration = Duration::from_millis(1);
const TICK: Duration = Duration::from_micros(250);
const START: Moment = Moment(1 << 60);

/// A query that gets a batch in each period.
struct Load {
    deadline: Option<Duration>,
    period: Duration,
    cost: Duration,
    next: Moment,
    /// When each batch that is not through arrived.
    batches: VecDeque<Moment>,
    has_asked: bool,
    busy_until: Option<Moment>,
    done: u32,
    missed: u32,
}

fn load(deadline: Option<Duration>, period: Duration, cost: Duration, first: Duration) -> Load {
    let (batches, has_asked, busy_until, done, missed) = Default::default();
    Load {
        deadline,
        period,
        cost,
        next: START + first,
        batches,
        has_asked,
        busy_until,
        done,
        missed,
    }
}

/// Runs them for a second. With no regard for deadlines, each batch is due as soon as it asks.
fn run(cores: usize, loads: &mut [Load], regards_deadlines: bool) {
    let mut turns = Turns::new(cores);
    let seats: Vec<_> = loads.iter().map(|load| turns.join(load.deadline)).collect();
    for now in (0..4000).map(|tick| START + TICK * tick) {
        for (load, &seat) in loads.iter_mut().zip(&seats) {
            if load.busy_until.take_if(|end| *end <= now).is_some() {
                let took = now.since(load.batches.pop_front().unwrap());
                load.missed += u32::from(load.deadline.is_some_and(|deadline| took > deadline));
                (load.done, load.has_asked) = (load.done + 1, false);
                turns.end(seat);
            }
            if load.next <= now {
                load.batches.push_back(load.next);
                load.next = load.next + load.period;
            }
            if let Some(&arrived) = load.batches.front().filter(|_| !load.has_asked) {
                let due =
                    |deadline| if regards_deadlines { arrived + deadline } else { now + TICK };
                turns.ask(seat, load.deadline.map(due), now);
                load.has_asked = true;
            }
        }
        for (load, &seat) in loads.iter_mut().zip(&seats) {
            if load.has_asked && load.busy_until.is_none() && turns.take(seat, now) {
                load.busy_until = Some(now + load.cost);
            }
        }
        assert!(loads.iter().filter(|load| load.busy_until.is_some()).count() <= cores);
    }
}

#[test]
fn turns_go_in_order_of_their_deadlines_and_then_to_those_that_have_none() {
    for seed in 0..50 {
        let (mut random, mut turns) = (ChaCha8Rng::seed_from_u64(seed), Turns::new(1));
        let mut waiting = Vec::new();
        for _ in 0..12 {
            let deadline = random.random_bool(0.7).then(|| MS * random.random_range(1..1000));
            let (seat, due) = (turns.join(deadline), deadline.map(|it| START + it));
            turns.ask(seat, due, START);
            waiting.push((due.is_none(), due, seat));
        }
        if turns.longest_turn().is_none() {
            continue;
        }
        waiting.sort();
        for (place, &(.., seat)) in waiting.iter().enumerate() {
            let mut others = waiting[place + 1..].iter();
            assert!(others.clone().all(|other| !turns.take(other.2, START)), "seed {seed}");
            assert!(turns.take(seat, START), "seed {seed}");
            assert!(others.all(|other| !turns.take(other.2, START)), "seed {seed}");
            turns.end(seat);
        }
    }
}

#[test]
fn a_schedulable_set_keeps_every_deadline_where_first_come_first_served_does_not() {
    for (seed, cores) in (0..6).zip([1, 2].into_iter().cycle()) {
        let missed = |regards_deadlines| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut loads = Vec::new();
            for (count, deadline) in [(2 * cores, 10 * MS), (12 * cores, 100 * MS)] {
                for _ in 0..count {
                    let [cost, first] = [6..=10, 0..=20].map(|it| TICK * random.random_range(it));
                    loads.push(load(Some(deadline), deadline, cost, first));
                }
            }
            run(cores, &mut loads, regards_deadlines);
            assert!(loads.iter().all(|load| load.done >= 10));
            loads.iter().map(|load| load.missed).sum::<u32>()
        };
        assert_eq!(missed(true), 0, "seed {seed}");
        assert!(missed(false) >= 10, "seed {seed}");
    }
}

#[test]
fn an_overloaded_query_neither_starves_the_others_nor_makes_them_late() {
    let mut loads = [
        load(Some(10 * MS), MS, 2 * MS, Duration::ZERO),
        load(Some(10 * MS), 10 * MS, MS, MS),
        load(Some(200 * MS), 200 * MS, 2 * MS, MS),
        load(None, MS, 2 * MS, MS),
        load(None, MS, 2 * MS, MS),
    ];
    run(1, &mut loads, true);
    let [overloaded, tight, loose, one, other] = loads.map(|load| (load.done, load.missed));
    assert!(overloaded.0 > 350 && overloaded.1 > 300, "{overloaded:?}");
    assert!(tight.0 >= 99 && tight.1 == 0, "{tight:?}");
    assert!(loose.0 >= 4 && loose.1 == 0, "{loose:?}");
    assert!(one.0 >= 15 && one.0.abs_diff(other.0) <= 1, "{one:?} {other:?}");
}

#[test]
fn a_turn_that_is_never_ended_lapses() {
    let mut turns = Turns::new(1);
    let (stuck, timed) = (turns.join(None), turns.join(Some(8 * MS)));
    turns.ask(stuck, None, START);
    assert!(turns.take(stuck, START));
    turns.ask(timed, Some(START + 8 * MS), START);
    assert_eq!(turns.next_lapse(START), Some(START + 4 * MS));
    assert!(!turns.take(timed, START + 3 * MS));
    assert!(turns.take(timed, START + 4 * MS));
}

#[test]
fn nobody_waits_once_no_query_has_a_deadline() {
    let mut turns = Turns::new(1);
    let [one, other, loose, tight] =
        [None, None, Some(1000 * MS), Some(8 * MS)].map(|it| turns.join(it));
    assert_eq!(turns.longest_turn(), Some(2 * MS));
    turns.leave(tight);
    assert_eq!(turns.longest_turn(), Some(25 * MS));
    [one, other].into_iter().for_each(|seat| turns.ask(seat, None, START));
    assert!(turns.take(one, START) && !turns.take(other, START));
    turns.leave(loose);
    assert!(turns.longest_turn().is_none() && turns.take(other, START));
}
