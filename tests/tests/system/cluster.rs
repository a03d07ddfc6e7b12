//! Clusters whose workers have very uneven shares of the input.

use std::ops::ControlFlow;

use symbiote::{Device, Value};
use symbiote_abi::Size;
use symbiote_tests::device;
use symbiote_tests::workers::Workers;

use crate::Stream;

const ROWS: u32 = 300;

/// The leader's file has one row, so it has long ended when the others stop.
#[test]
fn the_copied_side_of_a_keyless_join_is_saved_whole() {
    let stream = Stream::new(ROWS, 7);
    let folder = stream.0.path();
    std::fs::write(folder.join("a.csv"), "ts,k,v\n2024-01-01 00:00:00,6,0\n").unwrap();
    std::fs::write(folder.join("limits"), "k\n3\n5\n").unwrap();
    let tables = format!(
        "CREATE TABLE uneven (ts TIMESTAMP, k INT, v INT, WATERMARK FOR ts AS ts)
         WITH ('path' = '{0}/*.csv');
         CREATE TABLE limits (k INT) WITH ('path' = '{0}/limits');",
        folder.display()
    );
    let devices = &[Device::cpu(), device(Size::Small).shared_by(1)];
    for join in ["limits b ON", "t b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '0.004' SECOND AND"] {
        let query =
            stream.query(&format!("{tables} SELECT a.v FROM uneven a JOIN {join} a.k > b.k"));
        let expected = query.on(&Device::cpu()).collect().unwrap().rows.len();
        for seed in 0..6 {
            let mut rows = 0;
            let mut count = |_: &[Value]| {
                rows += 1;
                ControlFlow::Continue(())
            };
            let workers = Workers { devices, seed, stops: 3 };
            workers.run(&query, ROWS as usize, |run| run.for_each(&mut count)).unwrap();
            assert_eq!(rows, expected, "seed {seed} of {join}");
        }
    }
}
