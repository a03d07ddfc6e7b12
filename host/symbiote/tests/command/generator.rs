//! The generator: on a clock that the test moves, and then under the command.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use symbiote_connect::{LiveSource, Malformed, Tidings};
use symbiote_model::{Clock, Location, Moment, Result, RowBatch, Stored, Value, Watermark};

use crate::Folder;

const START: i64 = 1_000_000;
const SECOND: i64 = 1_000_000_000;
const EVERY_TYPE: &str = "b BOOLEAN, i TINYINT, n BIGINT, d DECIMAL(4, 2), w DECIMAL(38, 1),
    f DOUBLE, s VARCHAR, q SMALLINT";

struct Hand(AtomicI64);

impl Clock for Hand {
    fn now(&self) -> Moment {
        Moment(self.0.load(SeqCst))
    }
}

struct Silent;

impl Tidings for Silent {
    fn malformed(&mut self, _: usize, row: Malformed<'_>) -> Result<()> {
        panic!("{row:?}")
    }

    fn warn(&mut self, warning: &str) {
        panic!("{warning}")
    }
}

struct Bench {
    source: Box<dyn LiveSource>,
    clock: Arc<Hand>,
}

impl Bench {
    fn new(columns: &str, options: &str, select: &str, bookmark: Option<&Stored>) -> Self {
        let table = format!("CREATE TABLE g ({columns}) WITH ('connector' = 'generator'{options})");
        let plan = symbiote_sql::plan(&format!("{table}; SELECT {select} FROM g")).unwrap();
        let table = plan.scanned().next().unwrap();
        let Location::Generator(generator) = &table.location else { panic!("{table:?}") };
        let clock = Arc::new(Hand(START.into()));
        let source = symbiote_connect::generator(table, generator, clock.clone(), bookmark);
        Self { source: source.unwrap(), clock }
    }

    fn timed(options: &str) -> Self {
        Self::new("t TIMESTAMP", options, "t", None)
    }

    fn move_to(&self, time: i64) {
        self.clock.0.store(START + time, SeqCst);
    }

    fn read(&mut self, rows: usize) -> Option<RowBatch> {
        self.source.read(rows, &mut Silent).unwrap().map(|(_, batch)| batch)
    }

    fn times(&mut self, rows: usize) -> Vec<i64> {
        self.read(rows).iter().flat_map(RowBatch::rows).map(|row| row.int(0) - START).collect()
    }

    fn values(&mut self, rows: usize) -> Vec<Vec<Value>> {
        let batch = self.read(rows).unwrap();
        let columns = 0..batch.schema().width();
        batch.rows().map(|row| columns.clone().map(|it| row.value(it)).collect()).collect()
    }
}

#[test]
fn rows_fall_due_at_their_rate_whatever_the_reader_does() {
    let due = |n: i64| n * SECOND / 3;
    let mut bench = Bench::timed(", 'rows-per-second' = '3'");
    assert_eq!((bench.times(9), bench.times(9)), (vec![0], vec![]));
    assert_eq!(bench.source.due(), Some(Moment(START + due(1))));
    for (time, backlog) in [(due(1) - 1, 0), (due(1), 1), (due(3000) - 1, 2999), (due(3000), 3000)]
    {
        bench.move_to(time);
        assert_eq!(bench.source.backlog(), backlog);
    }
    assert!(bench.times(1000).into_iter().eq((1..=1000).map(due)));
    let ends = (Moment(START + due(1)), Moment(START + due(1000)));
    assert_eq!((bench.source.arrival(), bench.source.backlog()), (Some(ends), 2000));
    assert_eq!(bench.source.watermark(), Some(Watermark::at(START + due(1000) + 1)));
    assert!(bench.times(5000).into_iter().eq((1001..=3000).map(due)));
}

