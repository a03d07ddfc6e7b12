//! A server and its nodes, each a process of its own.

use std::ops::Range;

use serde_json::Value;

use crate::eventually;
use crate::guards::secured;
use crate::proxy::{Proxy, Weather};
use crate::served::{Folder, Served};

const QUICK: &str = "--checkpoint-every 40ms --allow-folder .";
const STREAM: &str = "'connector' = 'stream'";

const BOTH: &str = "CREATE VIEW cars AS SELECT * FROM north UNION ALL SELECT * FROM south;";
const FAST: &str = "SELECT id, speed FROM cars WHERE speed > 50;";
const COUNTS: &str = "SELECT window_start, COUNT(*) AS cars, SUM(speed) AS total
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    WHERE speed > 50 GROUP BY window_start, window_end;";

/// The cars of the node of this name: a stream, or else its file.
fn table(node: &str, is_stream: bool) -> String {
    let source = if is_stream { STREAM.into() } else { format!("'path' = '{node}.csv'") };
    format!(
        "CREATE TABLE {node} (seen TIMESTAMP, id INT, speed INT, WATERMARK FOR seen AS seen)
         WITH ({source}, 'node' = '{node}');"
    )
}

fn script(query: &str, are_streams: bool) -> String {
    [&table("north", are_streams), &table("south", are_streams), BOTH, query].join("\n")
}

/// One a second from eight o'clock.
fn cars(ids: Range<usize>) -> String {
    ids.fold("seen,id,speed\n".to_owned(), |csv, id| {
        let time = format!("{:02}:{:02}:{:02}", 8 + id / 3600, id / 60 % 60, id % 60);
        csv + &format!("2024-03-01 {time},{id},{}\n", id * 37 % 101)
    })
}

fn with_file(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, text);
    folder
}

fn sorted(csv: &str) -> Vec<String> {
    let mut lines: Vec<_> = csv.lines().skip(1).map(String::from).collect();
    lines.sort();
    lines
}

/// What one process gives, if each node has these cars.
fn reference(query: &str, ids: Range<usize>) -> Vec<String> {
    let folder = with_file("q.sql", &script(query, false));
    ["north.csv", "south.csv"].iter().for_each(|file| folder.write(file, &cars(ids.clone())));
    let rows = sorted(&folder.run("symbiote run q.sql").output());
    assert!(!rows.is_empty());
    rows
}

impl Served {
    pub fn join(&self, folder: Folder, name: &str, flags: &str) -> Served {
        let server =
            if flags.contains("--server") { "" } else { &format!("--server {}", self.address) };
        let node = folder.node(&format!("--name {name} {server} {QUICK} {flags}"));
        self.until_node_is(name, "live");
        node
    }

    pub fn until_node_is(&self, name: &str, state: &str) {
        eventually(&format!("{name} is {state}"), || {
            let node = self.get(&format!("/v1/nodes/{name}")).text;
            node.parse::<Value>().unwrap()["state"] == state
        });
    }

    #[track_caller]
    fn link(&self, query: &str, from: &str) -> Value {
        let status = self.query(query);
        assert_ne!(status["state"], "failed", "{status}");
        let links = status["links"].as_array().unwrap();
        links.iter().find(|link| link["from"] == from).unwrap().clone()
    }

    fn until_link(&self, query: &str, from: &str, what: &str, holds: impl Fn(&Value) -> bool) {
        eventually(&format!("the link from {from} {what}"), || holds(&self.link(query, from)));
    }

    /// All its results, once it has at least so many.
    pub fn results(&self, query: &str, least: usize) -> Vec<String> {
        eventually(&format!("{query} has {least} rows"), || {
            let status = self.query(query);
            assert_ne!(status["state"], "failed", "{status}");
            status["results"]["next_offset"].as_u64().unwrap() >= least as u64
        });
        sorted(&self.get(&format!("/v1/queries/{query}/results?format=csv&follow=false")).rows())
    }
}

/// Runs both queries on streams while `trouble` pushes cars 0 to 900 at north.
fn answers_outlast(
    server: &mut Served,
    north: &mut Served,
    trouble: impl FnOnce(&mut Served, &mut Served),
) {
    let south = server.join(Folder::new(), "south", "");
    server.submit("fast", &script(FAST, true));
    server.submit("counts", &script(COUNTS, true));
    south.push("south", &cars(0..900));
    trouble(server, north);
    // Too slow to count, but it closes the last window.
    for (node, stream) in [(&*north, "north"), (&south, "south")] {
        node.push(stream, "seen,id,speed\n2024-03-01 09:00:00,0,0\n");
    }
    for (name, query) in [("counts", COUNTS), ("fast", FAST)] {
        let expected = reference(query, 0..900);
        assert_eq!(server.results(name, expected.len()), expected);
    }
}

