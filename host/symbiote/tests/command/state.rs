//! `run --state`: stopping, resuming, and what is refused.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::live::{HUNG, lines};
use crate::{CARS, FASTEST, FASTEST_CSV, Folder};

const RUN: &str = "run q.sql --state state --checkpoint-every 1ms";

const MORE_CARS: &str = "2024-03-01 08:01:30,60\n2024-03-01 08:02:00,1\n";

impl Folder {
    /// The number of the newest checkpoint in `state`.
    pub fn last_checkpoint(&self) -> Option<u64> {
        let entries = self.0.path().join("state").read_dir().ok()?.flatten();
        entries
            .filter_map(|it| it.file_name().to_str()?.strip_prefix("checkpoint-")?.parse().ok())
            .max()
    }

    fn checkpoint(&self, number: u64) -> PathBuf {
        self.0.path().join(format!("state/checkpoint-{number}"))
    }
}

fn following(select: &str) -> Folder {
    Folder::reading("'path' = 'cars.csv', 'follow' = 'true'", select)
}

fn into_a_file() -> String {
    format!(
        "CREATE TABLE tops (window_start TIMESTAMP, fastest INT) WITH ('path' = 'tops.csv');
         INSERT INTO tops {FASTEST}"
    )
}

fn terminate(mut child: Child) {
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    child.wait().unwrap();
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < HUNG);
        sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_stopped_query_goes_on_with_its_open_window() {
    let folder = following(FASTEST);
    let mut child =
        folder.command("run q.sql --state state --checkpoint-every 1h").spawn().unwrap();
    let next = lines(child.stdout.take().unwrap());
    assert_eq!([next(), next()], FASTEST_CSV.lines().collect::<Vec<_>>()[..2]);
    terminate(child);

    folder.write("cars.csv", &format!("{CARS}2024-03-01 08:01:30,40\n2024-03-01 08:02:00,1\n"));
    let mut child = folder.command(RUN).spawn().unwrap();
    let next = lines(child.stdout.take().unwrap());
    assert_eq!([next(), next()], ["window_start,fastest", "2024-03-01T08:01:00Z,48"]);
    terminate(child);
}

#[test]
fn the_file_of_an_endless_query_grows_in_place_and_one_run_has_the_folder() {
    let folder = following(&into_a_file());
    let has = |text: &str| {
        fs::read_to_string(folder.0.path().join("tops.csv")).is_ok_and(|it| it == text)
    };
    let child = folder.command(RUN).spawn().unwrap();
    wait_until(|| has("window_start,fastest\n2024-03-01T08:00:00Z,71\n"));
    folder.symbiote(RUN).assert_failed(1, "state is in use by another run");
    terminate(child);

    folder.write("cars.csv", &format!("{CARS}{MORE_CARS}"));
    let child = folder.command(RUN).spawn().unwrap();
    wait_until(|| has(&FASTEST_CSV.replace("48", "60")));
    terminate(child);
}

#[test]
fn a_missing_input_or_another_sinks_bad_path_costs_a_sink_nothing() {
    let folder = Folder::reading("'path' = 'typo.csv', 'follow' = 'true'", &into_a_file());
    folder.write("tops.csv", "precious");
    folder.symbiote(RUN).assert_failed(1, "cannot read typo.csv");
    folder.write("typo.csv", CARS);
    let more = "CREATE TABLE more (speed INT) WITH ('path' = 'no/more.csv');
        INSERT INTO more SELECT speed FROM cars";
    folder.write("q.sql", &(folder.read("q.sql") + more));
    folder.symbiote(RUN).assert_failed(1, "its folder does not exist");
    assert_eq!(folder.read("tops.csv"), "precious");
}

#[test]
fn a_torn_or_corrupt_checkpoint_gives_way_to_the_one_before() {
    let torn: fn(&mut Vec<u8>) = |bytes| bytes.truncate(bytes.len() / 2);
    let flipped: fn(&mut Vec<u8>) = |bytes| *bytes.last_mut().unwrap() ^= 1;
    let newer: fn(&mut Vec<u8>) = |bytes| bytes[12] += 1;
    for damage in [torn, flipped, newer, Vec::clear] {
        let folder = Folder::new(&into_a_file());
        folder.symbiote(&format!("{RUN} --batch-rows 1")).output();
        let last = folder.last_checkpoint().unwrap();
        let mut bytes = fs::read(folder.checkpoint(last)).unwrap();
        damage(&mut bytes);
        fs::write(folder.checkpoint(last), bytes).unwrap();

        let again = folder.symbiote(&format!("{RUN} --stats stats.json"));
        let warning = format!("warning: state/checkpoint-{last} is torn or corrupt");
        assert!(again.status == Some(0) && again.stderr.starts_with(&warning), "{again:?}");
        assert_eq!(folder.read("tops.csv"), FASTEST_CSV);
        assert_eq!(folder.json("stats.json")["sources"]["cars"]["rows"], 3);
        assert!(!folder.checkpoint(last).exists());
    }
}

