use std::sync::Arc;

use arrow_array::{DictionaryArray, Int8Array, RecordBatch, StringArray};

use crate::*;

#[test]
fn a_push_is_counted_and_is_seen_only_once_it_is_durable() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.declare(CARS).unwrap();
    let mut rows = service.subscribe_to_stream("CARS", Start::Oldest).unwrap();
    let body = b"{\"seen\":\"2024-03-01 08:00:00\",\"speed\":5}\n{\"seen\":\"soon\"}\n";
    let appended = service.pusher("Cars").unwrap().append(Push::JsonLines(body)).unwrap();
    assert!(matches!(rows.poll(), Ok(Next::Pending)));
    let receipt = appended.sync().unwrap();
    assert_eq!((receipt.rows, receipt.malformed, receipt.skipped[0].line), (1, 1, 2));
    assert_eq!(push(&service, [(1, 6), (2, 7)]).offset, 1);
    assert_eq!(take(&mut rows, 3), [5, 6, 7]);
    assert_eq!(take(&mut service.subscribe_to_stream("cars", Start::Offset(2)).unwrap(), 1), [7]);
}

#[test]
fn a_refused_push_adds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { push_bytes: 100, ..Limits::default() };
    let service = Service::open(Config { limits, ..config(&folder) }).unwrap();
    service
        .declare("CREATE TABLE t (n INT) WITH ('connector' = 'stream', 'on-error' = 'fail')")
        .unwrap();
    let push = |body: &str| service.pusher("t").unwrap().push(Push::Csv(body.as_bytes()));
    refused(push("n\n1\nx\n"), ErrorKind::BadInput, "push:3");
    refused(push(&"1".repeat(101)), ErrorKind::TooLarge, "limit of 100 B");
    refused(push(&format!("n\n{}", "1\n".repeat(45))), ErrorKind::TooLarge, "once decoded");
    assert_eq!(push("n\n1\n").unwrap().offset, 0);
}

#[test]
fn a_stream_keeps_its_columns_and_outlives_its_readers() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    let declare = |name| {
        service.declare(&format!("CREATE TABLE {name} (n INT) WITH ('connector' = 'stream')"))
    };
    refused(declare("CARS"), ErrorKind::Conflict, "seen TIMESTAMP, speed INT");
    refused(declare("`../up`"), ErrorKind::BadQuery, "cannot be called");
    refused(service.drop_stream("cars"), ErrorKind::Conflict, "is read by sums");
    let (mut results, pusher) = (subscribe(&service, "sums"), service.pusher("cars").unwrap());
    service.drop_query("sums").unwrap();
    refused(next(&mut results), ErrorKind::NotFound, "has been dropped");
    service.drop_stream("cars").unwrap();
    declare("cars").unwrap();
    refused(pusher.push(Push::Csv(b"seen,speed\n")), ErrorKind::NotFound, "has been dropped");
}

#[test]
fn a_query_may_have_its_own_event_time_and_tells_what_it_leaves_out() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service
        .declare("CREATE TABLE cars (seen TIMESTAMP, speed INT) WITH ('connector' = 'stream')")
        .unwrap();
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    service.pusher("cars").unwrap().push(Push::JsonLines(b"{\"speed\":9}")).unwrap();
    push(&service, [(5, 1), (0, 2), (6, 4)]);
    assert_eq!(take(&mut subscribe(&service, "sums"), 1), [1]);
    until(&service, "sums", |it| it.sources[0].rows == 4);
    let status = service.stop("sums").unwrap();
    let rejects = service.query("sums").unwrap().rejects;
    let rejects: Vec<_> = rejects.iter().map(|it| (&*it.kind, it.line)).collect();
    assert_eq!(rejects, [("malformed", 0), ("late", 2)]);
    assert_eq!(
        (status.latency.count, status.sources[0].watermark_ms),
        (2, Some(1_709_280_360_000))
    );
}

#[test]
fn a_dictionary_that_swells_is_too_large() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { push_bytes: 2000, ..Limits::default() };
    let service = Service::open(Config { limits, ..config(&folder) }).unwrap();
    service.declare("CREATE TABLE t (note STRING) WITH ('connector' = 'stream')").unwrap();
    let words = Arc::new(StringArray::from(vec!["x".repeat(1000)]));
    let notes = Arc::new(DictionaryArray::new(Int8Array::from(vec![0; 100]), words));
    let batch = RecordBatch::try_from_iter([("note", notes as _)]).unwrap();
    let pushed = service.pusher("t").unwrap().push(Push::Arrow(&batch));
    refused(pushed, ErrorKind::TooLarge, "once decoded");
    assert_eq!(limits.decoded_push_bytes(), 16_000);
}

#[test]
fn a_stream_is_not_declared_again_with_other_decoding() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.declare(CARS).unwrap();
    let declare = |option, value| {
        service.declare(&CARS.replace("'stream'", &format!("'stream', '{option}' = '{value}'")))
    };
    for (option, value) in [("on-error", "fail"), ("timezone", "Europe/Zurich"), ("null", "-")] {
        refused(declare(option, value), ErrorKind::Conflict, &format!("another '{option}'"));
    }
    declare("on-error", "skip").unwrap();
    declare("slack", "4").unwrap();
}

#[test]
fn a_subscription_starts_no_later_than_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    push(&service, [(0, 1), (0, 2)]);
    let from = |offset| service.subscribe_to_stream("cars", Start::Offset(offset));
    refused(from(3), ErrorKind::BadInput, "past the end of stream `cars`, which is at 2");
    let results = service.subscribe("sums", Start::Offset(1), Visibility::Committed);
    refused(results, ErrorKind::BadInput, "past the end of the results of `sums`");
    let mut rows = from(2).unwrap();
    push(&service, [(0, 4)]);
    assert_eq!(take(&mut rows, 1), [4]);
}
