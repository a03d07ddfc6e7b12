//! The pipeline of Guggi and Rinner: ten stages, and then a bottleneck.

use std::ops::Range;
use std::time::Duration;

use symbiote_model::Moment;

use crate::{MILLISECOND, Outcome, START, Scene};

const PERIOD: Duration = Duration::from_millis(100);
const SECOND: Duration = Duration::from_secs(1);

fn pipeline(
    is_paced: bool,
    seed: u64,
    costs: impl Fn(&str, Duration) -> Duration + Send + Sync + 'static,
) -> Scene {
    let mut script = format!(
        "CREATE TABLE v0 (born TIMESTAMP) WITH ('connector' = 'generator', 'paced' = '{is_paced}');"
    );
    for stage in 1..=11 {
        script += &format!(
            "CREATE FUNCTION s{stage} RETURNS TABLE (born TIMESTAMP) LANGUAGE RUST;
             CREATE VIEW v{stage} AS SELECT * FROM s{stage}(TABLE v{});",
            stage - 1
        );
    }
    let scene = Scene::new(script + "SELECT * FROM v11", costs);
    Scene { has_lanes: true, batch_rows: 1, jitter: 0.03, seed, ..scene }
}

/// What was seen of the results that left in a stretch of time.
#[derive(Debug)]
struct Figures {
    rows_a_second: f64,
    mean_delay: Duration,
    /// The most rows at once that had been made, and that the bottleneck had not started on.
    in_flight: usize,
}

fn figures(scene: &Scene, outcome: &Outcome, bottleneck: &str, seconds: Range<u32>) -> Figures {
    let stretch = START + SECOND * seconds.start..START + SECOND * seconds.end;
    let left: Vec<_> = outcome.rows.iter().filter(|(at, _)| stretch.contains(at)).collect();
    let delays = left.iter().map(|(at, row)| at.since(Moment(row[0])));
    let visits = scene.visits.lock().unwrap();
    let ways: Vec<_> =
        visits.iter().filter(|it| it.block == bottleneck).map(|it| it.born..it.at).collect();
    let at_birth = |way: &Range<Moment>| ways.iter().filter(|it| it.contains(&way.start)).count();
    Figures {
        rows_a_second: (left.len() - 1) as f64
            / left[left.len() - 1].0.since(left[0].0).as_secs_f64(),
        mean_delay: delays.sum::<Duration>() / left.len() as u32,
        in_flight: ways
            .iter()
            .filter(|way| stretch.contains(&way.start))
            .map(at_birth)
            .max()
            .unwrap(),
    }
}

fn assert_near(figures: &Figures, period: Duration, sum: Duration, optimum: usize) {
    assert!(figures.rows_a_second * period.as_secs_f64() > 0.98, "{figures:?}");
    assert!(figures.in_flight.abs_diff(optimum) <= 1, "{figures:?}");
    assert!((0.97..1.1).contains(&figures.mean_delay.div_duration_f64(sum)), "{figures:?}");
}

#[test]
fn a_paced_source_keeps_the_throughput_with_the_fewest_rows_in_flight() {
    for (seed, (share, optimum)) in (0..).zip([(0.1, 1), (0.4, 4)].repeat(3)) {
        let costs =
            move |block: &str, _| if block == "s11" { PERIOD } else { PERIOD.mul_f64(share) };
        let [unpaced, paced] = [false, true].map(|is_paced| {
            let scene = pipeline(is_paced, seed, costs);
            figures(&scene, &scene.run(SECOND * 25), "s11", 5..25)
        });
        assert_near(&paced, PERIOD, PERIOD.mul_f64(1.0 + 10.0 * share), optimum);
        assert!(paced.rows_a_second > 0.98 * unpaced.rows_a_second, "{paced:?} {unpaced:?}");
        assert!(unpaced.in_flight > 25 && unpaced.mean_delay > PERIOD * 25, "{unpaced:?}");
    }
}

#[test]
fn the_source_follows_a_bottleneck_that_moves_and_the_excess_drains() {
    for seed in 0..3 {
        // For twenty seconds the third stage is three times as slow as the last.
        let costs = |block: &str, time: Duration| match block {
            "s3" if (10..30).contains(&time.as_secs()) => PERIOD * 3,
            "s11" => PERIOD,
            _ => MILLISECOND * 40,
        };
        let scene = pipeline(true, seed, costs);
        let outcome = scene.run(SECOND * 45);
        assert_near(&figures(&scene, &outcome, "s3", 14..30), PERIOD * 3, MILLISECOND * 760, 1);
        assert_near(&figures(&scene, &outcome, "s11", 34..45), PERIOD, MILLISECOND * 500, 4);
        assert_eq!(outcome.report.punctuality.pace.unwrap().bottleneck, "block s11");
    }
}

#[test]
fn a_filter_before_the_bottleneck_lets_the_source_run_faster() {
    let script = "CREATE TABLE g (born TIMESTAMP, n BIGINT)
                  WITH ('connector' = 'generator', 'paced' = 'true', 'fields.n.kind' = 'sequence');
                  CREATE FUNCTION slow RETURNS TABLE (born TIMESTAMP) LANGUAGE RUST;
                  SELECT * FROM slow((SELECT born FROM g WHERE n % 4 = 0))";
    let scene = Scene { has_lanes: true, ..Scene::new(script, |_, _| PERIOD) };
    let outcome = scene.run(SECOND * 20);
    let paced = figures(&scene, &outcome, "slow", 5..20);
    assert!(paced.rows_a_second > 9.0 && paced.mean_delay < PERIOD * 2, "{paced:?}");
}

#[test]
fn a_fast_pipeline_is_asked_for_many_rows_at_a_time() {
    let script =
        "CREATE TABLE g (born TIMESTAMP) WITH ('connector' = 'generator', 'paced' = 'true');
                  SELECT born FROM g";
    let sink_costs = (Duration::from_micros(20), Duration::from_micros(10));
    let outcome = Scene { sink_costs, ..Scene::new(script, |_, _| Duration::ZERO) }.run(PERIOD);
    assert!(outcome.rows.len() > 9_500, "{}", outcome.rows.len());
    assert!(outcome.latencies().pop().unwrap() < MILLISECOND * 2);
}
