//! `symbiote profile`. Only what is simulated or modelled is held to a figure.

use std::fmt::Write;

use serde_json::Value;

use crate::{FASTEST, Folder};

/// A filter over 600 rows.
fn filter() -> Folder {
    let (folder, mut cars) =
        (Folder::new("SELECT speed FROM cars WHERE speed < 60;"), "seen,speed\n".to_owned());
    (0..600).for_each(|row| writeln!(cars, "2024-03-01 08:00:10,{}", row % 100).unwrap());
    folder.write("cars.csv", &cars);
    folder
}

fn profile(folder: &Folder, flags: &str) -> Value {
    folder.symbiote(&format!("profile q.sql --json {flags}")).output().parse().unwrap()
}

fn figure(profile: &Value, pointer: &str) -> f64 {
    profile.pointer(pointer).unwrap()["value"].as_f64().unwrap()
}

#[test]
fn waiting_for_a_batch_to_fill_counts_on_both_sides() {
    // A second between rows leaves the machine's own times in the noise.
    let profile = profile(&filter(), "--rate 1 --batch-rows 100");
    for side in ["cpu", "device"] {
        let latency = |which| figure(&profile, &format!("/{side}/latency_seconds/{which}"));
        assert!(latency("median") >= 49.0 && latency("p99") >= 98.0 && latency("worst") >= 99.0);
    }
    assert_eq!(profile["device"]["mean_latency"][0]["part"], "batching");
    assert!(figure(&profile, "/device/mean_latency/0/seconds") >= 49.5);
}

#[test]
fn the_link_sets_the_pace_and_is_named_as_the_bottleneck() {
    let slow = profile(&filter(), "--link 0.001MB/s,100ms --rate 0.1");
    assert_eq!(slow["device"]["bottleneck"], "the link, from the device");
    // 360 rows pass, in a word each.
    assert!(figure(&slow, "/device/seconds") >= 360.0 * 16.0 / 1000.0);
    assert!(figure(&slow, "/device/latency_seconds/median") >= 0.1);
    assert!(figure(&slow, "/device/cores/0/stalled_seconds") >= 4.0);
    assert_eq!(slow["break_even_batch_rows"], Value::Null);
    assert_eq!(
        profile(&filter(), "--link paper")["device"]["model"]["link_bytes_per_second"],
        4_000_000_000_u64
    );
}

#[test]
fn each_operator_has_both_sides_and_rows_can_be_limited() {
    let profile = profile(&filter(), "--rows 250 --rate 1G");
    assert_eq!((&profile["rows_in"], &profile["rows_out"]), (&250.into(), &170.into()));
    let filter = &profile["operators"][1];
    assert_eq!((&filter["operator"], &filter["rows"]), (&"filter speed < 60".into(), &250.into()));
    assert_eq!(filter["cpu"]["latency_seconds"]["worst"]["basis"], "measured");
    assert_eq!(filter["device"]["latency_seconds"]["worst"]["basis"], "modelled");
    assert_eq!(profile["device"]["keeps_up"], false);
}

#[test]
fn a_limit_on_cycles_fails_a_slower_query_and_one_that_is_not_offloaded() {
    let folder = filter();
    let cycles = figure(&profile(&folder, ""), "/device/cycles_per_row");
    // serde_json may read a number one bit low.
    profile(&folder, &format!("--max-cycles-per-row {}", cycles.next_up()));
    let ended = folder.symbiote(&format!("profile q.sql --max-cycles-per-row {}", cycles * 0.99));
    ended.assert_failed(1, "cycles a row");
    assert!(ended.stdout.contains("wins on throughput"));
    let unloaded = Folder::new("SELECT speed / 2 FROM cars;");
    assert!(unloaded.symbiote("profile q.sql").output().contains("the cores never divide"));
    unloaded.symbiote("profile q.sql --max-cycles-per-row 9").assert_failed(1, "no row goes");
}

#[test]
fn the_page_needs_no_other_file_and_shows_the_query_as_text() {
    let folder = Folder::new("SELECT speed + 1 AS `<b>` FROM cars;");
    assert!(folder.symbiote("profile q.sql --html page.html").output().contains("agree"));
    for page in [folder.read("page.html"), folder.symbiote("profile q.sql --html").output()] {
        assert!(page.starts_with("<!doctype html>") && page.contains("AS &lt;b&gt;"), "{page}");
        assert_eq!(page.matches("<svg").count(), 2);
        assert!(["<script", "src=", "href=", "url(", "NaN"].iter().all(|it| !page.contains(it)));
    }
    folder.symbiote("profile q.sql --html cars.csv").assert_failed(2, "would overwrite");
}

#[test]
fn no_rows_give_no_winner() {
    let folder = Folder::new(FASTEST);
    folder.write("cars.csv", "seen,speed\n");
    assert!(folder.symbiote("profile q.sql --html page.html").output().contains("No winner"));
    assert!(!folder.read("page.html").contains("NaN"));
}

#[test]
fn a_profile_names_its_model_and_a_winner() {
    let text = Folder::new(FASTEST).symbiote("profile q.sql").output();
    let report: Value = include_str!("../../../../bitstreams/ecpix5/report.json").parse().unwrap();
    let clock = format!("{} MHz", report["clock_mhz"]);
    for part in ["3 rows in, 2 out", "agree", &clock, "Gigabit Ethernet", "wins on throughput"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn every_figure_of_a_profile_has_its_basis() {
    let text = Folder::new(FASTEST).symbiote("profile q.sql --json").output();
    let profile: Value = text.parse().unwrap();
    for (figure, basis) in [
        ("/cpu/rows_per_second", "measured"),
        ("/cpu/latency_seconds/median", "measured"),
        ("/device/rows_per_second", "modelled"),
        ("/device/latency_seconds/p99", "modelled"),
        ("/device/host_seconds", "measured"),
        ("/device/cycles", "simulated"),
        ("/device/latency_cycles/median", "simulated"),
    ] {
        let found = profile.pointer(figure).unwrap();
        assert_eq!(found["basis"], basis, "{figure}");
        assert!(found["value"].as_f64() > Some(0.0), "{figure}");
    }
}

#[test]
fn a_profile_refuses_input_that_it_cannot_replay() {
    let ended = Folder::reading_stdin(FASTEST).symbiote("profile q.sql");
    ended.assert_failed(2, "only once");
}

#[test]
fn a_latency_that_leaves_out_the_closing_of_windows_says_so() {
    let folder = Folder::new(FASTEST);
    folder.write("cars.csv", &(crate::CARS.to_owned() + "2024-03-01 08:01:06,1\n"));
    let misses = |rows| {
        profile(&folder, &format!("--latency-rows {rows}"))["latency_misses_windows"] == true
    };
    assert_eq!([1, 2].map(misses), [true, false]);
}
