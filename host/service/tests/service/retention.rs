use crate::*;

#[test]
fn pushes_wait_for_a_running_query_and_nobody_waits_for_a_subscriber() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { stream_bytes: 64 << 10, result_bytes: 32 << 10, ..Limits::default() };
    let checkpoint_every = Duration::from_millis(200);
    let service =
        Service::open(Config { limits, checkpoint_every, stall: PATIENCE, ..config(&folder) })
            .unwrap();
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    service.submit(&named("all", "SELECT speed FROM cars")).unwrap();
    service.submit(&named("stopped", SUMS)).unwrap();
    service.stop("stopped").unwrap();
    let mut stalled = subscribe(&service, "all");
    for minute in 0..25 {
        push(&service, [(minute, 1); 400]);
        assert!(service.stream("cars").unwrap().log.bytes <= 80 << 10);
    }
    assert_eq!(take(&mut subscribe(&service, "sums"), 24), [400; 24]);
    until(&service, "all", |it| it.rows_out == 10_000);
    refused(next(&mut stalled), ErrorKind::Gone, "of the results of `all` are no longer kept");
    let restarted = service.start("stopped", &Restart::default());
    refused(restarted, ErrorKind::BadQuery, "has missed rows 0 to");
}

#[test]
fn a_query_resumes_from_its_older_checkpoint_with_each_result_once() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    for minute in 0..4 {
        push(&service, [(minute, minute.into())]);
        until(&service, "sums", |it| it.checkpoints.count > u64::from(minute) + 1);
    }
    drop(service);
    let checkpoints = folder.path().join("state/queries/sums/checkpoints").read_dir().unwrap();
    let paths = checkpoints.map(|it| it.unwrap().path()).filter(|it| it.is_file());
    std::fs::write(paths.max().unwrap(), "torn").unwrap();

    let service = open(&folder);
    assert!(service.query("sums").unwrap().warnings[0].contains("torn or corrupt"));
    push(&service, [(9, 0)]);
    assert_eq!(take(&mut subscribe(&service, "sums"), 4), [0, 1, 2, 3]);
}

#[test]
fn a_full_stream_asks_for_checkpoints_and_does_not_wait_for_their_timer() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { stream_bytes: 64 << 10, ..Limits::default() };
    let checkpoint_every = Duration::from_secs(3600);
    let config = Config { limits, checkpoint_every, stall: PATIENCE, ..config(&folder) };
    let service = Service::open(config).unwrap();
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    let pusher = service.clone();
    std::thread::spawn(move || (0..25).for_each(|minute| drop(push(&pusher, [(minute, 1); 400]))));
    assert_eq!(take(&mut subscribe(&service, "sums"), 24), [400; 24]);
    let stream = service.stream("cars").unwrap();
    assert!(stream.log.bytes <= 80 << 10 && stream.waited_seconds > 0.0, "{stream:?}");
}
