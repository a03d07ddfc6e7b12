//! The commands that talk to a server.

use std::io::{BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::served::{Ended, Folder, Served, line};
use crate::{CARS, FASTEST, NOTES, ROWS, eventually};

#[test]
fn a_query_lives_and_is_dropped_by_command() {
    let server = Served::new("");
    server.folder.write("q.sql", &format!("{CARS}\n{FASTEST}"));
    server.folder.write("cars.csv", ROWS);
    let says = |command: &str| server.run(&format!("symbiote {command}")).output();
    assert!(says("submit q.sql --explain").contains("cars"));
    assert!(says("list").starts_with("no queries\n"));
    assert!(says("submit q.sql --name fast").ends_with("query fast is running on cpu\n"));
    assert_eq!(says("push cars cars.csv"), "pushed 3 rows\n");
    assert_eq!(says("subscribe fast --limit 1"), "window_start,fastest\n2024-03-01T08:00:00Z,71\n");

    assert_eq!(says("stop fast"), "query fast has stopped\n");
    let listed = says("list");
    let row: Vec<_> = listed.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["fast", "stopped", "cpu", "3", "0", "0", "1"]);
    server.push("cars", "seen,speed\n2024-03-01 08:02:00,1\n");
    assert_eq!(says("start fast --device cpu"), "query fast is running on cpu\n");
    assert_eq!(
        says("subscribe fast --from 1 --limit 1 --json"),
        "{\"window_start\":\"2024-03-01T08:01:00Z\",\"fastest\":48}\n"
    );
    assert!(says("inspect fast").contains("MAX(speed)"));
    let stream = says("inspect --stream cars");
    assert!(stream.contains("seen TIMESTAMP, speed INT"), "{stream}");
    assert!(stream.contains("WATERMARK FOR seen"), "{stream}");

    server.run("symbiote drop --stream cars").assert_failed(2, "fast");
    assert_eq!(says("drop fast") + &says("drop --stream cars"), "dropped fast\ndropped cars\n");
    let left: Value = says("list --json").parse().unwrap();
    assert_eq!((&left["queries"], &left["streams"]), (&json!([]), &json!([])));
}

/// Holds a port on which nothing listens any more.
///
/// A caller's port would not do. The kernel lends those to several callers, and one that is lent
/// the port which it calls is connected to itself.
fn port_that_refuses() -> TcpStream {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    listener.accept().unwrap().0
}

#[test]
fn mistakes_exit_with_2_and_failures_with_1() {
    let server = Served::new("");
    server.post("/v1/queries", CARS).json();
    server.folder.write("bad.csv", "plate\nA1\n");
    let held = port_that_refuses();
    let silent = format!("list --server {}", held.local_addr().unwrap());
    for (command, status, part) in [
        ("submit -e 'SELECT sped FROM cars'", 2, "did you mean `speed`?"),
        ("submit gone.sql", 2, "cannot read gone.sql"),
        ("stop 'no such/one'", 2, "help:"),
        ("push trucks bad.csv", 2, "trucks"),
        ("push cars bad.csv", 1, "seen"),
        ("push cars gone.csv", 1, "cannot read gone.csv"),
        ("list --server ftp://localhost", 2, "not a plain URL"),
        (&silent, 1, "start one with `symbiote serve`"),
    ] {
        server.run(&format!("symbiote {command}")).assert_failed(status, part);
    }
    server.run("gzip <bad.csv | symbiote push cars").assert_failed(1, "zcat");
}

#[test]
fn a_large_file_goes_in_pieces_of_whole_rows() {
    let server = Served::new("--max-push 2KiB");
    server.post("/v1/queries", NOTES).json();
    let rows: String = (0..500).map(|id| format!("{id},\"two\nlines, \"\"{id}\"\"\"\n")).collect();
    server.folder.write("notes.csv", &format!("A title\nid,note\n{rows}seven,bad\n500,last"));
    let pushed = server.run("symbiote push notes notes.csv");
    assert_eq!(pushed.stdout, "pushed 501 rows, and skipped 1 malformed\n");
    assert!(pushed.stderr.starts_with("warning: notes.csv:1003: "), "{pushed:?}");
    assert!(server.get("/v1/streams/notes").json()["pushes"].as_u64() > Some(5));
    let read = server.run("symbiote subscribe --stream notes --no-follow").output();
    assert_eq!(read, format!("id,note\n{rows}500,last\n"));

    server.folder.write("long.csv", &format!("id,note\n1,a\n2,{}\n", "x".repeat(3000)));
    server.run("symbiote push notes long.csv").assert_failed(1, "line 3 does not fit");
}

#[test]
fn a_pipe_is_pushed_as_it_comes_and_a_subscriber_is_told_why_it_ends() {
    let server = Served::new("");
    server.submit("shares", &format!("{NOTES} SELECT 100 / id AS share FROM notes"));
    let mut pusher = server.spawn("exec symbiote push notes");
    let mut subscriber = server.spawn("exec symbiote subscribe shares");
    let mut results = BufReader::new(subscriber.stdout.take().unwrap());
    assert_eq!(line(&mut results), "share");
    for (id, share) in [(4, "25"), (5, "20")] {
        writeln!(pusher.stdin.as_ref().unwrap(), "{{\"id\": {id}}}").unwrap();
        assert_eq!(line(&mut results), share);
    }
    writeln!(pusher.stdin.take().unwrap(), "{{\"id\": 0}}").unwrap();
    assert_eq!(Ended::of(pusher).output(), "pushed 3 rows\n");
    eventually("the subscriber ends", || subscriber.try_wait().unwrap().is_some());
    let ended = Ended::of(subscriber);
    ended.assert_failed(1, "division by zero");
    ended.assert_failed(1, "--from 2");
}

