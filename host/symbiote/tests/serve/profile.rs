//! Hardware against software, on samples of what a server reads.

use std::fs;
use std::io::BufReader;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::clip::road;
use crate::served::{Folder, Served, line};
use crate::{CARS, FASTEST, ROWS, eventually};

const COLUMNS: &str = "(seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)";

/// A row for each of these seconds, at a speed of the same number.
fn cars(seconds: impl IntoIterator<Item = usize>) -> String {
    seconds.into_iter().fold("seen,speed\n".to_owned(), |csv, it| {
        csv + &format!("2024-03-01 {:02}:{:02}:{:02},{it}\n", it / 3600, it / 60 % 60, it % 60)
    })
}

fn on_cars(options: &str) -> String {
    format!("CREATE TABLE cars {COLUMNS} WITH ({options}); {FASTEST}")
}

fn sample(table: &str, rows: u64, is_whole: bool) -> Value {
    json!({"table": table, "rows": rows, "is_whole": is_whole})
}

impl Served {
    #[track_caller]
    fn profile(&self, request: Value) -> Value {
        self.post("/v1/profile", &request.to_string()).json()
    }

    #[track_caller]
    fn assert_no_profile(&self, request: Value, (status, kind): (u16, &str), part: &str) {
        self.post("/v1/profile", &request.to_string()).assert_refused(status, kind, part);
    }

    fn stored(&self) -> String {
        self.folder.run("find . -type f ! -name log ! -name '*.new' | sort").output()
    }

