//! The aggregate: whatever its table does, the partials add up to the rows.

use std::collections::BTreeMap;

use rand::Rng;
use symbiote_abi::*;
use symbiote_tests::rig::{Output, Rig, wide_value};
use symbiote_tests::script::{Row, Script, echo};

use crate::values;

const FOLDS: [Fold; 8] =
    [Fold::Sum, Fold::Min, Fold::Max, Fold::Count, Fold::Max, Fold::Sum, Fold::Sum, Fold::Min];
/// Slots 4, 5 and 7.
const KEYS: u8 = 0b1011;

pub fn program(size: Size) -> Program {
    let sets = Region { first: 0, count: size.capacities().sets };
    let aggregate = AggregateProgram { enabled: true, keys: KEYS, folds: FOLDS, table: 0, sets };
    Program { aggregate, ..echo() }
}

type Group = (bool, u8, [Option<i64>; NARROW_SLOTS]);

/// For each group, its rows, and the count and fold of each slot.
#[derive(Debug, Default, PartialEq)]
struct Totals(BTreeMap<Group, (u32, [(u32, i128); WIDE_SLOTS])>);

impl Totals {
    fn add(&mut self, mut group: Group, rows: u16, slots: [(u16, i64); WIDE_SLOTS]) {
        group.2[2] = None;
        let totals = self.0.entry(group).or_default();
        totals.0 += u32::from(rows);
        for (slot, (count, value)) in slots.into_iter().enumerate().filter(|(_, slot)| slot.0 > 0) {
            let (total, value) = (&mut totals.1[slot], i128::from(value));
            total.1 = match FOLDS[usize::from(group.0) * WIDE_SLOTS + slot] {
                Fold::Count => 0,
                _ if total.0 == 0 => value,
                Fold::Sum => total.1 + value,
                Fold::Min => total.1.min(value),
                Fold::Max => total.1.max(value),
            };
            total.0 += u32::from(count);
        }
    }

    fn of_rows<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut totals = Self::default();
        for Row { slots, tag } in rows {
            let keys = std::array::from_fn(|key| slots[WIDE_SLOTS + key]);
            let values = std::array::from_fn(|slot| slots[slot].map_or((0, 0), |value| (1, value)));
            totals.add((tag.side, tag.pane, keys), 1, values);
        }
        totals
    }

    fn of_partials(outputs: &[Output]) -> Self {
        let mut totals = Self::default();
        for Output { record, body } in outputs {
            assert!(matches!(record.kind, Kind::Partial | Kind::LonePartial), "{record:?}");
            let counts = Counts::unpack(&[record.extra.into()]).unwrap();
            let keys = std::array::from_fn(|key| {
                let is_null = record.nulls >> (WIDE_SLOTS + key) & 1 == 1;
                (!is_null).then_some(((body[0] >> (32 * key)) as i32).into())
            });
            let values =
                std::array::from_fn(|slot| (counts.values[slot], wide_value(&body[1..], slot)));
            totals.add((record.side, record.pane, keys), counts.rows, values);
        }
        totals
    }
}

/// Rows of about `keys` groups in each of three panes.
fn rows(random: &mut impl Rng, count: usize, keys: i64, bits: u32) -> Vec<Row> {
    let row = |_| {
        let key = random.random_range(0..keys);
        let mut slots = [(); SLOTS].map(|()| values::value(random, bits)).map(Some);
        slots[random.random_range(0..WIDE_SLOTS)] = None;
        let noise = Some(values::value(random, 32));
        slots[WIDE_SLOTS..].copy_from_slice(&[
            Some(key / 6),
            (key % 3 > 0).then_some(key % 3 - 1),
            noise,
            Some(-1),
        ]);
        let pane = if keys == 1 { 0 } else { random.random_range(0..3) };
        Row { slots, tag: Tag { side: key % 2 == 1, pane } }
    };
    (0..count).map(row).collect()
}

fn count(outputs: &[Output], kind: Kind) -> usize {
    outputs.iter().filter(|output| output.record.kind == kind).count()
}

fn aggregate(rig: &mut Rig, rows: &[Row]) -> Vec<Output> {
    let mut script = Script::starting(&program(rig.size));
    values::send(&mut rig.random, &mut script, rows);
    let outputs = rig.run(script.command(Opcode::Flush, &[Word::MAX]));
    assert_eq!(Totals::of_partials(&outputs), Totals::of_rows(rows));
    outputs
}