#[test]
fn without_a_rate_rows_bear_the_present_and_still_rise() {
    let mut bench = Bench::timed(", 'number-of-rows' = '7'");
    assert_eq!((bench.times(3), bench.times(2)), (vec![0, 1, 2], vec![3, 4]));
    bench.move_to(100);
    assert_eq!((bench.source.due(), bench.source.backlog()), (Some(Moment(START + 100)), 0));
    assert_eq!((bench.times(9), bench.times(9)), (vec![100, 101], vec![]));
    assert_eq!((bench.source.due(), bench.source.watermark()), (None, Some(Watermark::END)));
}

#[test]
fn a_paced_rate_is_a_ceiling_and_builds_no_backlog() {
    let mut bench = Bench::timed(", 'paced' = 'true', 'rows-per-second' = '0.5'");
    assert_eq!(bench.times(9), [0]);
    bench.move_to(2 * SECOND - 1);
    assert_eq!((bench.times(9), bench.source.due()), (vec![], Some(Moment(START + 2 * SECOND))));
    bench.move_to(60 * SECOND);
    assert_eq!(bench.source.backlog(), 0);
    assert_eq!((bench.times(9), bench.times(9)), (vec![60 * SECOND], vec![]));
}

#[test]
fn values_depend_on_the_seed_and_the_row_alone() {
    let options = ", 'fields.q.kind' = 'sequence', 'fields.q.start' = '32760'";
    let whole = Bench::new(EVERY_TYPE, options, "*", None).values(40);
    let mut first = Bench::new(EVERY_TYPE, options, "*", None);
    let mut pieces = [first.values(1), first.values(10)].concat();
    pieces.extend(Bench::new(EVERY_TYPE, options, "*", Some(&first.source.bookmark())).values(29));
    assert_eq!(pieces, whole);
    assert_eq!([7, 8].map(|row| &whole[row][7]), [&Value::Exact(32_767), &Value::Exact(32_760)]);

    let alone = Bench::new(EVERY_TYPE, options, "s", None).values(40);
    assert!(alone.iter().map(|row| &row[0]).eq(whole.iter().map(|row| &row[6])));
    let reseeded = Bench::new(EVERY_TYPE, ", 'seed' = '1'", "*", None).values(40);
    assert!(reseeded.iter().zip(&whole).all(|(one, other)| one[2] != other[2]));
}

#[test]
fn times_go_on_rising_after_a_bookmark_though_the_clock_is_behind() {
    let mut first = Bench::timed("");
    first.move_to(500);
    assert_eq!(first.times(1), [500]);
    let bookmark = first.source.bookmark();
    let mut next = Bench::new("t TIMESTAMP", ", 'rows-per-second' = '1'", "t", Some(&bookmark));
    assert_eq!((next.times(1), next.source.due()), (vec![], Some(Moment(START + 501))));
    next.move_to(501);
    assert_eq!(next.times(9), [501]);
}

#[test]
fn random_values_fill_their_range_evenly_and_a_sequence_ends_the_table() {
    let folder = Folder::new("");
    folder.write(
        "q.sql",
        "CREATE TABLE g (id DECIMAL(9, 1), die INT, d DECIMAL(3, 1), f DOUBLE, s VARCHAR) WITH (
             'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1',
             'fields.id.end' = '6000', 'fields.die.min' = '1', 'fields.die.max' = '6',
             'fields.d.min' = '-0.2', 'fields.d.max' = '0.3', 'fields.f.min' = '5',
             'fields.f.max' = '6', 'fields.s.length' = '17');
         SELECT die, COUNT(*) BETWEEN 900 AND 1100, MIN(d), MAX(d), MIN(f) BETWEEN 5 AND 5.01,
             MAX(f) BETWEEN 5.99 AND 6, MIN(CHAR_LENGTH(s)), MAX(id) BETWEEN 5900 AND 6000
         FROM g GROUP BY die ORDER BY die",
    );
    let rows = folder.symbiote("run q.sql --stats stats.json").output();
    let expected = (1..=6).map(|die| format!("{die},true,-0.2,0.3,true,true,17,true"));
    assert!(rows.lines().skip(1).eq(expected), "{rows}");
    assert_eq!(folder.json("stats.json")["sources"]["g"]["rows"], 6000);
}
