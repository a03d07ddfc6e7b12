//! What a network of `CHANGES` and `LATEST` promises, beside one that recomputes everything.

#[path = "../../../bench/realtime/network.rs"]
mod network;

use network::{CHANGES, Effort, FULL, Readings, run};

const READINGS: Readings = Readings { seed: 7, sites: 12, ticks: 300, quiet_ticks: 0 };

fn final_values(effort: &Effort) -> Vec<i64> {
    effort.last.values().map(|(_, value)| *value).collect()
}

#[test]
fn a_change_network_ends_as_full_recomputation_does_for_a_twentieth_of_its_work() {
    let folder = tempfile::tempdir().unwrap();
    let (tables, sensors) = READINGS.write(folder.path()).unwrap();
    let [changes, full] = [CHANGES, FULL].map(|parts| run(&tables, parts).unwrap());

    let computed = |[a, b, c, d, e, f, g, h]: [i64; 8]| 3 * (a + b - c - d) + (e + f - g - h);
    let expected: Vec<_> = sensors.into_iter().map(computed).collect();
    assert_eq!(final_values(&full), expected);
    assert_eq!(final_values(&changes), expected);
    assert_eq!(changes.reading, full.reading);
    println!("work: {} of {}, beside {} to read", changes.work, full.work, full.reading);
    assert!(20 * changes.work <= full.work, "{} of {}", changes.work, full.work);
}

#[test]
fn a_change_network_falls_quiet_when_its_inputs_only_repeat() {
    let [short, long] = [0, 60].map(|quiet_ticks| {
        let folder = tempfile::tempdir().unwrap();
        let readings = Readings { ticks: 60, quiet_ticks, ..READINGS };
        run(&readings.write(folder.path()).unwrap().0, CHANGES).unwrap()
    });
    assert!(short.last.values().any(|(tick, _)| *tick > 50));
    assert_eq!(long.reading, 2 * short.reading);
    assert_eq!((long.work, long.last), (short.work, short.last));
}
