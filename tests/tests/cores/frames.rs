//! Commands in, records out.

use symbiote_abi::*;
use symbiote_tests::rig::{Rig, SIZES};
use symbiote_tests::script::{Row, Script, echo};

use crate::values;

#[test]
fn the_fabric_reports_its_capacities() {
    Rig::each(|rig| {
        let outputs = rig.run(Script::default().command(Opcode::Identify, &[]));
        assert_eq!(Capacities::unpack(&outputs[0].body), Some(rig.size.capacities()));
    });
}

#[test]
fn columns_of_every_shape_become_rows() {
    Rig::each(|rig| {
        for first_slot in [0, WIDE_SLOTS] {
            let mut program = echo();
            for side in &mut program.front.sides {
                side.routes.rotate_left(first_slot);
            }
            let (mut script, mut rows) = (Script::starting(&program), Vec::new());
            for count in [1, 2, 15, 16, 17, 1, 1, 127, 128, 129, 33, 300] {
                let frame = values::rows(&mut rig.random, count);
                script.rows(&frame);
                rows.extend(frame);
            }
            let outputs = rig.run(&mut script);
            assert_eq!(outputs.len(), rows.len());
            for (id, (output, row)) in (0..).zip(outputs.iter().zip(rows)) {
                let record = output.record;
                assert_eq!((record.kind, record.row), (Kind::Row, id));
                assert_eq!(Tag { side: record.side, pane: record.pane }, row.tag, "row {id}");
                assert_eq!(output.wide_slots(), row.slots[first_slot..][..WIDE_SLOTS], "row {id}");
            }
        }
    });
}

#[test]
fn a_row_with_no_value_words_still_carries_slot_three() {
    Rig::each(|rig| {
        let row = Row { slots: [Some(-7); SLOTS], ..Row::default() };
        let outputs = rig.run(Script::starting(&Program { value_words: 0, ..echo() }).rows(&[row]));
        assert_eq!((outputs[0].record.extra as i64, outputs[0].body.len()), (-7, 0));
    });
}

#[test]
fn counters_agree_with_a_count_from_outside() {
    for &size in SIZES {
        let mut rig = Rig::new(size);
        let mut script = Script::starting(&echo());
        script.rows(&values::rows(&mut rig.random, 200)).sync();
        let outputs = rig.try_run(&script).unwrap();
        let counters = Counters::unpack(&outputs[200].body).unwrap();
        let words_out: usize = outputs.iter().map(|output| 1 + output.body.len()).sum();
        assert_eq!(counters.words_in as usize, script.words.len());
        assert_eq!(counters.words_out as usize, words_out);
        assert_eq!((counters.front.rows_in, counters.front.rows_out), (200, 200));
        // The reply itself takes a few cycles after its count is read.
        let uncounted = rig.simulator.stopwatch().cycles() - u64::from(counters.cycles);
        assert!(uncounted <= 8, "{uncounted} cycles are missing");
    }
}
