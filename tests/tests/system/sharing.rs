//! Several queries on one device.

use std::ops::ControlFlow;
use std::sync::Barrier;

use symbiote::{Device, Query, Results};
use symbiote_abi::Size;
use symbiote_tests::device;

use crate::{Stream, assert_exact, count_by_key, operator, pair_by_key, run_exactly};

/// A join that feeds an aggregate, so that it needs both memories.
fn joined_and_counted(stream: &Stream, seconds: f64) -> Query {
    stream.query(&format!(
        "CREATE VIEW pairs AS {};
         SELECT k, SUM(gap) FROM TUMBLE(TABLE pairs, DESCRIPTOR(ts), INTERVAL '1' SECOND)
         GROUP BY window_start, window_end, k",
        pair_by_key(seconds)
    ))
}

/// Runs a query, and calls `meanwhile` at its first result, when it has rows inside the device.
fn run_with(query: &Query, device: &Device, meanwhile: impl FnOnce()) -> Results {
    let mut results = query.on(&Device::cpu()).collect().unwrap();
    let mut meanwhile = Some(meanwhile);
    results.rows.clear();
    let statistics = query.on(device).batch_rows(300).for_each(|row| {
        meanwhile.take().into_iter().for_each(|call| call());
        results.rows.push(row.to_vec());
        ControlFlow::Continue(())
    });
    results.statistics = statistics.unwrap();
    results
}

#[test]
fn four_queries_run_at_once_and_a_fifth_takes_the_cpu() {
    let (stream, device) = (Stream::new(5000, 50), device(Size::Small));
    let (all_running, fifth_is_done) = (Barrier::new(5), Barrier::new(5));
    std::thread::scope(|scope| {
        for seconds in [0.05, 0.1, 0.15, 0.2] {
            let query = joined_and_counted(&stream, seconds);
            let (device, barriers) = (&device, [&all_running, &fifth_is_done]);
            scope.spawn(move || {
                let results = run_with(&query, device, || _ = barriers.map(Barrier::wait));
                let used = assert_exact(&query, results);
                assert_eq!(operator(&used, "join").rows_in, 10_000);
                assert_eq!(operator(&used, "join").rows_spilled, 0);
                assert_eq!(operator(&used, "aggregate").rows_in, operator(&used, "join").rows_out);
            });
        }
        let fifth = stream.query(&count_by_key(1));
        all_running.wait();
        let (plan, results) = (fifth.explain(&device), fifth.on(&device).collect());
        fifth_is_done.wait();
        assert!(plan.contains("on the host: other aggregates hold the table"), "{plan}");
        assert_eq!(assert_exact(&fifth, results.unwrap()).operators, []);
    });
    let used = run_exactly(&stream.query(&count_by_key(1)), &device);
    assert_eq!(operator(&used, "aggregate").rows_in, 5000, "their memory is free again");
}

#[test]
fn queries_come_and_go_without_disturbing_one_that_runs() {
    let (stream, device) = (Stream::new(5000, 50), device(Size::Small));
    let query = joined_and_counted(&stream, 0.2);
    let alone = run_with(&query, &device, || ()).statistics.device.unwrap();

    let results = run_with(&query, &device, || {
        // This one leaves with its rows in flight, and the next is given its memory.
        let quitter = stream.query(&pair_by_key(0.1));
        quitter.on(&device).for_each(|_| ControlFlow::Break(())).unwrap();
        run_exactly(&joined_and_counted(&stream, 0.05), &device);
        run_exactly(&stream.query("SELECT v FROM BSORT(TABLE t, DESCRIPTOR(k), 9)"), &device);
    });
    let shared = assert_exact(&query, results);
    let work = |used: &symbiote::DeviceStatistics| -> Vec<_> {
        used.operators.iter().map(|it| (it.rows_in, it.rows_out, it.rows_spilled)).collect()
    };
    assert_eq!(work(&shared), work(&alone));
}

#[test]
fn a_second_sort_runs_on_the_host() {
    let (stream, device) = (Stream::new(5000, 50), device(Size::Small));
    let query = stream.query("SELECT v FROM BSORT(TABLE t, DESCRIPTOR(k), 9)");
    let results = run_with(&query, &device, || {
        assert_eq!(run_exactly(&query, &device).operators, []);
    });
    assert_eq!(operator(&assert_exact(&query, results), "bsort").rows_out, 5000);
}
