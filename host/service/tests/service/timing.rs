//! Queries that keep time, and those that read their violations.

use symbiote_model::Value;

use super::*;

const MISSED: &str = "CREATE TABLE missed WITH ('connector' = 'violations');";

/// Its rows are years old, so each one that is read is a violation.
fn submit_stale(service: &Service) {
    let sql = format!("{CARS} SET 'freshness' = '1s'; SELECT speed FROM cars");
    service.submit(&named("stale", &sql)).unwrap();
    push(service, [(0, 50)]);
}

fn first_row(subscription: &mut Subscription) -> Vec<Value> {
    let Next::Rows(Rows { batch, .. }) = next(subscription).unwrap() else { panic!("no row") };
    (0..batch.schema().width()).map(|column| batch.row(0).value(column)).collect()
}

#[test]
fn a_handler_is_a_query_and_its_windows_close_while_nothing_is_violated() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    submit_stale(&service);
    until(&service, "stale", |it| it.timing.as_ref().unwrap().violations["freshness"] > 0);
    let count = service.stop("stale").unwrap().timing.unwrap().violations["freshness"];

    let sql = format!("{MISSED} SELECT query, node, kind, source FROM missed");
    service.submit(&named("each", &sql)).unwrap();
    let text = |text: &str| Value::Text(text.into());
    let expected = [text("stale"), Value::Null, text("freshness"), text("cars")];
    assert_eq!(first_row(&mut subscribe(&service, "each")), expected);

    let windows =
        "SELECT COUNT(*) FROM TUMBLE(TABLE missed, DESCRIPTOR(seen), INTERVAL '0.05' SECOND)
        GROUP BY window_start, window_end";
    service.submit(&named("counts", &format!("{MISSED}{windows}"))).unwrap();
    let (mut counts, mut counted) = (subscribe(&service, "counts"), 0);
    while counted < count as i64 {
        counted += take(&mut counts, 1).iter().sum::<i64>();
    }
    assert_eq!(counted, count as i64);

    service.submit(&Submission { from: Start::Now, ..named("new", &sql) }).unwrap();
    service.stop("each").unwrap();
    service.start("each", &Restart::default()).unwrap();
    service.submit(&named("last", &sql)).unwrap();
    until(&service, "last", |it| it.rows_out == count);
    assert_eq!(["each", "new"].map(|name| service.stop(name).unwrap().rows_out), [count, 0]);
}

#[test]
fn after_a_restart_a_handler_goes_on_with_later_times() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("times", &format!("{MISSED} SELECT seen FROM missed"))).unwrap();
    submit_stale(&service);
    until(&service, "times", |it| it.rows_out > 0);
    let before = service.stop("times").unwrap().rows_out as usize;
    service.close().unwrap();
    drop(service);

    let service = open(&folder);
    service.start("times", &Restart::default()).unwrap();
    push(&service, [(1, 50)]);
    let times = take(&mut subscribe(&service, "times"), before + 1);
    assert!(times.is_sorted() && times[before] > times[before - 1], "{times:?}");
}

#[test]
fn rows_that_are_older_than_a_run_have_not_waited_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.declare(CARS).unwrap();
    push(&service, [(0, 1), (0, 2)]);
    std::thread::sleep(Duration::from_millis(100));
    let submitted = Instant::now();
    service.submit(&named("q", "SET 'deadline' = '1h'; SELECT speed FROM cars")).unwrap();
    let latency = |status: &QueryStatus| status.timing.as_ref().unwrap().latency;
    let status = until(&service, "q", |it| latency(it).is_some_and(|it| it.rows == 2)).status;
    assert!(latency(&status).unwrap().max_ms <= submitted.elapsed().as_secs_f64() * 1010.0);
}

#[test]
fn more_queries_than_cores_all_run_and_stop_beside_a_deadline() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.declare(CARS).unwrap();
    let cores = std::thread::available_parallelism().unwrap().get();
    let names: Vec<_> = (0..cores.min(32) + 2).map(|number| format!("q{number}")).collect();
    for (name, setting) in names.iter().zip(["SET 'deadline' = '1ms';", ""].iter().cycle()) {
        service.submit(&named(name, &format!("{setting} SELECT speed FROM cars"))).unwrap();
    }
    push(&service, (0..2000).map(|speed| (0, speed)));
    for name in &names {
        assert_eq!(take(&mut subscribe(&service, name), 2000), Vec::from_iter(0..2000));
        service.drop_query(name).unwrap();
    }
}

#[test]
fn the_graph_has_the_operators_that_shed_and_pass_changes() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    let sql = "SET 'deadline' = '1h'; SET 'shed' = 'random';
        SELECT speed FROM CHANGES(TABLE cars, DESCRIPTOR(speed))";
    service.submit(&named("q", &format!("{CARS}{sql}"))).unwrap();
    push(&service, [(0, 1), (1, 1), (2, 3), (3, 3), (4, 3)]);
    let graph = until(&service, "q", |it| it.rows_out == 2).graph;
    let of = |kind| graph.operators.iter().find(|it| it.kind == kind).unwrap();
    assert!(of("shed").pin.is_none() && of("changes").pin.is_some());
    assert_eq!(of("changes").counts.as_ref().unwrap().rows_out, 2);
}
