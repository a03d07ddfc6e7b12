//! Queries that are given three times what they can take.

use std::collections::BTreeMap;
use std::time::Duration;

use symbiote_engine::Recovery;
use symbiote_model::Moment;

use crate::{MILLISECOND, Outcome, START, Scene};

/// Each row takes this long, so the capacity is 10,000 a second.
const COST: Duration = Duration::from_micros(100);
const DEADLINE: Duration = Duration::from_millis(50);
const FOREVER: Duration = Duration::from_secs(1000);

fn overloaded(rate: u64, settings: &str, seed: u64) -> Scene {
    let script = format!(
        "SET 'deadline' = '50ms'; {settings}
         CREATE TABLE g (born TIMESTAMP, rank INT) WITH ('connector' = 'generator', 'seed' = '{seed}',
             'rows-per-second' = '{rate}', 'number-of-rows' = '{}',
             'fields.rank.min' = '0', 'fields.rank.max' = '9');
         CREATE FUNCTION toil RETURNS TABLE (born TIMESTAMP, rank INT) LANGUAGE RUST;
         SELECT * FROM toil(TABLE g)",
        rate * 2
    );
    Scene { jitter: 0.2, seed, ..Scene::new(script, |_, _| COST) }
}

fn assert_keeps_up(outcome: &Outcome) {
    let (latencies, kept) = (outcome.latencies(), &outcome.report.punctuality);
    let p99 = latencies[latencies.len() * 99 / 100];
    assert!(p99 <= DEADLINE, "{p99:?}");
    let told = kept.latencies.unwrap();
    assert!((0.99..1.05).contains(&told.p99.div_duration_f64(p99)), "{told:?} {p99:?}");
    assert_eq!(outcome.warnings.iter().filter(|it| it.contains("sheds rows")).count(), 1);
    let took = outcome.rows.last().unwrap().0.since(START);
    assert!(COST * latencies.len() as u32 >= took.mul_f64(0.9), "{} in {took:?}", latencies.len());
    assert_eq!(outcome.report.sources[0].1.rows, 60_000);
    assert_eq!(
        (latencies.len() as u64 + kept.shed[0], told.rows),
        (60_000, latencies.len() as u64)
    );
}

#[test]
fn random_shedding_keeps_the_deadline_and_the_capacity() {
    for seed in 0..3 {
        let scene = overloaded(30_000, "SET 'shed' = 'random';", seed);
        let outcome = Scene { has_lanes: seed == 2, ..scene }.run(FOREVER);
        assert_keeps_up(&outcome);
        let low = outcome.rows.iter().filter(|(_, row)| row[1] < 5).count();
        assert!((0.47..0.53).contains(&(low as f64 / outcome.rows.len() as f64)));
    }
}

#[test]
fn the_lowest_priorities_go_first() {
    for seed in 0..3 {
        let settings = "SET 'shed' = 'priority'; SET 'shed.priority' = 'rank';";
        let outcome = overloaded(30_000, settings, seed).run(FOREVER);
        assert_keeps_up(&outcome);
        let kept = |rank| outcome.rows.iter().filter(|(_, row)| row[1] == rank).count();
        let all = overloaded(30_000, "", seed).run(FOREVER);
        assert_eq!(kept(9), all.rows.iter().filter(|(_, row)| row[1] == 9).count());
        assert!(kept(0) < kept(9) / 20, "{} {}", kept(0), kept(9));
    }
}

#[test]
fn nothing_is_shed_below_capacity_or_without_opting_in() {
    let light = overloaded(8_000, "SET 'shed' = 'random';", 0).run(FOREVER);
    assert_eq!((light.rows.len(), light.report.punctuality.late_rows), (16_000, 0));
    let heavy = overloaded(30_000, "", 0).run(FOREVER);
    assert_eq!((heavy.rows.len(), &*heavy.report.punctuality.shed), (60_000, &[0][..]));
    let late = heavy.latencies().iter().filter(|it| **it > DEADLINE).count() as u64;
    assert!(late > 50_000 && heavy.report.punctuality.late_rows.abs_diff(late) < 20);
}

/// Ten rows a millisecond, of which the sink takes 3 ms for each window's worth.
fn windowed(windows: &str) -> Scene {
    let script = format!(
        "SET 'deadline' = '100ms'; SET 'shed' = 'windows';
         CREATE TABLE g (t TIMESTAMP, n BIGINT, WATERMARK FOR t AS t) WITH ('connector' = 'generator',
             'rows-per-second' = '10000', 'number-of-rows' = '20000', 'fields.n.kind' = 'sequence');
         SELECT window_end, n % 10, COUNT(*), MAX(n) - MIN(n) FROM {windows}
         GROUP BY window_start, window_end, n % 10"
    );
    Scene { sink_costs: (Duration::ZERO, COST * 6), ..Scene::new(script, |_, _| COST) }
}

