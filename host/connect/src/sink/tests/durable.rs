//! A durable file, under crashes at every step.

use std::fs;
use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::{Location, OnError, Table};
use tempfile::TempDir;

use super::*;
use crate::{Poll, Source};

const TEXTS: [&str; 4] = ["out.csv", "out.jsonl", "out.csv.gz", "out.jsonl.zst"];

struct Bench {
    folder: TempDir,
    path: PathBuf,
    table: Arc<Table>,
    is_endless: bool,
}

impl Bench {
    fn new(name: &str, is_endless: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let table = Arc::new(Table {
            name: "t".into(),
            schema: Schema::new([Column::new("n", DataType::BigInt)]),
            scanned: vec![0],
            location: Location::File(path.clone()),
            format: Format::of_path(&path),
            event_time: None,
            node: None,
            on_error: OnError::Fail,
            reading: Default::default(),
            spelling: Default::default(),
        });
        Self { folder, path, table, is_endless }
    }

    fn state(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn open(&self, mark: Option<&Stored>) -> Result<FileSink> {
        FileSink::durable(&self.table, self.is_endless, &self.state(), mark)
    }

    fn give(&self, sink: &mut FileSink, numbers: std::ops::Range<i64>) {
        let mut batch = RowBatch::new(&self.table.schema);
        numbers.for_each(|n| batch.push().set_int(0, n));
        sink.rows(&batch.into()).unwrap();
    }

    fn numbers(&self) -> Vec<i64> {
        let (mut source, mut numbers) = (Source::open(&self.table, None).unwrap(), Vec::new());
        while let Poll::Rows(batch) = source.read(4096, &mut |_| Ok(())).unwrap() {
            numbers.extend(batch.rows().map(|row| row.int(0)));
        }
        numbers
    }

    /// Tears the end of whatever a sink was adding to.
    fn tear(&self) {
        let is_growing =
            |path: &PathBuf| path.is_file() && (*path != self.path || self.is_in_place());
        let files = [self.folder.path(), &self.state()].map(fs::read_dir).into_iter().flatten();
        for path in files.flatten().map(|entry| entry.unwrap().path()).filter(is_growing) {
            fs::OpenOptions::new().append(true).open(path).unwrap().write_all(b"7\"\x1F").unwrap();
        }
    }

    fn is_in_place(&self) -> bool {
        self.is_endless && matches!(self.table.format, Format::Csv | Format::JsonLines)
    }

    fn refusal(&self, mark: &Stored) -> String {
        match self.open(Some(mark)).map(drop) {
            Err(Error::Checkpoint(why)) => why,
            other => panic!("{other:?}"),
        }
    }
}

fn end(mut sink: FileSink) {
    sink.finish().unwrap();
    sink.commit("").unwrap();
}

fn names() -> impl Iterator<Item = &'static str> {
    let columnar =
        [("out.arrow", cfg!(feature = "arrow")), ("out.parquet", cfg!(feature = "parquet"))];
    TEXTS.into_iter().chain(columnar.into_iter().filter(|it| it.1).map(|it| it.0))
}

#[test]
fn a_file_has_each_row_once_wherever_its_query_dies() {
    for (name, seed) in names().flat_map(|name| (0..6).map(move |seed| (name, seed))) {
        let (bench, mut random) =
            (Bench::new(name, seed % 2 == 0), ChaCha8Rng::seed_from_u64(seed));
        let total = if seed < 2 { 0 } else { 3000 };
        let (mut checkpoints, mut commits) = (Vec::<(Stored, i64)>::new(), 0);
        while commits < 3 {
            // The newest checkpoint may be corrupt.
            checkpoints.drain(..checkpoints.len().saturating_sub(2));
            checkpoints.truncate(random.random_range(1..4));
            let mut sink = bench.open(checkpoints.last().map(|it| &it.0)).unwrap();
            let mut given = checkpoints.last().map_or(0, |it| it.1);
            let mut steps = (0..random.random_range(0..12)).peekable();
            while given < total && steps.next().is_some() {
                let next = total.min(given + random.random_range(0..500));
                bench.give(&mut sink, std::mem::replace(&mut given, next)..next);
                checkpoints
                    .extend(random.random_bool(0.6).then(|| (sink.secure().unwrap(), given)));
            }
            checkpoints.extend(steps.next().map(|_| (sink.secure().unwrap(), given)));
            steps.next().into_iter().for_each(|_| sink.finish().unwrap());
            if steps.next().is_some() {
                sink.commit("").unwrap();
                assert_eq!(bench.numbers(), Vec::from_iter(0..total), "{name}, seed {seed}");
                commits += 1;
                continue;
            }
            drop(sink);
            bench.tear();
            if !bench.is_in_place() && bench.path.exists() {
                assert_eq!(bench.numbers(), Vec::from_iter(0..total), "{name}, seed {seed}");
            }
        }
        let left = fs::read_dir(&bench.folder).unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(left.filter(|path| path.is_file()).collect::<Vec<_>>(), [bench.path]);
    }
}

