//! Whole queries: sharing a device, going past its capacity, its failures, its cost, threads,
//! clusters, load shedding and changes only. And how the crates stand to each other.

mod changes;
mod cluster;
mod cost;
mod failures;
mod flow;
mod fragments;
mod layers;
mod node;
mod overflow;
mod overload;
mod sharing;
mod shedding;
mod threads;
#[path = "../../../host/engine/tests/realtime/timeline.rs"]
mod timeline;

use std::fmt::Write;

use symbiote::{Device, DeviceStatistics, OperatorStatistics, Query, Results};
use tempfile::TempDir;

/// A table `t` whose row `n` has the time `n` ms, the key `n % keys`, and the value `n`.
struct Stream(TempDir);

impl Stream {
    fn new(rows: u32, keys: u32) -> Self {
        let mut csv = "ts,k,v\n".to_owned();
        for n in 0..rows {
            writeln!(csv, "2024-01-01 00:00:{:02}.{:03},{},{n}", n / 1000, n % 1000, n % keys)
                .unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("t.csv"), csv).unwrap();
        Self(folder)
    }

    fn query(&self, sql: &str) -> Query {
        let path = self.0.path().join("t.csv");
        Query::new(&format!(
            "CREATE TABLE t (ts TIMESTAMP, k INT, v INT, WATERMARK FOR ts AS ts)
             WITH ('connector' = 'file', 'path' = '{}'); {sql}",
            path.display()
        ))
        .unwrap()
    }
}

/// Counts each key in windows of `seconds`.
fn count_by_key(seconds: u32) -> String {
    format!(
        "SELECT k, COUNT(*), SUM(v) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '{seconds}' SECOND)
         GROUP BY window_start, window_end, k"
    )
}

/// Pairs each row with the later ones of its key, up to `seconds` after it.
fn pair_by_key(seconds: f64) -> String {
    format!(
        "SELECT a.ts, a.k, b.v - a.v AS gap FROM t a JOIN t b
         ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '{seconds}' SECOND"
    )
}

/// Checks some results against the CPU's, and gives what the device did.
fn assert_exact(query: &Query, results: Results) -> DeviceStatistics {
    let sorted = |results: &Results| {
        let mut rows: Vec<_> = results.rows.iter().map(|row| format!("{row:?}")).collect();
        rows.sort_unstable();
        rows
    };
    let expected = query.on(&Device::cpu()).collect().unwrap();
    assert!(!expected.rows.is_empty());
    assert!(sorted(&results) == sorted(&expected), "the device's rows differ");
    results.statistics.device.unwrap()
}

fn run_exactly(query: &Query, device: &Device) -> DeviceStatistics {
    assert_exact(query, query.on(device).collect().unwrap())
}

fn operator<'a>(device: &'a DeviceStatistics, kind: &str) -> &'a OperatorStatistics {
    device.operators.iter().find(|it| it.kind == kind).expect("it is offloaded")
}
