//! Deadlines, freshness and the minimum rate; and the handlers of their violations.

use std::time::Duration;

use symbiote_model::Bound;

use crate::{MILLISECOND, START, Scene};

const FOREVER: Duration = Duration::from_secs(1000);
const MICROSECOND: Duration = Duration::from_micros(1);

fn toiling(settings: &str, rate: u64, rows: u64) -> String {
    format!(
        "{settings}
         CREATE TABLE g (born TIMESTAMP, WATERMARK FOR born AS born)
         WITH ('connector' = 'generator', 'rows-per-second' = '{rate}', 'number-of-rows' = '{rows}');
         CREATE FUNCTION toil RETURNS TABLE (born TIMESTAMP) LANGUAGE RUST;
         CREATE TABLE missed WITH ('connector' = 'violations');
         CREATE TABLE done (born TIMESTAMP) WITH ('path' = 'done.csv');
         INSERT INTO done SELECT * FROM toil(TABLE g);"
    )
}

#[test]
fn batches_are_as_large_as_the_deadline_allows() {
    for (deadline, rows) in [("10ms", 200), ("100ms", 2000), ("1s", 4096)] {
        let script = toiling(&format!("SET 'deadline' = '{deadline}';"), 1_000_000, 30_000);
        let outcome = Scene::new(script, |_, _| MICROSECOND * 10).run(MILLISECOND * 250);
        assert!(outcome.report.punctuality.batch_rows.abs_diff(rows) <= 1, "{:?}", outcome.report);
    }
}

#[test]
fn a_fixed_cost_above_the_budget_does_not_shrink_batches_to_nothing() {
    let script = toiling("SET 'deadline' = '10ms';", 50_000, 50_000);
    let scene = Scene {
        sink_costs: (MILLISECOND * 3, MICROSECOND),
        ..Scene::new(script, |_, _| MICROSECOND)
    };
    let outcome = scene.run(FOREVER);
    let (left, row) = outcome.rows.last().unwrap();
    assert!(left.0 - row[0] < 10_000_000 && left.since(START) < MILLISECOND * 1010);
}

#[test]
fn a_handler_hears_of_each_late_row_while_the_overload_lasts() {
    let script = toiling("SET 'deadline' = '10ms';", 1000, 2000)
        + "SELECT seen, late_rows, kind FROM missed";
    // It is too slow for half a second.
    let costs = |_: &str, time: Duration| {
        if (500..1000).contains(&time.as_millis()) { MILLISECOND * 2 } else { MICROSECOND }
    };
    let outcome = Scene::new(script, costs).run(FOREVER);
    let heard: Vec<_> = outcome.rows.iter().filter(|(_, row)| row.len() == 3).collect();
    assert!((5..=7).contains(&heard.len()), "{heard:?}");
    assert!(heard.iter().all(|(at, row)| at.0 == row[0] && row[2] == "deadline".len() as i64));
    assert!(heard[0].0 < START + MILLISECOND * 530);
    let kept = &outcome.report.punctuality;
    assert_eq!(heard.iter().map(|(_, row)| row[1] as u64).sum::<u64>(), kept.late_rows);
    assert_eq!(kept.violations, [heard.len() as u64, 0, 0]);
    assert!((450..500).contains(&kept.late_rows), "{kept:?}");
    assert_eq!(outcome.warnings.len(), 1);
    assert!(outcome.warnings[0].contains("and the deadline is 10ms"), "{:?}", outcome.warnings);
}

#[test]
fn windows_over_violations_close_as_time_passes() {
    let script = toiling("SET 'deadline' = '10ms';", 1, 10)
        + "SELECT window_end, COUNT(*) FROM TUMBLE(TABLE missed, DESCRIPTOR(seen), INTERVAL '1' SECOND)
           GROUP BY window_start, window_end";
    let costs =
        |_: &str, time: Duration| if time.as_secs() == 3 { MILLISECOND * 20 } else { MICROSECOND };
    let outcome = Scene::new(script, costs).run(FOREVER);
    let windows: Vec<_> = outcome.rows.iter().filter(|(_, row)| row.len() == 2).collect();
    let [(at, row)] = &windows[..] else { panic!("{windows:?}") };
    assert_eq!(*row, [(START + MILLISECOND * 4000).0, 1]);
    assert!(*at < START + MILLISECOND * 4200);
}

#[test]
fn a_silent_source_grows_stale_and_a_lively_one_does_not() {
    for (rate, stale) in [(1, 4), (10, 0)] {
        let script = toiling("SET 'freshness' = '300ms';", rate, rate * 4 + 1)
            + "SELECT seen, source FROM missed";
        let outcome = Scene::new(script, |_, _| MICROSECOND).run(FOREVER);
        assert_eq!(outcome.report.punctuality.violations[Bound::Freshness as usize], stale);
        let heard = outcome.rows.iter().filter(|(_, row)| row.len() == 2);
        assert!(heard.map(|(at, _)| at.since(START).subsec_millis()).eq(vec![300; stale as usize]));
    }
}

#[test]
fn a_rate_below_the_minimum_is_told_once_a_second_and_the_handlers_rows_do_not_count() {
    for (minimum, slow) in [(19, 0), (22, 5)] {
        let script = toiling(&format!("SET 'min-rate' = '{minimum}';"), 20, 110)
            + "SELECT seen, observed FROM missed";
        let outcome = Scene::new(script, |_, _| MICROSECOND).run(FOREVER);
        let heard = outcome.rows.iter().filter(|(_, row)| row.len() == 2);
        let rates: Vec<_> = heard.map(|(_, row)| f64::from_bits(row[1] as u64).round()).collect();
        assert_eq!(rates, vec![20.0; slow]);
    }
}
