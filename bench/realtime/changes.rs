//! A network of views, with 1% of its inputs changing, beside full recomputation of the same.

use std::time::{Duration, Instant};

use symbiote::blocks::Outcome;

use crate::network::{self, CHANGES, Effort, FULL, Readings};
use crate::verdict;

pub fn show(length: Duration) -> Outcome {
    let readings =
        Readings { seed: 1, sites: 10 * length.as_secs().min(100), ticks: 1000, quiet_ticks: 100 };
    let folder = tempfile::tempdir()?;
    let (tables, _) = readings.write(folder.path()).map_err(|why| why.to_string())?;
    println!(
        "\nChanges: {} sites of 8 sensors, 1% changing at each tick, and then none",
        readings.sites
    );
    println!(
        "{:8} {:>14} {:>14} {:>17} {:>12}",
        "form", "work (counted)", "rows to read", "last result, tick", "s (measured)"
    );
    let run = |name: &str, parts| {
        let start = Instant::now();
        let effort = network::run(&tables, parts).map_err(|why| why.to_string())?;
        let (Effort { work, reading, .. }, took) = (&effort, start.elapsed().as_secs_f64());
        println!("{name:8} {work:14} {reading:14} {:17} {took:12.2}", last_tick(&effort));
        Ok::<_, String>(effort)
    };
    let (full, changes) = (run("full", FULL)?, run("changes", CHANGES)?);
    let values =
        |effort: &Effort| effort.last.values().map(|&(_, value)| value).collect::<Vec<_>>();
    if values(&full) != values(&changes) || last_tick(&changes) >= readings.ticks as i64 {
        return Err("the change network ends with other values, or does not fall quiet".into());
    }
    // Full recomputation is not charged for the quiet ticks.
    let busy = readings.ticks as f64 / (readings.ticks + readings.quiet_ticks) as f64;
    let share = changes.work as f64 / (full.work as f64 * busy);
    println!(
        "The same final values, for {:.1}% of the work  {}",
        share * 100.0,
        verdict(share <= 0.05)
    );
    Ok(())
}

fn last_tick(effort: &Effort) -> i64 {
    effort.last.values().map(|&(tick, _)| tick).max().unwrap_or_default()
}
