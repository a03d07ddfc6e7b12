//! What is refused before any row is read, with status 2.

use crate::{CARS, FASTEST, Folder};

#[test]
fn a_bad_query_gets_its_place_and_a_suggestion() {
    let folder = Folder::new("SELECT sped FROM cars;");
    for command in ["run", "explain", "profile"] {
        let ended = folder.symbiote(&format!("{command} q.sql"));
        ended.assert_failed(2, "did you mean `speed`?");
        assert!(ended.stderr.starts_with("error: q.sql:2:8: "), "{ended:?}");
    }
}

#[test]
fn a_bad_command_line_is_explained() {
    let folder = Folder::new(FASTEST);
    for (arguments, part) in [
        ("run", "QUERY.sql"),
        ("run gone.sql", "cannot read gone.sql"),
        ("run q.sql --format xml", "jsonl"),
        ("run q.sql --batch-rows 0", "choose from 1 to"),
        ("run q.sql --batch-rows 99999999999", "choose from 1 to"),
        ("run q.sql --device gpu", "unknown device `gpu`"),
        ("run q.sql --device vfio:ADDRESS", "device `vfio:ADDRESS`"),
        ("run q.sql --device udp:HOST:PORT", "not the address of a board"),
        ("run q.sql --threads 0", "choose from 1 to 256"),
        #[cfg(feature = "sim")]
        ("profile q.sql --rate 0", "positive number"),
        #[cfg(feature = "sim")]
        ("profile q.sql --rate 1e99", "cannot arrive"),
        #[cfg(feature = "sim")]
        ("profile q.sql --rows 0", "at least one"),
        ("profile --html q.sql", "`--html` takes q.sql for the page"),
        ("profile", "there is no query"),
        ("profile q.sql -e SELECT", "cannot be used with"),
        ("profile q.sql --link usb", "unknown link `usb`"),
        ("run q.sql --trace waves.vcd", "no waveform"),
        ("profile q.sql --device cpu", "profile on `sim`"),
    ] {
        let ended = folder.symbiote(arguments);
        ended.assert_failed(2, part);
        assert_eq!(ended.stdout, "");
    }
}

#[test]
fn no_flag_overwrites_a_file_in_use() {
    let folder = Folder::new(FASTEST);
    for flags in ["--rejects ./cars.csv", "--stats q.sql", "--stats out --rejects out"] {
        folder.symbiote(&format!("run q.sql {flags}")).assert_failed(2, "would overwrite");
    }
    assert_eq!(folder.read("cars.csv"), CARS);
}

#[test]
#[cfg(not(feature = "large"))]
fn a_device_left_out_of_the_build_names_its_feature() {
    let folder = Folder::new(FASTEST);
    folder.symbiote("run q.sql --device sim:large").assert_failed(2, "--features large");
    #[cfg(not(feature = "sim"))]
    folder.symbiote("profile q.sql").assert_failed(2, "--features sim");
}
