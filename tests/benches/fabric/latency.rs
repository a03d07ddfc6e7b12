//! Latencies, counted at the fabric's ports from the first word in to the last word out.

use symbiote_abi::*;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Row, Script, echo};

use crate::Figure;
use crate::Target::AtMost;

pub fn measure(size: Size, report: &mut dyn FnMut(Figure)) {
    let mut rig = Rig::new(size);
    let mut time = |script: &mut Script, results: usize| {
        let before = rig.simulator.stopwatch().cycles();
        assert_eq!(rig.run(script).len(), results);
        (rig.simulator.stopwatch().cycles() - before) as f64
    };
    let mut report = |what: &str, value, most| {
        report(Figure {
            what: what.into(),
            value,
            unit: "cycles",
            target: AtMost(most),
            spilled_percent: 0.0,
        });
    };

    let Capacities { pages, buckets, sets, .. } = size.capacities();
    let mut largest = Program { junction: Junction::Join, ..echo() };
    (largest.join.pages.count, largest.join.buckets.count) = (pages, buckets);
    (largest.aggregate.enabled, largest.aggregate.sets.count) = (true, sets);
    let loading = time(&mut Script::starting(&largest), 0);

    let mut filter = Program { value_words: 0, ..echo() };
    filter.front.tests[0] = Test { low: 50, high: i64::MAX, ..Test::default() };
    // Every odd entry of the truth table: test 0 alone decides.
    filter.front.sides[0].passes = [u128::MAX / 3 * 2; 2];
    time(&mut Script::starting(&filter), 0);
    let row = Row { slots: [Some(70); SLOTS], ..Row::default() };
    let one_row = time(Script::default().rows(&[row]), 1);

    report("One row of eight columns through a filter, and its `Sync`", one_row, 64.0);
    report("Loading a query that clears all memory", loading, 2000.0);
}
