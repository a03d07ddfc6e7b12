//! The join: each row pairs with exactly the stored rows that match, and none is lost too soon.

use std::collections::BTreeMap;

use rand::Rng;
use symbiote_abi::*;
use symbiote_tests::rig::{Output, Rig};
use symbiote_tests::script::{Row, Script, echo};

use crate::filter_map::{self, Fate};
use crate::values;

/// The time between rows.
const STEP: i64 = 1000;
/// How far a row may be behind the others.
const DISORDER: i64 = 3 * STEP;
const ANY: i64 = 1 << 32;

/// A right row matches from 2 steps before a left one to 40 after, if its field 1 is from 1 less
/// to 2 more. `keys` is 0, or 1 for field 0.
pub fn program(size: Size, keys: u8) -> Program {
    let Capacities { pages, buckets, .. } = size.capacities();
    let bounds = |earliest, latest, low, high| Bounds {
        earliest: earliest * STEP,
        latest: latest * STEP,
        lows: [low, -ANY, -ANY],
        highs: [high, ANY, ANY],
    };
    let join = JoinProgram {
        keys,
        compared: keys | 0b10,
        bounds: [bounds(-2, 40, -1, 2), bounds(-40, 2, -2, 1)],
        buckets: Region { first: 1, count: if keys == 0 { 1 } else { buckets - 1 } },
        pages: Region { first: 1, count: (pages - 1).min(40) },
        ..JoinProgram::default()
    };
    Program { junction: Junction::Join, join, ..echo() }
}

fn matches(join: &JoinProgram, arriving: &Row, stored: &Row) -> bool {
    let bounds = join.bounds[usize::from(arriving.tag.side)];
    let differs_by = |slot: usize, low: i64, high: i64| {
        arriving.slots[slot]
            .zip(stored.slots[slot])
            .is_some_and(|(a, b)| (low..=high).contains(&(b - a)))
    };
    arriving.tag.side != stored.tag.side
        && differs_by(0, bounds.earliest, bounds.latest)
        && (join.keys == 0 || differs_by(4, 0, 0))
        && differs_by(5, bounds.lows[0], bounds.highs[0])
}

fn pair(arriving: &Row, stored: &Row) -> Row {
    let [left, right] = if arriving.tag.side { [stored, arriving] } else { [arriving, stored] };
    let (a, b) = (left.slots, right.slots);
    Row { slots: [a[6], a[7], b[6], b[7], a[4], a[5], b[4], b[5]], tag: Tag::default() }
}

/// A stream of rows, and what the fabric has said that it stores.
struct Stream {
    program: Program,
    now: i64,
    keys: i64,
    stored: BTreeMap<u16, Row>,
    seen: BTreeMap<&'static str, usize>,
}

impl Stream {
    fn start(rig: &mut Rig, program: Program, now: i64, keys: i64) -> Self {
        assert!(rig.run(&mut Script::starting(&program)).is_empty());
        Self { program, now, keys, stored: BTreeMap::new(), seen: BTreeMap::new() }
    }

    fn row(&mut self, random: &mut impl Rng) -> Row {
        self.now += STEP * random.random_range(0..2);
        let time = self.now - STEP * random.random_range(0..=DISORDER / STEP);
        let (key, near) = (random.random_range(0..self.keys), random.random_range(0..6));
        let fields =
            [key, i64::from(i32::MAX) - near, values::value(random, 32), values::value(random, 8)];
        let [a, b, c, d] = fields.map(|field| values::or_null(random, field));
        let slots = [Some(time), None, None, None, a, b, c, d];
        Row { slots, tag: Tag { side: random.random(), pane: 0 } }
    }

