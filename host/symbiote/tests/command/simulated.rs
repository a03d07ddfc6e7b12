//! The `sim` device: its statistics and its waveform.

use crate::{FASTEST, FASTEST_CSV, Folder, live};

#[test]
fn a_run_gives_the_same_rows_with_counters_and_a_waveform() {
    let folder = Folder::new(FASTEST);
    let ended = folder.symbiote("run q.sql --device sim --stats stats.json --trace waves.vcd");
    assert_eq!(ended.output(), FASTEST_CSV);
    let device = &folder.json("stats.json")["device"];
    assert!(device["cycles"].as_u64() > Some(0), "{device}");
    let operators = device["operators"].as_array().unwrap();
    let aggregate = operators.iter().find(|core| core["kind"] == "aggregate");
    assert_eq!(aggregate.unwrap()["rows_in"], 3);
    assert!(folder.read("waves.vcd").contains("$enddefinitions"));
}

#[test]
fn a_waveform_that_cannot_be_written_is_an_error() {
    let ended = Folder::new(FASTEST).symbiote("run q.sql --device sim --trace /dev/full");
    ended.assert_failed(1, "cannot write the waveform");
}

#[test]
fn windows_close_while_input_is_open() {
    live::assert_windows_close_while_input_is_open("sim");
}
