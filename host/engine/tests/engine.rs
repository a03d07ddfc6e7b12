//! Runs queries over small files, on the CPU.

use std::fmt::Write;

use serde_json::json;
use symbiote_connect::LineSink;
use symbiote_engine::{Engine, Outputs, Report, Settings, SourceCounts};
use symbiote_model::Result;
use tempfile::TempDir;

const SUM_BY_MINUTE: &str = "SELECT SUM(v) AS total
    FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end";

/// Tables of `ts` and `v`, with watermarks ten seconds behind.
struct Tables {
    folder: TempDir,
    declarations: String,
}

struct Outcome {
    ended: Result<()>,
    rows: Vec<String>,
    warnings: Vec<String>,
    rejects: Vec<serde_json::Value>,
    report: Report,
}

impl Tables {
    fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), declarations: String::new() }
    }

    /// Adds a table. Each row is a number of seconds, and the text of `v`.
    fn with(mut self, name: &str, options: &str, rows: &[(u32, &str)]) -> Self {
        let mut text = String::from("ts,v\n");
        for (time, v) in rows {
            writeln!(text, "2024-03-01 08:{:02}:{:02},{v}", time / 60, time % 60).unwrap();
        }
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        self.declarations += &format!(
            "CREATE TABLE {name} (ts TIMESTAMP, v INT, WATERMARK FOR ts AS ts - INTERVAL '10' SECOND)
             WITH ('connector' = 'file', 'path' = '{}', 'format' = 'csv'{options});",
            path.display()
        );
        self
    }

    fn run(&self, select: &str, batch_rows: usize) -> Outcome {
        self.drive(select, batch_rows, |engine| engine.run())
    }

    fn drive(
        &self,
        select: &str,
        batch_rows: usize,
        drive: impl Fn(&mut Engine) -> Result<()>,
    ) -> Outcome {
        let plan = symbiote_sql::plan(&format!("{}{select}", self.declarations)).unwrap();
        let (mut out, mut rejects, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let folder = format!("{}/", self.folder.path().display());
        let (ended, report) = {
            let outputs = Outputs {
                sink: &mut LineSink::csv(&plan.nodes.last().unwrap().schema, &mut out),
                rejects: Some(&mut rejects),
                warn: &mut |warning| warnings.push(warning.replace(&folder, "")),
            };
            let placement = symbiote_offload::place(&plan, None);
            let mut engine =
                Engine::start(placement, Settings { batch_rows, ..Settings::default() }, outputs)
                    .unwrap();
            (drive(&mut engine), engine.report())
        };
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(&folder, "");
        Outcome {
            ended,
            rows: text(out).lines().skip(1).map(String::from).collect(),
            warnings,
            rejects: text(rejects).lines().map(|line| line.parse().unwrap()).collect(),
            report,
        }
    }
}

fn counts(rows: u64, late: u64, malformed: u64) -> Vec<(String, SourceCounts)> {
    vec![("a".into(), SourceCounts { rows, late, malformed })]
}

fn disordered(options: &str) -> Tables {
    let rows = [(30, "1"), (70, "2"), (60, "4"), (59, "8"), (180, "16"), (90, "32")];
    Tables::new().with("a", options, &rows)
}

#[test]
fn lateness_is_the_same_at_every_batch_size() {
    for batch_rows in 1..=7 {
        let outcome = disordered("").run(SUM_BY_MINUTE, batch_rows);
        outcome.ended.unwrap();
        assert_eq!(outcome.rows, ["1", "6", "16"]);
        assert_eq!(outcome.report.sources, counts(6, 2, 0));
        assert_eq!(outcome.report.rows_out, 3);
    }
}

#[test]
fn the_warning_gives_the_delay_that_would_have_kept_every_row() {
    let warning = "a:5: dropped 2 late rows, the first here, from `a`\n  \
        note: a:6 moved the watermark, with the time 2024-03-01T08:03:00Z\n  \
        help: the watermark's delay is 10 s; a delay of 90 s would have kept them\n  \
        help: for rows that are not in order of time, set 'sort' = 'true'";
    assert_eq!(disordered("").run(SUM_BY_MINUTE, 2).warnings, [warning]);
}

#[test]
fn a_query_that_does_not_wait_on_time_keeps_late_rows() {
    let outcome = disordered("").run("SELECT v FROM a", 2);
    assert_eq!(outcome.rows, ["1", "2", "4", "8", "16", "32"]);
    assert_eq!(outcome.report.sources, counts(6, 0, 0));
    assert!(outcome.warnings.is_empty());
}

#[test]
fn slack_sorts_rows_before_they_are_judged() {
    let outcome = disordered(", 'slack' = '2'").run(SUM_BY_MINUTE, 2);
    assert_eq!(outcome.rows, ["9", "38", "16"]);
    assert_eq!(outcome.report.sources, counts(6, 0, 0));
}

#[test]
fn sort_puts_every_row_in_order_though_the_query_does_not_read_the_time() {
    let tables = disordered(", 'sort' = 'true'");
    assert_eq!(tables.run(SUM_BY_MINUTE, 2).rows, ["9", "38", "16"]);
    assert_eq!(tables.run("SELECT v FROM a", 4).rows, ["1", "8", "4", "2", "32", "16"]);
}

fn leaping(options: &str) -> Tables {
    Tables::new().with("a", options, &[(0, "1"), (3000, "2"), (3001, "4"), (5, "8"), (6, "x")])
}

