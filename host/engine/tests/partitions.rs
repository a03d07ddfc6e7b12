//! Watermarks by partition, and timeouts, on streams that the test fills by hand.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use symbiote_connect::{Bell, LiveSource, Sink, Tidings};
use symbiote_engine::{Engine, Outputs, Settings, Streams, Surroundings, fit_to_globs};
use symbiote_model::nanoseconds::SECOND;
use symbiote_model::{Result, RowBatch, Stored, Table};

/// Only a hung query takes this long.
const HUNG: Duration = Duration::from_secs(120);

/// The partition and the second of each row that waits.
type Queue = VecDeque<(usize, i64)>;

/// A queue for each table.
#[derive(Clone)]
struct Feeds(Arc<Mutex<HashMap<String, Queue>>>, Bell);

/// It has two partitions.
struct Feed(Arc<Table>, Feeds, Vec<String>);

#[derive(Clone, Default)]
struct Counts(Arc<Mutex<Vec<i64>>>);

struct Running<'a> {
    engine: Engine<'a>,
    feeds: &'a Feeds,
    counts: Counts,
}

impl Streams for Feeds {
    fn open(&self, table: &Arc<Table>, _: Option<&Stored>) -> Result<Box<dyn LiveSource>> {
        Ok(Box::new(Feed(table.clone(), self.clone(), vec!["left".into(), "right".into()])))
    }
}

impl LiveSource for Feed {
    fn partitions(&self) -> &[String] {
        &self.2
    }

    fn read(&mut self, _: usize, _: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        let next = self.1.0.lock().unwrap().entry(self.0.name.clone()).or_default().pop_front();
        Ok(next.map(|(partition, second)| {
            let mut batch = RowBatch::new(&self.0.scan_schema());
            batch.push().set_int(0, second * SECOND);
            (partition, batch)
        }))
    }

    fn bell(&self) -> &Bell {
        &self.1.1
    }

    fn is_behind(&self, partition: usize) -> bool {
        let queues = self.1.0.lock().unwrap();
        queues.get(&self.0.name).is_some_and(|rows| rows.iter().any(|row| row.0 == partition))
    }

    fn backlog(&self) -> u64 {
        0
    }

    fn bookmark(&mut self) -> Stored {
        Stored::default()
    }
}

impl Sink for Counts {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.0.lock().unwrap().extend(batch.rows().map(|row| row.int(0)));
        Ok(())
    }
}

impl Running<'_> {
    /// Has the engine read these rows of a table.
    fn push(&mut self, table: &str, rows: &[(usize, i64)]) {
        let read = self.engine.progress().rows + rows.len() as u64;
        self.feeds.0.lock().unwrap().entry(table.into()).or_default().extend(rows);
        self.feeds.1.ring();
        self.run_until(|engine| engine.progress().rows == read);
    }

    fn run_until(&mut self, condition: impl Fn(&Engine) -> bool) {
        let start = Instant::now();
        while !condition(&self.engine) {
            assert!(self.engine.step(1).unwrap().is_some() && start.elapsed() < HUNG);
        }
        self.engine.settle().unwrap();
    }

    fn await_timeout(&mut self) {
        self.run_until(|engine| engine.report().fronts[0].has_timed_out);
    }

    /// The count of each window so far, and the late rows of the first table.
    fn outcome(&self) -> (Vec<i64>, u64) {
        (self.counts.0.lock().unwrap().clone(), self.engine.report().sources[0].1.late)
    }
}

