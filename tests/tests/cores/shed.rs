//! Load shedding in the first filter/map.

use rand::Rng;
use symbiote_abi::*;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Row, Script, echo};

use crate::values;

const CERTAIN: u32 = 1 << 16;

fn program(cuts: [SideCut; 2], rows_come_twice: bool) -> Program {
    Program { shed: ShedProgram { cuts, rows_come_twice }, value_words: 0, ..echo() }
}

/// The ids of the rows that give a record, and how many of each side the fabric says that it shed.
fn run(rig: &mut Rig, program: &Program, rows: &[Row]) -> (Vec<usize>, [usize; 2]) {
    let mut script = Script::starting(program);
    values::send(&mut rig.random, &mut script, rows);
    let before = rig.counters();
    let ids = rig.run(&mut script).iter().map(|output| output.record.row.into()).collect();
    let after = rig.counters();
    let shed = [0, 1].map(|side| (after.shed[side] - before.shed[side]) as usize);
    let taken = (after.front.rows_in - before.front.rows_in) as usize;
    assert_eq!(taken + shed[0] + shed[1], rows.len());
    (ids, shed)
}

fn of_alternate_sides(count: usize) -> Vec<Row> {
    (0..count).map(|id| Row { tag: Tag { pane: 0, side: id % 2 == 1 }, ..Row::default() }).collect()
}

#[test]
fn each_side_loses_the_rows_within_its_own_cut() {
    Rig::each(|rig| {
        for bits in [2, 3, 3, 64, 64, 64] {
            let random = &mut rig.random;
            let cuts = [true, random.random_ratio(3, 4)].map(|reads_slot| {
                let [a, b] = [(); 2].map(|()| values::value(random, bits));
                let chance = CERTAIN * u32::from(random.random::<bool>());
                SideCut { reads_slot, low: a.min(b), high: a.max(b), chance }
            });
            let mut rows = vec![Row::default(); 200];
            for row in &mut rows {
                let value = values::value(random, bits);
                (row.slots[0], row.tag.side) = (values::or_null(random, value), random.random());
            }
            let is_shed = |row: &&Row| {
                let SideCut { reads_slot, low, high, chance } = cuts[usize::from(row.tag.side)];
                let value = if reads_slot { row.slots[0].unwrap_or(i64::MIN) } else { 0 };
                (low..high).contains(&value) || value == high && chance > 0
            };
            let kept = (0..rows.len()).filter(|&id| !is_shed(&&rows[id])).collect();
            let of = |side| rows.iter().filter(is_shed).filter(|it| it.tag.side == side).count();
            let shed = [false, true].map(of);
            assert_eq!(run(rig, &program(cuts, false), &rows), (kept, shed), "{cuts:?}");
        }
    });
}

#[test]
fn the_dice_are_fair_and_one_throw_says_nothing_of_the_next() {
    let (mut rig, rows) = (Rig::new(Size::Tiny), of_alternate_sides(16_000));
    let cuts =
        [CERTAIN / 4, CERTAIN / 10 * 9].map(|chance| SideCut { chance, ..SideCut::default() });
    let (kept, [left, right]) = run(&mut rig, &program(cuts, false), &rows);
    let both_kept = kept.windows(2).filter(|ids| ids[0] % 2 == 0 && ids[1] == ids[0] + 1).count();
    // Each margin is four standard deviations.
    assert!(left.abs_diff(2000) < 155 && right.abs_diff(7200) < 108, "{left} and {right}");
    assert!(both_kept.abs_diff(600) < 95, "{both_kept}");
}

#[test]
fn a_row_that_comes_twice_is_shed_twice_or_not_at_all() {
    Rig::each(|rig| {
        let cut = SideCut { chance: CERTAIN / 2, ..SideCut::default() };
        let (kept, [left, right]) = run(rig, &program([cut; 2], true), &of_alternate_sides(400));
        assert!(kept.chunks(2).all(|ids| ids[0] % 2 == 0 && ids[1] == ids[0] + 1), "{kept:?}");
        assert!(left == right && (70..130).contains(&left), "{left} and {right}");
    });
}

#[test]
fn a_shed_row_is_not_ejected_and_a_rejected_one_is_not_counted_as_shed() {
    Rig::each(|rig| {
        let cut = SideCut { reads_slot: true, low: i64::MAX, high: i64::MAX, chance: CERTAIN };
        let mut program = program([cut; 2], false);
        program.front.cells[0] = Cell { c_is_constant: true, c_constant: 2, ..Cell::default() };
        (program.front.sides[0].tested_cells, program.front.sides[0].passes) = (1, [0; 2]);
        let mut rows = [Row::default(); 3];
        for (row, value) in rows.iter_mut().zip([i64::MAX, i64::MAX - 1, 0]) {
            row.slots[0] = Some(value);
        }
        assert_eq!(run(rig, &program, &rows), (vec![1], [1, 0]));
    });
}
