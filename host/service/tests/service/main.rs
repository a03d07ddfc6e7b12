//! The service's core, as its callers see it.

mod graph;
mod policy;
mod queries;
mod retention;
mod storage;
mod streams;
mod timing;
mod turns;

use std::path::Path;
use std::time::{Duration, Instant};

use symbiote_service::*;

const PATIENCE: Duration = Duration::from_secs(60);

const CARS: &str = "CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
    WITH ('connector' = 'stream');";

const SUMS: &str = "SELECT SUM(speed) AS total
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE) GROUP BY window_start, window_end";

fn config(folder: impl AsRef<Path>) -> Config {
    let config = Config::new(folder.as_ref().join("state"));
    Config { checkpoint_every: Duration::from_millis(10), patience: PATIENCE, ..config }
}

fn open(folder: impl AsRef<Path>) -> Service {
    Service::open(config(folder)).unwrap()
}

fn named(name: &str, sql: &str) -> Submission {
    Submission { sql: sql.into(), name: Some(name.into()), ..Submission::default() }
}

/// Pushes a car for each minute and speed.
fn push(service: &Service, cars: impl IntoIterator<Item = (u32, i64)>) -> Receipt {
    let line = |(minute, speed)| format!("2024-03-01 08:{minute:02}:00,{speed}\n");
    let body = format!("seen,speed\n{}", cars.into_iter().map(line).collect::<String>());
    service.pusher("cars").unwrap().push(Push::Csv(body.as_bytes())).unwrap()
}

fn subscribe(service: &Service, name: &str) -> Subscription {
    service.subscribe(name, Start::Oldest, Visibility::Immediate).unwrap()
}

fn next(subscription: &mut Subscription) -> Result<Next> {
    subscription.wait(Some(Instant::now() + PATIENCE))
}

/// The last column of at least so many rows.
fn take(subscription: &mut Subscription, count: usize) -> Vec<i64> {
    let mut values = Vec::new();
    while values.len() < count {
        match next(subscription).unwrap() {
            Next::Rows(Rows { batch, .. }) => {
                values.extend(batch.rows().map(|row| row.int(batch.schema().width() - 1)));
            }
            other => panic!("{other:?} after {values:?}"),
        }
    }
    values
}

fn until(service: &Service, name: &str, holds: impl Fn(&QueryStatus) -> bool) -> QueryDetails {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let details = service.query(name).unwrap();
        if holds(&details.status) {
            return details;
        }
        assert!(Instant::now() < deadline, "{details:#?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn refused<T>(outcome: Result<T>, kind: ErrorKind, words: &str) -> String {
    let error = outcome.err().expect("it is refused");
    assert!(error.kind == kind && error.message.contains(words), "{error:?}");
    error.message
}
