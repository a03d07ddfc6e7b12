//! Queries that keep time, over real links.

use std::thread::sleep;
use std::time::Duration;

use crate::eventually;
use crate::proxy::{Proxy, Weather};
use crate::served::{Folder, Served};

const IDS: &str = "CREATE TABLE ids (id INT) WITH ('connector' = 'stream', 'node' = 'north');";

#[test]
fn rows_cross_before_a_checkpoint_and_a_crash_repeats_none_of_them() {
    let server = Served::new("");
    let flags = format!("--name north --server {} --checkpoint-every 1h", server.address);
    let mut north = Folder::new().node(&flags);
    server.until_node_is("north", "live");
    server.submit("q", &format!("{IDS} SET 'deadline' = '1h'; SELECT id FROM ids"));
    let mut expected = Vec::new();
    for (id, signal) in [("1", "KILL"), ("2", "KILL"), ("1", "TERM"), ("3", "KILL")] {
        north.push("ids", &format!("id\n{id}\n{id}\n"));
        expected.extend([id; 2]);
        expected.sort_unstable();
        assert_eq!(server.results("q", expected.len()), expected);
        assert!(north.query("q")["checkpoints"]["count"].as_u64().unwrap() <= 1);
        north.signal(signal);
        north.start_again_on_the_same_port();
    }
    north.push("ids", "id\n4\n");
    expected.push("4");
    assert_eq!(server.results("q", expected.len()), expected);
}

#[test]
fn rows_that_are_late_at_the_end_of_a_link_show_in_inspect_and_in_the_metrics() {
    let (server, rows) = (Served::new(""), Proxy::new());
    let north = server.join(Folder::new(), "north", &format!("--advertise {}", rows.address));
    rows.set(Weather::Cut);
    rows.lead_to(&north.address);
    server.submit("q", &format!("{IDS} SET 'deadline' = '100ms'; SELECT id FROM ids"));
    north.push("ids", "id\n1\n2\n3\n");
    sleep(Duration::from_millis(200));
    rows.set(Weather::Clear);
    let reaches = |series, least| server.metric(&format!("symbiote_{series}")) >= Some(least);
    eventually("the server finds them late", || {
        reaches(r#"query_late_rows_total{query="q"}"#, 3.0)
            && reaches(r#"query_violations_total{query="q",kind="deadline"}"#, 1.0)
    });
    assert!(
        server.metric(r#"symbiote_query_row_latency_seconds{query="q",figure="p50"}"#) > Some(0.19)
    );
    assert_eq!(
        server.metric(r#"symbiote_source_shed_rows_total{query="q",table="ids"}"#),
        Some(0.0)
    );
    let shown = server.run("symbiote inspect q").output();
    assert!(shown.contains("missed deadline  3 rows") && shown.contains("p99"), "{shown}");
}

#[test]
fn a_generator_on_a_node_follows_a_slow_stage_on_the_server() {
    // The server repeats each row 2,000 times.
    let sql = "CREATE TABLE g (t TIMESTAMP, id INT, WATERMARK FOR t AS t)
        WITH ('connector' = 'generator', 'node' = 'north', 'paced' = 'true');
        SELECT id FROM HOP(TABLE g, DESCRIPTOR(t), INTERVAL '1' SECOND, INTERVAL '2000' SECOND)
        WHERE window_start > t";
    for flags in ["", "--lossy"] {
        let server = Served::new("");
        let north = server.join(Folder::new(), "north", flags);
        server.folder.write("q.sql", sql);
        server.run("symbiote submit q.sql --name q --pin windows=server").output();
        let read = |site: &Served, of: &str| site.query("q").pointer(of).unwrap().as_u64().unwrap();
        let received = || read(&server, "/links/0/rows_received");
        eventually("the first excess has drained", || received() > 300);
        eventually("the backlog is short", || {
            read(&north, "/sources/0/rows").saturating_sub(received()) < 100
        });
        eventually("the node knows the bottleneck", || {
            let bottleneck = &server.query("q")["timing"]["pace"]["bottleneck"];
            bottleneck == "the query's thread, beyond link 1"
        });
    }
}
