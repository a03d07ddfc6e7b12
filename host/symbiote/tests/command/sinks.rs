//! The files that a run writes: whole, or not at all.

use std::fs;
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use crate::live::lines;
use crate::{CARS, Folder};

const COPY: &str = "CREATE TABLE copy (speed INT) WITH ('path' = 'copy.csv');
    INSERT INTO copy SELECT speed FROM cars;";

const SPEEDS: &str = "speed\n52\n71\n48\n";

impl Folder {
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Gives `cars.csv` far more rows than a buffer holds.
    fn with_many_cars(self) -> Self {
        self.write("cars.csv", &(CARS.to_owned() + &"2024-03-01 09:00:00,50\n".repeat(20_000)));
        self
    }
}

#[test]
fn a_script_that_only_inserts_prints_nothing_and_counts_each_sink() {
    let fast = "CREATE TABLE fast (speed INT) WITH ('path' = 'fast.jsonl');
        INSERT INTO fast SELECT speed FROM cars WHERE speed > 60;";
    let folder = Folder::new(&format!("{COPY}{fast}"));
    assert_eq!(folder.symbiote("explain q.sql").status, Some(0));
    assert_eq!(folder.names(), ["cars.csv", "q.sql"]);
    assert_eq!(folder.symbiote("run q.sql --stats s.json").output(), "");
    assert_eq!([folder.read("copy.csv"), folder.read("fast.jsonl")], [SPEEDS, "{\"speed\":71}\n"]);
    let expected = serde_json::json!({"copy": {"rows": 3}, "fast": {"rows": 1}});
    assert_eq!(folder.json("s.json")["sinks"], expected);
}

#[test]
fn what_is_written_reads_back_the_same() {
    let columns = "(at TIMESTAMP, `p.x` DECIMAL(30, 3), name VARCHAR, `p.y` DOUBLE, ok BOOLEAN,
        n TINYINT, price DECIMAL(5, 2))";
    let rows = "at,p.x,name,p.y,ok,n,price\n\
        2024-03-01T08:00:00.000000001Z,-123456789012345678901234.567,\"a;\"\"b\"\",\nc\",1.234,true,-128,0.05\n\
        ,1.234,\"\",NaN,false,,\n\
        \"\",,,,,,\n\
        1969-12-31T23:59:59Z,,NA,1e300,,7,-999.99\n";
    let mut sinks = vec!["'o.csv'", "'o.tsv.gz'", "'o.jsonl.gz'", "'o.txt', 'delimiter' = ':'"];
    sinks.push("'o.csv', 'delimiter' = ';', 'decimal' = ',', 'null' = 'NA', 'timezone' = '+02:00'");
    sinks.push("'o.csv', 'decimal' = ','");
    if cfg!(feature = "parquet") {
        sinks.extend([
            "'o.parquet'",
            "'o.parquet.gz'",
            "'o.arrow'",
            "'o.arrow.zst'",
            "'o.csv.zst'",
        ]);
    }
    let folder = Folder::new("");
    folder.write("in.csv", rows);
    let run = |sql: String| {
        folder.write("q.sql", &format!("CREATE TABLE i {columns} WITH ('path' = 'in.csv'); {sql}"));
        folder.symbiote("run q.sql --format jsonl").output()
    };
    let expected = run("SELECT * FROM i".into());
    assert_eq!(expected.lines().count(), 4);
    for sink in sinks {
        let table = format!("CREATE TABLE o {columns} WITH ('path' = {sink});");
        run(format!("{table} INSERT INTO o SELECT * FROM i"));
        assert_eq!(run(format!("{table} SELECT * FROM o")), expected, "{sink}");
    }
}

