use std::sync::{Arc, Barrier};

use symbiote_model::plan::Plan;
use symbiote_offload::{Placement, place};

use crate::*;

/// A device that does something odd before it places a plan.
struct Odd<F>(F);

impl<F: Fn() + Send + Sync> Device for Odd<F> {
    fn name(&self) -> &str {
        "odd"
    }

    fn place(&self, plan: &Plan, _: Offload, _: &mut dyn FnMut(&str)) -> Placement {
        self.0();
        place(plan, None)
    }
}

#[test]
fn an_open_window_survives_a_stop_and_a_reopening() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    service.submit(&named("idle", SUMS)).unwrap();
    let mut results = service.subscribe("sums", Start::Oldest, Visibility::Committed).unwrap();
    push(&service, [(0, 1), (1, 2)]);
    assert_eq!(take(&mut results, 1), [1]);
    service.stop("idle").unwrap();
    assert_eq!(service.stop("sums").unwrap().state, QueryState::Stopped);
    push(&service, [(1, 4), (2, 8)]);
    assert_eq!(service.query("sums").unwrap().status.sources[0].backlog, 2);
    service.start("sums", &Restart::default()).unwrap();
    assert_eq!(take(&mut results, 1), [6]);
    service.close().unwrap();
    refused(next(&mut results), ErrorKind::Unavailable, "closed");

    let service = open(&folder);
    let states: Vec<_> = service.queries().iter().map(|it| it.state).collect();
    assert_eq!(states, [QueryState::Stopped, QueryState::Running]);
    service.submit(&Submission { from: Start::Now, ..named("new", SUMS) }).unwrap();
    push(&service, [(2, 16), (3, 0)]);
    assert_eq!(take(&mut subscribe(&service, "sums"), 3), [1, 6, 24]);
    assert_eq!(take(&mut subscribe(&service, "new"), 1), [16]);
}

#[test]
fn a_subscriber_hears_how_its_query_ends_and_the_others_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    service.submit(&named("bad", "SELECT 6 / speed FROM cars")).unwrap();
    service.submit(&named("first", "SELECT speed FROM cars LIMIT 1")).unwrap();
    push(&service, [(0, 0), (0, 3), (1, 1)]);
    until(&service, "first", |it| it.state == QueryState::Finished);
    until(&service, "bad", |it| it.state == QueryState::Failed);
    drop(service);

    let service = open(&folder);
    refused(next(&mut subscribe(&service, "bad")), ErrorKind::Failed, "division by zero");
    let mut first = service.subscribe("first", Start::Oldest, Visibility::Committed).unwrap();
    assert_eq!(take(&mut first, 1), [0]);
    assert!(matches!(next(&mut first), Ok(Next::End)));
    refused(service.start("first", &Restart::default()), ErrorKind::Conflict, "has finished");
    assert_eq!(take(&mut subscribe(&service, "sums"), 1), [3]);
}

#[test]
fn a_refused_script_changes_nothing_even_if_it_panics() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { queries: 1, streams: 1, sql_bytes: 500, ..Limits::default() };
    let devices: Vec<Arc<dyn Device>> = vec![Arc::new(Odd(|| panic!("on purpose")))];
    let service = Service::open(Config { limits, devices, ..config(&folder) }).unwrap();
    let on = |device: &str, name, sql| {
        let submission = named(name, &format!("{CARS}\n{sql}"));
        service.submit(&Submission { device: Some(device.into()), ..submission })
    };
    refused(on("odd", "a", SUMS), ErrorKind::Failed, "on purpose");
    refused(on("gpu", "a", SUMS), ErrorKind::NotFound, "choose from odd, cpu");
    refused(on("cpu", "a/b", SUMS), ErrorKind::BadInput, "cannot be called");
    refused(on("cpu", "a", "SELECT sped FROM cars"), ErrorKind::BadQuery, "<query>:3:8");
    let long = " ".repeat(500);
    refused(on("cpu", "a", &long), ErrorKind::Limit, "limit of 500 B");
    assert!(service.streams().is_empty() && !folder.path().join("state/streams/cars").exists());
    on("cpu", "a", SUMS).unwrap();
    refused(on("cpu", "A", SUMS), ErrorKind::Conflict, "`a` already");
    refused(on("cpu", "b", SUMS), ErrorKind::Limit, "no more queries");
    refused(service.declare(&CARS.replace("cars", "vans")), ErrorKind::Limit, "no more streams");
}

#[test]
fn a_stuck_query_is_reported_and_stalls_pushes_only_for_a_while() {
    let (folder, gate) = (tempfile::tempdir().unwrap(), Arc::new(Barrier::new(2)));
    let theirs = gate.clone();
    let mut config = config(&folder);
    config.devices.push(Arc::new(Odd(move || _ = theirs.wait())));
    (config.patience, config.stall) = (Duration::from_millis(50), Duration::from_millis(50));
    config.limits.stream_bytes = 64 << 10;
    let service = Service::open(config).unwrap();
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    refused(service.stop("sums"), ErrorKind::Unavailable, "did not stop within 50ms");
    (0..10).for_each(|minute| drop(push(&service, [(minute, 1); 400])));
    let warnings = service.query("sums").unwrap().warnings;
    assert!(matches!(&*warnings, [it] if it.contains("to stream `cars` wait")), "{warnings:?}");
    gate.wait();
    let error = until(&service, "sums", |it| it.state == QueryState::Failed).status.error.unwrap();
    assert!(error.contains("has missed rows 0 to 1599 of stream `cars`"), "{error}");
}

#[test]
fn an_evaluation_error_gives_the_offset_from_which_to_go_on() {
    let (folder, sql) = (tempfile::tempdir().unwrap(), "SELECT 6 / speed FROM cars");
    let service = open(&folder);
    service.declare(CARS).unwrap();
    push(&service, [(0, 1), (0, 2)]);
    service.submit(&Submission { from: Start::Now, ..named("bad", sql) }).unwrap();
    push(&service, [(0, 3), (0, 0)]);
    let words = "shortly before offset 4 of stream `cars`\n  help: it fails again at each start";
    for _ in 0..2 {
        let error = until(&service, "bad", |it| it.state == QueryState::Failed).status.error;
        assert!(error.as_ref().unwrap().contains(words), "{error:?}");
        service.start("bad", &Restart::default()).unwrap();
    }
    service.submit(&Submission { from: Start::Offset(4), ..named("later", sql) }).unwrap();
    push(&service, [(0, 2)]);
    assert_eq!(take(&mut subscribe(&service, "later"), 1), [3]);
}

#[test]
fn a_stream_and_a_query_that_are_mixed_up_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    refused(service.query("Cars"), ErrorKind::NotFound, "query `Cars`: that is a stream");
    refused(service.pusher("sums"), ErrorKind::NotFound, "stream `sums`: that is a query");
    refused(service.query("vans"), ErrorKind::NotFound, "query `vans`\n");
}
