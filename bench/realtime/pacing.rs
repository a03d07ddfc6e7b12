//! The pipeline of Guggi and Rinner: ten stages and then a bottleneck, each a block that sleeps on
//! a thread of its own, as theirs did.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use symbiote::blocks::{Next, Outcome, Rows};
use symbiote::{Device, Query, Value};

use crate::{milliseconds, stop_after, verdict};

const STAGES: usize = 11;
const PERIOD: Duration = Duration::from_millis(50);
/// Enough for the queues of an unpaced pipeline to fill, or for a paced one to find its pace.
const SETTLING: Duration = Duration::from_secs(4);

/// For each row, by the time since the start: when it was made, when each stage began on it, and
/// when it left.
type Log = Vec<Vec<Duration>>;

struct Figures {
    rows_a_second: f64,
    delay: Duration,
    /// The most rows at once that had been made, and that the bottleneck had not begun on.
    in_flight: usize,
}

pub fn show(length: Duration) -> Outcome {
    println!("\nPacing: ten stages before a bottleneck of {PERIOD:?} (measured)");
    println!(
        "{:34} {:>7} {:>10} {:>8} {:>9} {:>8}",
        "", "rows/s", "in flight", "optimum", "delay, ms", "sum, ms"
    );
    for (share, optimum) in [(0.1, 1), (0.4, 4)] {
        let costs = move |stage, _| if stage == STAGES { PERIOD } else { PERIOD.mul_f64(share) };
        let (sum, stretch) = (PERIOD.mul_f64(1.0 + 10.0 * share), SETTLING..SETTLING + length);
        let unpaced = figures(&run(false, stretch.end, costs)?, STAGES, &stretch);
        line(&format!("stages at {share}, unpaced"), &unpaced, optimum, sum, None);
        let paced = figures(&run(true, stretch.end, costs)?, STAGES, &stretch);
        line(
            &format!("stages at {share}, paced"),
            &paced,
            optimum,
            sum,
            Some(unpaced.rows_a_second),
        );
    }
    moving(length / 2)
}

/// For a while the third stage is twice as slow as the last.
fn moving(length: Duration) -> Outcome {
    let (short, recovery) = (PERIOD.mul_f64(0.4), PERIOD * 30);
    let slow = SETTLING / 2..SETTLING / 2 + recovery + length;
    let (during, after) =
        (slow.start + recovery..slow.end, slow.end + recovery..slow.end + recovery + length);
    let log = run(true, after.end, move |stage, time| match stage {
        3 if slow.contains(&time) => PERIOD * 2,
        STAGES => PERIOD,
        _ => short,
    })?;
    let rate = PERIOD.as_secs_f64().recip();
    let name = format!("{recovery:?} after it moves to stage 3");
    line(&name, &figures(&log, 3, &during), 1, PERIOD * 3 + short * 9, Some(rate / 2.0));
    let name = format!("{recovery:?} after it moves back");
    line(&name, &figures(&log, STAGES, &after), 4, PERIOD + short * 10, Some(rate));
    Ok(())
}

fn run(
    is_paced: bool,
    length: Duration,
    costs: impl Fn(usize, Duration) -> Duration + Send + Sync + 'static,
) -> Outcome<Log> {
    let mut script =
        format!("CREATE TABLE v0 (n INT) WITH ('connector' = 'rust', 'paced' = '{is_paced}');");
    for stage in 1..=STAGES {
        script += &format!(
            "CREATE FUNCTION s{stage} RETURNS TABLE (n INT) LANGUAGE RUST;
             CREATE VIEW v{stage} AS SELECT * FROM s{stage}(TABLE v{});",
            stage - 1
        );
    }
    let (query, cpu) = (Query::new(&format!("{script} SELECT * FROM v{STAGES}"))?, Device::cpu());
    let (log, costs, start) = (Arc::new(Mutex::new(Log::new())), Arc::new(costs), Instant::now());
    let note = {
        let log = log.clone();
        move |row: &[Value]| {
            if let [Value::Integer(n)] = row {
                log.lock().unwrap()[*n as usize].push(start.elapsed());
            }
        }
    };
    let source = {
        let log = log.clone();
        move |rows: &mut Rows| {
            let mut log = log.lock().unwrap();
            log.push(vec![start.elapsed()]);
            rows.push(&[Value::Integer(log.len() as i64 - 1)]).map(|()| Next::Now)
        }
    };
    let mut run = query.on(&cpu).batch_rows(1).source("v0", source).on_progress(stop_after(length));
    for stage in 1..=STAGES {
        let (note, costs) = (note.clone(), costs.clone());
        let block = move |row: &[Value], out: &mut Rows| {
            note(row);
            std::thread::sleep(costs(stage, start.elapsed()));
            out.push(row)
        };
        run = run.block_on_thread(&format!("s{stage}"), move || block.clone());
    }
    run.for_each(|row| {
        note(row);
        ControlFlow::Continue(())
    })?;
    Ok(log.lock().unwrap().clone())
}

fn figures(log: &Log, bottleneck: usize, stretch: &Range<Duration>) -> Figures {
    let left: Vec<_> = log.iter().filter(|row| stretch.contains(&row[STAGES + 1])).collect();
    let [first, last] =
        [left.first(), left.last()].map(|it| it.map_or(stretch.end, |row| row[STAGES + 1]));
    let on_the_way = |at| log.iter().filter(|row| (row[0]..row[bottleneck]).contains(&at)).count();
    let births = log.iter().map(|row| row[0]).filter(|at| stretch.contains(at));
    Figures {
        rows_a_second: (left.len() as f64 - 1.0) / (last - first).as_secs_f64(),
        delay: left.iter().map(|row| row[STAGES + 1] - row[0]).sum::<Duration>()
            / left.len().max(1) as u32,
        in_flight: births.map(on_the_way).max().unwrap_or_default(),
    }
}

fn line(name: &str, figures: &Figures, optimum: usize, sum: Duration, full_rate: Option<f64>) {
    let Figures { rows_a_second, delay, in_flight } = *figures;
    let is_near = in_flight.abs_diff(optimum) <= 1 && delay < sum.mul_f64(1.1);
    let target = full_rate.map_or("", |rate| verdict(is_near && rows_a_second >= 0.98 * rate));
    let [delay, sum] = [delay, sum].map(milliseconds);
    println!(
        "{name:34} {rows_a_second:7.2} {in_flight:10} {optimum:8} {delay:9.1} {sum:8.1}  {target}"
    );
}
