//! Where the rows that a join or a sort held at a checkpoint go when it resumes on a fabric.

use std::fmt::Write;
use std::ops::ControlFlow;

use symbiote::{Device, ErrorKind, OperatorStatistics, Query, Value};
use symbiote_abi::Size;
use symbiote_tests::device;

const ROWS: u64 = 200;

/// Runs about half of a query on the CPU, and the rest on a fabric. It gives what one core did
/// there, and how many rows were left of `cars` and of `heavy`.
fn resumed(select: &str, kind: &str) -> (OperatorStatistics, [u64; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let (path, state) = (folder.path().join("cars.csv"), folder.path().join("state"));
    let mut csv = String::from("seen,lane,speed,axles\n");
    for row in 0..ROWS {
        let (seen, speed) = (format!("00:{:02}:{:02}", row / 60, row % 60), row * 7 % 50);
        writeln!(csv, "2024-01-01 {seen},{},{speed},{}", row % 3, 1 + row % 5).unwrap();
    }
    std::fs::write(&path, csv).unwrap();
    let query = Query::new(&format!(
        "CREATE TABLE cars (seen TIMESTAMP, lane INT, speed SMALLINT, axles INT,
           WATERMARK FOR seen AS seen) WITH ('path' = '{}');
         CREATE VIEW heavy AS SELECT seen, lane, speed FROM cars WHERE axles > 1;
         CREATE VIEW doubled AS SELECT seen, lane, 2 * speed AS speed FROM cars;
         {select};",
        path.display()
    ));
    let (query, cpu, mut rows) = (query.unwrap(), Device::cpu(), Vec::new());
    let mut keep = |row: &[Value]| {
        rows.push(format!("{row:?}"));
        ControlFlow::Continue(())
    };
    let first = query.on(&cpu).state(&state).batch_rows(ROWS as usize / 2);
    let stopped = first.on_progress(|_| ControlFlow::Break(())).for_each(&mut keep);
    let stopped = stopped.unwrap_err();
    assert_eq!(stopped.kind(), ErrorKind::Stopped);
    let read = stopped.statistics().unwrap().sources["cars"].rows;
    let left = [ROWS - read, (read..ROWS).filter(|row| row % 5 > 0).count() as u64];
    let fabric = device(Size::Small).shared_by(1);
    let statistics = query.on(&fabric).state(&state).batch_rows(8).for_each(&mut keep).unwrap();

    let unbroken = query.on(&cpu).collect().unwrap().rows;
    let mut unbroken: Vec<_> = unbroken.iter().map(|row| format!("{row:?}")).collect();
    rows.sort();
    unbroken.sort();
    assert_eq!(rows, unbroken);
    let mut cores = statistics.device.unwrap().operators.into_iter();
    (cores.find(|core| core.kind == kind).unwrap(), left)
}

fn pairs(left: &str, join: &str) -> String {
    format!(
        "SELECT a.seen, a.speed, b.speed AS other FROM {left} a {join} cars b ON a.lane = b.lane
         AND b.seen BETWEEN a.seen + INTERVAL '1' SECOND AND a.seen + INTERVAL '10' SECOND"
    )
}

#[test]
fn a_join_stores_its_rows_in_the_fabric_again() {
    for join in ["JOIN", "FULL JOIN"] {
        let (core, [cars, heavy]) = resumed(&pairs("heavy", join), "join");
        assert!(core.rows_in > cars + heavy, "{core:?}");
        assert_eq!(core.rows_spilled, 0);
    }
}

#[test]
fn a_join_that_feeds_an_aggregate_gives_no_pair_twice() {
    let select = format!(
        "CREATE VIEW pairs AS {};
         SELECT window_start, COUNT(*), SUM(other)
         FROM HOP(TABLE pairs, DESCRIPTOR(seen), INTERVAL '7' SECOND, INTERVAL '28' SECOND)
         GROUP BY window_start, window_end",
        pairs("heavy", "JOIN")
    );
    assert_eq!(resumed(&select, "aggregate").0.rows_spilled, 0);
}

#[test]
fn rows_that_the_fabric_cannot_compute_again_count_as_spilled_until_they_expire() {
    let (core, [cars, _]) = resumed(&pairs("doubled", "JOIN"), "join");
    assert_eq!(core.rows_in, 2 * cars);
    assert!((10..cars).contains(&core.rows_spilled), "{core:?}");
}

#[test]
fn a_sort_stores_its_rows_in_the_fabric_again() {
    let (core, [_, heavy]) =
        resumed("SELECT seen FROM BSORT(TABLE heavy, DESCRIPTOR(lane), 6)", "bsort");
    assert_eq!((core.rows_in, core.rows_spilled), (6 + heavy, 0));
}
