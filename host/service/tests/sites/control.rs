//! What a server asks of its nodes, and what it makes of their answers.

use super::*;

/// A table of a file that is written here.
fn file(cluster: &Cluster, node: &str, text: &str) -> String {
    let path = cluster.data(node).join("cars.csv");
    std::fs::write(&path, text).unwrap();
    format!(
        "CREATE TABLE cars (seen TIMESTAMP, speed INT) WITH ('path' = '{}', 'node' = '{node}');",
        path.display()
    )
}

#[test]
fn stop_start_and_drop_reach_the_fragments() {
    let cluster = Cluster::new(&["north"]);
    let (server, north) = (cluster.server(), cluster.site("north"));
    server.submit(&named(&(stream("north") + "SELECT * FROM north WHERE speed > 50"))).unwrap();
    assert!(server.streams().is_empty());
    assert_eq!(server.node("north").unwrap().queries, ["q"]);
    refused(server.forget_node("north"), ErrorKind::Conflict, "is used by q");

    server.stop("q").unwrap();
    until(&north, |it| it.state == QueryState::Stopped);
    push(&north, "north", 0..3);
    server.start("q", &Restart::default()).unwrap();
    assert_eq!(results(&server, Some(1)).len(), 1);
    until(&server, |it| it.links[0].rows_sent == 1 && it.sources[0].rows == 3);

    server.drop_query("q").unwrap();
    eventually(|| north.queries(), Vec::is_empty);
}

#[test]
fn a_query_finishes_with_its_files_and_its_fragments_go() {
    let cluster = Cluster::new(&["north"]);
    let text = cars(0..100) + "noon,fast\n";
    let table = file(&cluster, "north", &text).replace("'node'", "'on-error' = 'skip', 'node'");
    let sql = table + "SELECT COUNT(*) FROM cars";
    cluster.server().submit(&named(&sql)).unwrap();
    assert!(results(&cluster.server(), None)[0].contains("100"));
    eventually(|| cluster.site("north").queries(), Vec::is_empty);

    cluster.restart(SERVER);
    let QueryDetails { status, rejects, .. } = cluster.server().query("q").unwrap();
    assert_eq!((status.state, status.links[0].state), (QueryState::Finished, LinkState::Ended));
    assert_eq!((status.sources[0].malformed, &*rejects[0].kind), (1, "malformed"));
    assert!(status.links[0].source_bytes > 2000, "{status:?}");
}

#[test]
fn a_query_that_only_nodes_run_finishes_when_they_do() {
    let cluster = Cluster::new(&["north"]);
    let copy = cluster.data("north").join("copy.csv");
    let sql = format!(
        "{} CREATE TABLE copy (speed INT) WITH ('path' = '{}', 'node' = 'north');
         INSERT INTO copy SELECT speed FROM cars",
        file(&cluster, "north", &cars(0..2)),
        copy.display()
    );
    cluster.server().submit(&named(&sql)).unwrap();
    until(&cluster.server(), |it| it.state == QueryState::Finished);
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), "speed\n0\n37\n");
}

#[test]
fn a_failed_fragment_fails_the_query_until_it_is_mended() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    let table = file(&cluster, "north", "seen,speed\nnoon,1\n");
    server.submit(&named(&(table + "SELECT speed FROM cars"))).unwrap();
    let error = until(&server, |it| it.state == QueryState::Failed).status.error.unwrap();
    assert!(error.starts_with("on node `north`: ") && error.contains("cars.csv:2"), "{error}");

    file(&cluster, "north", &cars(0..2));
    server.start("q", &Restart::default()).unwrap();
    assert_eq!(results(&server, None).len(), 2);
}

#[test]
fn each_site_has_its_own_policy_and_a_refusal_leaves_nothing() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    let sql = file(&cluster, SERVER, "").replace("= 'server'", "= 'north'") + "SELECT * FROM cars";
    let words = "on node `north`: `cars` names";
    refused(server.explain(&named(&sql)), ErrorKind::BadQuery, words);
    refused(server.submit(&named(&sql)), ErrorKind::BadQuery, words);
    assert!(server.queries().is_empty() && cluster.site("north").queries().is_empty());
}

