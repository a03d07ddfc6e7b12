//! What each core sustains in a whole query.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use symbiote_abi::Size;

use crate::Target::{AtLeast, AtMost};
use crate::workload::{Outcome, Values, run};
use crate::{Figure, Target};

/// One row a cycle, to two places. Starting a query and ending each batch take the rest.
const FULL_RATE: Target = AtLeast(0.995);
const GROUPS: i64 = 1024;

pub fn measure(size: Size, report: &mut dyn FnMut(Figure)) {
    let mut report = |what: &str, outcome: &Outcome, value, unit, target| {
        report(Figure {
            what: what.into(),
            value,
            unit,
            target,
            spilled_percent: outcome.spilled_percent(),
        });
    };
    stateless(size, &mut report);
    changes(size, &mut report);
    aggregates(size, &mut report);
    joins(size, &mut report);
    whole_queries(size, &mut report);
}

type Draw = fn(&mut ChaCha8Rng) -> i64;
type Report<'a> = dyn FnMut(&str, &Outcome, f64, &'static str, Target) + 'a;

fn uniform(_: i64, random: &mut ChaCha8Rng) -> Values {
    [
        random.random_range(0..GROUPS),
        random.random_range(0..1_000_000),
        random.random_range(0..1_000_000),
    ]
}

fn stateless(size: Size, report: &mut Report) {
    for (what, kind, sql) in [
        ("Filter, 90% pass", "filter", "SELECT * FROM a WHERE x > 100000 AND y <> k"),
        ("Map", "map", "SELECT x * 3 + y FROM a"),
        ("Union", "union", "SELECT x FROM a UNION ALL SELECT y FROM b"),
        ("Bounded sort, 16 rows", "bsort", "SELECT x FROM BSORT(TABLE a, DESCRIPTOR(x), 16)"),
    ] {
        let outcome = run(size, sql, 160_000, uniform);
        report(
            what,
            &outcome,
            outcome.a_cycle(outcome.operator(kind).rows_in),
            "rows a cycle",
            FULL_RATE,
        );
    }
}

fn changes(size: Size, report: &mut Report) {
    let sql = "SELECT x FROM CHANGES(TABLE a PARTITION BY k, DESCRIPTOR(x), 100000)";
    for (what, keys) in [("1,024 uniform keys", GROUPS), ("one key", 1)] {
        let outcome = run(size, sql, 160_000, |row, random| {
            let [k, x, y] = uniform(row, random);
            [k % keys, x, y]
        });
        let rate = outcome.a_cycle(outcome.operator("changes").rows_in);
        let what = format!("Changes only, with a deadband, {what}");
        report(&what, &outcome, rate, "rows a cycle", AtLeast(0.95));
    }
}

fn aggregates(size: Size, report: &mut Report) {
    let sql = "SELECT k, COUNT(*), SUM(x), MAX(y) FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '2' MINUTE)
               GROUP BY window_start, window_end, k";
    let zipf = |random: &mut ChaCha8Rng| (GROUPS as f64 + 1.0).powf(random.random()) as i64;
    let keys: [(&str, Draw); 3] = [
        ("1,024 uniform keys", |random| random.random_range(0..GROUPS)),
        ("1,024 skewed keys", zipf),
        ("one key", |_| 7),
    ];
    for (what, key) in keys {
        let outcome = run(size, sql, 240_000, |row, random| {
            let [_, x, y] = uniform(row, random);
            [key(random), x, y]
        });
        let rate = outcome.a_cycle(outcome.operator("aggregate").rows_in);
        report(
            &format!("Aggregate, {what}, 120,000 rows a window"),
            &outcome,
            rate,
            "rows a cycle",
            AtLeast(0.95),
        );
    }
}

/// Each side holds the rows of the last `reach` milliseconds.
fn within(reach: i64) -> String {
    let interval = format!("INTERVAL '{}.{:03}' SECOND", reach / 1000, reach % 1000);
    format!("b.ts BETWEEN a.ts - {interval} AND a.ts + {interval}")
}

fn joins(size: Size, report: &mut Report) {
    let lanes = size.capacities().lanes;
    let capacity = i64::from(lanes) * i64::from(size.capacities().pages);
    for held in [capacity / 8, capacity / 2] {
        let sql = format!("SELECT a.x, b.x FROM a JOIN b ON a.k = b.k AND {}", within(held / 2));
        // With this many keys, each row has one match in all.
        let outcome = run(size, &sql, 10 * held, |_, random| [random.random_range(0..held), 0, 0]);
        let cycles = 1.0 / outcome.a_cycle(outcome.operator("join").rows_in);
        report(
            &format!("Equi-join, one match a row, {held} rows held"),
            &outcome,
            cycles,
            "cycles a row",
            AtMost(4.0),
        );
    }

    // The rest is for the rows that wait for the next expiry, and for pages that are part empty.
    let held = capacity - 512 - 4 * i64::from(lanes);
    let near = "b.x BETWEEN a.x - 9000 AND a.x + 9000 AND b.y BETWEEN a.y - 9000 AND a.y + 9000";
    let sql = format!("SELECT a.k, b.k FROM a JOIN b ON {near} AND {}", within(held / 2));
    let outcome = run(size, &sql, held * 3 / 4, uniform);
    let (rate, target) = (outcome.a_cycle(outcome.0.comparisons), f64::from(lanes) * 8.0 / 10.0);
    report(
        &format!("Keyless join, {held} rows held"),
        &outcome,
        rate,
        "comparisons a cycle",
        AtLeast(target),
    );
}

fn whole_queries(size: Size, report: &mut Report) {
    let counted =
        "SELECT k, COUNT(*), AVG(x + y) FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
                   WHERE x > 500000 GROUP BY window_start, window_end, k";
    let chained = format!(
        "CREATE VIEW pairs AS SELECT a.ts, a.k, a.x - b.x AS gap FROM a JOIN b ON a.k = b.k AND {}
         WHERE a.y > 200000 AND b.y > 200000;
         SELECT k, SUM(gap) FROM TUMBLE(TABLE pairs, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
         GROUP BY window_start, window_end, k",
        within(1000)
    );
    for (what, sql) in
        [("Filter → map → aggregate", counted), ("Filter → join → map → aggregate", &chained)]
    {
        let outcome = run(size, sql, 60_000, uniform);
        let busiest = outcome.0.operators.iter().map(|it| it.busy_cycles).max().unwrap_or(0);
        report(
            &format!("{what}, the slowest core"),
            &outcome,
            100.0 * outcome.a_cycle(busiest),
            "% busy",
            AtLeast(85.0),
        );
    }
}
