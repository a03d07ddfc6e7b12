//! The collision warning of `examples/collision`, at 100,000 messages a second.

use std::time::Duration;

use symbiote_model::Moment;

use crate::{MILLISECOND, Scene};

#[test]
fn no_wait_for_a_batch_a_watermark_or_a_thread_takes_a_warning_past_its_deadline() {
    let script = include_str!("../../../../examples/collision/warning.sql")
        .replace("'number-of-rows' = '1000000'", "'number-of-rows' = '30000'")
        .replace("'number-of-rows' = '10000'", "'number-of-rows' = '300'");
    let messages = [1, 2].map(|threads| {
        // Several times what a stage takes on a real core, so that the query is busy half the time.
        let stage_cost = Duration::from_nanos(600);
        let scene = Scene { threads, stage_cost, ..Scene::new(&script, |_, _| Duration::ZERO) };
        let outcome = scene.run(MILLISECOND * 400);
        let kept = &outcome.report.punctuality;
        assert_eq!((kept.latencies.unwrap().rows, kept.late_rows), (30_300, 0), "{kept:?}");
        // From the message itself, with its wait for the vehicle's own position.
        let ages = outcome.rows.iter().map(|(at, row)| at.since(Moment(row[1])));
        assert!(ages.max().unwrap() < MILLISECOND * 10);
        outcome.rows.iter().map(|(_, row)| row[0]).collect::<Vec<_>>()
    });
    assert!(messages[0].len() > 20 && messages[0] == messages[1], "{messages:?}");
}
