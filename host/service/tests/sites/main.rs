//! Queries that are spread over a server and its nodes.

mod bindings;
mod camera;
mod cluster;
mod control;
mod graph;
mod links;
mod meter;
mod registry;
mod storage;
mod timing;

use std::fmt::Debug;
use std::ops::Range;
use std::time::{Duration, Instant};

use cluster::{Cluster, SERVER, config};
use symbiote_service::*;

const PATIENCE: Duration = Duration::from_secs(60);

/// The cars of each minute at both nodes.
const SUMS: &str = "CREATE VIEW cars AS SELECT * FROM north UNION ALL SELECT * FROM south;
    SELECT window_start, COUNT(*), SUM(speed)
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end";

/// A stream that has the name of its node.
fn stream(node: &str) -> String {
    format!(
        "CREATE TABLE {node} (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
         WITH ('connector' = 'stream', 'node' = '{node}');"
    )
}

fn named(sql: &str) -> Submission {
    Submission { sql: sql.into(), name: Some("q".into()), ..Submission::default() }
}

/// A car for each of some seconds.
fn cars(seconds: Range<u32>) -> String {
    let line = |second: u32| {
        let (hour, minute) = (second / 3600, second / 60 % 60);
        format!("2024-03-01 {hour:02}:{minute:02}:{:02},{}\n", second % 60, second * 37 % 101)
    };
    format!("seen,speed\n{}", seconds.map(line).collect::<String>())
}

fn push(service: &Service, stream: &str, seconds: Range<u32>) {
    service.pusher(stream).unwrap().push(Push::Csv(cars(seconds).as_bytes())).unwrap();
}

/// The first results of `q`, as text. With no count, it must finish.
fn results(service: &Service, count: Option<usize>) -> Vec<String> {
    let mut subscription = service.subscribe("q", Start::Oldest, Visibility::Committed).unwrap();
    let mut lines = Vec::new();
    while count.is_none_or(|count| lines.len() < count) {
        match subscription.wait(Some(Instant::now() + PATIENCE)).unwrap() {
            Next::Rows(Rows { batch, .. }) => lines.extend(batch.rows().map(|row| {
                let values = (0..batch.schema().width()).map(|column| row.value(column));
                format!("{:?}", values.collect::<Vec<_>>())
            })),
            Next::End if count.is_none() => break,
            other => panic!("{other:?} after {} rows: {:#?}", lines.len(), service.query("q")),
        }
    }
    lines
}

/// What one service gives for a script, if each of some streams has these cars.
fn alone(sql: &str, streams: &[&str], seconds: Range<u32>, count: usize) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let service = Service::open(config(folder.path())).unwrap();
    let unplace = |sql: String, node| sql.replace(&format!(", 'node' = '{node}'"), "");
    service.submit(&named(&streams.iter().fold(sql.into(), unplace))).unwrap();
    streams.iter().for_each(|stream| push(&service, stream, seconds.clone()));
    results(&service, Some(count))
}

#[track_caller]
fn eventually<T: Debug>(look: impl Fn() -> T, holds: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let seen = look();
        if holds(&seen) {
            return seen;
        }
        assert!(Instant::now() < deadline, "{seen:#?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits for something to hold of `q` at a site.
#[track_caller]
fn until(service: &Service, holds: impl Fn(&QueryStatus) -> bool) -> QueryDetails {
    eventually(|| service.query("q").unwrap(), |details| holds(&details.status))
}

#[track_caller]
fn refused<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it is refused");
    assert!(error.kind == kind && error.message.contains(words), "{error:?}");
}
