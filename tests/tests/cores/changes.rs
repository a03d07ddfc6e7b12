//! The changes-only core.

use std::collections::HashMap;

use rand::Rng;
use symbiote_abi::*;
use symbiote_tests::rig::{Output, Rig};
use symbiote_tests::script::{Row, Script, echo};

use crate::values;

fn program(tolerance: u64, keys: Region) -> Program {
    let changes = ChangesProgram { tolerance, keys };
    Program { junction: Junction::Changes, changes, value_words: 0, ..echo() }
}

fn row(place: Option<i64>, value: Option<i64>) -> Row {
    let mut row = Row::default();
    (row.slots[0], row.slots[WIDE_SLOTS]) = (value, place);
    row
}

fn expected(rows: &[Row], tolerance: u64) -> Vec<(Kind, u16)> {
    let mut passed = HashMap::new();
    let news = |(id, row): (u16, &Row)| {
        let Some(place) = row.slots[WIDE_SLOTS] else { return Some((Kind::Spilled, id)) };
        let differs = match (passed.get(&place), row.slots[0]) {
            (Some(&Some(last)), Some(value)) => value.abs_diff(last) > tolerance,
            (last, value) => last != Some(&value),
        };
        differs.then(|| passed.insert(place, row.slots[0])).map(|_| (Kind::Row, id))
    };
    (0..).zip(rows).filter_map(news).collect()
}

fn news(outputs: &[Output]) -> Vec<(Kind, u16)> {
    outputs.iter().map(|output| (output.record.kind, output.record.row)).collect()
}

#[test]
fn a_row_passes_if_it_is_far_from_the_last_that_passed_for_its_key() {
    let widest = [u64::MAX >> 1, 1 << 63, u64::MAX - 1, u64::MAX].map(|it| (it, 2, 64));
    let usual =
        [(0, 1, 2), (2, 1, 3), (2, 2, 3), (1, 3, 3), (3, 8, 3), (0, 4, 64), (1 << 32, 2, 64)];
    Rig::each(|rig| {
        for (tolerance, count, bits) in usual.into_iter().chain(widest) {
            let keys = Region { first: rig.size.capacities().keys - count, count };
            let random = &mut rig.random;
            let draw = |_| {
                let place = keys.first + random.random_range(0..count);
                let value = values::value(random, bits);
                row(values::or_null(random, place.into()), values::or_null(random, value))
            };
            let rows: Vec<_> = (0..250).map(draw).collect();
            let mut script = Script::starting(&program(tolerance, keys));
            values::send(&mut rig.random, &mut script, &rows);

            let before = rig.counters().junction;
            let given = news(&rig.run(&mut script));
            assert_eq!(given, expected(&rows, tolerance), "{count} keys, within {tolerance}");
            let passed = given.iter().filter(|(kind, _)| *kind == Kind::Row).count() as u32;
            let after = rig.counters().junction;
            assert_eq!(after.rows_in - before.rows_in, 250);
            assert_eq!(after.rows_out - before.rows_out, passed);
        }
    });
}

#[test]
fn the_two_ends_of_64_bits_are_as_far_apart_as_they_are() {
    Rig::each(|rig| {
        let ends = [i64::MIN, i64::MAX - 1, i64::MAX, i64::MIN + 1, i64::MIN];
        let rows = ends.map(|value| row(Some(0), Some(value)));
        let mut script = Script::starting(&program(u64::MAX - 1, Region { first: 0, count: 1 }));
        assert_eq!(news(&rig.run(script.rows(&rows))), [0, 2, 4].map(|id| (Kind::Row, id)));
    });
}

#[test]
fn clear_forgets_the_keys_of_its_own_region_and_no_others() {
    Rig::each(|rig| {
        let [first, second] = [0, 4].map(|first| program(0, Region { first, count: 4 }));
        let rows: Vec<_> = (0..8).map(|place| row(Some(place), Some(7))).collect();
        let mut script = Script::starting(&first);
        script.rows(&rows[..4]).load(&second).command(Opcode::Clear, &[]).rows(&rows[4..]);
        script.command(Opcode::Clear, &[]).rows(&rows[4..]);
        script.load(&echo()).command(Opcode::Clear, &[]).load(&first).rows(&rows[..4]);
        let passed: Vec<_> = (0..12).map(|id| (Kind::Row, id)).collect();
        assert_eq!(news(&rig.run(&mut script)), passed);
    });
}
