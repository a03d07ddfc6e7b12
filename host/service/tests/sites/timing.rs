//! Deadlines, violations and pacing, across links.

use super::*;

fn generated(rows: u64, is_paced: bool) -> String {
    format!(
        "CREATE TABLE g (id BIGINT) WITH ('connector' = 'generator', 'node' = 'north',
           'rows-per-second' = '1000000', 'number-of-rows' = '{rows}', 'paced' = '{is_paced}');
         SET 'deadline' = '1h'; SELECT id FROM g"
    )
}

#[test]
fn the_time_that_a_row_spends_behind_a_cut_link_counts_at_its_receiver() {
    let cluster = Cluster::new(&["north"]);
    let (server, north) = (cluster.server(), cluster.site("north"));
    let sql = stream("north") + "SET 'deadline' = '100ms'; SELECT * FROM north";
    server.submit(&named(&sql)).unwrap();
    until(&server, |it| it.links[0].state == LinkState::Up);
    cluster.cut("north");
    until(&server, |it| it.links[0].state == LinkState::Down);
    push(&north, "north", 0..5);
    std::thread::sleep(Duration::from_millis(200));
    cluster.restore("north");
    let is_late = |it: &QueryStatus| it.timing.as_ref().is_some_and(|it| it.late_rows == 5);
    let latency = until(&server, is_late).status.timing.unwrap().latency.unwrap();
    assert!(latency.rows == 5 && latency.p50_ms >= 195.0, "{latency:?}");
}

#[test]
fn a_link_that_is_down_grows_stale_at_its_receiver() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    let sql = stream("north") + "SET 'freshness' = '100ms'; SELECT * FROM north";
    server.submit(&Submission { name: Some("stale".into()), ..named(&sql) }).unwrap();
    cluster.cut("north");
    let handler = "CREATE TABLE missed WITH ('connector' = 'violations');
        SELECT kind, source FROM missed WHERE node IS NULL";
    server.submit(&named(handler)).unwrap();
    assert_eq!(results(&server, Some(1))[0], r#"[Text("freshness"), Text("link 1")]"#);
}

#[test]
fn each_violation_of_a_fragment_comes_to_the_server_once() {
    let cluster = Cluster::new(&["north"]);
    let (server, north) = (cluster.server(), cluster.site("north"));
    let handler = "CREATE TABLE missed WITH ('connector' = 'violations');
        SELECT query, node, kind, source FROM missed";
    server.submit(&named(handler)).unwrap();
    let sql = stream("north") + "SET 'freshness' = '1s'; SELECT * FROM north";
    server.submit(&Submission { name: Some("stale".into()), ..named(&sql) }).unwrap();
    push(&north, "north", 0..5);
    let of_node = r#"[Text("stale"), Text("north"), Text("freshness"), Text("north")]"#;
    assert!((1..100).any(|rows| results(&server, Some(rows))[rows - 1] == of_node));

    server.stop("stale").unwrap();
    let stale = || server.query("stale").unwrap().status;
    let status = eventually(stale, |it| it.fragments[1].state == QueryState::Stopped);
    let count = status.timing.unwrap().violations["freshness"];
    // A reply that is lost has the node tell the same again.
    let report = north.report().unwrap();
    (0..2).for_each(|_| drop(server.hear(report.clone()).unwrap()));
    until(&server, |it| it.rows_out >= count);
    assert_eq!(server.stop("q").unwrap().rows_out, count);
}

#[test]
fn a_paced_source_follows_a_slow_link_where_an_unpaced_one_fills_it() {
    const ROWS: u64 = 1000;
    let backlog_at_the_end = |is_paced| {
        let cluster = Cluster::new(&["north"]);
        let (server, north) = (cluster.server(), cluster.site("north"));
        cluster.slow_down(Duration::from_millis(if is_paced { 2 } else { 20 }));
        server.submit(&named(&generated(ROWS, is_paced))).unwrap();
        let sent = until(&north, |it| it.sources[0].rows >= ROWS * 9 / 10).status;
        let received = server.query("q").unwrap().status.links[0].rows_received;
        sent.sources[0].rows.saturating_sub(received)
    };
    // A few slow syncs make the link look longer, and the source then runs ahead for a while.
    assert!((0..4).any(|_| backlog_at_the_end(true) < ROWS / 10));
    assert!(backlog_at_the_end(false) > ROWS / 2);
}

#[test]
fn a_restart_of_either_end_of_a_prompt_link_loses_and_repeats_nothing() {
    let cluster = Cluster::with(&["north"], |config| config.limits.buffer_bytes = 8 << 10);
    let sql = stream("north") + "SET 'deadline' = '1h'; SELECT * FROM north";
    cluster.server().submit(&named(&sql)).unwrap();
    for (round, site) in (0..).zip([SERVER, "north", "north", SERVER]) {
        push(&cluster.site("north"), "north", round * 200..round * 200 + 100);
        results(&cluster.server(), Some(round as usize * 200 + 100));
        push(&cluster.site("north"), "north", round * 200 + 100..round * 200 + 200);
        cluster.restart(site);
    }
    assert_eq!(results(&cluster.server(), Some(800)), alone(&sql, &["north"], 0..800, 800));
}