#[test]
fn the_warning_names_a_leap_that_is_to_blame() {
    let warning = &leaping(", 'on-error' = 'skip'").run(SUM_BY_MINUTE, 2).warnings[0];
    assert!(warning.contains("a:3 moved the watermark, with the time 2024-03-01T08:50:00Z"));
    assert!(warning.contains("set 'max-jump' = '1 minute'"), "{warning}");
}

#[test]
fn a_short_step_is_no_leap_though_it_is_the_first() {
    let tables = Tables::new().with("a", "", &[(0, "1"), (200, "2"), (100, "4")]);
    let warning = &tables.run(SUM_BY_MINUTE, 2).warnings[0];
    assert!(warning.contains("a:3 moved") && !warning.contains("max-jump"), "{warning}");
}

#[test]
fn a_row_that_leaps_too_far_is_malformed_in_any_query() {
    for (select, rows) in [(SUM_BY_MINUTE, &["9"][..]), ("SELECT v FROM a", &["1", "8"])] {
        for batch_rows in [1, 100] {
            let skipped =
                leaping(", 'max-jump' = '5 s', 'on-error' = 'skip'").run(select, batch_rows);
            assert_eq!(skipped.rows, rows);
            assert_eq!(skipped.report.sources, counts(5, 0, 3));
            let failed = leaping(", 'max-jump' = '1 minute'").run(select, batch_rows);
            assert!(failed.ended.unwrap_err().to_string().contains("a:3: its time 2024"));
            assert_eq!(failed.report.sources, counts(2, 0, 1));
        }
    }
}

#[test]
fn rejects_hold_every_late_and_malformed_row() {
    let rows = [(60, "1"), (61, "x"), (0, "4")];
    let outcome = Tables::new().with("a", ", 'on-error' = 'skip'", &rows).run(SUM_BY_MINUTE, 9);
    let expected = [
        json!({"source": "a", "file": "a", "line": 3, "kind": "malformed",
            "reason": "column `v` is INT, but the value is \"x\"", "row": "2024-03-01 08:01:01,x"}),
        json!({"source": "a", "file": "a", "line": 4, "kind": "late",
            "reason": "its time is 1 min behind that of an earlier row",
            "row": {"ts": "2024-03-01T08:00:00Z", "v": 4}}),
    ];
    assert_eq!(outcome.rejects, expected);
    assert_eq!(outcome.report.sources, counts(3, 1, 1));
    assert_eq!(outcome.warnings.len(), 2);
}

#[test]
fn a_malformed_row_stops_the_query_after_the_windows_that_closed() {
    let tables = Tables::new().with("a", "", &[(0, "1"), (80, "2"), (81, "x"), (200, "4")]);
    for batch_rows in [1, 100] {
        let outcome = tables.run(SUM_BY_MINUTE, batch_rows);
        assert!(outcome.ended.unwrap_err().to_string().contains("a:4: column `v`"));
        assert_eq!(outcome.rows, ["1"]);
        assert_eq!(outcome.report.sources, counts(3, 0, 1));
    }
}

#[test]
fn a_source_named_twice_is_read_once() {
    let tables = Tables::new().with("a", "", &[(0, "1"), (5, "2"), (50, "3"), (1, "4")]);
    let select = "SELECT x.v AS first, y.v AS second FROM a x JOIN a y
        ON y.ts > x.ts AND y.ts <= x.ts + INTERVAL '5' SECOND";
    let outcome = tables.run(select, 2);
    assert_eq!(outcome.rows, ["1,2"]);
    assert_eq!(outcome.report.sources, counts(4, 1, 0));
}

#[test]
fn sources_are_read_in_step_by_event_time() {
    let every = |seconds| (0..1000).step_by(seconds).map(|time| (time, "1")).collect::<Vec<_>>();
    let tables = Tables::new().with("a", "", &every(1)).with("b", "", &every(10));
    let select = "SELECT a.v FROM a JOIN b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND";
    let outcome = tables.drive(select, 5, |engine| {
        while engine.step(5)?.is_some() {
            let read = engine.report().sources;
            let (a_seconds, b_seconds) = (read[0].1.rows, read[1].1.rows * 10);
            assert!(a_seconds.abs_diff(b_seconds) <= 60, "{read:?}");
        }
        engine.settle()
    });
    assert_eq!(outcome.rows.len(), 199);
}

#[test]
fn a_watermark_moves_though_a_filter_drops_every_row() {
    let tables = Tables::new().with("a", "", &[(0, "1"), (70, "0"), (71, "0")]);
    let select = SUM_BY_MINUTE.replace("GROUP BY", "WHERE v > 0 GROUP BY");
    let outcome = tables.drive(&select, 100, |engine| {
        // This gives the rows, but not yet the end of the input.
        engine.step(100)?;
        engine.settle()
    });
    assert_eq!(outcome.rows, ["1"]);
}

#[test]
fn unless_files_are_asked_for_an_insert_gives_its_rows_as_results() {
    let tables = disordered("");
    let path = tables.folder.path().join("copy.csv");
    let script = format!(
        "CREATE TABLE copy (v INT) WITH ('path' = '{}'); INSERT INTO copy SELECT v FROM a LIMIT 2",
        path.display()
    );
    let outcome = tables.drive(&script, 1, |engine| engine.run());
    assert_eq!((outcome.report.sinks, path.exists()), (vec![("copy".into(), 2)], false));
    assert_eq!(outcome.report.sources, counts(2, 0, 0));
    assert_eq!(outcome.rows.len(), 2);
}
