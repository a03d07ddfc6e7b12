//! Drives `symbiote serve` as its users do. Each test has its own server, on a free loopback port.

mod check;
#[path = "../video/clip.rs"]
mod clip;
mod commands;
mod console;
#[cfg(feature = "sim")]
mod docs;
mod flight;
mod graph;
mod guards;
mod http;
mod limits;
mod nodes;
#[cfg(feature = "sim")]
mod profile;
mod proxy;
mod pushes;
mod restarts;
mod sensors;
mod served;
mod timing;

use std::thread;
use std::time::{Duration, Instant};

const CARS: &str = "CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
    WITH ('connector' = 'stream');";

const FASTEST: &str = "SELECT window_start, MAX(speed) AS fastest
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end;";

/// These close the first minute, whose fastest is 71.
const ROWS: &str = "seen,speed\n\
    2024-03-01 08:00:10,52\n\
    2024-03-01 08:00:40,71\n\
    2024-03-01 08:01:05,48\n";

const NOTES: &str = "CREATE TABLE notes (id INT, note VARCHAR) WITH ('connector' = 'stream');";

const TOKEN: &str = "a-token-for-these-tests";

/// Far longer than anything takes, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(90);

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Rows of `notes` in CSV, each with a note of this length.
fn notes(ids: std::ops::Range<usize>, length: usize) -> String {
    let note = "x".repeat(length);
    ids.fold("id,note\n".to_owned(), |csv, id| csv + &format!("{id},{note}\n"))
}