/// Counts `rows` by the minute. The tables `a` and `c` have these options, and `b` has none.
fn counting(options: &str, rows: &str, test: impl FnOnce(&mut Running)) {
    let table = |name, options| {
        format!(
            "CREATE TABLE {name} (t TIMESTAMP, WATERMARK FOR t AS t)
             WITH ('connector' = 'stream'{options});"
        )
    };
    let script = format!(
        "{}{}{} CREATE VIEW v AS {rows};
         SELECT COUNT(*) FROM TUMBLE(TABLE v, DESCRIPTOR(t), INTERVAL '1' MINUTE)
         GROUP BY window_start, window_end",
        table("a", options),
        table("b", ""),
        table("c", options),
    );
    let plan = fit_to_globs(&symbiote_sql::plan(&script).unwrap()).unwrap();
    let (feeds, counts) = (Feeds(Arc::default(), Bell::new().unwrap()), Counts::default());
    let outputs = Outputs { sink: &mut counts.clone(), rejects: None, warn: &mut |_| () };
    let surroundings = Surroundings { streams: Some(&feeds), ..Surroundings::default() };
    let placement = symbiote_offload::place(&plan, None);
    let engine = Engine::start_with(placement, Settings::default(), outputs, surroundings).unwrap();
    test(&mut Running { engine, feeds: &feeds, counts });
}

#[test]
fn a_window_waits_for_every_partition_and_a_row_is_late_only_within_its_own() {
    counting("", "SELECT * FROM a", |query| {
        query.push("a", &[(0, 10), (0, 200), (0, 199)]);
        assert_eq!(query.outcome(), (vec![], 1));
        query.push("a", &[(1, 20), (1, 70)]);
        assert_eq!(query.outcome(), (vec![2], 1));
        query.push("a", &[(1, 500)]);
        assert_eq!(query.outcome(), (vec![2, 1], 1));
    });
}

#[test]
fn a_leap_is_judged_within_its_partition() {
    counting(", 'max-jump' = '100 s'", "SELECT * FROM a", |query| {
        query.push("a", &[(0, 10), (1, 1_000), (0, 900), (0, 70)]);
        assert_eq!(query.engine.report().sources[0].1.malformed, 1);
        assert_eq!(query.outcome(), (vec![1], 0));
    });
}

#[test]
fn a_silent_source_closes_its_open_windows_and_no_later_one() {
    counting(", 'timeout' = '200 ms'", "SELECT * FROM a", |query| {
        query.push("a", &[(0, 10)]);
        query.await_timeout();
        assert_eq!(query.outcome(), (vec![1], 0));
        query.push("a", &[(0, 59)]);
        query.await_timeout();
        query.push("a", &[(1, 60)]);
        query.await_timeout();
        assert_eq!(query.outcome(), (vec![1, 1], 1));
    });
}

#[test]
fn a_silent_source_follows_the_one_that_it_meets() {
    counting(", 'timeout' = '200 ms'", "SELECT * FROM a UNION ALL SELECT * FROM b", |query| {
        query.push("a", &[(0, 10)]);
        query.push("b", &[(0, 20), (1, 30)]);
        query.await_timeout();
        assert_eq!(query.outcome(), (vec![], 0));
        query.push("b", &[(0, 61), (1, 62)]);
        query.run_until(|engine| engine.report().rows_out > 0);
        assert_eq!(query.outcome(), (vec![3], 0));
        query.push("a", &[(0, 60), (0, 61)]);
        assert_eq!(query.outcome(), (vec![3], 1));
    });
}

#[test]
fn a_burst_after_a_timeout_has_no_late_row_in_any_partition_or_source() {
    counting(", 'timeout' = '200 ms'", "SELECT * FROM a UNION ALL SELECT * FROM c", |query| {
        query.push("a", &[(0, 10)]);
        query.run_until(|engine| engine.report().rows_out > 0);
        let burst: Vec<_> = [0, 1].into_iter().flat_map(|it| [(it, 60), (it, 500)]).collect();
        query.feeds.0.lock().unwrap().entry("c".into()).or_default().extend(&burst);
        query.feeds.0.lock().unwrap().entry("a".into()).or_default().extend(&burst);
        query.feeds.1.ring();
        query.run_until(|engine| engine.report().rows_out == 3);
        assert_eq!(query.outcome(), (vec![1, 4, 4], 0));
    });
}