#[test]
fn a_failed_run_leaves_an_earlier_file_and_nothing_else() {
    let folder = Folder::new(COPY).with_many_cars();
    folder.write("copy.csv", "earlier");
    let full = folder.in_shell("ulimit -f 8; symbiote run q.sql");
    full.assert_failed(1, "copy.csv: File too large");
    folder.write("cars.csv", &(folder.read("cars.csv") + "soon,1\n"));
    folder.symbiote("run q.sql").assert_failed(1, "cars.csv:20005");
    assert_eq!(folder.read("copy.csv"), "earlier");
    assert_eq!(folder.names(), ["cars.csv", "copy.csv", "q.sql"]);
}

#[test]
fn statistics_and_rejects_are_never_half_written() {
    let folder =
        Folder::reading("'path' = 'cars.csv', 'on-error' = 'skip'", "SELECT 1 AS n FROM cars");
    folder.write("cars.csv", &(CARS.to_owned() + &"soon,1\n".repeat(1000)));
    for (flags, blocks) in [("--stats out", 0), ("--rejects out", 8)] {
        let ended = folder.in_shell(&format!("ulimit -f {blocks}; symbiote run q.sql {flags}"));
        assert!(
            ended.status == Some(1) && ended.stderr.contains("out: File too large"),
            "{ended:?}"
        );
        assert_eq!(folder.names(), ["cars.csv", "q.sql"]);
    }
}

#[test]
fn a_special_file_is_written_in_place() {
    let into = |path| Folder::new(&COPY.replace("copy.csv", path));
    assert_eq!(into("/dev/stdout").symbiote("run q.sql").output(), SPEEDS);
    assert_eq!(into("/dev/null").symbiote("run q.sql").output(), "");
    into("/dev/full").symbiote("run q.sql").assert_failed(1, "/dev/full: No space left");
    let appended = into("/dev/stdout").in_shell("echo a > o; symbiote run q.sql >> o; cat o");
    assert_eq!(appended.output(), format!("a\n{SPEEDS}"));
}

#[test]
fn a_sink_may_overwrite_nothing_that_the_run_uses() {
    for (source, sink, flags, role) in [
        ("cars.csv", "./cars.csv", "", "an input"),
        ("c*.csv", "copy.csv", "", "an input"),
        ("cars.csv", "q.sql", "", "the query"),
        ("cars.csv", "copy.csv", "--stats ./copy.csv", "another output"),
    ] {
        let folder =
            Folder::reading(&format!("'path' = '{source}'"), &COPY.replace("copy.csv", sink));
        folder.symbiote(&format!("run q.sql {flags}")).assert_failed(2, role);
    }
}

#[test]
fn sinks_are_finished_though_the_reader_of_the_results_has_gone() {
    let folder = Folder::new(&format!("{COPY} SELECT speed FROM cars")).with_many_cars();
    let (_, closed) = io::pipe().unwrap();
    let output = folder.command("run q.sql").stdout(closed).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    assert_eq!(folder.read("copy.csv").lines().count(), 20_004);
}

/// Starts a run that copies and prints the cars, and stops it once it has printed them.
fn stop_after_the_cars(options: &str) -> Folder {
    let folder = Folder::reading(options, &format!("{COPY} SELECT speed FROM cars"));
    let mut child: Child = folder.command("run q.sql").stdin(Stdio::piped()).spawn().unwrap();
    let (mut stdin, next) = (child.stdin.take().unwrap(), lines(child.stdout.take().unwrap()));
    stdin.write_all(CARS.as_bytes()).unwrap();
    assert!(SPEEDS.lines().all(|line| line == next()));
    assert!(!folder.names().contains(&"copy.csv".into()));
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), None);
    folder
}

#[test]
fn a_signal_ends_a_followed_file_and_marks_what_a_pipe_gave_as_partial() {
    let followed = stop_after_the_cars("'path' = 'cars.csv', 'follow' = 'true'");
    assert_eq!(followed.read("copy.csv"), SPEEDS);
    let piped = stop_after_the_cars("'connector' = 'stdin'");
    assert_eq!(piped.names(), ["cars.csv", "copy.csv.partial", "q.sql"]);
    assert_eq!(piped.read("copy.csv.partial"), SPEEDS);
}
