use std::fs;
use std::os::unix::fs::symlink;

use crate::*;

/// A service that may reach `in`, which holds its own folder, and not `out`.
fn fenced(root: &Path) -> Service {
    for folder in ["in", "out"] {
        fs::create_dir_all(root.join(folder)).unwrap();
        fs::write(root.join(folder).join("a.csv"), "n\n1\n").unwrap();
    }
    Service::open(Config { allowed_folders: vec![root.join("in")], ..config(root.join("in")) })
        .unwrap()
}

fn table(name: &str, path: &Path) -> String {
    format!("CREATE TABLE {name} (n INT) WITH ('path' = '{}');", path.display())
}

#[test]
fn every_way_out_is_refused_in_the_same_words() {
    let folder = tempfile::tempdir().unwrap();
    let (root, service) = (folder.path(), fenced(folder.path()));
    symlink("../out/a.csv", root.join("in/link.csv")).unwrap();
    symlink("../out/none.csv", root.join("in/dangling.csv")).unwrap();
    symlink("../out", root.join("in/door")).unwrap();
    let read =
        |path| service.submit(&named("q", &(table("t", &root.join(path)) + "SELECT n FROM t")));
    let words = refused(read("out/a.csv"), ErrorKind::Forbidden, "outside the allowed folders");
    let ways = "out/none.csv in/../out/a.csv out/../in/a.csv in/link.csv in/dangling.csv \
                in/door/a.csv in/*.csv in/.*/out/a.csv in/state/service i?/a.csv";
    for path in ways.split(' ') {
        let message = refused(read(path), ErrorKind::Forbidden, path);
        assert_eq!(message, words.replace("out/a.csv", path));
    }
    let _socket = std::os::unix::net::UnixListener::bind(root.join("in/socket")).unwrap();
    refused(read("in/socket"), ErrorKind::Forbidden, "not a regular file");
    refused(read("in/none.csv"), ErrorKind::BadQuery, "cannot read");
    let explain = |options| {
        service.explain(&named(
            "q",
            &format!("CREATE TABLE t (n INT) WITH ({options}); SELECT n FROM t"),
        ))
    };
    refused(explain("'connector' = 'stdin'"), ErrorKind::Forbidden, "standard input");
    read("in/a.csv").unwrap();
    assert_eq!(take(&mut subscribe(&service, "q"), 1), [1]);
}

#[test]
fn a_file_has_one_writer_and_is_checked_at_each_start() {
    let folder = tempfile::tempdir().unwrap();
    let (root, service) = (folder.path(), fenced(folder.path()));
    service.declare(CARS).unwrap();
    let write = |name, path, from| {
        let tables = table("t", &root.join("in/a.csv")) + &table("o", &root.join(path));
        service.submit(&named(name, &format!("{tables} INSERT INTO o SELECT {from}")))
    };
    refused(write("a", "out/new.csv", "n FROM t"), ErrorKind::Forbidden, "outside");
    refused(write("a", "in/./a.csv", "n FROM t"), ErrorKind::BadQuery, "which is an input");
    write("a", "in/new.csv", "speed FROM cars").unwrap();
    push(&service, [(0, 7)]);
    until(&service, "a", |it| it.sinks[0].rows == 1);
    service.stop("a").unwrap();
    assert_eq!(fs::read_to_string(root.join("in/new.csv")).unwrap(), "n\n7\n");
    refused(write("b", "in/new.csv", "n FROM t"), ErrorKind::Conflict, "is written by `a`");
    fs::remove_file(root.join("in/new.csv")).unwrap();
    symlink("../out/a.csv", root.join("in/new.csv")).unwrap();
    refused(service.start("a", &Restart::default()), ErrorKind::Forbidden, "outside");
}

#[test]
fn a_topic_needs_an_allowed_broker() {
    let folder = tempfile::tempdir().unwrap();
    let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let [ours, other] = listeners.each_ref().map(|it| it.local_addr().unwrap().to_string());
    let service =
        Service::open(Config { allowed_brokers: vec![ours.clone()], ..config(&folder) }).unwrap();
    let explain = |brokers: &str| {
        let options = format!("'topic' = 't', 'properties.bootstrap.servers' = '{brokers}'");
        let table = format!("CREATE TABLE t (n INT) WITH ('connector' = 'kafka', {options});");
        service.explain(&named("q", &(table + "SELECT n FROM t")))
    };
    assert!(explain(&ours).unwrap().plan.contains(&ours));
    refused(explain(&format!("{ours},{other}")), ErrorKind::Forbidden, &other);
}

