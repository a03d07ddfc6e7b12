//! The union.

use symbiote_abi::*;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Script, echo};

use crate::values;

#[test]
fn rows_of_both_sides_leave_in_order_as_one_side() {
    Rig::each(|rig| {
        let mut program = Program { junction: Junction::Union, ..echo() };
        program.front.sides[1].routes.rotate_left(WIDE_SLOTS);
        let mut rows = values::rows(&mut rig.random, 300);
        rows.iter_mut().step_by(3).for_each(|row| row.tag.side = true);
        let mut script = Script::starting(&program);
        values::send(&mut rig.random, &mut script, &rows);

        let before = rig.counters().junction;
        let outputs = rig.run(&mut script);
        assert_eq!(rig.counters().junction.rows_out - before.rows_out, 300);
        assert_eq!(outputs.len(), 300);
        for (output, row) in outputs.iter().zip(rows) {
            let first_slot = usize::from(row.tag.side) * WIDE_SLOTS;
            assert_eq!(output.wide_slots(), row.slots[first_slot..][..WIDE_SLOTS]);
            assert!(!output.record.side);
        }
    });
}
