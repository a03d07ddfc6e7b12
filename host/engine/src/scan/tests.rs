//! A scan that is resumed again and again gives, and tells its clerk, what an unbroken one does.

use std::fs;
use std::io::Write;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::{
    Column, DataType, Error, EventTime, Format, Interval, Location, OnError, Reading, Schema, Zone,
};
use tempfile::TempDir;

use super::*;

/// A table, and whether its query waits on time.
struct Case(Arc<Table>, bool);

/// All that a scan has given and told.
#[derive(Clone, Debug, Default, PartialEq)]
struct Record {
    /// The position, time and value of each row.
    rows: Vec<[i64; 3]>,
    counted: usize,
    malformed: Vec<u64>,
    closed: Vec<(usize, usize)>,
}

impl Clerk for Record {
    fn well_formed(&mut self, rows: usize, _: Option<f64>) {
        self.counted += rows;
    }

    fn malformed(&mut self, file: usize, row: Malformed<'_>) -> Result<()> {
        self.malformed.push(position(file, row.line));
        Ok(())
    }

    fn absent(&mut self, file: usize, columns: &[&str]) {
        self.closed.push((file, columns.len()));
    }
}

impl Record {
    /// Reads once, and says whether there may be more.
    fn step(&mut self, scan: &mut Scan, rows: usize) -> bool {
        let Poll::Rows(batch) = scan.read(rows, self).unwrap() else { return false };
        self.rows.extend(batch.rows().map(|row| [2, 0, 1].map(|column| row.int(column))));
        true
    }

    /// Without what depends on batches: how the files of a case take turns, and the order of
    /// reports.
    fn settled(mut self, Case(table, waits): &Case) -> Self {
        if *waits && !table.reading.is_sorted {
            self.rows.sort_by_key(|row| place(row[0] as u64).0);
        }
        self.malformed.sort_unstable();
        self.closed.sort_unstable();
        self
    }
}

impl Case {
    fn new(path: &Path, waits: bool, is_sorted: bool, slack: usize) -> Self {
        let columns = [Column::new("ts", DataType::Timestamp), Column::new("v", DataType::Double)];
        let max_jump = Some(Interval(symbiote_model::nanoseconds::DAY));
        let table = Table {
            name: "t".into(),
            schema: Schema::new(columns),
            scanned: vec![0, 1],
            location: Location::File(path.into()),
            format: Format::of_path(path),
            event_time: Some(EventTime { column: 0, delay: Interval(0) }),
            node: None,
            on_error: OnError::Skip,
            reading: Reading { is_sorted, slack, max_jump, ..Reading::default() },
            spelling: symbiote_model::Spelling {
                zone: Zone::named("Europe/Berlin"),
                ..Default::default()
            },
        };
        Self(table.into(), waits)
    }

    fn open(&self, crew: Option<&Crew>, bookmark: Option<&Stored>) -> Result<Scan> {
        // A sort of some thousand rows spills.
        let settings = Settings { max_state_bytes: 0, ..Settings::default() };
        Scan::open(&self.0, self.1, &settings, crew, &crate::inlet::Portion::All, bookmark)
    }

    /// Reads two rows at a time until it has given `rows`.
    fn begin(&self, rows: usize) -> (Record, Stored) {
        let (mut scan, mut record) = (self.open(None, None).unwrap(), Record::default());
        while record.rows.len() < rows {
            assert!(record.step(&mut scan, 2));
        }
        (record, scan.bookmark().unwrap())
    }

    fn finish(&self, mut record: Record, bookmark: Option<&Stored>) -> Record {
        let mut scan = self.open(None, bookmark).unwrap();
        while record.step(&mut scan, 100) {}
        record.settled(self)
    }
}

/// Files whose times overlap and are a little out of order, with malformed rows and leaps.
fn folder_of(files: usize, rows: usize, random: &mut ChaCha8Rng) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in 0..files {
        let row = |n: usize| {
            let second = (n + random.random_range(0..9)) % 3600;
            let (year, value) = match random.random_range(0..20) {
                0 if n > 5 => (2030, "1".into()),
                1 => (2024, "x".into()),
                _ => (2024, n.to_string()),
            };
            format!("{year}-03-01 08:{:02}:{:02},{value}\n", second / 60, second % 60)
        };
        let text = format!("ts,v\n{}", (0..rows).map(row).collect::<String>());
        fs::write(folder.path().join(format!("{file:02}.csv")), text).unwrap();
    }
    folder
}

