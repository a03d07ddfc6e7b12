//! What is left after the server is stopped, or killed.

use std::fs;

use serde_json::Value;

use crate::served::{Folder, Served};
use crate::{CARS, FASTEST, NOTES, ROWS, eventually, notes};

#[test]
fn acknowledged_rows_outlive_sigkill_and_each_comes_out_once() {
    let folder = Folder::new();
    fs::create_dir(folder.path("out")).unwrap();
    let mut server = folder.serve("--allow-folder out --checkpoint-every 15ms");
    server.submit("ids", &format!("{NOTES} SELECT id FROM notes"));
    let sink = "CREATE TABLE ids (id INT) WITH ('path' = 'out/ids.csv');";
    server.submit("copy", &format!("{sink} INSERT INTO ids SELECT id FROM notes"));
    let (mut pushed, mut seen) = (0, String::new());
    let mut read_on = |server: &Served, parameters: &str| {
        let from = seen.lines().count();
        let route = format!("/v1/queries/ids/results?committed=true&format=csv&from={from}");
        seen += &server.get(&format!("{route}&{parameters}")).rows()["id\n".len()..];
        seen.clone()
    };
    for pushes in [1, 8, 3, 12] {
        for _ in 0..pushes {
            server.push("notes", &notes(pushed..pushed + 100, 1));
            pushed += 100;
        }
        read_on(&server, "follow=false");
        assert_eq!(server.signal("KILL"), None);
        server.start_again("");
    }
    let expected: String = (0..pushed).map(|id| format!("{id}\n")).collect();
    for query in ["ids", "copy"] {
        eventually("all are read", || server.query(query)["sources"][0]["rows"] == pushed);
        server.post(&format!("/v1/queries/{query}/stop"), "").json();
    }
    assert_eq!(read_on(&server, "follow=false"), expected);
    assert_eq!(server.folder.read("out/ids.csv"), format!("id\n{expected}"));
}

#[test]
fn a_signal_stops_it_with_a_checkpoint_and_an_open_window_goes_on() {
    for signal in ["TERM", "INT"] {
        let mut server = Served::new("--checkpoint-every 1h");
        server.submit("fast", &format!("{CARS}{FASTEST}"));
        server.push("cars", ROWS);
        server.get("/v1/queries/fast/results?limit=1").json();
        assert_eq!(server.signal(signal), Some(0));
        let log = server.folder.read("log");
        let entries: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(entries.last().unwrap()["message"], "stopped");

        server.start_again("");
        assert_eq!(server.query("fast")["results"]["committed_offset"], 1);
        server.push("cars", "seen,speed\n2024-03-01 08:01:30,20\n2024-03-01 08:02:00,1\n");
        assert_eq!(server.get("/v1/queries/fast/results?from=1&limit=1").json()["fastest"], 48);
    }
}

#[test]
fn a_second_server_gets_neither_the_folder_nor_the_port() {
    let server = Served::new("");
    server.run("symbiote serve --listen 127.0.0.1:0").assert_failed(1, "symbiote-state");
    let same_port = format!("symbiote serve --state other --listen {}", server.address);
    server.run(&same_port).assert_failed(1, "--listen");
    assert!(!server.folder.path("other").exists());
}
