//! DDS both ways, against Cyclone DDS. Each test has a network namespace of its own.

mod big_endian;
mod island;

use island::on_island;
use symbiote_connect::{Malformed, Tidings};
use symbiote_model::{Clock, Moment};
use symbiote_realtime::SystemClock;

use crate::embedded::{self, Unexpected};
use crate::{Folder, comes};

const RADAR: &str = "CREATE TABLE t (
    n INT, is_odd BOOLEAN, seen TIMESTAMP, tiny TINYINT, small SMALLINT, gain DOUBLE,
    distance DOUBLE, label VARCHAR, hits INT, price DECIMAL(9, 2), total DECIMAL(30, 1),
    stamp TIMESTAMP
) WITH (
    'connector' = 'dds', 'domain' = '7', 'topic' = 'Radar', 'type-name' = 'cars::Radar',
    'key' = 'n', 'fields.gain.type' = 'float', 'fields.hits.type' = 'uint32',
    'fields.stamp.type' = 'time'";
const NOTE: &str = "'connector' = 'dds', 'domain' = '7', 'topic' = 'Note',
    'type-name' = 'cars::Note', 'extensibility' = 'appendable'";
const DURABLE: &str = ", 'durability' = 'transient-local'";

fn radar(more: &str, statement: &str) -> Folder {
    Folder::new(&format!("{RADAR}{more}); {statement}"))
}

/// Writes notes from 0 to below `count`, each with this text.
fn writing_notes(more: &str, count: u32, text: &str) -> Folder {
    Folder::new(&format!(
        "CREATE TABLE t (n BIGINT, text VARCHAR, share DOUBLE) WITH ({NOTE}{more});
         CREATE TABLE g (n BIGINT)
         WITH ('connector' = 'generator', 'fields.n.kind' = 'sequence', 'number-of-rows' = '{count}');
         INSERT INTO t SELECT n, {text}, n + 0.5 FROM g"
    ))
}

#[test]
fn every_type_is_read_in_both_versions_of_cdr() {
    on_island("every_type_is_read_in_both_versions_of_cdr", |island| {
        let (cyclone, folder) = (island.cyclone(), radar("", "SELECT * FROM t LIMIT 2000"));
        for version in ["xcdr1", "xcdr2"] {
            let _peer = cyclone.start(&format!("write Radar 2000 {version}"));
            assert_eq!(folder.run("").ends_with(0), "");
            let rows = folder.read("stdout");
            let numbers = rows.lines().skip(1).map(|row| row.split(',').next().unwrap().parse());
            assert!(numbers.eq((0..2000).map(Ok)), "{rows:.500}");
            let expected = "3,true,2023-11-14T22:13:20.000000003Z,-3,-3,3.5,3.25,café 3,3,3.99,\
                            1000000000000000000003.5,2023-11-14T22:13:23.000000005Z";
            assert_eq!(rows.lines().nth(4), Some(expected));
        }
    });
}

#[test]
fn every_type_is_written() {
    on_island("every_type_is_written", |island| {
        let folder = radar(
            ", 'interface' = 'dds0'",
            "CREATE TABLE g (n INT)
             WITH ('connector' = 'generator', 'fields.n.kind' = 'sequence', 'fields.n.end' = '1999');
             INSERT INTO t SELECT n, n % 2 = 1, TIMESTAMP '1970-01-01 00:00:01', -7, -n, n + 0.5,
                 n + 0.25, 'café', n, 12.34, 1000000000000000000000.5,
                 TIMESTAMP '1969-12-31 23:59:59.25'
             FROM g",
        );
        let cyclone = island.cyclone();
        let mut peer = cyclone.reader("Radar 2000");
        assert_eq!(folder.run("").ends_with(0), "");
        let read = peer.until("stdout", |text| text.matches('\n').count() == 2000);
        let lines: std::collections::HashSet<_> = read.lines().collect();
        for n in 0..2000 {
            let (odd, less) = (n % 2, -n);
            let expected = format!(
                "{n},{odd},1000000000,-7,{less},{n}.5,{n}.25,café,{n},1234,\
                 1000000000000000000000.5,-1,250000000"
            );
            assert!(lines.contains(&*expected), "{expected}\n{read:.500}");
        }
    });
}

#[test]
fn a_malformed_sample_is_counted_and_skipped_or_else_fails() {
    on_island("a_malformed_sample_is_counted_and_skipped_or_else_fails", |island| {
        let cyclone = island.cyclone();
        let _peer = cyclone.start("write Radar 5 durable spoilt");
        let folder = radar(DURABLE, "SELECT n FROM t LIMIT 3");
        let warnings = folder.run("--rejects rejects").ends_with(0);
        assert!(warnings.contains("field `label` (string) is not UTF-8"), "{warnings}");
        assert_eq!(folder.read("stdout"), "n\n0\n3\n4\n");
        assert!(folder.read("rejects").contains("(uint32) is out of its column's range"));
        let statistics: serde_json::Value = folder.read("stats.json").parse().unwrap();
        assert_eq!(statistics["sources"]["t"]["malformed"], 2);

        let strict = radar(&format!("{DURABLE}, 'on-error' = 'fail'"), "SELECT n FROM t");
        strict.run("").fails("dds://7/Radar:2: field `label`");
        let longer = RADAR.replace("stamp TIMESTAMP", "stamp TIMESTAMP, more BIGINT");
        let longer =
            Folder::new(&format!("{longer}{DURABLE}, 'on-error' = 'fail'); SELECT n FROM t"));
        longer.run("").fails("field `more` (int64) runs past the end of the sample");
    });
}

#[test]
fn an_appendable_struct_may_have_more_fields_or_fewer() {
    on_island("an_appendable_struct_may_have_more_fields_or_fewer", |island| {
        let cyclone = island.cyclone();
        let _peer = cyclone.start("write Note 2 durable");
        for (columns, rows) in [
            ("n BIGINT", "n\n0\n1\n"),
            ("n BIGINT, t VARCHAR, s DOUBLE, more INT", "n,t,s,more\n0,note,0.5,\n1,note,1.5,\n"),
        ] {
            let table = format!("CREATE TABLE t ({columns}) WITH ({NOTE}{DURABLE});");
            let folder = Folder::new(&(table + "SELECT * FROM t LIMIT 2"));
            assert_eq!(folder.run("").ends_with(0), "");
            assert_eq!(folder.read("stdout"), rows);
        }
    });
}

#[test]
fn more_rows_than_a_writer_holds_arrive_once_and_in_order() {
    on_island("more_rows_than_a_writer_holds_arrive_once_and_in_order", |island| {
        let cyclone = island.cyclone();
        let mut peer = cyclone.reader("Note 10000");
        assert_eq!(writing_notes("", 10_000, "'abc'").run("").ends_with(0), "");
        let expected: String = (0..10_000).map(|n| format!("{n},abc,{n}.5\n")).collect();
        peer.until("stdout", |text| text == expected);
    });
}

#[test]
fn a_durable_sink_serves_a_late_reader_and_a_best_effort_one_a_present_reader() {
    on_island(
        "a_durable_sink_serves_a_late_reader_and_a_best_effort_one_a_present_reader",
        |island| {
            let (cyclone, rows) = (island.cyclone(), "0,,0.5\n1,,1.5\n");
            let folder = Folder::new(&format!(
                "CREATE TABLE f (n INT) WITH ('path' = 'in.csv', 'follow' = 'true');
             CREATE TABLE t (n BIGINT, text VARCHAR, share DOUBLE) WITH ({NOTE}{DURABLE});
             INSERT INTO t SELECT n, '', n + 0.5 FROM f; SELECT n FROM f"
            ));
            folder.write("in.csv", "n\n0\n1\n");
            let mut running = folder.run("");
            running.numbers(2);
            cyclone.reader("Note 2 durable").until("stdout", |text| text == rows);
            drop(running);

            let mut peer = cyclone.reader("Note 2 best-effort");
            // What is written before the reader has found the writer is lost, so it writes on.
            let endless = Folder::new(&format!(
                "CREATE TABLE t (n BIGINT, text VARCHAR, share DOUBLE)
                 WITH ({NOTE}, 'reliability' = 'best-effort');
                 CREATE TABLE g (n INT) WITH ('connector' = 'generator', 'rows-per-second' = '20');
                 INSERT INTO t SELECT 7, '', 7.5 FROM g"
            ));
            let _running = endless.run("");
            peer.until("stdout", |text| text == "7,,7.5\n7,,7.5\n");
            writing_notes(", 'reliability' = 'best-effort'", 2, "''").run("").ends_with(0);
        },
    );
}

#[test]
fn a_sink_fails_on_a_null_a_missing_interface_and_a_reader_that_hangs() {
    on_island("a_sink_fails_on_a_null_a_missing_interface_and_a_reader_that_hangs", |island| {
        let cyclone = island.cyclone();
        let mut peer = cyclone.reader("Note 1");
        writing_notes(", 'interface' = 'eth9'", 1, "''").run("").fails("no interface `eth9`");
        let folder = writing_notes(", 'delivery-timeout' = '4 s'", u32::MAX, "'abc'");
        let running = folder.run("");
        peer.until("stdout", |text| !text.is_empty());
        peer.hold(|| running.fails("a reader has not acknowledged its samples in 4 s"));
        let nulls = writing_notes("", 2, "NULLIF('a', 'a')");
        nulls.run("").fails("`text` is NULL, and so cannot travel as string");
    });
}

#[test]
fn a_peer_that_cannot_match_is_told_of() {
    on_island("a_peer_that_cannot_match_is_told_of", |island| {
        let cyclone = island.cyclone();
        let _peer = cyclone.start("write Note 1 best-effort");
        let folder = Folder::reading(&NOTE.replace("cars::Note", "Note"));
        let mut running = folder.run("");
        running.warns("a peer does not match, because of its Reliability", 1);
        running.warns("with the type \"cars::Note\", and not \"Note\"", 1);
        running.stop();
    });
}

#[test]
fn a_source_keeps_its_history_and_says_when_that_arrived() {
    on_island("a_source_keeps_its_history_and_says_when_that_arrived", |island| {
        let cyclone = island.cyclone();
        let _peer = cyclone.start("write Note 50 durable");
        let start = SystemClock.now();
        let mut source = embedded::source(&format!("{NOTE}{DURABLE}, 'history' = '3'"), None);
        let (mut last, mut arrival) = (None, (Moment(0), Moment(0)));
        assert!(comes(|| {
            if let Some((_, batch)) = source.read(100, &mut Unexpected).unwrap() {
                assert!(batch.len() <= 3);
                last = batch.rows().last().map(|row| row.int(0));
                arrival = source.arrival().unwrap();
            }
            last == Some(49)
        }));
        assert!([start, arrival.0, arrival.1, SystemClock.now()].is_sorted());
    });
}

#[derive(Default)]
struct Warnings(String);

impl Tidings for Warnings {
    fn malformed(&mut self, _: usize, row: Malformed<'_>) -> symbiote_model::Result<()> {
        panic!("{row:?}")
    }

    fn warn(&mut self, warning: &str) {
        self.0.push_str(warning);
    }
}

#[test]
fn a_query_that_falls_far_behind_loses_the_oldest_samples_and_says_so() {
    on_island("a_query_that_falls_far_behind_loses_the_oldest_samples_and_says_so", |island| {
        let cyclone = island.cyclone();
        let mut source = embedded::source(NOTE, None);
        let mut peer = cyclone.start("write Note 300 long");
        peer.until("stdout", |text| text == "written\n");
        let (mut warnings, mut numbers) = (Warnings::default(), Vec::new());
        assert!(comes(|| {
            let read = source.read(1000, &mut warnings).unwrap();
            numbers.extend(read.iter().flat_map(|(_, batch)| batch.rows()).map(|row| row.int(0)));
            numbers.last() == Some(&299)
        }));
        let lost = 300 - numbers.len() as i64;
        assert!(lost > 0 && numbers.into_iter().eq(lost..300));
        assert!(warnings.0.contains(&format!("samples are lost, {lost} so far")), "{}", warnings.0);
    });
}