#[test]
fn an_unknown_node_or_camera_is_refused() {
    let cluster = Cluster::new(&["north"]);
    let submit = |sql: &str| cluster.server().submit(&named(sql));
    let unknown = "unknown node `west`\n  help: choose from north";
    refused(submit(&(stream("west") + "SELECT * FROM west")), ErrorKind::BadQuery, unknown);
    let camera = "CREATE TABLE v WITH ('connector' = 'video', 'node' = 'north'); SELECT * FROM v";
    refused(submit(camera), ErrorKind::BadQuery, "camera of node `north`, which has none");
    refused(submit(&stream("north")), ErrorKind::BadQuery, "declare it to that node");
}

#[test]
fn a_pin_moves_an_operator_and_explain_has_each_placement() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    let mut submission = named(&(stream("north") + "SELECT speed FROM north WHERE speed > 50"));
    let explanation = server.explain(&submission).unwrap();
    assert!(explanation.fragments[1].plan.contains("> 50"), "{}", explanation.plan);
    assert!(cluster.site("north").streams().is_empty());

    submission.pins.insert("filter".into(), SERVER.into());
    server.submit(&submission).unwrap();
    push(&cluster.site("north"), "north", 0..3);
    until(&server, |it| (it.links[0].rows_received, it.rows_out) == (3, 1));
}

#[test]
fn a_node_is_told_of_the_server_s_streams_but_not_of_its_credentials() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    server.declare(&stream("south").replace(", 'node' = 'south'", "")).unwrap();
    let secret = "CREATE TABLE other (x INT) WITH ('connector' = 'mqtt', 'node' = 'west',
        'brokers' = 'localhost:1', 'topic' = 't', 'username' = 'u', 'password' = 'sesame');";
    server.submit(&named(&format!("{secret}{}{SUMS}", stream("north")))).unwrap();
    let stored = std::fs::read_to_string(cluster.state("north").join("queries/q/query")).unwrap();
    assert!(stored.contains("'password'") && !stored.contains("sesame"), "{stored}");

    push(&server, "south", 0..61);
    push(&cluster.site("north"), "north", 0..61);
    assert!(results(&server, Some(1))[0].contains("120"));
}

#[test]
fn a_server_on_the_wrong_folder_neither_drops_nor_replaces_a_fragment() {
    let cluster = Cluster::new(&["north"]);
    let sql = stream("north") + "SELECT * FROM north";
    cluster.server().submit(&named(&sql)).unwrap();
    push(&cluster.site("north"), "north", 0..3);
    results(&cluster.server(), Some(3));

    cluster.move_server("wrong");
    cluster.restart("north");
    push(&cluster.site("north"), "north", 3..6);
    eventually(|| cluster.server().nodes(), |heard| heard.len() == 1);
    let words = "on node `north`: the fragment of `q` is kept for a server that has another folder";
    refused(cluster.server().submit(&named(&sql)), ErrorKind::BadQuery, words);

    cluster.move_server(SERVER);
    push(&cluster.site("north"), "north", 6..9);
    assert_eq!(results(&cluster.server(), Some(9)), alone(&sql, &["north"], 0..9, 9));
    cluster.server().drop_query("q").unwrap();
    eventually(|| cluster.site("north").queries(), Vec::is_empty);
}

#[test]
fn another_server_s_fragment_can_be_dropped_at_its_node() {
    let cluster = Cluster::new(&["north"]);
    let submission = named(&(stream("north") + "SELECT * FROM north"));
    cluster.server().submit(&submission).unwrap();
    cluster.move_server("new");
    eventually(|| cluster.server().nodes(), |heard| heard.len() == 1);
    refused(cluster.server().submit(&submission), ErrorKind::BadQuery, "symbiote drop q --server");
    cluster.site("north").drop_query("q").unwrap();
    cluster.server().submit(&submission).unwrap();
}

#[test]
fn the_server_says_where_a_node_s_stream_is() {
    let cluster = Cluster::new(&["north"]);
    let server = cluster.server();
    cluster.site("north").declare(&stream("north")).unwrap();
    eventually(|| server.node("north").unwrap(), |node| !node.facts.streams.is_empty());
    let words = "is on node `north`\n  help: use --server ";
    refused(server.pusher("North"), ErrorKind::NotFound, words);
    refused(server.drop_stream("north"), ErrorKind::NotFound, words);
    refused(server.pusher("west"), ErrorKind::NotFound, "unknown stream `west`");

    let other = named(&(stream("north").replace("speed", "lane") + "SELECT * FROM north"));
    refused(server.submit(&other), ErrorKind::BadQuery, "drop --stream north --server ");
}