#[test]
fn with_no_sound_checkpoint_nothing_is_overwritten() {
    let folder = Folder::new(&into_a_file());
    folder.symbiote(RUN).output();
    let last = folder.last_checkpoint().unwrap();
    [last - 1, last].iter().for_each(|&it| fs::write(folder.checkpoint(it), "SYMB").unwrap());
    let again = folder.symbiote(RUN);
    assert!(
        again.status == Some(1) && again.stderr.contains("error: every checkpoint"),
        "{again:?}"
    );
    assert_eq!(folder.read("tops.csv"), FASTEST_CSV);
}

#[test]
fn a_later_version_is_refused() {
    let folder = Folder::new(FASTEST);
    folder.symbiote(RUN).output();
    let version = 3_u32.to_le_bytes();
    let bytes = [&b"SYMBCKPT"[..], &crc32fast::hash(&version).to_le_bytes(), &version].concat();
    fs::write(folder.checkpoint(99), bytes).unwrap();
    folder.symbiote(RUN).assert_failed(1, "has version 3 of the format");
}

#[test]
fn a_finished_query_gives_nothing_more() {
    let folder = Folder::new(FASTEST);
    assert_eq!(folder.symbiote(RUN).output(), FASTEST_CSV);
    let again = folder.symbiote(RUN);
    assert_eq!((again.status, &*again.stdout), (Some(0), "window_start,fastest\n"));
    assert!(again.stderr.starts_with("warning: the query had ended"), "{again:?}");
}

#[test]
fn a_query_resumes_once_it_is_told_to_skip_the_row_that_stopped_it() {
    let folder = Folder::new(&into_a_file());
    folder.write("cars.csv", &format!("{CARS}noon,1\n"));
    folder.symbiote(&format!("{RUN} --batch-rows 1")).assert_failed(1, "'on-error' = 'skip'");
    let mended =
        folder.read("q.sql").replace("'format'", "'on-error' = 'skip', -- as told\n'format'");
    folder.write("q.sql", &mended);
    assert_eq!(folder.symbiote(RUN).status, Some(0));
    assert_eq!(folder.read("tops.csv"), FASTEST_CSV);
}

#[test]
fn another_query_or_input_is_refused() {
    let folder = Folder::new(FASTEST);
    folder.symbiote(RUN).output();
    folder.symbiote(&format!("{RUN} --rejects r.jsonl")).assert_failed(1, "remove `--rejects`");
    folder.write("q.sql", &folder.read("q.sql").replace("MAX", "MIN"));
    folder.symbiote(RUN).assert_failed(1, "state holds the checkpoints of another query");

    folder.symbiote(&format!("{RUN} --format arrow")).assert_failed(2, "would be lost in a crash");
    Folder::reading_stdin(FASTEST).symbiote(RUN).assert_failed(2, "`cars` is a pipe");
    let folder = Folder::reading("'path' = '.'", FASTEST);
    folder.symbiote(RUN).assert_failed(2, "`cars` would read the checkpoints in state");
}

#[test]
fn a_checkpoint_of_each_version_resumes() {
    let places = ["", "--threads 2"].into_iter();
    let places = places.chain(cfg!(feature = "sim").then_some("--device sim"));
    let places = places.chain(cfg!(feature = "cluster").then_some("--processes 3"));
    for (place, version) in places.flat_map(|place| [(place, 1), (place, 2)]) {
        let folder = Folder::new("");
        let fixture =
            format!("{}/tests/fixtures/checkpoint-{version}/.", env!("CARGO_MANIFEST_DIR"));
        let copied = Command::new("cp").args(["-R", &fixture]).arg(folder.0.path()).status();
        assert!(copied.unwrap().success());
        let facts = |flags: &str| {
            folder.symbiote(&format!("run q.sql {flags}")).output();
            let mut facts: Vec<_> = folder.read("facts.csv").lines().map(String::from).collect();
            facts.sort_unstable();
            facts
        };
        assert_eq!(folder.last_checkpoint(), Some(1));
        assert_eq!(facts(&format!("--state state {place}")), facts(""));
    }
}
