//! Shedding, counted at the fabric's ports. It uses no query, whose cuts would follow the clock.

use symbiote_abi::*;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Row, Script, echo};

use crate::Figure;
use crate::Target::{AtLeast, AtMost};

const BATCHES: u32 = 32;
const ROWS_A_BATCH: u32 = 1000;

pub fn measure(size: Size, report: &mut dyn FnMut(Figure)) {
    let (steady, changing) = (cycles(size, false), cycles(size, true));
    let rate = f64::from(BATCHES * ROWS_A_BATCH) / steady;
    let a_cut = (changing - steady) / f64::from(BATCHES - 1);
    for (what, value, unit, target) in [
        ("Shedding half the rows", rate, "rows a cycle", AtLeast(0.99)),
        ("A new cut between two batches", a_cut, "cycles", AtMost(128.0)),
    ] {
        report(Figure { what: what.into(), value, unit, target, spilled_percent: 0.0 });
    }
}

fn cycles(size: Size, changes_cut: bool) -> f64 {
    let (mut rig, mut script) = (Rig::new(size), Script::default());
    let mut program = Program { value_words: 0, ..echo() };
    let rows = [Row { slots: [Some(1); SLOTS], ..Row::default() }; ROWS_A_BATCH as usize];
    for batch in 0..BATCHES {
        if batch == 0 || changes_cut {
            program.shed.cuts[0].chance = (1 << 15) + batch;
            script.load(&program);
        }
        rows.chunks(256).for_each(|frame| _ = script.rows(frame));
    }
    let passed = rig.run(&mut script).len() as u32;
    assert!(passed.abs_diff(BATCHES * ROWS_A_BATCH / 2) < ROWS_A_BATCH / 2, "{passed} rows passed");
    rig.simulator.stopwatch().cycles() as f64
}