#[test]
fn every_order_resumes_at_any_point_with_any_batches_and_threads() {
    let crew = Crew::new(2).unwrap();
    let orders = [(false, false), (true, false), (true, true)];
    for (seed, (files, rows)) in (0..).zip([(1, 200), (3, 700), (40, 30)]) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let folder = folder_of(files, rows, &mut random);
        for ((waits, is_sorted), slack) in orders.into_iter().flat_map(|it| [(it, 0), (it, 4)]) {
            let case = Case::new(&folder.path().join("*.csv"), waits, is_sorted, slack);
            let (mut record, mut bookmark, mut has_more) = (Record::default(), None, true);
            for run in 1.. {
                let crew = random.random_bool(0.5).then_some(&crew);
                let mut scan = case.open(crew, bookmark.as_ref()).unwrap();
                // Runs grow longer, for a sort must read it all again before it gets any further.
                let (batch_rows, reads) =
                    (random.random_range(1..20), random.random_range(0..run * 4));
                for _ in 0..reads {
                    has_more = has_more && record.step(&mut scan, batch_rows);
                    // A bookmark that is not used changes nothing.
                    random.random_bool(0.1).then(|| scan.bookmark().unwrap());
                }
                bookmark = Some(scan.bookmark().unwrap());
                if !has_more {
                    break;
                }
            }
            let whole = case.finish(Record::default(), None);
            assert_eq!(whole.counted + whole.malformed.len(), files * rows);
            let resumed = case.finish(record, bookmark.as_ref());
            assert!(resumed == whole, "{files} files, {waits}, {is_sorted}, slack {slack}");
        }
    }
}

#[test]
fn a_file_that_has_ended_stays_ended_and_a_new_one_is_not_read() {
    for (waits, is_sorted, rows) in [(false, false, 780), (true, false, 780), (true, true, 100)] {
        let folder = folder_of(40, 24, &mut ChaCha8Rng::seed_from_u64(0));
        let case = Case::new(&folder.path().join("*.csv"), waits, is_sorted, 4);
        let (whole, (record, bookmark)) = (case.finish(Record::default(), None), case.begin(rows));
        assert!(!record.closed.is_empty());
        for (file, _) in &record.closed {
            let path = folder.path().join(format!("{file:02}.csv"));
            let mut file = fs::File::options().append(true).open(path).unwrap();
            file.write_all(b"2024-03-01 07:00:00,1\nbad\n").unwrap();
        }
        fs::write(folder.path().join("0.csv"), "ts,v\n2024-03-01 07:00:00,1\n").unwrap();
        assert!(case.finish(record.clone(), Some(&bookmark)) == whole, "{waits}, {is_sorted}");

        let changed = folder.path().join(format!("{:02}.csv", record.closed[0].0));
        fs::write(&changed, fs::read_to_string(&changed).unwrap().replace("2024", "2025")).unwrap();
        let refusal = case.open(None, Some(&bookmark)).err().unwrap();
        assert!(matches!(&refusal, Error::Checkpoint(why) if why.contains(".csv was changed")));
    }
}

#[test]
fn a_slack_that_has_released_all_goes_on() {
    let schema = Schema::new([Column::new("ts", DataType::Timestamp)]);
    let mut slack = slack::Slack::new(&schema, 0, 2);
    let times = |poll| match poll {
        Poll::Rows(batch) => batch.rows().map(|row| row.int(0)).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    for _ in 0..2 {
        let mut batch = symbiote_model::RowBatch::new(&schema);
        [3, 1, 2].into_iter().for_each(|time| batch.push().set_int(0, time));
        assert_eq!(times(slack.take(Poll::Rows(batch), 9).unwrap()), [1]);
        slack.release_all().unwrap();
        assert_eq!(times(slack.released(9).unwrap()), [2, 3]);
        assert!(slack.released(9).is_none());
    }
}

#[test]
fn bookmarks_of_version_1_resume() {
    let folder = Path::new("src/scan/fixtures");
    for (name, files, waits, is_sorted, rows) in [
        ("in-turn", "*.csv", false, false, 2),
        ("in-step", "*.csv", true, false, 4),
        ("sorted", "*.csv", true, true, 2),
        ("json", "c.jsonl", false, false, 2),
    ] {
        let case = Case::new(&folder.join(files), waits, is_sorted, 1);
        let bookmark = Stored(fs::read(folder.join(format!("v1-{name}.bookmark"))).unwrap());
        let whole = case.finish(Record::default(), None);
        assert_eq!(case.finish(case.begin(rows).0, Some(&bookmark)), whole, "{name}");
    }
}
