//! `--processes` and `--hosts`. The property tests and `crashes.rs` check the answers in depth.

mod namespaces;

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use crate::crashes::{children, signal, take_outcome, traffic};
use crate::{CARS, FASTEST, FASTEST_CSV, Folder};

const FILES: u64 = 4;
const SIGTERM: i32 = 15;

/// A folder whose table `t` is four files. They have a row for each second, with a `k` below 50.
fn partitioned(seconds: u64, select: &str) -> Folder {
    let folder = Folder::new("");
    for file in 0..FILES {
        let mut text = "at,k\n".to_owned();
        for second in (file..seconds).step_by(FILES as usize) {
            writeln!(text, "{},{}", 1_700_000_000 + second, second * second % 97 % 50).unwrap();
        }
        folder.write(&format!("t{file}.csv"), &text);
    }
    let table = "CREATE TABLE t (at TIMESTAMP, k INT, WATERMARK FOR at AS at)
                 WITH ('path' = 't*.csv', 'epoch-unit' = 's');";
    folder.write("q.sql", &format!("{table} {select}"));
    folder
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

fn of_each(folder: &Folder, counter: &str) -> Vec<u64> {
    let stats = folder.json("stats.json");
    stats["processes"].as_array().unwrap().iter().map(|it| it[counter].as_u64().unwrap()).collect()
}

/// A cluster that reads standard input, and has given its first result.
fn under_way(folder: &Folder, flags: &str) -> Child {
    let mut command = folder.command(&format!("run q.sql {flags}"));
    let mut leader = command.stdin(Stdio::piped()).spawn().unwrap();
    leader.stdin.as_mut().unwrap().write_all(CARS.as_bytes()).unwrap();
    let mut lines = BufReader::new(leader.stdout.as_mut().unwrap()).lines();
    assert_eq!(lines.nth(1).unwrap().unwrap(), FASTEST_CSV.lines().nth(1).unwrap());
    leader
}

#[test]
fn files_are_divided_and_only_partials_are_exchanged() {
    let select = "SELECT k, COUNT(*), AVG(k) FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' DAY)
                  GROUP BY window_start, window_end, k";
    let folder = partitioned(4000, select);
    let alone = folder.symbiote("run q.sql").output();
    let shared = folder.symbiote("run q.sql --processes 3 --stats stats.json").output();
    assert_eq!(sorted(&shared), sorted(&alone));
    assert_eq!(of_each(&folder, "rows_read"), [2000, 1000, 1000]);
    let sent = of_each(&folder, "rows_sent");
    assert!(sent.iter().all(|rows| (1..100).contains(rows)), "{sent:?}");
    assert_eq!(folder.json("stats.json")["sources"]["t"]["rows"], 4000);
}

#[test]
fn windows_come_in_order_of_their_end_even_if_that_is_not_shown() {
    let counts = "SELECT window_start, window_end, k, COUNT(*) AS n
                  FROM HOP(TABLE t, DESCRIPTOR(at), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)
                  GROUP BY window_start, window_end, k";
    let ranked = format!(
        "SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY n, k) AS r
         FROM ({counts})"
    );
    for rows in [format!("({counts})"), format!("({ranked}) WHERE r < 3")] {
        let folder = partitioned(4000, &format!("SELECT window_start FROM {rows}"));
        let alone = folder.symbiote("run q.sql").output();
        assert_eq!(folder.symbiote("run q.sql --processes 3 --batch-rows 5").output(), alone);
    }
}

#[test]
fn a_keyless_join_sends_one_side_to_all() {
    let select = "SELECT a.k, b.k AS j FROM t a JOIN t b
                  ON b.at BETWEEN a.at AND a.at + INTERVAL '20' SECOND AND a.k > b.k + 30";
    let folder = partitioned(1000, select);
    assert!(folder.symbiote("explain q.sql --processes 2").output().contains("exchange to all"));
    let alone = folder.symbiote("run q.sql").output();
    assert_eq!(sorted(&folder.symbiote("run q.sql --processes 2").output()), sorted(&alone));
}

#[test]
fn the_leader_warns_once_and_keeps_the_rejects_of_all() {
    let (folder, flags) = (traffic(5), "--rejects rejects.jsonl --stats stats.json");
    let run = |more| {
        let ended = folder.symbiote(&format!("run q.sql {flags} {more}"));
        (ended.status, ended.stderr, take_outcome(&folder))
    };
    let alone = run("");
    assert!(alone.1.contains("late rows") && alone.1.contains("malformed rows"), "{}", alone.1);
    assert!(run("--processes 3") == alone);
}

#[test]
fn a_bad_row_on_another_process_is_told_once_with_its_place() {
    let folder = partitioned(100, "SELECT SUM(k) FROM t");
    folder.write("t1.csv", "at,k\n1700000001,8O\n");
    let ended = folder.symbiote("run q.sql --processes 2 --stats stats.json");
    ended.assert_failed(1, "t1.csv:2: column `k` is INT");
    assert_eq!(ended.stderr.matches("error: ").count(), 1, "{}", ended.stderr);
    assert_eq!(folder.json("stats.json")["sources"]["t"]["malformed"], 1);
}

#[test]
fn a_lost_process_stops_the_query_and_is_named() {
    let folder = Folder::reading_stdin(FASTEST);
    let mut leader = under_way(&folder, "--processes 2");
    let _still_open = leader.stdin.take();
    signal(&children(&leader)[0], "KILL");
    let ended = leader.wait_with_output().unwrap();
    let stderr = String::from_utf8(ended.stderr).unwrap();
    assert!(stderr.starts_with("error: process 1 is lost"), "{stderr}");
    assert!(stderr.contains("--state") && ended.status.code() == Some(1), "{stderr}");
}

#[test]
fn no_process_outlives_a_leader_that_is_stopped_or_killed() {
    let folder = Folder::reading_stdin(FASTEST);
    for (name, flags) in [("KILL", ""), ("TERM", ""), ("TERM", "--stats stats.json")] {
        let mut leader = under_way(&folder, &format!("--processes 3 {flags}"));
        let _still_open = leader.stdin.take();
        signal(&leader.id().to_string(), name);
        // Standard error ends only once every process has.
        let ended = leader.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ended.stderr), "");
        assert_eq!(ended.status.signal() == Some(SIGTERM), name == "TERM");
    }
    assert_eq!(of_each(&folder, "rows_read"), [3, 0, 0]);
}

