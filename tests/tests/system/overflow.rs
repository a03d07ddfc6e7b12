//! Past the fabric's capacity, results stay exact and the host's share grows by degrees.

use symbiote_abi::Size;
use symbiote_tests::device;

use crate::{Stream, count_by_key, operator, pair_by_key, run_exactly};

#[test]
fn only_the_groups_past_the_table_spill() {
    let device = device(Size::Small).shared_by(1);
    for (groups, spilled) in [(1000, 0..100), (2500, 900..1300), (5000, 5900..6100)] {
        let stream = Stream::new(2 * groups, groups);
        let used = run_exactly(&stream.query(&count_by_key(60)), &device);
        let found = operator(&used, "aggregate").rows_spilled;
        assert!(spilled.contains(&found), "{found} rows of {groups} groups");
    }
}

#[test]
fn a_join_past_its_memory_keeps_that_memory_full() {
    // A sixteenth of the device holds 512 rows.
    let (stream, device) = (Stream::new(6000, 1000), device(Size::Small).shared_by(16));
    let unstored = [0.05, 0.5, 1.0, 2.0].map(|seconds| {
        run_exactly(&stream.query(&pair_by_key(seconds)), &device).overflows.unstored_rows
    });
    assert_eq!(unstored[0], 0);
    assert!(unstored.is_sorted_by(|a, b| a < b) && unstored[3] < 11_000, "{unstored:?}");
}

#[test]
fn a_burst_of_matches_comes_out_whole() {
    let (stream, device) = (Stream::new(300, 1), device(Size::Small));
    let used = run_exactly(&stream.query(&pair_by_key(1.0)), &device);
    let join = operator(&used, "join");
    assert_eq!((join.rows_out, join.rows_spilled), (300 * 301 / 2, 0));
}
