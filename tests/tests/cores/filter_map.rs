//! Random programs against the meaning that the ABI gives them.

use rand::Rng;
use rand::seq::IndexedRandom;
use symbiote_abi::*;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Row, Script, echo};

use crate::values::{self, value};

#[derive(Debug, PartialEq)]
pub enum Fate {
    Dropped,
    Ejected,
    Passed([Option<i64>; WIDE_SLOTS]),
}

/// Tests read only the even cells, so that an overflow in an odd one ejects only a row that passes.
pub fn program(random: &mut impl Rng, cells: u8, tests: u8) -> FilterMapProgram {
    let operands = |cells: u8, step: usize| -> Vec<u8> {
        (0..FIRST_CELL).chain((FIRST_CELL..FIRST_CELL + cells).step_by(step)).collect()
    };
    let mut program = FilterMapProgram::default();
    for (number, cell) in (0..cells).zip(&mut program.cells) {
        let operands = operands(number / 2 * 2, 2 - usize::from(number % 2));
        let [a, b, c] = [(); 3].map(|()| *operands.choose(random).unwrap());
        let signs = random.random_range(0..3);
        *cell = Cell {
            a,
            b,
            c,
            multiplies: random.random(),
            b_is_constant: random.random(),
            c_is_constant: random.random(),
            negates_product: signs == 1,
            negates_c: signs == 2,
            b_constant: value(random, 32) as i32,
            c_constant: value(random, 64),
        };
    }
    for test in &mut program.tests[..tests.into()] {
        let (low, high) = (value(random, 64), value(random, 64));
        let operand = *operands(cells, 2).choose(random).unwrap();
        let (outside, if_null) = random.random();
        *test = Test { operand, outside, if_null, low: low.min(high), high: low.max(high) };
    }
    let every_cell = (1 << cells) - 1;
    for side in &mut program.sides {
        side.passes = random.random();
        side.routes = side.routes.map(|_| *operands(cells, 1).choose(random).unwrap());
        (side.tested_cells, side.routed_cells) = (every_cell & 0b0101, every_cell);
    }
    program
}

pub fn fate(program: &FilterMapProgram, cells: u8, tests: u8, row: &Row) -> Fate {
    let (mut operands, mut overflows) = (row.slots.to_vec(), 0);
    for (number, cell) in program.cells[..cells.into()].iter().enumerate() {
        let result = compute(cell, &operands);
        overflows |= u8::from(result == Some(None)) << number;
        operands.push(result.map(Option::unwrap_or_default));
    }
    let holds = |(number, test): (usize, &Test)| {
        let seen = |value: i64| if number < WIDE_TESTS { value } else { (value as i32).into() };
        let judge =
            |value| (seen(test.low)..=seen(test.high)).contains(&seen(value)) != test.outside;
        usize::from(operands[usize::from(test.operand)].map_or(test.if_null, judge)) << number
    };
    let results: usize = program.tests[..tests.into()].iter().enumerate().map(holds).sum();
    let side = &program.sides[usize::from(row.tag.side)];
    let passes = side.passes[results / 128] >> (results % 128) & 1 == 1;
    if overflows & side.tested_cells != 0 || (passes && overflows & side.routed_cells != 0) {
        Fate::Ejected
    } else if passes {
        Fate::Passed(std::array::from_fn(|slot| operands[usize::from(side.routes[slot])]))
    } else {
        Fate::Dropped
    }
}

/// `None` for NULL, and `Some(None)` for an overflow.
fn compute(cell: &Cell, operands: &[Option<i64>]) -> Option<Option<i64>> {
    let pick = |number: u8| operands[usize::from(number)].map(i128::from);
    let a = pick(cell.a)?;
    let c = if cell.c_is_constant { cell.c_constant.into() } else { pick(cell.c)? };
    let b = match (cell.multiplies, cell.b_is_constant) {
        (false, _) => 1,
        (true, true) => cell.b_constant.into(),
        (true, false) => pick(cell.b)?,
    };
    if cell.multiplies && (i32::try_from(a).is_err() || i32::try_from(b).is_err()) {
        return Some(None);
    }
    let signed = |value: i128, negates: bool| if negates { -value } else { value };
    Some((signed(a * b, cell.negates_product) + signed(c, cell.negates_c)).try_into().ok())
}

#[test]
fn random_programs_drop_eject_and_compute_as_specified() {
    let mut seen = [0; 3];
    Rig::each(|rig| {
        let Capacities { front_cells: cells, front_tests: tests, .. } = rig.size.capacities();
        for _ in 0..12 {
            let front = program(&mut rig.random, cells, tests);
            let rows = values::rows(&mut rig.random, 120);
            let mut script = Script::starting(&Program { front, ..echo() });
            values::send(&mut rig.random, &mut script, &rows);
            let mut outputs = rig.run(&mut script).into_iter().peekable();
            for (id, row) in (0..).zip(&rows) {
                let (found, count) = match outputs.next_if(|output| output.record.row == id) {
                    None => (Fate::Dropped, &mut seen[0]),
                    Some(output) if output.record.kind == Kind::Row => {
                        (Fate::Passed(output.wide_slots()), &mut seen[1])
                    }
                    Some(_) => (Fate::Ejected, &mut seen[2]),
                };
                assert_eq!(found, fate(&front, cells, tests, row), "{row:?} in {front:?}");
                *count += 1;
            }
            assert_eq!(outputs.next(), None);
        }
    });
    assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
}
