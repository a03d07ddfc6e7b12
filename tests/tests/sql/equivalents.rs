//! Routes, changes, fusion and latest values, each beside older SQL that means the same.

use std::fmt::Write;
use std::path::Path;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use symbiote::{Device, Format, Query};

use crate::{assert_same_rows, devices, run_everywhere};

const ROWS: usize = 40;

/// Two tables in order of time. A key has at most one row a second, and values often repeat.
fn tables(seed: u64, folder: &Path) -> String {
    let (mut random, mut script) = (ChaCha8Rng::seed_from_u64(seed), String::new());
    for name in ["a", "b"] {
        let mut csv = String::from("ts,k,x\n");
        let places = (0..ROWS / 2).flat_map(|second| (0..3).map(move |key| (second, key)));
        for (second, key) in places {
            let x = ["", "0", "0", "1", "5"].choose(&mut random).unwrap();
            if random.random_ratio(2, 3) {
                writeln!(csv, "2024-01-01 00:00:{second:02},{key},{x}").unwrap();
            }
        }
        let path = folder.join(format!("{name}.csv"));
        std::fs::write(&path, csv).unwrap();
        let columns = "ts TIMESTAMP, k INT, x INT, WATERMARK FOR ts AS ts";
        writeln!(script, "CREATE TABLE {name} ({columns}) WITH ('path' = '{}');", path.display())
            .unwrap();
    }
    script
}

fn assert_alike(new: &str, old: &str) {
    let (folder, devices) = (tempfile::tempdir().unwrap(), devices());
    for seed in 0..2 {
        let tables = tables(seed, folder.path());
        let query = |sql| Query::new(&format!("{tables}{sql}")).unwrap_or_else(|it| panic!("{it}"));
        let mut expected = Vec::new();
        query(old).on(&Device::cpu()).write(Format::Csv, &mut expected).unwrap();
        let expected = String::from_utf8(expected).unwrap();
        assert!(expected.lines().count() > ROWS / 4, "{expected}");
        run_everywhere(&query(new), &devices, |it| {
            assert_same_rows(&it.unwrap(), &expected, false)
        });
    }
}

#[test]
fn a_route_chooses_as_case_does() {
    let [first, second, third] =
        ["x = 0 AND k > 0", "NOT (x + k < 3 OR k = 2)", "COALESCE(x, 1) = 1"];
    assert_alike(
        &format!(
            "CREATE ROUTE FROM a WHEN {first} THEN p WHEN {second} THEN q WHEN {third} THEN r ELSE s;
             SELECT ts, k, 1 AS way FROM p UNION ALL SELECT ts, k, 2 FROM q
             UNION ALL SELECT ts, k, 3 FROM r UNION ALL SELECT ts, k, 4 FROM s"
        ),
        &format!(
            "SELECT ts, k,
               CASE WHEN {first} THEN 1 WHEN {second} THEN 2 WHEN {third} THEN 3 ELSE 4 END AS way
             FROM a"
        ),
    );
}

#[test]
fn changes_are_the_rows_that_differ_from_their_lag() {
    for input in ["a", "(SELECT * FROM a UNION ALL SELECT * FROM b)"] {
        assert_alike(
            &format!("SELECT * FROM CHANGES({input} PARTITION BY k, DESCRIPTOR(x))"),
            &format!(
                "SELECT * FROM {input} WINDOW w AS (PARTITION BY k ORDER BY ts)
                 QUALIFY x IS DISTINCT FROM LAG(x) OVER w OR ROW_NUMBER() OVER w = 1"
            ),
        );
    }
}

#[test]
fn a_fusion_with_a_tolerance_of_zero_is_a_join_on_time() {
    assert_alike(
        "SELECT ts, k, a.x, b.x AS y FROM FUSE(TABLE a PARTITION BY k,
           OPTIONAL(TABLE b PARTITION BY k), TOLERANCE => INTERVAL '0' SECOND)",
        "SELECT a.ts, a.k, a.x, b.x AS y FROM a LEFT JOIN b ON a.k = b.k AND a.ts = b.ts",
    );
}

#[test]
fn latest_values_are_those_of_as_of_joins_at_each_change() {
    assert_alike(
        "SELECT ts, k, a.x, b.x AS y FROM LATEST(TABLE a PARTITION BY k, TABLE b PARTITION BY k)",
        "CREATE VIEW moves(t TABLE) AS SELECT ts, k FROM CHANGES(t PARTITION BY k, DESCRIPTOR(x));
         SELECT m.ts, m.k, a.x, b.x AS y FROM (SELECT * FROM moves(a) UNION SELECT * FROM moves(b)) m
         ASOF JOIN a ON m.k = a.k AND m.ts >= a.ts ASOF JOIN b ON m.k = b.k AND m.ts >= b.ts",
    );
}
