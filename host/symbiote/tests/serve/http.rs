//! The routes.

use serde_json::json;

use crate::served::Served;
use crate::{CARS, FASTEST, NOTES, ROWS, eventually, notes};

const JSON: (&str, &str) = ("content-type", "application/json");
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

#[test]
fn a_query_lives_and_is_dropped_over_http() {
    let server = Served::new("");
    assert_eq!(server.get("/health").json(), json!({"status": "ok"}));
    let submission = json!({"sql": format!("{CARS}{FASTEST}"), "name": "fast"}).to_string();
    assert_eq!(server.post("/v1/explain", &submission).json()["columns"][1]["name"], "fastest");
    assert_eq!(server.get("/v1/queries").json(), json!({"queries": []}));
    let submitted = server.http("POST /v1/queries", &[FORM], &submission);
    assert_eq!((submitted.status, &submitted.json()["query"]["name"]), (201, &json!("fast")));
    assert_eq!(server.get("/v1/devices").json()["devices"], json!([{"name": "cpu", "queries": 1}]));

    server.push("cars", ROWS);
    let receipt =
        server.push("cars", "{\"seen\": \"2024-03-01 07:00:00\"}\n{\"seen\": \"soon\"}\n");
    let counts = ["offset", "rows", "malformed"].map(|field| receipt[field].as_u64().unwrap());
    assert_eq!((counts, &receipt["skipped"][0]["line"]), ([3, 1, 1], &json!(2)));
    assert_eq!(
        server.get("/v1/queries/fast/results?limit=1").json(),
        json!({"window_start": "2024-03-01T08:00:00Z", "fastest": 71})
    );
    eventually("the late row is shown", || {
        server.get("/v1/queries/fast/rejects").json()["rejects"][0]["kind"] == "late"
    });

    assert_eq!(server.post("/v1/queries/fast/stop", "").json()["state"], "stopped");
    let started = server.post("/v1/queries/fast/start", r#"{"device": "cpu"}"#);
    assert_eq!(started.json()["state"], "running");
    assert_eq!(server.get("/v1/streams").json()["streams"][0]["queries"], json!(["fast"]));
    server.http("DELETE /v1/queries/fast", &[], "").json();
    server.http("DELETE /v1/streams/cars", &[], "").json();
    server.get("/v1/queries/fast").assert_refused(404, "not_found", "fast");
    server.get("/v1/streams/cars").assert_refused(404, "not_found", "cars");
}

#[test]
fn results_are_read_by_offset_in_either_format() {
    let server = Served::new("--checkpoint-every 1h");
    server.submit("ids", &format!("{NOTES} SELECT id FROM notes"));
    server.push("notes", &notes(0..5, 1));
    eventually("all are out", || server.query("ids")["results"]["next_offset"] == 5);
    let results = |parameters: &str| server.get(&format!("/v1/queries/ids/results?{parameters}"));
    let middle = results("from=2&limit=2");
    assert_eq!(middle.headers["symbiote-offset"], "2");
    assert_eq!(middle.rows(), "{\"id\":2}\n{\"id\":3}\n");
    let now = results("from=now&follow=false&format=csv");
    assert_eq!(now.headers["symbiote-offset"], "5");
    assert_eq!(now.rows(), "id\n");
    let accepted = [("accept", "text/csv")];
    let all = server.http("GET /v1/queries/ids/results?follow=false", &accepted, "");
    assert_eq!(all.rows(), "id\n0\n1\n2\n3\n4\n");

    assert_eq!(results("committed=true&follow=false").rows(), "");
    server.post("/v1/queries/ids/stop", "").json();
    assert_eq!(results("committed=true&follow=false").rows().lines().count(), 5);
}

#[test]
fn an_offset_holds_across_a_restart_but_not_across_a_drop() {
    let mut server = Served::new("");
    let script = format!("{NOTES} SELECT id FROM notes");
    server.submit("ids", &script);
    server.push("notes", &notes(0..2, 1));
    let resumes = ["/v1/queries/ids/results", "/v1/streams/notes/rows"].map(|route| {
        let reply = server.get(&format!("{route}?limit=1"));
        format!("{route}?limit=1&from=1&log={}", reply.headers["symbiote-log"].to_str().unwrap())
    });
    assert_eq!(server.signal("TERM"), Some(0));
    server.start_again("");
    for resume in &resumes {
        assert_eq!(server.get(resume).json()["id"], 1);
    }
    server.run("symbiote drop ids && symbiote drop --stream notes").output();
    server.submit("ids", &script);
    // Whether the new log is shorter than the offset or longer.
    for _ in 0..2 {
        resumes.iter().for_each(|it| server.get(it).assert_refused(410, "gone", "made again"));
        server.push("notes", &notes(0..5, 1));
    }
}

#[test]
fn the_results_of_a_finished_query_end_properly() {
    let server = Served::new("--allow-folder .");
    server.folder.write("cars.csv", ROWS);
    let cars = CARS.replace("'connector' = 'stream'", "'path' = 'cars.csv'");
    server.submit("fast", &format!("{cars}{FASTEST}"));
    assert_eq!(server.get("/v1/queries/fast/results").rows().lines().count(), 2);
}

#[test]
fn every_refusal_is_json_with_a_kind_and_a_cause() {
    let server = Served::new("");
    server.submit("fast", &format!("{CARS}{FASTEST}"));
    let file = "CREATE TABLE t (a INT) WITH ('path' = 'log'); SELECT a FROM t";
    for (call, body, status, kind, part) in [
        ("GET /nowhere", "", 404, "not_found", "no such route"),
        ("PUT /v1/queries", "", 405, "bad_method", "PUT"),
        ("GET /v1/queries?all=1", "", 400, "bad_input", "`all`"),
        ("GET /v1/queries/%ff", "", 400, "bad_input", "UTF-8"),
        ("GET /v1/queries/fast/results?form=csv", "", 400, "bad_input", "`format`"),
        ("GET /v1/queries/fast/results?from=then", "", 400, "bad_input", "`oldest`"),
        ("GET /v1/queries/slow/results", "", 404, "not_found", "slow"),
        ("POST /v1/queries", "SELECT sped FROM cars", 400, "bad_query", "`speed`"),
        ("POST /v1/queries", r#"{"sql": "#, 400, "bad_input", "bad JSON"),
        ("POST /v1/queries", r#"{"query": ""}"#, 400, "bad_input", "`sql`"),
        ("POST /v1/queries?name=fast", "SELECT speed FROM cars", 409, "conflict", "fast"),
        ("POST /v1/queries", file, 403, "forbidden", "allowed folders"),
        ("POST /v1/queries/fast/start?device=gpu", "", 404, "not_found", "gpu"),
        ("POST /v1/streams/cars/rows?format=xml", ROWS, 400, "bad_input", "`csv`"),
        ("POST /v1/streams/cars/rows", &ROWS.replace('\n', ""), 400, "bad_input", "--data-binary"),
    ] {
        server.http(call, &[], body).assert_refused(status, kind, part);
    }
    server.http("POST /v1/queries", &[JSON], FASTEST).assert_refused(400, "bad_input", "object");
    let compressed =
        server.http("POST /v1/streams/cars/rows", &[("content-encoding", "gzip")], ROWS);
    compressed.assert_refused(400, "bad_input", "compressed");
    assert_eq!(server.get("/v1/streams/cars").json()["next_offset"], 0);
}

#[test]
fn a_failed_query_and_a_stalled_subscriber_hold_up_nobody() {
    let mut server = Served::new("");
    server.submit("all", &format!("{NOTES} SELECT id, note FROM notes"));
    server.submit("fails", "SELECT 1 / (id - 15) AS share FROM notes");
    let _stalled = server.stalled_subscriber("all");
    server.push("notes", &notes(0..10, 1));
    eventually("the first rows are out", || server.query("fails")["rows_out"] == 10);
    // More than the sockets between the two can hold.
    for first in (10..250).step_by(60) {
        server.push("notes", &notes(first..first + 60, 50_000));
    }
    eventually("all are out", || server.query("all")["results"]["next_offset"] == 250);
    let last = server.get("/v1/queries/all/results?from=249&limit=1").json();
    assert_eq!(last["id"], 249);

    eventually("the other fails", || server.query("fails")["state"] == "failed");
    let cut = server.get("/v1/queries/fails/results");
    assert!(cut.status == 200 && !cut.is_whole, "{cut:?}");
    let next = format!("/v1/queries/fails/results?from={}", cut.text.lines().count());
    server.get(&next).assert_refused(409, "failed", "division by zero");
    assert_eq!(server.metric("symbiote_subscribers"), Some(1.0));
    assert_eq!(server.signal("TERM"), Some(0));
}

#[test]
fn metrics_follow_a_query_and_go_with_it() {
    let server = Served::new("--checkpoint-every 20ms");
    server.submit("fast", &format!("{CARS}{FASTEST}"));
    server.push("cars", &format!("{ROWS}2024-03-01 07:00:00,1\nsoon,2\n"));
    let of_source =
        |name| server.metric(&format!(r#"symbiote_{name}{{query="fast",table="cars"}}"#));
    let of_query = |name| server.metric(&format!(r#"symbiote_{name}{{query="fast"}}"#));
    eventually("the late row is counted", || of_source("source_late_rows_total") == Some(1.0));
    eventually("a checkpoint is counted", || of_query("checkpoints_total") > Some(0.0));
    eventually("latency is counted", || of_query("query_latency_seconds_count") > Some(0.0));
    assert_eq!(of_source("source_rows_total"), Some(4.0));
    assert_eq!(of_source("source_queue_depth"), Some(0.0));
    assert!(of_source("source_watermark_lag_seconds") > Some(86_400.0));
    assert_eq!(of_query("query_rows_out_total"), Some(1.0));
    let all = server.metric(r#"symbiote_query_latency_seconds_bucket{le="+Inf",query="fast"}"#);
    assert_eq!(all, of_query("query_latency_seconds_count"));
    assert_eq!(server.metric(r#"symbiote_stream_malformed_rows_total{stream="cars"}"#), Some(1.0));

    server.http("DELETE /v1/queries/fast", &[], "").json();
    assert!(!server.get("/metrics").rows().contains("\"fast\""));
}
