//! A run that is killed at random points, and started again, writes the files of an unbroken one.

use std::fmt::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Folder;

const KILLS: usize = 50;
const SIGKILL: i32 = 9;
const ROWS: u64 = 4_000;

/// It has every core that holds state, and operators that stay on the host.
const SCRIPT: &str = "
CREATE TABLE entries (at TIMESTAMP, plate STRING, speed INT, WATERMARK FOR at AS at - INTERVAL '1' SECOND)
WITH ('path' = 'entries-N.csv', 'epoch-unit' = 'ms', 'on-error' = 'skip', 'slack' = '4');
CREATE TABLE exits (at TIMESTAMP, plate STRING, speed INT, WATERMARK FOR at AS at - INTERVAL '1' SECOND)
WITH ('path' = 'exits-N.jsonl', 'epoch-unit' = 'ms', 'on-error' = 'skip');
CREATE TABLE trips (plate STRING, entered TIMESTAMP, exited TIMESTAMP) WITH ('path' = 'trips.csv');
CREATE TABLE flows (at TIMESTAMP, plate STRING, cars BIGINT, top INT) WITH ('path' = 'flows.jsonl');
CREATE TABLE bursts (at TIMESTAMP, plate STRING, speeds BIGINT) WITH ('path' = 'bursts.csv');

INSERT INTO trips SELECT i.plate, i.at, o.at FROM entries i LEFT JOIN exits o
ON i.plate = o.plate AND o.at BETWEEN i.at AND i.at + INTERVAL '3' SECOND;

INSERT INTO flows SELECT window_start, plate, COUNT(*), MAX(speed)
FROM HOP(TABLE entries, DESCRIPTOR(at), INTERVAL '10' SECOND, INTERVAL '30' SECOND)
WHERE speed > 20 GROUP BY window_start, window_end, plate;

INSERT INTO bursts SELECT window_start, plate, COUNT(DISTINCT speed)
FROM SESSION(TABLE exits PARTITION BY plate, DESCRIPTOR(at), INTERVAL '2' SECOND)
GROUP BY window_start, window_end, plate;
";

const OUTPUTS: [&str; 4] = ["trips.csv", "flows.jsonl", "bursts.csv", "rejects.jsonl"];

/// A folder with the script and its inputs, some of whose rows are late or malformed.
///
/// Each table has so many `files`, which take turns with its rows.
pub fn traffic(files: usize) -> Folder {
    let (folder, mut random) = (Folder::new(""), ChaCha8Rng::seed_from_u64(7));
    let mut row = |number: u64| {
        let delay = if random.random_ratio(1, 100) { 5_000 } else { random.random_range(0..300) };
        let at = 1_700_000_000_000 + number * 100 - delay;
        let speed = random.random_range(0..120);
        let speed = if speed == 0 { "fast".into() } else { speed.to_string() };
        (at, random.random_range(0..20), speed)
    };
    let mut texts = vec![("at,plate,speed\n".to_owned(), String::new()); files];
    for number in 0..ROWS {
        let (entries, exits) = &mut texts[number as usize % files];
        let (at, plate, speed) = row(number);
        writeln!(entries, "{at},P{plate},{speed}").unwrap();
        let (at, plate, speed) = row(number);
        writeln!(exits, r#"{{"at":{at},"plate":"P{plate}","speed":"{speed}"}}"#).unwrap();
    }
    for (file, (entries, exits)) in texts.iter().enumerate() {
        folder.write(&format!("entries-{file}.csv"), entries);
        folder.write(&format!("exits-{file}.jsonl"), exits);
    }
    folder.write("q.sql", &SCRIPT.replace("-N.", if files == 1 { "-0." } else { "-*." }));
    folder
}

/// The sorted lines of each output, and the counts of rows. It removes what the run has left.
pub fn take_outcome(folder: &Folder) -> (Vec<Vec<String>>, [serde_json::Value; 2]) {
    let lines = |name| {
        let mut lines: Vec<_> = folder.read(name).lines().map(String::from).collect();
        std::fs::remove_file(folder.0.path().join(name)).unwrap();
        lines.sort_unstable();
        assert!(lines.len() > 50, "{name} is nearly empty");
        lines
    };
    let stats = folder.json("stats.json");
    (OUTPUTS.map(lines).into(), ["sources", "sinks"].map(|part| stats[part].clone()))
}

/// Runs until the process has taken a few more checkpoints, and a random moment longer. Says
/// whether it was killed, or had ended by then. Of a cluster, any one process is killed.
fn run_and_kill(folder: &Folder, flags: &str, random: &mut ChaCha8Rng) -> bool {
    let more = random.random_range(0..4);
    let goal = folder.last_checkpoint().map_or(more, |last| last + 1 + more);
    let moment =
        Duration::from_micros(random.random_range(0..if more == 0 { 40_000 } else { 4_000 }));
    let mut child = folder.command(&format!("run q.sql {flags}")).spawn().unwrap();
    // With no more to wait for, the kill may come while it starts and resumes.
    while more > 0
        && folder.last_checkpoint().is_none_or(|last| last + 1 < goal)
        && child.try_wait().unwrap().is_none()
    {
        sleep(Duration::from_micros(200));
    }
    sleep(moment);
    let followers = children(&child);
    let follower = followers.get(random.random_range(0..=followers.len()));
    follower.map_or_else(|| child.kill().unwrap(), |follower| signal(follower, "KILL"));
    // The others have the leader's standard error, so this waits for them too.
    let ended = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&ended.stderr);
    let is_killed = match follower {
        Some(_) => ended.status.code() == Some(1) && stderr.contains("error: process "),
        None => ended.status.signal() == Some(SIGKILL),
    };
    assert!(is_killed || ended.status.success(), "{stderr}");
    is_killed
}