#[test]
fn hot_keys_and_many_keys_add_up() {
    Rig::each(|rig| {
        for keys in [1, 2, 3, 7, 100] {
            // Narrow columns arrive a row a cycle, which is what needs forwarding.
            let rows = rows(&mut rig.random, 600, keys, 8);
            let rows: Vec<_> = rows
                .into_iter()
                .map(|mut row| {
                    row.slots[6] = Some(0);
                    row
                })
                .collect();
            let outputs = aggregate(rig, &rows);
            if rig.size != Size::Tiny {
                assert_eq!(outputs.len(), Totals::of_rows(&rows).0.len(), "one partial a group");
            } else if keys == 100 {
                assert!(count(&outputs, Kind::LonePartial) > 0, "the table fills");
            }
        }
    });
}

#[test]
fn a_value_too_wide_to_sum_leaves_alone() {
    Rig::each(|rig| {
        let rows = rows(&mut rig.random, 400, 1, 64);
        let too_wide =
            |row: &&Row| row.slots[0].is_some_and(|value| !matches!(value >> 51, 0 | -1));
        let outputs = aggregate(rig, &rows);
        assert_eq!(count(&outputs, Kind::LonePartial), rows.iter().filter(too_wide).count());
    });
}

#[test]
fn a_group_leaves_before_its_sum_or_counts_overflow() {
    Rig::each(|rig| {
        let most = usize::from(rig.size.capacities().partial_rows);
        let mut row = Row { slots: [Some(0); SLOTS], ..Row::default() };
        row.slots[0] = Some(-(1 << 51));
        assert_eq!(aggregate(rig, &vec![row; most + 1]).len(), 2);
    });
}

#[test]
fn a_flush_gives_only_the_panes_that_it_names() {
    Rig::each(|rig| {
        let rows = rows(&mut rig.random, 300, 9, 16);
        let of_pane =
            |rows: &[Row], pane| Totals::of_rows(rows.iter().filter(|row| row.tag.pane == pane));
        let mut script = Script::starting(&program(rig.size));
        let mut outputs = rig.run(script.rows(&rows[..150]).command(Opcode::Flush, &[0b010]));
        let flushed: Vec<_> =
            outputs.iter().filter(|output| output.record.pane == 1).cloned().collect();
        assert_eq!(Totals::of_partials(&flushed), of_pane(&rows[..150], 1));
        assert!(rig.size == Size::Tiny || flushed.len() == outputs.len());

        outputs
            .extend(rig.run(Script::default().rows(&rows[150..]).command(Opcode::Flush, &[0b111])));
        assert_eq!(Totals::of_partials(&outputs), Totals::of_rows(&rows));
    });
}

#[test]
fn a_row_of_the_host_pane_is_ejected() {
    Rig::each(|rig| {
        let rows =
            [0, HOST_PANE].map(|pane| Row { tag: Tag { pane, side: false }, ..Row::default() });
        let outputs = rig.run(Script::starting(&program(rig.size)).rows(&rows));
        let found: Vec<_> =
            outputs.iter().map(|output| (output.record.kind, output.record.row)).collect();
        assert_eq!(found, [(Kind::Ejected, 1)]);
    });
}

#[test]
fn tables_in_separate_regions_do_not_disturb_each_other() {
    Rig::each(|rig| {
        let count = rig.size.capacities().sets / 2;
        let programs = [0, 1].map(|table: u8| {
            let mut program = program(rig.size);
            program.aggregate.table = table;
            program.aggregate.sets = Region { first: u16::from(table) * count, count };
            program
        });
        let rows = [(); 2].map(|()| rows(&mut rig.random, 200, 20, 16));
        let mut outputs =
            [0, 1].map(|i| rig.run(Script::starting(&programs[i]).rows(&rows[i][..100])));
        for i in [0, 1] {
            let mut script = Script::default();
            script.load(&programs[i]).rows(&rows[i][100..]).command(Opcode::Flush, &[Word::MAX]);
            outputs[i].extend(rig.run(&mut script));
            assert_eq!(Totals::of_partials(&outputs[i]), Totals::of_rows(&rows[i]));
        }
    });
}