#[test]
fn a_private_file_is_out_of_reach_by_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let (root, key) = (folder.path(), folder.path().join("key.csv"));
    fs::write(&key, "n\n1\n").unwrap();
    fs::write(root.join("open.csv"), "n\n2\n").unwrap();
    symlink(&key, root.join("soft.csv")).unwrap();
    fs::hard_link(&key, root.join("hard.csv")).unwrap();
    let mut config = Config { allowed_folders: vec![root.into()], ..config(root) };
    config.protect_file(&key);
    let service = Service::open(config).unwrap();
    service.declare(CARS).unwrap();
    let submit = |path, sql| service.submit(&named("q", &(table("t", &root.join(path)) + sql)));
    for path in ["key.csv", "soft.csv", "hard.csv"] {
        refused(submit(path, "SELECT n FROM t"), ErrorKind::Forbidden, "private file");
        let written = submit(path, "INSERT INTO t SELECT speed FROM cars");
        refused(written, ErrorKind::Forbidden, "private file");
    }
    refused(submit("k*.csv", "SELECT n FROM t"), ErrorKind::Forbidden, "private file");
    assert_eq!(fs::read_to_string(&key).unwrap(), "n\n1\n");
    submit("open.csv", "SELECT n FROM t").unwrap();
}

#[test]
fn a_file_that_a_query_reads_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (input, service) = (folder.path().join("in/a.csv"), fenced(folder.path()));
    let followed = table("t", &input).replace("');", "', 'follow' = 'true');");
    service.submit(&named("reader", &format!("{CARS} {followed} SELECT n FROM t"))).unwrap();
    let writer = named("writer", &(table("o", &input) + "INSERT INTO o SELECT speed FROM cars"));
    refused(service.submit(&writer), ErrorKind::Conflict, "a.csv is read by `reader`");
    assert_eq!(fs::read_to_string(&input).unwrap(), "n\n1\n");
    service.drop_query("reader").unwrap();
    service.submit(&writer).unwrap();
}

#[test]
fn a_video_needs_an_allowed_folder_or_an_allowed_camera() {
    let folder = tempfile::tempdir().unwrap();
    let (root, fenced) = (folder.path(), fenced(folder.path()));
    let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let [ours, other] = listeners.each_ref().map(|it| it.local_addr().unwrap().to_string());
    let allowed_cameras = vec![ours.clone(), "/dev/video7".into()];
    let watchful = Service::open(Config { allowed_cameras, ..config(root.join("out")) }).unwrap();
    let explain = |service: &Service, path: &str| {
        let table = format!("CREATE TABLE v WITH ('connector' = 'video', 'path' = '{path}');");
        service.explain(&named("q", &(table + "SELECT id FROM v")))
    };
    explain(&fenced, root.join("in/a.csv").to_str().unwrap()).unwrap();
    let outside = explain(&fenced, root.join("out/a.csv").to_str().unwrap());
    refused(outside, ErrorKind::Forbidden, "outside the allowed folders");

    for camera in [&format!("rtsp://ann:xyzzy@{ours}/road"), "/dev/video7"] {
        refused(explain(&fenced, camera), ErrorKind::Forbidden, "no camera is allowed");
        assert!(!explain(&watchful, camera).unwrap().plan.contains("xyzzy"));
    }
    for camera in [&format!("rtsp://{ours}@{other}/road"), "/dev/video7/../video0"] {
        refused(explain(&watchful, camera), ErrorKind::Forbidden, "which is not allowed");
    }
}

#[test]
fn a_dds_domain_must_be_allowed_and_a_rust_table_never_is() {
    let folder = tempfile::tempdir().unwrap();
    let service =
        Service::open(Config { allowed_brokers: vec!["dds:7".into()], ..config(&folder) }).unwrap();
    // Explaining opens no table, so nothing joins a domain.
    let explain = |options: &str| {
        let script = format!("CREATE TABLE t (n INT) WITH ({options}); SELECT n FROM t");
        service.explain(&named("q", &script))
    };
    let dds = "'connector' = 'dds', 'topic' = 'T'";
    assert!(explain(&format!("{dds}, 'domain' = '7'")).unwrap().plan.contains("dds://7/T"));
    refused(explain(dds), ErrorKind::Forbidden, "dds:0");
    assert!(explain("'connector' = 'generator'").unwrap().plan.contains("<generator>"));
    refused(explain("'connector' = 'rust'"), ErrorKind::Forbidden, "a service has none");
}
