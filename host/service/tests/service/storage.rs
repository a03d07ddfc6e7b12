use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::*;

/// A stream of three cars, a running query with an open window, and a stopped one.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/service/version-1");

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

fn version_1() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy(Path::new(VERSION_1), &folder.path().join("state"));
    folder
}

#[test]
fn a_folder_of_version_1_resumes() {
    let folder = version_1();
    let service = open(&folder);
    assert_eq!(service.query("sums").unwrap().status.sources[0].rows, 3);
    assert_eq!(service.query("speeds").unwrap().status.state, QueryState::Stopped);
    assert_eq!(service.query("speeds").unwrap().graph.operators.last().unwrap().kind, "result");
    assert_eq!(push(&service, [(2, 8)]).offset, 3);
    assert_eq!(take(&mut subscribe(&service, "sums"), 2), [1, 6]);
    service.start("speeds", &Restart::default()).unwrap();
    assert_eq!(take(&mut subscribe(&service, "speeds"), 4), [1, 2, 4, 8]);
}

#[test]
fn a_folder_is_private_and_serves_one_service_of_its_version() {
    let folder = tempfile::tempdir().unwrap();
    let (state, service) = (folder.path().join("state"), open(&folder));
    service.submit(&named("sums", &format!("{CARS} {SUMS}"))).unwrap();
    let mode = |path| state.join(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["", "queries/sums/query"].map(mode), [0o700, 0o600]);
    refused(Service::open(config(&folder)), ErrorKind::Conflict, "another service");
    refused(Service::open(Config::new(folder.path())), ErrorKind::Storage, "no service's folder");
    service.close().unwrap();
    fs::write(state.join("service"), "symbiote 2 anything").unwrap();
    refused(Service::open(config(&folder)), ErrorKind::Storage, "version 2, which is too new");
}

#[test]
fn what_is_damaged_shows_as_failed_and_can_be_dropped() {
    let folder = version_1();
    let harm = |path| {
        let path = folder.path().join("state").join(path);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("speed", "speer")).unwrap();
    };
    harm("queries/speeds/query");
    let service = open(&folder);
    assert!(service.queries()[0].error.as_ref().unwrap().contains("its checksum is wrong"));
    assert_eq!(service.queries()[1].state, QueryState::Running);
    service.drop_query("speeds").unwrap();
    drop(service);

    harm("streams/cars/stream");
    let service = open(&folder);
    refused(service.pusher("cars"), ErrorKind::Storage, "is damaged");
    assert_eq!(service.queries()[0].error, service.streams()[0].error);
    service.drop_query("sums").unwrap();
    service.drop_stream("cars").unwrap();
}

#[test]
fn a_submission_that_a_crash_cut_short_is_undone() {
    let (folder, json) = (version_1(), r#"["queries/sums", "streams/unmade"]"#);
    let pending = format!("symbiote 1 {:08x}\n{json}", crc32fast::hash(json.as_bytes()));
    fs::write(folder.path().join("state/pending"), pending).unwrap();
    assert!(open(&folder).queries().iter().map(|it| &it.name).eq(["speeds"]));
}

#[test]
fn an_id_outlasts_a_reopening_and_not_a_drop() {
    let (folder, script) = (tempfile::tempdir().unwrap(), named("sums", &format!("{CARS} {SUMS}")));
    let ids = |service: &Service| {
        let rows = service.subscribe_to_stream("cars", Start::Now).unwrap();
        [rows, subscribe(service, "sums")].map(|it| it.id().to_owned())
    };
    let service = open(&folder);
    service.submit(&script).unwrap();
    let before = ids(&service);
    drop(service);

    let service = open(&folder);
    assert_eq!(ids(&service), before);
    assert!(service.stream("cars").unwrap().sql.starts_with("CREATE TABLE cars (seen"));
    service.drop_query("sums").unwrap();
    service.drop_stream("cars").unwrap();
    service.submit(&script).unwrap();
    assert!(ids(&service).iter().all(|id| !before.contains(id)));
}
