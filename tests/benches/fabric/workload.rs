//! Runs SQL over generated files, through the planner, split-choose and merge.

use std::fmt::Write;
use std::ops::ControlFlow;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use symbiote::{DeviceStatistics, OperatorStatistics, Query};
use symbiote_abi::Size;

/// The columns of a row but its time, which is its number in milliseconds.
pub type Values = [i64; 3];

pub struct Outcome(pub DeviceStatistics);

/// Runs a query over tables `a` and `b`, each of `rows` rows `(ts, k, x, y)`.
pub fn run(
    size: Size,
    sql: &str,
    rows: i64,
    values: impl Fn(i64, &mut ChaCha8Rng) -> Values,
) -> Outcome {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut script = String::new();
    for (seed, table) in (0..).zip(["a", "b"]) {
        let (mut random, mut csv) = (ChaCha8Rng::seed_from_u64(seed), "ts,k,x,y\n".to_owned());
        for row in 0..rows {
            let [k, x, y] = values(row, &mut random);
            let (minute, second, milli) = (row / 60_000, row / 1000 % 60, row % 1000);
            writeln!(csv, "2024-01-01 00:{minute:02}:{second:02}.{milli:03},{k},{x},{y}").unwrap();
        }
        let path = folder.path().join(table);
        std::fs::write(&path, csv).expect("the folder takes a file");
        script += &format!(
            "CREATE TABLE {table} (ts TIMESTAMP, k INT, x INT, y INT, WATERMARK FOR ts AS ts)
             WITH ('connector' = 'file', 'format' = 'csv', 'path' = '{}');",
            path.display()
        );
    }
    let device = symbiote_tests::device(size).shared_by(1);
    let query = Query::new(&(script + sql)).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(query.explain(&device).matches("split-choose").count(), 1, "one pass: {sql}");
    let statistics = query.on(&device).for_each(|_| ControlFlow::Continue(())).expect("it runs");
    assert!(statistics.rows_out > 0, "no result: {sql}");
    Outcome(statistics.device.expect("it ran on the device"))
}

impl Outcome {
    pub fn operator(&self, kind: &str) -> &OperatorStatistics {
        self.0.operators.iter().find(|it| it.kind == kind).expect("it is offloaded")
    }

    /// A count, over every cycle of the query: loading it, its rows and its last results.
    pub fn a_cycle(&self, count: u64) -> f64 {
        count as f64 / self.0.cycles as f64
    }

    /// That of the operator which spilled most.
    pub fn spilled_percent(&self) -> f64 {
        let percent = |it: &OperatorStatistics| 100.0 * it.rows_spilled as f64 / it.rows_in as f64;
        self.0.operators.iter().map(percent).fold(0.0, f64::max)
    }
}
