//! Enough rows that helpers take partitions, chunks and printing.

use std::ops::ControlFlow;

use symbiote::{Device, Format, Query};

use crate::{Stream, count_by_key, pair_by_key};

const HOPPING: &str = "SELECT window_end, k, MAX(v)
    FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '5' SECOND)
    GROUP BY window_start, window_end, k";

fn near(kind: &str) -> String {
    format!(
        "SELECT a.v, b.v FROM t a {kind} JOIN t b
         ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND
         AND b.k BETWEEN a.k + 998 AND a.k + 1003"
    )
}

fn lines(query: &Query, threads: usize) -> Vec<String> {
    let mut csv = Vec::new();
    query.on(&Device::cpu()).threads(threads).write(Format::Csv, &mut csv).unwrap();
    String::from_utf8(csv).unwrap().lines().skip(1).map(String::from).collect()
}

#[test]
fn any_number_of_threads_gives_the_same_rows_in_an_order_that_repeats() {
    let stream = Stream::new(40_000, 3000);
    let pairs_then_counts = format!(
        "CREATE VIEW pairs AS {}; {}",
        pair_by_key(7.0),
        count_by_key(9).replace("TABLE t", "TABLE pairs").replace("(v)", "(gap)")
    );
    let mut joins = Vec::from(["", "LEFT", "RIGHT", "FULL"].map(near));
    // With no band, there are no stripes.
    joins.push(near("RIGHT").replace("'1'", "'0.003'").replace("BETWEEN a.k + 998 AND", "<"));
    for sql in
        [count_by_key(4), HOPPING.into(), pair_by_key(4.0), pairs_then_counts].iter().chain(&joins)
    {
        let query = stream.query(sql);
        let mut expected = lines(&query, 1);
        expected.sort_unstable();
        assert!(expected.len() > 10_000, "{sql}");
        for threads in [2, 5] {
            let mut got = lines(&query, threads);
            assert!(got == lines(&query, threads), "the order changes: {sql}");
            assert!(sql != HOPPING || got.is_sorted_by_key(|line| line[..20].to_owned()));
            got.sort_unstable();
            assert!(got == expected, "{threads} threads: {sql}");
        }
    }
}

#[test]
fn a_reader_that_stops_frees_helpers_that_wait_on_it() {
    let stream = Stream::new(20_000, 3);
    let query = stream.query(&pair_by_key(9.0));
    let statistics = query.on(&Device::cpu()).threads(3).for_each(|_| ControlFlow::Break(()));
    assert_eq!(statistics.unwrap().rows_out, 0);
}

#[test]
fn an_error_in_any_partition_stops_the_query() {
    let stream = Stream::new(20_000, 8);
    for key in 0..8 {
        let query = stream.query(&format!(
            "{} AND 1 / (a.v + b.v - 2 * (15000 + {key})) < 9",
            pair_by_key(0.001)
        ));
        let error = query.on(&Device::cpu()).threads(4).collect().unwrap_err();
        assert!(error.to_string().contains("division by zero"), "{error}");
    }
}

#[test]
fn the_windows_that_closed_before_an_error_are_given_on_any_number_of_threads() {
    let stream = Stream::new(9000, 10);
    let query = stream.query(&count_by_key(1).replace("SUM(v)", "SUM(1 / (v - 8500))"));
    for threads in [1, 2] {
        let error =
            query.on(&Device::cpu()).batch_rows(1000).threads(threads).collect().unwrap_err();
        // Whether the eighth has closed depends on where the failing batch starts.
        assert!([70, 80].contains(&error.statistics().unwrap().rows_out));
    }
}