    /// Sends a few runs of rows, each after an `Expire`, and checks every record.
    fn go_on(&mut self, rig: &mut Rig) {
        let (mut script, mut rows) = (Script::default(), Vec::new());
        script.load(&self.program);
        for _ in 0..4 {
            let horizons =
                [1, 0].map(|side| self.now - DISORDER + self.program.join.bounds[side].earliest);
            let count = rig.random.random_range(1..50);
            let run: Vec<_> = (0..count).map(|_| self.row(&mut rig.random)).collect();
            values::send(&mut rig.random, script.expire(horizons), &run);
            rows.extend(run.into_iter().map(|row| (row, horizons)));
        }
        let outputs = rig.run(&mut script);
        let by_row: Vec<_> = outputs.chunk_by(|a, b| a.record.row == b.record.row).collect();
        assert_eq!(by_row.len(), rows.len());
        for (outputs, (row, horizons)) in by_row.into_iter().zip(rows) {
            self.check_pairs(rig.size.capacities(), &row, &outputs[1..]);
            self.file(row, horizons, outputs[0].record);
        }
    }

    fn check_pairs(&mut self, sizes: Capacities, row: &Row, pairs: &[Output]) {
        let fate = |stored| {
            filter_map::fate(
                &self.program.back,
                sizes.back_cells,
                sizes.back_tests,
                &pair(row, stored),
            )
        };
        let matched =
            self.stored.iter().filter(|(_, stored)| matches(&self.program.join, row, stored));
        let mut expected: Vec<_> =
            matched.map(|(&address, stored)| (address, fate(stored))).collect();
        expected.retain(|(_, fate)| *fate != Fate::Dropped);
        let found = |pair: &Output| match pair.record.kind {
            Kind::Row => (pair.record.address, Fate::Passed(pair.wide_slots())),
            Kind::Ejected => (pair.record.address, Fate::Ejected),
            kind => panic!("{kind:?} among the pairs"),
        };
        let mut found: Vec<_> = pairs.iter().map(found).collect();
        found.sort_by_key(|(address, _)| *address);
        assert_eq!(found, expected, "the pairs of {row:?}");
        *self.seen.entry("pair").or_default() += found.len();
    }

    fn file(&mut self, row: Row, horizons: [i64; 2], record: Record) {
        let can_match =
            row.slots[5].is_some() && (self.program.join.keys == 0 || row.slots[4].is_some());
        assert_eq!(record.kind == Kind::Passed, !can_match, "{row:?}");
        let pages = self.program.join.pages;
        if record.kind == Kind::Stored {
            assert!((pages.first..pages.first + pages.count).contains(&(record.address / 128)));
            if let Some(old) = self.stored.insert(record.address, row) {
                assert!(
                    old.slots[0] < Some(horizons[usize::from(old.tag.side)]),
                    "{old:?} is live"
                );
                *self.seen.entry("reuse").or_default() += 1;
            }
        } else if record.kind == Kind::Spilled {
            *self.seen.entry("spill").or_default() += 1;
        }
    }
}

#[test]
fn rows_pair_with_what_is_stored_and_pages_are_used_again() {
    Rig::each(|rig| {
        for (is_keyed, keys, start) in [(0, 9, -60 * STEP), (1, 1, i64::MAX / 2), (1, 4, 0)] {
            let mut stream = Stream::start(rig, program(rig.size, is_keyed), start, keys);
            while !stream.seen.contains_key("reuse") {
                stream.go_on(rig);
            }
            stream.go_on(rig);
            assert!(stream.seen["pair"] > 0);
            assert_eq!(stream.seen.contains_key("spill"), rig.size == Size::Tiny);
        }
    });
}

#[test]
fn pairs_pass_the_second_filter_map() {
    Rig::each(|rig| {
        let sizes = rig.size.capacities();
        for _ in 0..3 {
            let back = filter_map::program(&mut rig.random, sizes.back_cells, sizes.back_tests);
            Stream::start(rig, Program { back, ..program(rig.size, 1) }, 0, 3).go_on(rig);
        }
    });
}

#[test]
fn joins_in_separate_regions_do_not_disturb_each_other() {
    Rig::each(|rig| {
        let mut streams = [0, 1].map(|half| {
            let mut program = program(rig.size, 1);
            program.join.buckets = Region { first: 2 * half, count: 2 };
            program.join.pages = Region { first: 3 * half, count: 3 };
            Stream::start(rig, program, i64::from(half) << 40, 3)
        });
        for turn in 0..6 {
            streams[turn % 2].go_on(rig);
        }
        assert!(streams.iter().all(|stream| stream.seen["pair"] > 0));
    });
}
