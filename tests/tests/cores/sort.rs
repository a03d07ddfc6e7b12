//! The bounded sort.

use std::collections::{BTreeSet, HashMap};

use rand::Rng;
use symbiote_abi::*;
use symbiote_tests::rig::{Output, Rig};
use symbiote_tests::script::{Row, Script, echo};

use crate::values;

pub fn program(slack: u8) -> Program {
    Program { junction: Junction::Sort, slack, ..echo() }
}

/// The ids of the rows, in the order in which they should leave.
fn expected(rows: &[Row], slack: u8) -> Vec<u16> {
    let (mut held, mut released) = (BTreeSet::new(), Vec::new());
    for (id, row) in (0..).zip(rows) {
        held.insert((row.slots[0], id));
        if held.len() > slack.into() {
            released.extend(held.pop_first());
        }
    }
    released.into_iter().chain(held).map(|(_, id)| id).collect()
}

fn released(outputs: &[Output]) -> Vec<u16> {
    let (mut slots, mut released) = (HashMap::new(), Vec::new());
    for Output { record, .. } in outputs.iter().filter(|output| output.record.kind != Kind::Row) {
        if record.kind != Kind::Released {
            assert_eq!(slots.insert(record.address % 256, record.row), None, "a slot is in use");
        }
        if record.kind != Kind::Stored {
            released.push(slots.remove(&(record.address / 256)).expect("the slot holds a row"));
        }
    }
    released
}

#[test]
fn each_arrival_releases_the_least_and_equals_keep_their_order() {
    Rig::each(|rig| {
        let most = rig.size.capacities().sort_rows;
        for (slack, count, bits) in
            [(0, 20, 64), (1, 99, 2), (3, 2, 64), (most, 300, 2), (most, 300, 64)]
        {
            let mut rows = vec![Row::default(); count];
            for row in &mut rows {
                let key = values::value(&mut rig.random, bits);
                row.slots[0] = values::or_null(&mut rig.random, key);
            }
            let mut script = Script::starting(&program(slack));
            values::send(&mut rig.random, &mut script, &rows);
            let outputs = rig.run(script.command(Opcode::Drain, &[]));
            assert_eq!(released(&outputs), expected(&rows, slack), "slack {slack}");
        }
    });
}

#[test]
fn held_rows_outlast_another_program() {
    Rig::each(|rig| {
        let mut rows = vec![Row::default(); 40];
        rows.iter_mut().for_each(|row| row.slots[0] = Some(rig.random.random_range(0..50)));
        let mut script = Script::starting(&program(3));
        script.rows(&rows[..20]).load(&echo()).command(Opcode::Clear, &[]);
        script.load(&program(3)).rows(&rows[20..]).command(Opcode::Drain, &[]);
        assert_eq!(released(&rig.run(&mut script)), expected(&rows, 3));
    });
}