    /// A profile that would keep the simulator busy for minutes, once it is under way.
    fn long_profile(&self) -> BufReader<TcpStream> {
        let sql = "SELECT a.speed FROM cars a JOIN cars b ON ABS(a.speed - b.speed) < 1
            AND b.seen BETWEEN a.seen - INTERVAL '1' HOUR AND a.seen + INTERVAL '1' HOUR";
        let body = json!({"sql": sql, "rows": 100_000}).to_string();
        let head = "POST /v1/profile HTTP/1.1\r\nHost: localhost";
        let socket =
            self.connect(&format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
        eventually("it is busy", || self.post("/v1/profile", "{}").status == 429);
        socket
    }
}

#[test]
fn a_running_query_is_profiled_on_the_rows_that_its_stream_keeps() {
    let server = Served::new("--device cpu");
    server.submit("fastest", &format!("{CARS} {FASTEST}"));
    server.assert_no_profile(json!({"query": "fastest"}), (409, "conflict"), "no rows");
    server.push("cars", &cars((0..130).chain([5])));

    let found = server.profile(json!({"query": "fastest", "rate": "2k", "link": "paper"}));
    let profile = &found["profile"];
    assert_eq!(found["samples"], json!([sample("cars", 131, true)]));
    assert_eq!((&profile["rows_in"], &profile["rows_out"]), (&131.into(), &3.into()));
    assert_eq!(profile["rows_per_second_arriving"], 2000.0);
    assert_eq!(profile["device"]["model"]["link_bytes_per_second"], 4_000_000_000_u64);
    assert_eq!(profile["device"]["operators"], json!(["aggregate"]));
    assert_eq!(profile["device"]["cycles"]["basis"], "simulated");
    assert!(found["verdicts"][0].as_str().unwrap().contains("wins on throughput"), "{found}");
    assert!(found["warnings"].to_string().contains("stream cars:130: dropped a late row"));

    let found = server.profile(json!({"sql": FASTEST, "rows": 60, "rate": 2.5}));
    assert_eq!(found["samples"], json!([sample("cars", 60, false)]));
    assert_eq!(found["profile"]["rows_out"], 1);
    assert_eq!(server.results("fastest", 2).len(), 2);
}

#[test]
fn a_verdict_names_only_what_a_request_can_set() {
    let server = Served::new("");
    server.post("/v1/queries", CARS).json();
    server.push("cars", &cars(0..2400));
    let sql = FASTEST.replace("'1' MINUTE", "'1' DAY");
    let [usual, fast] = ["10k", "1M"].map(|rate| server.profile(json!({"sql": sql, "rate": rate})));
    let verdicts = usual["verdicts"].to_string();
    assert!(verdicts.contains("a higher `rate` takes more") && !verdicts.contains("--"));
    assert_eq!([&usual, &fast].map(|it| &it["profile"]["latency_rows"]), [1000, 1200]);
}

#[test]
fn files_give_what_the_command_finds_and_no_sink_is_written() {
    let server = Served::new("--allow-folder .");
    // Each is in order but for its slack, and the second starts far behind the end of the first.
    server.folder.write("a.csv", &cars([1, 0].into_iter().chain(2..20).chain([200, 100, 50])));
    server.folder.write("b.csv", &cars([61, 60, 62]));
    let sink =
        "CREATE TABLE out (at TIMESTAMP, top INT) WITH ('path' = 'out.json'); INSERT INTO out";
    for options in ["'*.csv', 'slack' = '1'", "'a.csv', 'slack' = '1'", "'a.csv', 'sort' = 'true'"]
    {
        let sql =
            on_cars(&format!("'path' = {options}")).replace("SELECT", &format!("{sink} SELECT"));
        server.folder.write("q.sql", &sql);
        let (before, found) = (server.stored(), server.profile(json!({"sql": sql})));
        assert_eq!(server.stored(), before);
        let command = server.folder.run("symbiote profile q.sql --json");
        let expected: Value = command.stdout.parse().unwrap();
        for figure in ["/rows_in", "/rows_out", "/device/operators", "/cost_model/offloads"] {
            assert_eq!(found["profile"].pointer(figure), expected.pointer(figure), "{options}");
        }
        let warnings = found["warnings"].as_array().unwrap().iter();
        let warnings = warnings.map(|it| format!("warning: {}\n", it.as_str().unwrap()));
        assert_eq!(warnings.collect::<String>(), command.stderr);
    }
    for (follows, rows, is_whole) in [(false, 3, true), (false, 2, false), (true, 3, true)] {
        let sql = on_cars(&format!("'path' = 'b.csv', 'follow' = '{follows}'"));
        let found = server.profile(json!({"sql": sql, "rows": rows}));
        assert_eq!(found["samples"], json!([sample("cars", rows, is_whole)]));
    }
}

#[test]
fn a_nodes_camera_file_and_stream_are_sampled_there_and_nothing_is_left() {
    let (server, folder) = (Served::new("--allow-folder ."), Folder::new());
    for site in [&server.folder, &folder] {
        fs::write(site.path("road.y4m"), road(4)).unwrap();
    }
    folder.write("names.csv", "direction,name\nleft,west\nright,east\n");
    let mut north = server.join(folder, "north", "--camera road.y4m");
    north.post("/v1/queries", CARS).json();
    north.push("cars", ROWS);
    eventually("the clip has ended", || {
        server.get("/v1/nodes/north").json()["camera"]["state"] == "finished"
    });
    let before = [server.stored(), north.stored()];

    let sql = format!(
        "CREATE TABLE far WITH ('connector' = 'video', 'node' = 'north');
         CREATE TABLE near WITH ('connector' = 'video', 'path' = 'road.y4m');
         CREATE TABLE names (direction VARCHAR, name VARCHAR)
         WITH ('path' = 'names.csv', 'node' = 'north');
         CREATE TABLE cars {COLUMNS} WITH ('connector' = 'stream', 'node' = 'north');
         CREATE TABLE vans {COLUMNS} WITH ('connector' = 'stream', 'node' = 'north');
         CREATE VIEW everything AS
         SELECT time, name FROM far JOIN names ON far.direction = names.direction
         UNION ALL SELECT time, 'near' FROM near
         UNION ALL SELECT seen, 'car' FROM cars UNION ALL SELECT seen, 'van' FROM vans;
         SELECT name, COUNT(*) FROM TUMBLE(TABLE everything, DESCRIPTOR(time), INTERVAL '1' DAY)
         GROUP BY window_start, window_end, name"
    );
    let found = server.profile(json!({"sql": sql}));
    let rows = [("far", 4), ("names", 2), ("near", 4), ("cars", 3), ("vans", 0)];
    assert_eq!(found["samples"], json!(rows.map(|(table, rows)| sample(table, rows, true))));
    assert_eq!(found["profile"]["rows_out"], 4);
    assert_eq!(found["warnings"][0], "`vans` has no rows");
    assert!(!found["warnings"].to_string().contains("late"), "{found}");
    assert_eq!([server.stored(), north.stored()], before);

    for (name, source, rows) in [("seen", "camera", 4), ("pushed", "stream:cars", 3)] {
        let binding = json!({"name": name, "node": "north", "source": source});
        server.post("/v1/bindings", &binding.to_string()).json();
        let sql = format!("SELECT speed FROM {name}");
        server.submit("q", &sql);
        for request in [json!({"sql": sql}), json!({"query": "q"})] {
            assert_eq!(server.profile(request)["samples"], json!([sample(name, rows, true)]));
        }
        server.run("symbiote drop q").output();
    }

    let outside = json!({"sql": on_cars("'path' = '../cars.csv', 'node' = 'north'")});
    server.assert_no_profile(outside, (403, "forbidden"), "on node `north`: `cars` names");
    north.signal("KILL");
    server.assert_no_profile(json!({"sql": sql}), (503, "unavailable"), "node `north`");
}

#[test]
fn a_limit_of_a_node_is_not_taken_for_a_bad_query() {
    let server = Served::new("");
    let _north = server.join(Folder::new(), "north", "--max-sql 1KiB");
    let sql = on_cars("'connector' = 'stream', 'node' = 'north'") + &" ".repeat(2000);
    server.assert_no_profile(json!({"sql": sql}), (422, "limit"), "on node `north`: the script");
}

#[test]
fn what_cannot_be_sampled_or_compared_is_refused() {
    let server = Served::new("--allow-broker 127.0.0.1:1 --allow-camera 127.0.0.1:1");
    server.post("/v1/queries", CARS).json();
    server.push("cars", &cars(0..2000));
    let (input, query) = ((400, "bad_input"), (400, "bad_query"));
    let topic = |kind| on_cars(&format!("'connector' = {kind}, 'topic' = 't'"));
    let camera = "CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://127.0.0.1:1/a');
        SELECT lane FROM v";
    let wide = format!("SELECT '{}' FROM cars", "x".repeat(10_000));
    let cases = [
        (json!({}), input, "either `sql` or `query`"),
        (json!({"sql": FASTEST, "query": "q1"}), input, "either `sql` or `query`"),
        (json!({"sql": FASTEST, "pins": {}}), input, "unknown field `pins`"),
        (json!({"query": "q1"}), (404, "not_found"), "unknown query"),
        (json!({"sql": FASTEST, "rows": 0}), input, "from 1 to 100000"),
        (json!({"sql": FASTEST, "rows": 100_001}), input, "from 1 to 100000"),
        (json!({"sql": FASTEST, "rate": "fast"}), input, "such as 2.5 or 10k"),
        (json!({"sql": FASTEST, "rate": 1e13}), input, "cannot arrive"),
        (json!({"sql": FASTEST, "link": "string"}), input, "gbe"),
        (json!({"sql": FASTEST, "device": "cpu"}), input, "profile on `sim`"),
        (json!({"sql": FASTEST, "device": "udp:127.0.0.1:1"}), input, "profile on `sim`"),
        (json!({"sql": CARS}), query, "no SELECT"),
        (json!({"sql": "SELECT 1 / speed FROM cars"}), query, "division by zero"),
        (json!({"sql": topic("'mqtt', 'broker' = '127.0.0.1:1'")}), query, "an MQTT topic"),
        (json!({"sql": camera}), query, "a live camera"),
        (json!({"sql": topic("'kafka', 'brokers' = '127.0.0.1:2'")}), (403, "forbidden"), "broker"),
        (json!({"sql": on_cars("'path' = 'cars.csv'")}), (403, "forbidden"), "folder"),
        (json!({"sql": wide}), (422, "limit"), "16 MiB of results"),
    ];
    for (request, refusal, part) in cases {
        server.assert_no_profile(request, refusal, part);
    }
}

#[test]
fn one_profile_runs_at_a_time_until_its_client_hangs_up_or_the_server_stops() {
    let mut server = Served::new("");
    server.post("/v1/queries", CARS).json();
    server.push("cars", &cars(0..30_000));
    let first = server.long_profile();
    server.assert_no_profile(json!({"sql": FASTEST}), (429, "busy"), "another profile");
    drop(first);
    eventually("it is free", || server.post("/v1/profile", "{}").status == 400);

    let mut second = server.long_profile();
    assert_eq!(server.signal("TERM"), Some(0));
    assert_eq!(line(&mut second), "HTTP/1.1 503 Service Unavailable");
}
