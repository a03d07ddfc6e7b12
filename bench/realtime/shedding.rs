//! A query that is given three times the rows that it can take, under each way of shedding.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use symbiote::blocks::Outcome;
use symbiote::{Device, Query, Statistics, Value};

use crate::{milliseconds, stop_after, verdict};

const DEADLINE: Duration = Duration::from_millis(50);

const POLICIES: [(&str, &str); 4] = [
    ("none", ""),
    ("random", "SET 'shed' = 'random';"),
    ("priority", "SET 'shed' = 'priority'; SET 'shed.priority' = 'rank';"),
    ("windows", "SET 'shed' = 'windows';"),
];

/// The results count the rows that were processed. A row costs much more to process than to read.
fn script(settings: &str, options: &str) -> String {
    format!(
        "{settings}
         CREATE TABLE readings (seen TIMESTAMP, rank INT, code BIGINT, WATERMARK FOR seen AS seen)
         WITH ('connector' = 'generator', 'fields.rank.min' = '0', 'fields.rank.max' = '9'{options});
         SELECT COUNT(*), MAX(rank), MAX(CHAR_LENGTH(
             REGEXP_REPLACE(CAST(code AS VARCHAR), '([0-4])([0-9])', '$2-$1')))
         FROM TUMBLE(TABLE readings, DESCRIPTOR(seen), INTERVAL '2' MILLISECOND)
         GROUP BY window_start, window_end"
    )
}

/// Gives the rows that were processed, and how many a second.
fn run(script: &str, length: Duration) -> Outcome<(u64, f64, Statistics)> {
    let (query, cpu, mut processed) = (Query::new(script)?, Device::cpu(), 0);
    let start = Instant::now();
    let statistics = query.on(&cpu).on_progress(stop_after(length)).for_each(|row| {
        if let Value::Integer(rows) = row[0] {
            processed += rows as u64;
        }
        ControlFlow::Continue(())
    })?;
    Ok((processed, processed as f64 / start.elapsed().as_secs_f64(), statistics))
}

pub fn show(length: Duration) -> Outcome {
    let capacity = || run(&script("", ""), length / 2).map(|(_, rate, _)| rate);
    println!("\nShedding: three times the capacity, and a deadline of {DEADLINE:?} (measured)");
    println!(
        "{:9} {:>11} {:>9} {:>9} {:>10} {:>10} {:>10}",
        "shed", "capacity/s", "delivered", "p99, ms", "rows in", "processed", "dropped"
    );
    for (name, settings) in POLICIES {
        // The machine's speed drifts, so the capacity is taken anew, with no deadline and full batches.
        let capacity = capacity()?;
        let rate = (3.0 * capacity).max(3.0) as u64;
        // Without shedding, a third of the rows take the whole time.
        let rows =
            (rate as f64 * length.as_secs_f64()) as u64 / if settings.is_empty() { 3 } else { 1 };
        let options = format!(", 'rows-per-second' = '{rate}', 'number-of-rows' = '{rows}'");
        let settings = format!("SET 'deadline' = '{}ms'; {settings}", DEADLINE.as_millis());
        let (processed, delivered, statistics) = run(&script(&settings, &options), Duration::MAX)?;
        let (source, share) = (&statistics.sources["readings"], delivered / capacity);
        let p99 =
            statistics.timing.as_ref().and_then(|it| it.latency.as_ref()).ok_or("no latency")?.p99;
        let target = if name == "none" { "" } else { verdict(share >= 0.9 && p99 <= DEADLINE) };
        println!(
            "{name:9} {capacity:11.0} {:8.1}% {:9.1} {:10} {processed:10} {:10}  {target}",
            share * 100.0,
            milliseconds(p99),
            source.rows,
            source.shed
        );
        if (source.rows, processed + source.shed) != (rows, rows) {
            return Err(format!("{rows} rows were made, and the counts do not add up").into());
        }
    }
    Ok(())
}