#[test]
fn an_endless_file_is_whole_after_each_stop_and_goes_on() {
    for name in names() {
        let (bench, mut mark) = (Bench::new(name, true), None);
        for (from, to) in [(0, 0), (0, 5), (5, 5), (5, 9)] {
            let mut sink = bench.open(mark.as_ref()).unwrap();
            bench.give(&mut sink, from..to);
            mark = Some(sink.secure().unwrap());
            end(sink);
            assert_eq!(bench.numbers(), Vec::from_iter(0..to), "{name}");
        }
    }
}

#[test]
fn only_an_endless_file_is_seen_as_it_grows() {
    for (is_endless, seen) in [(true, "n\n0\n1\n2\n"), (false, "earlier")] {
        let bench = Bench::new("out.csv", is_endless);
        fs::write(&bench.path, "earlier").unwrap();
        let mut sink = bench.open(None).unwrap();
        bench.give(&mut sink, 0..2);
        let mut sink = bench.open(Some(&sink.secure().unwrap())).unwrap();
        bench.give(&mut sink, 2..3);
        sink.flush().unwrap();
        assert_eq!(fs::read_to_string(&bench.path).unwrap(), seen);
    }
}

#[test]
fn a_file_that_lacks_what_was_secured_is_refused_and_left_alone() {
    for is_endless in [true, false] {
        let bench = Bench::new("out.csv", is_endless);
        let mut sink = bench.open(None).unwrap();
        bench.give(&mut sink, 0..3);
        let mark = sink.secure().unwrap();
        end(sink);
        for (text, fate) in [("n\n0\n", "is shorter"), ("n\n0\n7\n2\n3\n", "was changed")] {
            fs::write(&bench.path, text).unwrap();
            assert!(bench.refusal(&mark).contains(&format!("out.csv {fate}")));
            assert_eq!(fs::read_to_string(&bench.path).unwrap(), text);
        }
        fs::remove_file(&bench.path).unwrap();
        assert!(bench.refusal(&mark).contains("out.csv is gone"));
    }
}

#[test]
fn a_link_stays_a_link_and_a_device_is_just_written_to() {
    for target in ["real.csv", "/dev/null"].map(Path::new) {
        let bench = Bench::new("out.csv", false);
        std::os::unix::fs::symlink(target, &bench.path).unwrap();
        let mut sink = bench.open(None).unwrap();
        bench.give(&mut sink, 0..1);
        let mark = sink.secure().unwrap();
        bench.give(&mut sink, 1..2);
        end(sink);
        drop(bench.open(Some(&mark)).unwrap());
        end(bench.open(Some(&mark)).unwrap());
        assert_eq!(bench.path.read_link().unwrap(), target);
        let expected = if target.is_absolute() { "" } else { "n\n0\n" };
        assert_eq!(fs::read_to_string(&bench.path).unwrap(), expected);
    }
}

#[cfg(feature = "arrow")]
#[test]
fn a_spool_of_version_1_opens_unless_it_is_damaged_or_newer() {
    let bench = Bench::new("out.arrow", false);
    let spool = bench.state().join("rows.spool");
    fs::create_dir(bench.state()).unwrap();
    let mark_of = |bytes: &[u8]| {
        fs::write(&spool, bytes).unwrap();
        let file = fs::File::open(&spool).unwrap();
        Stored::of(&crate::Fingerprint::of(&file, bytes.len() as u64).unwrap())
    };
    let whole = include_bytes!("v1.spool");
    assert_eq!(mark_of(whole).0, include_bytes!("v1.mark"));
    end(bench.open(Some(&mark_of(whole))).unwrap());
    assert_eq!(bench.numbers(), [5, 6, 7]);
    for (at, why) in [(8, "has version 3"), (0, "is corrupt"), (whole.len() - 1, "is corrupt")] {
        let mut changed = *whole;
        changed[at] ^= 2;
        assert!(bench.refusal(&mark_of(&changed)).contains(why), "{why}");
    }
}

#[cfg(feature = "arrow")]
#[test]
fn damage_in_the_middle_of_a_spool_is_found_on_resuming() {
    let bench = Bench::new("out.arrow", true);
    let mut sink = bench.open(None).unwrap();
    (0..10).for_each(|batch| bench.give(&mut sink, batch * 1000..(batch + 1) * 1000));
    let (mark, spool) = (sink.secure().unwrap(), bench.state().join("rows.spool"));
    drop(sink);
    let mut bytes = fs::read(&spool).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&spool, bytes).unwrap();
    assert!(bench.refusal(&mark).contains("rows.spool is corrupt"));
}
