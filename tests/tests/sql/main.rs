//! SQL with known answers, run on the CPU and on every fabric.

mod equivalents;
mod files;
mod manual;
mod propagation;
mod resuming;

use symbiote::{Device, Format, Query, Run, Statistics};
use symbiote_tests::device;
use symbiote_tests::relay::Relay;
use symbiote_tests::rig::SIZES;
use symbiote_tests::workers::Workers;

/// About as many rows as a query reads.
const ROWS: usize = 6;

fn devices() -> Vec<Device> {
    let fabrics = SIZES.iter().map(|&size| device(size).shared_by(1));
    fabrics.chain([Device::cpu()]).collect()
}

/// Runs a query on each device, at several batch sizes and numbers of threads, and then in legs on
/// all of them, alone and as a cluster. It shows `check` each result as CSV.
fn run_everywhere(query: &Query, devices: &[Device], check: impl Fn(symbiote::Result<String>)) {
    for device in devices {
        for (batch_rows, threads) in [(1, 1), (3, 2), (4096, 1)] {
            let mut csv = Vec::new();
            let run = query.on(device).batch_rows(batch_rows).threads(threads);
            let ran = run.write(Format::Csv, &mut csv);
            check(ran.map(|_| String::from_utf8(csv).unwrap()));
        }
    }
    (0..3).for_each(|seed| check(run_in_legs(query, Relay { devices, seed })));
    if let Err(refusal) = query.explain_cluster(&Device::cpu(), 2) {
        return assert!(query.sql().contains("SET '"), "{refusal}");
    }
    for (seed, stops) in [(0, 0), (1, 2), (2, 3)] {
        let (workers, mut csv) = (Workers { devices, seed, stops }, String::new());
        check(workers.run(query, ROWS, |run| add_leg(&mut csv, run)).map(|_| csv));
    }
}

fn run_in_legs(query: &Query, relay: Relay) -> symbiote::Result<String> {
    let mut csv = String::new();
    relay.run(query, ROWS, |run| add_leg(&mut csv, run)).map(|_| csv)
}

/// Adds a run's results to those of the runs before it.
fn add_leg(csv: &mut String, run: Run) -> symbiote::Result<Statistics> {
    let mut leg = Vec::new();
    let ran = run.write(Format::Csv, &mut leg);
    let leg = String::from_utf8(leg).unwrap();
    let header = csv.split_inclusive('\n').next().unwrap_or("");
    let rows = leg.strip_prefix(header).unwrap_or(&leg);
    csv.push_str(rows);
    ran
}

fn assert_same_rows(csv: &str, expected: &str, in_order: bool) {
    let [rows, expected] = [csv, expected].map(|csv| {
        let mut lines: Vec<_> = csv.trim_end().lines().collect();
        if !in_order {
            lines[1..].sort_unstable();
        }
        lines
    });
    assert_eq!(rows, expected);
}
