//! The proximity join as a plain scan of the window, which is the software that the paper's join is
//! compared with. Only the join is timed, and the best of five runs counts.
//!
//! `scalar-scan FOLDER ROWS` joins the first rows of the benchmark's cars and trucks.

use std::collections::VecDeque;
use std::error::Error;
use std::ops::ControlFlow;
use std::time::Instant;

use symbiote::{Device, Query, Value};

const WINDOW_NANOSECONDS: i64 = 8_000_000_000;
const DISTANCE: u32 = 50;

#[derive(Clone, Copy)]
struct Vehicle {
    time: i64,
    x: i32,
    y: i32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, rows] = &arguments[..] else {
        return Err("usage: scalar-scan FOLDER ROWS".into());
    };
    let mut arrivals = Vec::new();
    for (side, table) in ["cars", "trucks"].into_iter().enumerate() {
        let vehicles = read(&format!("{folder}/{table}.csv"), rows.parse()?)?;
        arrivals.extend(vehicles.into_iter().map(|vehicle| (side, vehicle)));
    }
    arrivals.sort_by_key(|(_, vehicle)| vehicle.time);
    let runs = (0..5).map(|_| {
        let start = Instant::now();
        let (comparisons, pairs) = join(&arrivals);
        (start.elapsed(), comparisons, std::hint::black_box(pairs).len())
    });
    let (time, comparisons, pairs) = runs.min().ok_or("there is no run")?;
    let seconds = time.as_secs_f64();
    println!(r#"{{"seconds": {seconds}, "comparisons": {comparisons}, "pairs": {pairs}}}"#);
    Ok(())
}

fn read(path: &str, rows: usize) -> symbiote::Result<Vec<Vehicle>> {
    let query = Query::new(&format!(
        "CREATE TABLE t (seen TIMESTAMP, x INT, y INT) WITH ('path' = '{path}'); SELECT * FROM t"
    ))?;
    let mut vehicles = Vec::new();
    query.on(&Device::cpu()).for_each(|row| {
        if let [Value::Timestamp(time), Value::Integer(x), Value::Integer(y)] = *row {
            vehicles.push(Vehicle { time, x: x as i32, y: y as i32 });
        }
        if vehicles.len() < rows { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(vehicles)
}

fn join(arrivals: &[(usize, Vehicle)]) -> (usize, Vec<[Vehicle; 2]>) {
    let mut windows = [VecDeque::<Vehicle>::new(), VecDeque::new()];
    let (mut comparisons, mut pairs) = (0, Vec::new());
    for &(side, vehicle) in arrivals {
        let others = &mut windows[1 - side];
        while others.front().is_some_and(|other| other.time < vehicle.time - WINDOW_NANOSECONDS) {
            others.pop_front();
        }
        comparisons += others.len();
        others.iter().for_each(|&other| {
            if other.x.abs_diff(vehicle.x) <= DISTANCE && other.y.abs_diff(vehicle.y) <= DISTANCE {
                pairs.push([vehicle, other]);
            }
        });
        windows[side].push_back(vehicle);
    }
    (comparisons, pairs)
}
