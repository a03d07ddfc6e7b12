//! Results, statistics and rejected rows, from files.

use serde_json::json;

use crate::{CARS, FASTEST, FASTEST_CSV, Folder};

#[test]
fn results_are_csv_unless_they_go_to_a_terminal() {
    let folder = Folder::new(FASTEST);
    for flags in ["", "--format csv --batch-rows 1", "--device cpu --offload all"] {
        assert_eq!(folder.symbiote(&format!("run q.sql {flags}")).output(), FASTEST_CSV);
    }
}

#[test]
fn format_chooses_json_lines_or_a_table() {
    let folder = Folder::new("SELECT speed, speed * 0.50 AS half FROM cars WHERE speed > 60;");
    let jsonl = folder.symbiote("run q.sql --format jsonl").output();
    assert_eq!(jsonl, "{\"speed\":71,\"half\":35.50}\n");
    let table = folder.symbiote("run q.sql --format table").output();
    assert_eq!(table, "speed   half\n─────  ─────\n   71  35.50\n");
}

#[test]
fn a_late_row_is_counted_kept_and_warned_of() {
    let folder = Folder::new(FASTEST);
    folder.write("cars.csv", &format!("{CARS}2024-03-01 08:00:50,99\n"));
    let ended = folder.symbiote("run q.sql --stats stats.json --rejects rejects.jsonl");
    assert_eq!((ended.status, &*ended.stdout), (Some(0), FASTEST_CSV));
    assert!(ended.stderr.starts_with("warning: cars.csv:5: dropped a late row"), "{ended:?}");
    assert!(ended.stderr.contains("a delay of 15 s"), "{ended:?}");
    let sources = json!({"cars": {"rows": 4, "late": 1, "malformed": 0}});
    assert_eq!(
        folder.json("stats.json"),
        json!({"sources": sources, "rows_out": 2, "device": null})
    );
    assert_eq!(folder.json("rejects.jsonl")["row"]["speed"], 99);
}

#[test]
fn a_malformed_row_exits_with_1_and_leaves_the_statistics() {
    let folder = Folder::new(FASTEST);
    folder.write("cars.csv", &CARS.replace("71", "7I"));
    let ended = folder.symbiote("run q.sql --stats stats.json");
    ended.assert_failed(1, "cars.csv:3: column `speed` is INT, but the value is \"7I\"");
    assert_eq!(folder.json("stats.json")["sources"]["cars"]["malformed"], 1);
}

#[test]
fn other_failures_while_running_exit_with_1() {
    let dividing = Folder::new("SELECT 1 / (speed - 71) AS q FROM cars;");
    dividing.symbiote("run q.sql").assert_failed(1, "zero");
    let missing = Folder::reading("'connector' = 'file', 'path' = 'gone.csv'", FASTEST);
    missing.symbiote("run q.sql").assert_failed(1, "cannot read gone.csv");
    let unwritable = Folder::new(FASTEST).symbiote("run q.sql --stats no/stats.json");
    unwritable.assert_failed(1, "cannot write no/stats.json");
    assert_eq!(unwritable.stdout, "");
}

#[test]
fn a_key_that_no_json_row_has_is_warned_of() {
    let folder = Folder::new("SELECT speed FROM cars;");
    folder.write("q.sql", &folder.read("q.sql").replace("'csv'", "'json'"));
    folder.write("cars.csv", r#"{"seen": "2024-03-01 08:00:10", "kph": 52}"#);
    let ended = folder.symbiote("run q.sql");
    assert_eq!(ended.status, Some(0));
    assert!(ended.stderr.contains("no row has the key `speed`"), "{ended:?}");
}

#[test]
fn explain_reads_no_table() {
    let folder = Folder::reading("'connector' = 'file', 'path' = 'gone.csv'", FASTEST);
    assert_ne!(folder.symbiote("explain q.sql").output().trim(), "");
}

#[test]
fn a_late_row_is_recorded_whole_although_the_query_reads_only_part_of_it() {
    let folder = Folder::new(&FASTEST.replace("MAX(speed)", "COUNT(*)"));
    folder.write("cars.csv", "seen,speed\n2024-03-01 08:05:00,1\n2024-03-01 08:00:00,99\n");
    assert!(folder.symbiote("explain q.sql").output().contains("cars.csv, keeping seen\n"));
    folder.symbiote("run q.sql --rejects late.jsonl");
    assert_eq!(folder.json("late.jsonl")["row"]["speed"], 99);
}

#[test]
fn a_column_that_the_query_does_not_read_is_still_checked() {
    let folder = Folder::new("SELECT seen FROM cars;");
    folder.write("cars.csv", &(crate::CARS.to_owned() + "2024-03-01 08:05:00,fast\n"));
    folder.symbiote("run q.sql").assert_failed(1, "cars.csv:5: column `speed`");
}

#[test]
fn a_query_may_be_given_inline() {
    let folder = Folder::new(FASTEST);
    let sql = format!("-- a comment first\n{}", folder.read("q.sql"));
    let output = folder.command("run -e").arg(&sql).output().unwrap();
    assert_eq!(output.stdout, FASTEST_CSV.as_bytes());
    assert_eq!(folder.command("run q.sql -e").arg(&sql).output().unwrap().status.code(), Some(2));
}

#[test]
fn too_much_state_stops_the_query_and_names_its_holder() {
    let folder = Folder::new(&FASTEST.replace("window_end;", "window_end, speed;"));
    let rows: String = (0..50_000).map(|speed| format!("2024-03-01,{speed}\n")).collect();
    folder.write("cars.csv", &format!("seen,speed\n{rows}"));
    for threads in [1, 2] {
        let ended = folder.symbiote(&format!("run q.sql --max-state 100KiB --threads {threads}"));
        ended.assert_failed(1, "past the limit of 100 KiB");
        assert!(ended.stderr.contains("#3, aggregate") && ended.stderr.contains("`--max-state`"));
    }
    assert_eq!(folder.symbiote("run q.sql").status, Some(0));
}

#[test]
fn the_limit_on_state_holds_within_the_burst_of_one_batch() {
    let folder = Folder::new(
        "CREATE TABLE t (n INT) WITH ('path' = 't.csv');
         SELECT a.n FROM t a, t b, t c ORDER BY b.n, c.n;",
    );
    folder.write("t.csv", &format!("n\n{}", "1\n".repeat(4000)));
    folder.symbiote("run q.sql --max-state 10MiB").assert_failed(1, "past the limit of 10 MiB");
}
