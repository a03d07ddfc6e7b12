//! Sources, sinks and blocks that the program brings.

use std::ops::ControlFlow;
use std::sync::mpsc;

use symbiote::blocks::{Block, Next, Outcome, Rows, Source};
use symbiote::{Device, ErrorKind, Query, Value};

use crate::devices;

const DECLARATIONS: &str = "
    CREATE TABLE ticks (t TIMESTAMP, n INT, WATERMARK FOR t AS t) WITH ('connector' = 'rust');
    CREATE TABLE sums (total BIGINT) WITH ('connector' = 'rust');
    CREATE FUNCTION running RETURNS TABLE (total BIGINT) LANGUAGE RUST;";

fn query(statement: &str) -> Query {
    Query::new(&format!("{DECLARATIONS} {statement}")).unwrap()
}

/// The numbers below 1,000, one a second, and seven at each poll.
#[derive(Default)]
struct Ticks(i64);

impl Source for Ticks {
    fn poll(&mut self, rows: &mut Rows) -> Outcome<Next> {
        for n in (self.0..1000).take(7) {
            rows.push(&[Value::Timestamp(n * 1_000_000_000), Value::Integer(n)])?;
            self.0 = n + 1;
        }
        Ok(if self.0 == 1000 { Next::End } else { Next::Now })
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(self.0.to_le_bytes().into())
    }

    fn restore(&mut self, saved: &[u8]) -> Outcome {
        self.0 = i64::from_le_bytes(saved.try_into()?);
        Ok(())
    }
}

/// The sum of the last column so far.
#[derive(Default)]
struct Running(i64);

impl Block for Running {
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
        let [.., Value::Integer(n)] = row else { return Err("no number".into()) };
        self.0 += n;
        out.push(&[Value::Integer(self.0)])
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(self.0.to_le_bytes().into())
    }

    fn restore(&mut self, saved: &[u8]) -> Outcome {
        self.0 = i64::from_le_bytes(saved.try_into()?);
        Ok(())
    }
}

fn triangle(n: i64) -> Vec<Value> {
    vec![Value::Integer(n * (n + 1) / 2)]
}

#[test]
fn a_blocks_rows_keep_their_time_on_any_thread_and_device() {
    let query = query(
        "SELECT MAX(total) FROM TUMBLE(running(TABLE ticks, DESCRIPTOR(t)), DESCRIPTOR(t), INTERVAL '100' SECOND)
         GROUP BY window_start, window_end",
    );
    let expected: Vec<_> = (0..10).map(|window| triangle(window * 100 + 99)).collect();
    for device in devices() {
        for rows in [3, 4096] {
            let run = || query.on(&device).batch_rows(rows).source("TICKS", Ticks::default());
            assert_eq!(run().block("running", Running::default).collect().unwrap().rows, expected);
            assert_eq!(
                run().block_on_thread("running", Running::default).collect().unwrap().rows,
                expected
            );
        }
    }
}

#[test]
fn a_source_and_a_block_resume_from_a_checkpoint_with_no_row_lost_or_repeated() {
    let (query, cpu) =
        (query("INSERT INTO sums SELECT * FROM running(TABLE ticks)"), Device::cpu());
    let (folder, (sender, received)) = (tempfile::tempdir().unwrap(), mpsc::channel());
    for most in [10, 333, u64::MAX] {
        let sender = sender.clone();
        let run = (query.on(&cpu).batch_rows(5).state(folder.path()))
            .source("ticks", Ticks::default())
            .block_on_thread("running", Running::default)
            .sink("sums", move |row: &[Value]| Ok(sender.send(row.to_vec())?))
            .on_progress(|it| {
                if it.rows < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        assert_eq!(run.collect().unwrap().statistics.sources["ticks"].rows < 1000, most < 1000);
    }
    assert!(received.try_iter().eq((0..1000).map(triangle)));
}

#[test]
fn a_checkpoint_of_version_1_with_sheds_a_generator_and_rust_code_resumes() {
    let query = query(
        "SET 'deadline' = '1h'; SET 'shed' = 'random';
         CREATE TABLE g (n BIGINT) WITH ('connector' = 'generator', 'fields.n.kind' = 'sequence',
             'fields.n.start' = '0', 'fields.n.end' = '999');
         INSERT INTO sums SELECT * FROM running(TABLE ticks);
         SELECT n FROM g",
    );
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/checkpoint-1-timed");
    let (folder, (sender, sums)) = (tempfile::tempdir().unwrap(), mpsc::channel());
    for file in std::fs::read_dir(fixture).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let cpu = Device::cpu();
    let run = (query.on(&cpu).state(folder.path()).source("ticks", Ticks::default()))
        .block("running", Running::default)
        .sink("sums", move |row: &[Value]| Ok(sender.send(row.to_vec())?));
    let numbers = run.collect().unwrap().rows;
    assert_eq!(numbers, (177..1000).map(|n| [Value::Integer(n)]).collect::<Vec<_>>());
    assert!(sums.try_iter().eq((126..1000).map(triangle)));
}

#[test]
fn a_failure_names_the_code_that_is_at_fault() {
    let (query, cpu) =
        (query("INSERT INTO sums SELECT * FROM running(TABLE ticks)"), Device::cpu());
    let sound = || {
        let run =
            query.on(&cpu).source("ticks", Ticks::default()).block("running", Running::default);
        run.sink("sums", |_: &[Value]| Ok(()))
    };
    let giving = |row: Vec<Value>| {
        sound().source("ticks", move |rows: &mut Rows| rows.push(&row).map(|()| Next::End))
    };
    let wrong = || |_: &[Value], out: &mut Rows| out.push(&[Value::Text("a".into())]);
    let panics = || |_: &[Value], _: &mut Rows| panic!("on purpose");
    let folder = tempfile::tempdir().unwrap();
    for (run, kind, message) in [
        (query.on(&cpu).source("tick", Ticks(0)), ErrorKind::Usage, "`Run::source`; it has `tick`"),
        (
            giving(vec![Value::Null]),
            ErrorKind::Input,
            "source `ticks`: a row has 1 values, for 2 columns",
        ),
        (
            giving(vec![Value::Null, Value::Null]),
            ErrorKind::Input,
            "`t` is TIMESTAMP, and the event time",
        ),
        (
            giving(vec![Value::Timestamp(0), Value::Integer(1 << 31)]),
            ErrorKind::Input,
            "`n` is INT, but",
        ),
        (
            sound().block("running", wrong),
            ErrorKind::Evaluation,
            "block `running`: column `total` is BIGINT",
        ),
        (
            sound().block_on_thread("running", panics),
            ErrorKind::Evaluation,
            "block `running` has panicked",
        ),
        (
            sound().block("running", wrong).state(folder.path()),
            ErrorKind::Checkpoint,
            "cannot save its state",
        ),
        (
            sound().sink("sums", |_: &[Value]| Err("full".into())),
            ErrorKind::Output,
            "sink `sums`: full",
        ),
    ] {
        let error = run.collect().unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(message), "{error}");
    }
}