/// Checks that each window has all its rows, and counts those that lie wholly in the input.
fn whole_windows(rows: &[(Moment, Vec<i64>)], milliseconds: i64) -> usize {
    let inside = (START + MILLISECOND * milliseconds as u32).0..(START + MILLISECOND * 2000).0;
    let mut keys = BTreeMap::<i64, usize>::new();
    for (_, row) in rows.iter().filter(|(_, row)| inside.contains(&row[0])) {
        assert_eq!(row[2..], [milliseconds, (milliseconds - 1) * 10], "{row:?}");
        *keys.entry(row[0]).or_default() += 1;
    }
    assert!(keys.values().all(|&keys| keys == 10));
    keys.len()
}

#[test]
fn windows_are_dropped_whole_and_the_rest_are_exact() {
    let outcome = windowed("TUMBLE(TABLE g, DESCRIPTOR(t), INTERVAL '2' MILLISECOND)").run(FOREVER);
    // Of a thousand, it has the time for a third.
    assert!((300..370).contains(&whole_windows(&outcome.rows, 2)));
    let (counted, kept) =
        (outcome.rows.iter().map(|(_, row)| row[2] as u64), outcome.report.punctuality);
    assert_eq!(counted.sum::<u64>() + kept.shed[0], 20_000);
    assert!(kept.latencies.unwrap().p99 <= MILLISECOND * 100, "{kept:?}");
}

#[test]
fn overlapping_windows_that_have_lost_a_row_are_withheld() {
    let hops = "HOP(TABLE g, DESCRIPTOR(t), INTERVAL '2' MILLISECOND, INTERVAL '5' MILLISECOND)";
    let outcome = windowed(hops).run(FOREVER);
    assert!((300..370).contains(&whole_windows(&outcome.rows, 5)));
}

#[test]
fn a_restart_keeps_the_count_and_delivers_no_part_of_a_dropped_window() {
    let folder = tempfile::tempdir().unwrap();
    let recovery = Recovery {
        folder: folder.path().into(),
        every: FOREVER,
        script: String::new(),
        rejects: None,
    };
    let scene = windowed("TUMBLE(TABLE g, DESCRIPTOR(t), INTERVAL '20' MILLISECOND)");
    let scene =
        Scene { recovery: Some(recovery), sink_costs: (Duration::ZERO, COST * 60), ..scene };
    let (mut counted, mut shed) = (0, 0);
    for until in [MILLISECOND * 707, MILLISECOND * 1313, FOREVER] {
        let outcome = scene.run(until);
        counted += outcome.rows.iter().map(|(_, row)| row[2] as u64).sum::<u64>();
        // A generator skips the time in which it did not run, but no number.
        assert!(outcome.rows.iter().all(|(_, row)| row[3] == (row[2] - 1) * 10));
        assert!(outcome.report.punctuality.shed[0] > shed);
        shed = outcome.report.punctuality.shed[0];
    }
    assert_eq!(counted + shed, 20_000);
}

#[test]
fn a_union_loses_the_same_windows_on_both_sides_also_when_one_ends() {
    let table = |name, rows| {
        format!(
            "CREATE TABLE {name} (t TIMESTAMP, WATERMARK FOR t AS t) WITH ('connector' = 'generator',
                 'rows-per-second' = '5000', 'number-of-rows' = '{rows}');"
        )
    };
    for short in (1000..1100).step_by(20) {
        let script = format!(
            "SET 'deadline' = '100ms'; SET 'shed' = 'windows'; {} {}
             CREATE VIEW ab AS SELECT t, 0 AS n FROM a UNION ALL SELECT t, 1 FROM b;
             SELECT window_end, SUM(n)
             FROM HOP(TABLE ab, DESCRIPTOR(t), INTERVAL '2' MILLISECOND, INTERVAL '6' MILLISECOND)
             GROUP BY window_start, window_end",
            table("a", short),
            table("b", 2000)
        );
        let scene = Scene::new(script, |_, _| COST);
        let outcome = Scene { sink_costs: (Duration::ZERO, COST * 60), ..scene }.run(FOREVER);
        let inside = (START + MILLISECOND * 6).0..(START + MILLISECOND * 400).0;
        let mut whole = outcome.rows.iter().filter(|(_, row)| inside.contains(&row[0])).peekable();
        assert!(whole.peek().is_some() && outcome.report.punctuality.shed[1] > 0);
        assert!(whole.all(|(_, row)| row[1] == 30), "{:?}", outcome.rows);
    }
}

#[test]
fn rows_that_are_made_on_demand_are_never_shed() {
    for is_paced in [false, true] {
        let script = format!(
            "SET 'deadline' = '1ms'; SET 'shed' = 'random';
             CREATE TABLE g (born TIMESTAMP)
             WITH ('connector' = 'generator', 'number-of-rows' = '200', 'paced' = '{is_paced}');
             CREATE FUNCTION toil RETURNS TABLE (born TIMESTAMP) LANGUAGE RUST;
             SELECT * FROM toil(TABLE g)"
        );
        let scene = Scene { has_lanes: true, ..Scene::new(script, |_, _| MILLISECOND) };
        assert_eq!(scene.run(FOREVER).rows.len(), 200);
    }
}