#[test]
fn processes_with_different_scripts_refuse_each_other() {
    let folder = Folder::new(FASTEST);
    folder.write("other.sql", &folder.read("q.sql").replace("MAX", "MIN"));
    folder.write("hosts", "unix:first\nunix:second\n");
    // What a killed process leaves is no obstacle.
    drop(UnixListener::bind(folder.0.path().join("first")).unwrap());
    let other = folder.command("run other.sql --hosts hosts --process 1").spawn().unwrap();
    let leader = folder.symbiote("run q.sql --hosts hosts --process 0");
    assert!(leader.status == Some(1) && leader.stderr.contains("process 1 runs another query"));
    let other = other.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&other.stderr).contains("process 0 runs another query"));
}

#[test]
fn a_copy_that_is_cut_short_on_another_host_is_named() {
    let both = "CREATE TABLE a (k INT) WITH ('path' = 't0.csv');
                CREATE TABLE b (k INT) WITH ('path' = 't1.csv');
                SELECT k FROM a UNION ALL SELECT k FROM b";
    for select in ["SELECT COUNT(*) FROM t", both] {
        let (near, far) = (partitioned(100, select), partitioned(96, select));
        let hosts = format!("unix:{0}/first\nunix:{0}/second\n", near.0.path().display());
        near.write("hosts", &hosts);
        far.write("hosts", &hosts);
        let other = far.command("run q.sql --hosts hosts --process 1").spawn().unwrap();
        let leader = near.symbiote("run q.sql --hosts hosts --process 0");
        let [copy, original] = [&far, &near].map(|host| host.read("t1.csv").len());
        leader.assert_failed(1, &format!("t1.csv has {copy} bytes, but {original} on the host"));
        assert!(leader.stderr.contains("in process 1 (unix:"), "{}", leader.stderr);
        assert_eq!(other.wait_with_output().unwrap().status.code(), Some(1));
    }
}

#[test]
fn what_a_cluster_cannot_do_is_refused_at_once() {
    let folder = Folder::new(FASTEST);
    folder.write("timed.sql", &format!("SET 'deadline' = '1s'; {}", folder.read("q.sql")));
    folder.write("hosts", "unix:first\nunix:second\n");
    folder.write("bad", "unix:first\nsecond\n");
    for (arguments, part) in [
        ("timed.sql --processes 2", "a cluster cannot keep a deadline"),
        ("q.sql --processes 0", "from 1 to 256"),
        ("q.sql --processes 257", "from 1 to 256"),
        ("q.sql --hosts hosts", "--process"),
        ("q.sql --hosts hosts --process 2", "hosts has no process 2"),
        ("q.sql --hosts hosts --process 0 --processes 3", "the file of hosts lists 2"),
        ("q.sql --hosts bad --process 0", "bad:2: `second` is not an address"),
        ("q.sql --hosts hosts --process 0 --stats hosts", "which lists the hosts"),
        ("q.sql --hosts none --process 0", "cannot read none"),
        ("q.sql --processes 3 --device cpu,cpu", "2 devices for 3 processes"),
        ("q.sql --processes 2 --device vfio:none", "cannot share the board vfio:none"),
    ] {
        folder.symbiote(&format!("run {arguments}")).assert_failed(2, part);
    }
    let explained = folder.symbiote("explain q.sql --processes 1 --device cpu,cpu");
    explained.assert_failed(2, "2 devices for 1 process\n");
}

#[test]
fn a_process_that_cannot_start_says_why() {
    let ended = Folder::new(FASTEST).symbiote("run q.sql --processes 2 --device cpu,gpu");
    ended.assert_failed(1, "process 1 has ended before it joined");
    assert!(ended.stderr.contains("`gpu`"), "{}", ended.stderr);
}

#[test]
fn a_stop_of_another_process_is_told() {
    let folder = Folder::reading_stdin(FASTEST);
    let mut leader = under_way(&folder, "--processes 2");
    let _still_open = leader.stdin.take();
    signal(&children(&leader)[0], "TERM");
    let ended = leader.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("process 1 was told to stop"));
    assert_eq!(ended.status.code(), Some(1));
}

#[test]
fn a_file_that_is_the_leaders_standard_input_is_read_by_the_leader() {
    let folder = Folder::new(
        "CREATE TABLE again (speed INT) WITH ('path' = '/dev/stdin');
         SELECT COUNT(*) AS n FROM cars JOIN again USING (speed)",
    );
    assert_eq!(folder.in_shell("symbiote run q.sql --processes 2 <cars.csv").output(), "n\n3\n");
}
