//! What crosses links, whatever happens to them and to their ends.

use super::*;

const BOTH: [&str; 2] = ["north", "south"];

fn sums() -> String {
    format!("{}{}{SUMS}", stream("north"), stream("south"))
}

fn push_both(cluster: &Cluster, seconds: Range<u32>) {
    BOTH.iter().for_each(|node| push(&cluster.site(node), node, seconds.clone()));
}

#[test]
fn a_cut_link_loses_and_repeats_nothing() {
    let cluster = Cluster::new(&BOTH);
    let server = cluster.server();
    server.submit(&named(&sums())).unwrap();
    push_both(&cluster, 0..150);
    assert_eq!(results(&server, Some(2)).len(), 2);

    cluster.cut("north");
    let details = until(&server, |it| it.links[0].state == LinkState::Down);
    assert_eq!(details.status.links[0].from.as_deref(), Some("north"));
    push_both(&cluster, 150..601);
    until(&cluster.site("north"), |it| it.sources[0].rows == 601);
    assert_eq!(server.query("q").unwrap().status.rows_out, 2);

    cluster.restore("north");
    assert_eq!(results(&server, Some(10)), alone(&sums(), &BOTH, 0..601, 10));
    let details = until(&server, |it| it.sources.iter().all(|source| source.rows == 601));
    for link in &details.status.links {
        assert!(link.rows_sent < 100 && link.bytes_received < link.source_bytes, "{link:?}");
    }
    assert!(details.warnings.iter().any(|it| it.contains("from node `north` is down")));
}

#[test]
fn a_restart_of_either_end_loses_and_repeats_nothing() {
    let (cluster, sql) = (Cluster::new(&["north"]), stream("north") + "SELECT * FROM north");
    cluster.server().submit(&named(&sql)).unwrap();
    for (round, site) in (0..).zip([SERVER, "north", "north", SERVER]) {
        push(&cluster.site("north"), "north", round * 100..round * 100 + 50);
        results(&cluster.server(), Some(round as usize * 100 + 50));
        push(&cluster.site("north"), "north", round * 100 + 50..round * 100 + 100);
        cluster.restart(site);
    }
    assert_eq!(results(&cluster.server(), Some(400)), alone(&sql, &["north"], 0..400, 400));
    until(&cluster.server(), |it| (it.links[0].rows_sent, it.links[0].rows_received) == (400, 400));
}

#[test]
fn a_full_buffer_keeps_the_sender_waiting_and_it_can_still_stop() {
    const LIMIT: u64 = 8 << 10;
    let cluster = Cluster::with(&["north"], |config| config.limits.buffer_bytes = LIMIT);
    let (server, north) = (cluster.server(), cluster.site("north"));
    let sql = stream("north") + "SELECT * FROM north";
    server.submit(&named(&sql)).unwrap();
    cluster.cut("north");
    let buffered = || {
        let report = serde_json::to_value(north.report().unwrap()).unwrap();
        report["fragments"][0]["sending"]["1"].clone()
    };
    let mut pushed = 0;
    while buffered()["is_full"] == false {
        push(&north, "north", pushed..pushed + 50);
        pushed += 50;
        let is_read = || north.query("q").unwrap().status.sources[0].backlog == 0;
        eventually(buffered, |link| link["is_full"] == true || is_read());
    }
    push(&north, "north", pushed..3000);
    assert!(north.stop("q").unwrap().sources[0].backlog > 1000);
    assert!(buffered()["buffered_bytes"].as_u64().unwrap() < 2 * LIMIT);

    cluster.restore("north");
    assert_eq!(results(&server, Some(3000)), alone(&sql, &["north"], 0..3000, 3000));
    until(&server, |it| it.links[0].rows_sent == 3000 && !it.links[0].is_full);
}

#[test]
fn a_silent_node_holds_windows_only_until_its_timeout() {
    let cluster = Cluster::with(&BOTH, |config| {
        config.silence = Duration::from_secs(1);
        let north = config.node.as_mut().filter(|node| node.name == "north");
        north.into_iter().for_each(|node| node.timeout = Duration::from_millis(300));
    });
    let server = cluster.server();
    server.submit(&named(&sums())).unwrap();
    eventually(|| BOTH.map(|node| cluster.site(node).queries().len()), |it| *it == [1, 1]);
    cluster.cut("north");
    push(&cluster.site("south"), "south", 0..121);
    assert_eq!(results(&server, Some(2)).len(), 2);
    let details = until(&server, |it| it.links[0].state == LinkState::Silent);
    assert!(details.status.fragments[1].is_silent);
    assert_eq!(server.node("north").unwrap().state, NodeState::Silent);

    push(&cluster.site("north"), "north", 0..61);
    cluster.restore("north");
    until(&server, |it| it.sources.iter().any(|source| source.late > 0));
    let names_the_flag = |warning: &String| warning.contains("raise the node's `--timeout`");
    eventually(|| server.query("q").unwrap().warnings, |all| all.iter().any(names_the_flag));
}