#[test]
fn a_link_that_is_cut_and_restored_gives_the_results_of_a_single_process() {
    let (mut server, rows, reports) = (Served::new(QUICK), Proxy::new(), Proxy::new());
    reports.lead_to(&server.address);
    let flags = format!("--server {} --advertise {} --timeout 1h", reports.address, rows.address);
    let mut north = server.join(Folder::new(), "north", &flags);
    rows.lead_to(&north.address);
    answers_outlast(&mut server, &mut north, |server, north| {
        let outages = [(Weather::Cut, &[&rows, &reports][..]), (Weather::BlackHole, &[&rows])];
        for (first, (weather, proxies)) in [0, 450].into_iter().zip(outages) {
            let received = |link: &Value| link["rows_received"].as_u64().unwrap();
            let before = received(&server.link("fast", "north"));
            north.push("north", &cars(first..first + 200));
            server.until_link("fast", "north", "carries rows", |link| {
                link["state"] == "up" && received(link) > before
            });
            proxies.iter().for_each(|proxy| proxy.set(weather));
            north.push("north", &cars(first + 200..first + 450));
            server.until_link("fast", "north", "is not up", |link| link["state"] != "up");
            proxies.iter().for_each(|proxy| proxy.set(Weather::Clear));
        }
    });
    assert!(server.run("symbiote inspect counts").output().contains("north to server"));
}

#[test]
fn sigkill_of_a_node_or_of_the_server_loses_and_repeats_nothing() {
    let mut server = Served::new(QUICK);
    let mut north = server.join(Folder::new(), "north", "--timeout 1h");
    answers_outlast(&mut server, &mut north, |server, north| {
        north.push("north", &cars(0..300));
        server.until_link("fast", "north", "carries rows", |link| link["rows_received"] != 0);
        north.push("north", &cars(300..500));
        assert_eq!(north.signal("KILL"), None);
        north.start_again("");
        north.push("north", &cars(500..700));
        assert_eq!(server.signal("KILL"), None);
        north.push("north", &cars(700..900));
        server.start_again_on_the_same_port();
    });
    assert_eq!(north.signal("TERM"), Some(0));
}

