//! Past each limit, a clear refusal, and room again afterwards.

use std::io::Read;

use crate::served::{Served, line};
use crate::{NOTES, eventually, notes};

const HALF_A_PUSH: &str = "POST /v1/streams/notes/rows HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nid,note\n1,a\n";

#[test]
fn a_body_past_its_limit_is_refused_whole() {
    let server = Served::new("--max-push 4KiB --max-sql 1KiB --max-queries 1");
    server.submit("ids", &format!("{NOTES} SELECT id FROM notes"));
    // The second is still being sent when it is refused.
    for rows in [notes(0..5, 1000), notes(0..8, 1 << 20)] {
        server.post("/v1/streams/notes/rows", &rows).assert_refused(413, "too_large", "--max-push");
    }
    let unknown_length = [("transfer-encoding", "chunked")];
    let chunked = server.http("POST /v1/streams/notes/rows", &unknown_length, &notes(0..5, 1000));
    chunked.assert_refused(413, "too_large", "4096");
    assert_eq!(server.push("notes", &notes(0..3, 1000))["offset"], 0);

    server.post("/v1/queries", &" ".repeat(1025)).assert_refused(413, "too_large", "--max-sql");
    server.post("/v1/queries", "SELECT id FROM notes").assert_refused(422, "limit", "help:");
    assert_eq!(server.get("/v1/limits").json()["push_bytes"], 4096);
}

#[test]
fn subscribers_and_pushes_give_their_places_back_when_they_leave() {
    let server = Served::new("--max-subscribers 1 --max-pushes 1");
    server.submit("ids", &format!("{NOTES} SELECT id FROM notes"));
    let holders = [server.stalled_subscriber("ids"), server.connect(HALF_A_PUSH)];
    eventually("the push has its place", || server.metric("symbiote_pushes_open") == Some(1.0));
    let subscribe = || server.get("/v1/queries/ids/results?follow=false");
    let push = || server.post("/v1/streams/notes/rows", &notes(0..1, 1));
    subscribe().assert_refused(429, "busy", "--max-subscribers");
    push().assert_refused(429, "busy", "--max-pushes");
    drop(holders);
    eventually("there is room", || subscribe().status == 200 && push().status == 200);
    assert_eq!(server.get("/v1/streams/notes").json()["next_offset"], 1);
}

#[test]
fn a_connection_past_the_limit_is_told_so() {
    let server = Served::new("--max-connections 2");
    let holders = [server.connect(""), server.connect("")];
    server.get("/v1/queries").assert_refused(429, "busy", "--max-connections");
    drop(holders);
    eventually("there is room", || server.get("/v1/queries").status == 200);
}

#[test]
fn a_client_that_falls_silent_is_closed() {
    let mut server = Served::new("");
    server.post("/v1/queries", NOTES).json();
    assert_eq!(server.signal("TERM"), Some(0));
    server.start_again("--read-timeout 500ms");
    let silent = ["", "GET /v1/que"].map(|sent| server.connect(sent));
    assert_eq!(line(&mut server.connect(HALF_A_PUSH)), "HTTP/1.1 408 Request Timeout");
    for mut socket in silent {
        socket.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn the_time_that_pushes_wait_for_room_is_counted() {
    let server = Served::new("--stream-retention 256KiB --checkpoint-every 300ms");
    server.submit("ids", &format!("{NOTES} SELECT id FROM notes"));
    let waited = || server.metric(r#"symbiote_stream_push_wait_seconds_total{stream="notes"}"#);
    assert_eq!(waited(), Some(0.0));
    // Rows stay until the query's checkpoints have passed them.
    eventually("a push has waited", || {
        (0..20).for_each(|_| _ = server.push("notes", &notes(0..20, 1000)));
        waited() > Some(0.0)
    });
}