#[test]
fn a_command_waits_for_a_server_that_is_starting() {
    let mut server = Served::new("");
    assert_eq!(server.signal("TERM"), Some(0));
    let mut early = server.spawn("echo && exec symbiote list");
    line(&mut BufReader::new(early.stdout.as_mut().unwrap()));
    thread::sleep(Duration::from_millis(200));
    server.start_again_on_the_same_port();
    assert!(Ended::of(early).output().starts_with("no queries"));
}

#[test]
fn a_script_is_read_from_standard_input() {
    let server = Served::new("");
    server.folder.write("q.sql", NOTES);
    assert_eq!(server.run("symbiote submit - <q.sql").output(), "stream notes is ready\n");
}

/// Whether a real query fails before the reply or after it is a race, so the reply is canned.
#[test]
fn a_query_that_comes_back_failed_is_a_failure() {
    let query = json!({"name": "q", "state": "failed", "error": "division by zero"});
    let submitted = json!({"query": query, "streams": []});
    for (command, reply) in
        [("submit -e ''", &submitted), ("start q", &query), ("start q --json", &query)]
    {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), Folder::new());
        let address = listener.local_addr().unwrap();
        let client = folder.shell(&format!("symbiote {command} --server {address}")).spawn();
        let mut socket = BufReader::new(listener.accept().unwrap().0);
        while !line(&mut socket).is_empty() {}
        let body = reply.to_string();
        let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
        socket.get_mut().write_all((head + &body).as_bytes()).unwrap();
        let ended = Ended::of(client.unwrap());
        ended.assert_failed(1, "query q has failed: division by zero");
        assert_eq!(ended.stdout.parse().ok().as_ref(), command.ends_with("json").then_some(reply));
    }
}

#[test]
fn what_there_is_of_a_failed_query_does_not_look_complete() {
    let server = Served::new("");
    server.submit("shares", &format!("{NOTES} SELECT 100 / id AS share FROM notes"));
    server.push("notes", "id,note\n4,a\n");
    assert_eq!(server.run("symbiote subscribe shares --limit 1").output(), "share\n25\n");
    server.push("notes", "id,note\n0,a\n");
    eventually("it fails", || server.get("/v1/queries/shares/results?from=1").status == 409);

    let cut = server.get("/v1/queries/shares/results?follow=false");
    assert_eq!((&*cut.text, cut.is_whole), ("{\"share\":25}\n", false));
    let ended = server.run("symbiote subscribe shares --no-follow");
    ended.assert_failed(1, "division by zero");
    assert_eq!(ended.stdout, "share\n25\n");
    let limited = server.run("symbiote subscribe shares --no-follow --limit 1");
    assert_eq!(limited.output(), "share\n25\n");
}

#[test]
fn a_subscriber_is_warned_of_late_rows() {
    let server = Served::new("");
    server.submit("fast", &format!("{CARS}{FASTEST}"));
    server.push("cars", ROWS);
    server.push("cars", "seen,speed\n2024-03-01 08:00:20,99\n");
    eventually("it is late", || server.get("/v1/queries/fast").text.contains(r#""late":1"#));
    let ended = server.run("symbiote subscribe fast --limit 1");
    assert!(ended.status == Some(0) && ended.stdout.ends_with(",71\n"), "{ended:?}");
    assert!(ended.stderr.starts_with("warning: `fast` has left rows out (1 late)"), "{ended:?}");
}

#[test]
fn a_subscriber_does_not_go_on_into_another_query_of_the_same_name() {
    let server = Served::new("");
    server.submit("q", &format!("{NOTES} SELECT id FROM notes"));
    server.push("notes", "id,note\n1,a\n");
    let mut subscriber = server.spawn("exec symbiote subscribe q --limit 2");
    let mut results = BufReader::new(subscriber.stdout.take().unwrap());
    assert_eq!([line(&mut results), line(&mut results)], ["id", "1"]);

    let signal = |name| server.run(&format!("kill -{name} {}", subscriber.id())).output();
    signal("STOP");
    server.run("symbiote drop q").output();
    server.submit("q", "SELECT -id AS id FROM notes");
    server.push("notes", "id,note\n2,b\n");
    signal("CONT");
    assert_eq!(line(&mut results), "");
    let ended = Ended::of(subscriber);
    ended.assert_failed(1, "dropped and made again");
    assert!(!ended.stderr.contains("--from"), "{ended:?}");
}

#[cfg(feature = "sim")]
#[test]
fn a_query_moves_from_the_fabric_to_the_cpu_in_the_midst_of_a_window() {
    let server = Served::new("--device sim");
    server.submit("fast", &format!("{CARS}{FASTEST}"));
    server.push("cars", ROWS);
    let cycles = r#"symbiote_device_cycles_total{query="fast",device="sim"}"#;
    eventually("the fabric has worked", || server.metric(cycles) > Some(0.0));
    let moved = server.run("symbiote start fast --device cpu").output();
    assert_eq!(moved, "query fast is running on cpu\n");
    server.push("cars", "seen,speed\n2024-03-01 08:01:30,20\n2024-03-01 08:02:00,1\n");
    let results = server.run("symbiote subscribe fast --limit 2").output();
    assert!(results.ends_with("08:00:00Z,71\n2024-03-01T08:01:00Z,48\n"), "{results}");
}