#[test]
fn a_silent_node_is_shown_and_holds_windows_only_until_its_timeout() {
    let server = Served::new(&format!("{QUICK} --silence 1s"));
    let north = server.join(Folder::new(), "north", "");
    let mut south = server.join(Folder::new(), "south", "--timeout 1s");
    server.submit("counts", &script(COUNTS, true));
    north.push("north", &cars(0..130));
    server.until_link("counts", "north", "carries rows", |link| link["rows_received"] != 0);
    assert_eq!(server.query("counts")["rows_out"], 0);

    south.signal("KILL");
    server.until_node_is("south", "silent");
    assert_eq!(server.results("counts", 2).len(), 2);
    for command in ["symbiote nodes", "symbiote list"] {
        let shown = server.run(command).output();
        assert!(
            shown.lines().any(|it| it.starts_with("south") && it.contains("silent")),
            "{shown}"
        );
    }
    assert_eq!(server.metric(r#"symbiote_node_live{node="south"}"#), Some(0.0));
    server.run("symbiote drop counts").output();
    assert_eq!(server.run("symbiote nodes --forget south").output(), "dropped south\n");
    server.get("/v1/nodes/south").assert_refused(404, "not_found", "south");
}

#[test]
fn rows_go_straight_to_the_node_that_has_the_table_to_join() {
    let owners =
        (0..300).step_by(7).fold("id,owner\n".to_owned(), |it, id| it + &format!("{id},o{id}\n"));
    let sql = table("north", false)
        + "CREATE TABLE owners (id INT, owner VARCHAR) WITH ('path' = 'owners.csv', 'node' = 'depot');
           SELECT owner, speed FROM north JOIN owners ON north.id = owners.id;";
    let server = Served::new(QUICK);
    let north = server.join(with_file("north.csv", &cars(0..300)), "north", "");
    let _depot = server.join(with_file("owners.csv", &owners), "depot", "");
    server.submit("owned", &sql);

    north.folder.write("owners.csv", &owners);
    north.folder.write("q.sql", &sql);
    let expected = sorted(&north.folder.run("symbiote run q.sql").output());
    assert_eq!(server.results("owned", 43), expected);
    server.until_link("owned", "north", "has ended", |link| link["rows_received"] == 300);
    assert_eq!(server.link("owned", "north")["to"], "depot");
    assert_eq!(server.link("owned", "depot")["to"], Value::Null);
}

#[test]
fn a_lossy_link_counts_the_rows_that_it_loses_and_still_ends() {
    let (server, network) = (Served::new(QUICK), Proxy::new());
    network.set(Weather::Lossy);
    let flags = format!("--lossy --advertise {}", network.address);
    let north = server.join(with_file("north.csv", &cars(0..1000)), "north", &flags);
    network.lead_to(&north.address);
    server.submit("ids", &(table("north", false) + "SELECT id FROM north;"));
    let mut ids = sorted(&server.get("/v1/queries/ids/results?format=csv").rows());
    server.until_link("ids", "north", "has ended", |link| link["state"] == "ended");

    let (link, received) = (server.link("ids", "north"), ids.len() as u64);
    assert!(network.lost_rows() > 0 && received > 0, "{link}");
    assert_eq!((&link["transport"], &link["lost"]), (&"udp".into(), &network.lost_rows().into()));
    assert!(link["gaps"].as_u64() > Some(1), "{link}");
    ids.dedup();
    assert_eq!((ids.len() as u64, received + network.lost_rows()), (received, 1000));
}

#[test]
fn nodes_speak_tls_and_demand_the_token() {
    let (folder, secure) = secured();
    let server = folder.serve(&format!("{QUICK} {secure}"));
    let url = format!("--server https://{}", server.address);

    let stranger = server.run(&format!("symbiote node --name eve {url} --ca cert.pem"));
    assert_eq!(stranger.status, Some(2));
    assert!(stranger.stderr.contains("refuses this node: the token is missing"), "{stranger:?}");
    let exposed = server.run(&format!("symbiote node --name eve {url} --listen 0.0.0.0:0"));
    exposed.assert_failed(2, "needs a token");

    let north =
        with_file("north.csv", &cars(0..3)).node(&format!("--name north {url} {QUICK} {secure}"));
    let ask =
        |line: &str| server.run(&format!("symbiote {line} {url} --ca cert.pem --token-file token"));
    eventually("north is probed", || ask("nodes").output().contains("north and server"));
    server.folder.write("q.sql", &(table("north", false) + "SELECT id FROM north;"));
    ask("submit q.sql").output();
    assert_eq!(ask("subscribe q1").output(), "id\n0\n1\n2\n");
    for (site, path) in [(&north, "probe"), (&north, "queries"), (&server, "nodes")] {
        let refused =
            server.run(&format!("curl -s --cacert cert.pem https://{}/v1/{path}", site.address));
        assert!(refused.output().contains("unauthorized"));
    }
}

#[test]
fn a_node_waits_for_its_server_and_is_refused_another_nodes_name() {
    let network = Proxy::new();
    let north = Folder::new().node(&format!("--name north --server {}", network.address));
    eventually("it waits", || north.folder.read("log").contains("waiting for the server"));
    let server = Served::new("");
    network.lead_to(&server.address);
    server.until_node_is("north", "live");
    let twin = server.run("symbiote node --name north");
    assert!(twin.status == Some(2) && twin.stderr.contains("`north` already"), "{twin:?}");
}

#[test]
fn profile_runs_each_placement_and_leaves_nothing_behind() {
    let server = with_file("q.sql", &script(COUNTS, false)).serve(QUICK);
    let _nodes = ["north", "south"]
        .map(|name| server.join(with_file(&format!("{name}.csv"), &cars(0..900)), name, ""));
    let [best, pinned] = ["", "--pin aggregate=server"]
        .map(|pin| server.run(&format!("symbiote explain q.sql {pin}")).output());
    assert!(best.contains("north") && best != pinned, "{best}");
    server.run("symbiote submit q.sql --pin 99=north").assert_failed(2, "no operator");

    let report = server.run("symbiote profile q.sql --pin aggregate=server --json").output();
    let report: Value = report.parse().unwrap();
    let [best, pinned, central] = &report["placements"].as_array().unwrap()[..] else {
        panic!("{report}");
    };
    assert_eq!((&best["rows_out"], &best["end"]), (&15.into(), &"finished".into()));
    assert!(pinned["answer"] == "same" && central["answer"] == "same", "{report}");
    assert!([best, pinned, central].map(|it| it["bytes"].as_u64()).is_sorted_by(|a, b| a < b));

    let sink =
        "CREATE TABLE ids (id INT) WITH ('path' = 'ids.csv'); INSERT INTO ids SELECT id FROM cars;";
    server.folder.write("copy.sql", &script(sink, false));
    server.run("symbiote profile copy.sql").assert_failed(2, "INSERT INTO");
    assert!(server.run("symbiote list").output().starts_with("no queries"));
}

#[test]
fn a_script_with_no_node_is_explained_here_whatever_server_is_set() {
    let server = Served::new("");
    server
        .folder
        .write("q.sql", "CREATE TABLE t (a INT) WITH ('path' = 't.csv'); SELECT a FROM t;");
    server.run("symbiote explain q.sql").output();
    server.run("symbiote explain q.sql --server $SYMBIOTE_SERVER").assert_failed(2, "t.csv");
}

#[test]
fn a_link_says_that_its_sender_is_stopping() {
    let server = Served::new(QUICK);
    let mut north = server.join(Folder::new(), "north", "");
    server.submit("all", &format!("{} SELECT id FROM north", table("north", true)));
    north.push("north", &cars(0..3));
    server.results("all", 3);
    north.signal("TERM");
    let is_told = || server.query("all")["warnings"].to_string().contains("its sender is stopping");
    eventually("the server tells why the link is down", is_told);
}