/// The ids of the processes that one has started, and has not yet waited for.
pub fn children(parent: &Child) -> Vec<String> {
    let has_parent = |stat: &String| {
        let after_name = stat.rsplit_once(") ").map_or("", |(_, rest)| rest);
        after_name.split(' ').nth(1) == Some(&parent.id().to_string())
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let stats = processes.filter_map(|it| std::fs::read_to_string(it.path().join("stat")).ok());
    stats.filter(has_parent).filter_map(|stat| Some(stat.split_once(' ')?.0.into())).collect()
}

/// It does nothing if the process has just ended.
pub fn signal(id: &str, name: &str) {
    Command::new("sh").args(["-c", "kill -s $0 $1", name, id]).output().unwrap();
}

/// Each run takes the next of `places`, which are flags.
fn assert_kills_change_nothing(places: &[&str], files: usize, seed: u64) -> serde_json::Value {
    let (folder, mut random) = (traffic(files), ChaCha8Rng::seed_from_u64(seed));
    let common = "--rejects rejects.jsonl --stats stats.json";
    let first = folder.symbiote(&format!("run q.sql {common} {}", places[0]));
    assert_eq!(first.status, Some(0), "{}", first.stderr);
    let device = folder.json("stats.json")["device"].clone();
    let unbroken = take_outcome(&folder);

    let flags = |place| format!("{common} {place} --state state --checkpoint-every 1ms");
    let (mut places, mut kills) = (places.iter().cycle().map(flags), 0);
    while kills < KILLS {
        while kills < KILLS && run_and_kill(&folder, &places.next().unwrap(), &mut random) {
            // One that came before the first row had been stored shows little.
            kills += usize::from(folder.last_checkpoint() > Some(0));
        }
        let last = folder.symbiote(&format!("run q.sql {}", places.next().unwrap()));
        assert_eq!(last.status, Some(0), "{}", last.stderr);
        assert!(take_outcome(&folder) == unbroken, "the outcome differs after {kills} kills");
        std::fs::remove_dir_all(folder.0.path().join("state")).unwrap();
    }
    device
}

#[test]
fn fifty_kills_on_the_cpu_lose_and_repeat_no_row() {
    assert_kills_change_nothing(&["--batch-rows 40"], 1, 1);
}

#[cfg(feature = "sim")]
#[test]
fn fifty_kills_on_the_simulator_lose_and_repeat_no_row() {
    let device = assert_kills_change_nothing(&["--device sim --batch-rows 100"], 1, 2);
    let kinds: Vec<_> =
        device["operators"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert!(["bsort", "join", "aggregate"].iter().all(|kind| kinds.iter().any(|it| it == kind)));
}

#[cfg(feature = "sim")]
#[test]
fn each_run_may_resume_on_another_device() {
    let places = ["--device sim --batch-rows 64", "--batch-rows 30", "--threads 2 --batch-rows 90"];
    assert_kills_change_nothing(&places, 1, 3);
}

#[cfg(all(feature = "cluster", feature = "sim"))]
#[test]
fn any_process_of_a_cluster_may_be_killed_and_each_run_may_have_another_number() {
    let places = [
        "--batch-rows 30",
        "--processes 2 --batch-rows 20",
        "--processes 3 --batch-rows 16 --device cpu,sim,cpu",
        "--processes 6 --batch-rows 10 --threads 2",
    ];
    assert_kills_change_nothing(&places, 5, 4);
}
