//! Changes only on the fabric, against software: its limits, its sharing and its checkpoints.

use std::fmt::Write;
use std::ops::ControlFlow;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use symbiote::{Device, ErrorKind, OperatorStatistics, Query, Value};
use symbiote_abi::Size;
use symbiote_tests::device;
use tempfile::TempDir;

use crate::operator;

const ROWS: u64 = 1500;
const BY_KEY: &str = "SELECT n, v FROM CHANGES(TABLE t PARTITION BY k, DESCRIPTOR(v), 3)";

/// A table `t` of numbered rows. Every other column is NULL now and then.
struct Readings(TempDir);

impl Readings {
    fn new(keys: i64) -> Self {
        let (mut random, mut csv) = (ChaCha8Rng::seed_from_u64(3), "n,k,name,v,far,x\n".to_owned());
        for n in 0..ROWS {
            let (key, v) = (random.random_range(0..keys), random.random_range(-3..4));
            let far = [i64::MIN, i64::MIN + 1, -1, 0, i64::MAX].choose(&mut random).unwrap();
            let cells = [key.to_string(), format!("s{}", key % 3), v.to_string(), far.to_string()];
            let cells =
                cells.map(|cell| if random.random_ratio(1, 12) { String::new() } else { cell });
            writeln!(csv, "{n},{},{v}.5", cells.join(",")).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("t.csv"), csv).unwrap();
        Self(folder)
    }

    fn query(&self, sql: &str) -> Query {
        let query = Query::new(&format!(
            "CREATE TABLE t (n INT, k INT, name VARCHAR, v INT, far BIGINT, x DOUBLE)
             WITH ('path' = '{}');
             CREATE VIEW some AS SELECT * FROM t WHERE name <> 's1' AND v > -3; {sql}",
            self.0.path().join("t.csv").display()
        ));
        query.unwrap_or_else(|error| panic!("{error}"))
    }
}

fn on_the_cpu(query: &Query) -> Vec<Vec<Value>> {
    let rows = query.on(&Device::cpu()).collect().unwrap().rows;
    assert!((1..ROWS).contains(&(rows.len() as u64)));
    rows
}

/// Checks the rows and their order against the CPU's, and gives what the core did.
fn run_in_order(query: &Query, device: &Device) -> OperatorStatistics {
    let results = query.on(device).batch_rows(200).collect().unwrap();
    assert!(results.rows == on_the_cpu(query), "the rows differ:\n{}", query.explain(device));
    operator(&results.statistics.device.unwrap(), "changes").clone()
}

#[test]
fn the_core_passes_what_software_does_whatever_the_key() {
    let (readings, device) = (Readings::new(5), device(Size::Small));
    for arguments in [
        "t, DESCRIPTOR(v)",
        "t, DESCRIPTOR(v), 4",
        "t PARTITION BY k, DESCRIPTOR(v), 2",
        "t PARTITION BY name, DESCRIPTOR(k)",
        "t PARTITION BY (x, name), DESCRIPTOR(k), 3",
        "t PARTITION BY k, DESCRIPTOR(k)",
        "t PARTITION BY k, DESCRIPTOR(far), 9223372036854775807",
        "t PARTITION BY k, DESCRIPTOR(far), 18446744073709551615",
        "t PARTITION BY k, DESCRIPTOR(far), 18446744073709551617",
    ] {
        let query = readings.query(&format!("SELECT * FROM CHANGES(TABLE {arguments})"));
        let core = run_in_order(&query, &device);
        let passed = on_the_cpu(&query).len() as u64;
        assert_eq!((core.rows_in, core.rows_out, core.rows_spilled), (ROWS, passed, 0));
    }
}

#[test]
fn a_filter_shares_the_pass_and_its_rejects_change_nothing() {
    let (readings, device) = (Readings::new(5), device(Size::Small));
    let query = readings.query(&BY_KEY.replace("TABLE t", "TABLE some"));
    let plan = query.explain(&device);
    assert!(plan.matches("split-choose").count() == 1 && plan.contains("for 512 keys"), "{plan}");
    assert!(run_in_order(&query, &device).rows_in < ROWS * 2 / 3);
}

#[test]
fn only_the_keys_past_the_table_spill() {
    // The table holds 8 keys, and NULL is one too.
    let device = device(Size::Tiny).shared_by(1);
    for (keys, spilled) in [(7, 0..1), (15, 600..850), (300, 1300..ROWS)] {
        let core = run_in_order(&Readings::new(keys).query(BY_KEY), &device);
        assert!(core.rows_in == ROWS && spilled.contains(&core.rows_spilled), "{core:?}");
    }
}

#[test]
fn two_operators_keep_their_keys_apart() {
    let (readings, device) = (Readings::new(5), device(Size::Small));
    let query = readings.query(
        "CREATE VIEW once AS SELECT * FROM CHANGES(TABLE t PARTITION BY k, DESCRIPTOR(v));
         SELECT n FROM CHANGES(TABLE once PARTITION BY name, DESCRIPTOR(far))",
    );
    let plan = query.explain(&device);
    assert_eq!(plan.matches("room for 256 keys").count(), 2, "{plan}");
    run_in_order(&query, &device);
}

#[test]
fn what_the_core_cannot_hold_stays_on_the_host_with_a_reason() {
    let (readings, device) = (Readings::new(5), device(Size::Small));
    for (values, reason) in [
        ("x", "`x` is DOUBLE, and the cores have no floating point"),
        ("name", "`name` is VARCHAR, and the changes-only core holds numbers"),
        ("k, v", "the changes-only core holds one value for each key"),
    ] {
        let sql = format!("SELECT n FROM CHANGES(TABLE t, DESCRIPTOR({values}))");
        let plan = readings.query(&sql).explain(&device);
        assert!(plan.contains(&format!("on the host: {reason}")), "{plan}");
    }
}

#[test]
fn a_query_moves_between_the_cpu_and_fabrics_at_its_checkpoints() {
    let readings = Readings::new(20);
    let query = readings.query(&BY_KEY.replace("TABLE t", "TABLE some"));
    let (state, mut rows) = (readings.0.path().join("state"), Vec::new());
    let mut keep = |row: &[Value]| {
        rows.push(row.to_vec());
        ControlFlow::Continue(())
    };
    let [tiny, small] = [Size::Tiny, Size::Small].map(|size| device(size).shared_by(1));
    for device in [&small, &Device::cpu(), &tiny, &Device::cpu()] {
        let run = query.on(device).state(&state).batch_rows(250);
        let stopped = run.on_progress(|_| ControlFlow::Break(())).for_each(&mut keep);
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Stopped);
    }
    let used = query.on(&small).state(&state).for_each(&mut keep).unwrap().device.unwrap();
    assert!(rows == on_the_cpu(&query), "the rows differ");
    let core = operator(&used, "changes");
    assert!(core.rows_in > 100 && core.rows_spilled == 0, "{core:?}");
}