#[test]
fn a_link_that_is_up_never_times_out() {
    let cluster = Cluster::with(&BOTH, |config| {
        config.node.iter_mut().for_each(|node| node.timeout = Duration::from_millis(50));
    });
    cluster.server().submit(&named(&sums())).unwrap();
    until(&cluster.server(), |it| it.links.iter().all(|link| link.state == LinkState::Up));
    push(&cluster.site("south"), "south", 0..121);
    std::thread::sleep(Duration::from_millis(500));
    push(&cluster.site("north"), "north", 0..121);
    assert_eq!(results(&cluster.server(), Some(2)), alone(&sums(), &BOTH, 0..121, 2));
}

#[test]
fn rows_go_from_node_to_node_while_the_server_is_away() {
    let cluster = Cluster::new(&BOTH);
    let copy = cluster.data("south").join("copy.csv");
    let sql = format!(
        "{} CREATE TABLE copy (speed INT) WITH ('path' = '{}', 'node' = 'south');
         INSERT INTO copy SELECT speed FROM north",
        stream("north"),
        copy.display()
    );
    let status = cluster.server().submit(&named(&sql)).unwrap().query.unwrap();
    let ends = (status.links[0].from.as_deref(), status.links[0].to.as_deref());
    assert_eq!((status.links.len(), ends), (1, (Some("north"), Some("south"))));
    cluster.close(SERVER);
    push(&cluster.site("north"), "north", 0..3);
    eventually(|| std::fs::read_to_string(&copy).unwrap(), |text| text == "speed\n0\n37\n74\n");
    cluster.open(SERVER);
    until(&cluster.server(), |it| it.sinks.first().is_some_and(|sink| sink.rows == 3));
}

#[test]
fn a_lossy_link_counts_its_gaps_and_any_other_fails() {
    let cluster = Cluster::with(&BOTH, |config| {
        config.node.iter_mut().for_each(|node| node.lossy = node.name == "north");
    });
    let server = cluster.server();
    let lose_five = |node: &str| {
        server.submit(&named(&format!("{} SELECT * FROM {node}", stream(node)))).unwrap();
        cluster.lose(1);
        push(&cluster.site(node), node, 0..5);
        until(&server, |it| it.links[0].rows_sent == 5);
        push(&cluster.site(node), node, 5..8);
    };
    lose_five("north");
    let link = &until(&server, |it| it.rows_out == 3).status.links[0];
    assert_eq!((&*link.transport, link.gaps, link.lost), ("udp", 1, 5));
    server.drop_query("q").unwrap();

    lose_five("south");
    let error = until(&server, |it| it.state == QueryState::Failed).status.error.unwrap();
    assert!(error.contains("node `south` sent entry"), "{error}");
}

#[test]
fn a_node_that_has_lost_its_fragment_fails_the_query() {
    let cluster = Cluster::new(&["north"]);
    cluster.server().submit(&named(&(stream("north") + "SELECT * FROM north"))).unwrap();
    push(&cluster.site("north"), "north", 0..5);
    results(&cluster.server(), Some(5));
    cluster.close("north");
    std::fs::remove_dir_all(cluster.state("north").join("queries")).unwrap();
    cluster.open("north");
    let status = until(&cluster.server(), |it| it.state == QueryState::Failed).status;
    assert!(status.error.unwrap().contains("node `north` has lost what it had sent"));
    assert_eq!(status.rows_out, 5);
}

#[test]
fn a_receiver_that_needs_no_more_does_not_hold_its_sender_up() {
    let cluster = Cluster::with(&["north"], |config| config.limits.buffer_bytes = 4 << 10);
    let sql = format!(
        "{} CREATE TABLE copy (speed INT) WITH ('path' = '{}', 'node' = 'north');
         INSERT INTO copy SELECT speed FROM north; SELECT * FROM north LIMIT 1",
        stream("north"),
        cluster.data("north").join("copy.csv").display()
    );
    cluster.server().submit(&named(&sql)).unwrap();
    (0..4).for_each(|part| push(&cluster.site("north"), "north", part * 2000..part * 2000 + 2000));
    until(&cluster.server(), |it| it.rows_out == 1 && it.sinks[0].rows == 8000);
}
