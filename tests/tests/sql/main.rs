//! SQL with known answers, run on the CPU and on every fabric.

mod equivalents;
mod files;
mod manual;
mod propagation;
mod resuming;

use symbiote::{Device, Format, Query};
use symbiote_tests::device;
use symbiote_tests::relay::Relay;
use symbiote_tests::rig::SIZES;

/// About as many rows as a query reads.
const ROWS: usize = 6;

fn devices() -> Vec<Device> {
    let fabrics = SIZES.iter().map(|&size| device(size).shared_by(1));
    fabrics.chain([Device::cpu()]).collect()
}

/// Runs a query on each device, at several batch sizes and numbers of threads, and then in legs on
/// all of them. It shows `check` each result as CSV.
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
}

fn run_in_legs(query: &Query, relay: Relay) -> symbiote::Result<String> {
    let mut csv = String::new();
    let ran = relay.run(query, ROWS, |run| {
        let mut leg = Vec::new();
        let ran = run.write(Format::Csv, &mut leg);
        let leg = String::from_utf8(leg).unwrap();
        let header = csv.split_inclusive('\n').next().unwrap_or("");
        csv += leg.strip_prefix(header).unwrap_or(&leg);
        ran
    });
    ran.map(|_| csv)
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
