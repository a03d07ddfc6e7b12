//! Tables of many files, and tables that are sorted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{CARS, FASTEST, FASTEST_CSV, Folder};

const TOTALS: &str = "SELECT SUM(speed) AS total
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end;";

/// A second of one hour, and a speed.
type Car = (u32, u32);

fn csv(cars: &[Car]) -> String {
    let mut text = String::from("seen,speed\n");
    for (second, speed) in cars {
        writeln!(text, "2024-03-01 08:{:02}:{:02},{speed}", second / 60, second % 60).unwrap();
    }
    text
}

fn column(output: &str) -> Vec<u32> {
    output.lines().skip(1).map(|line| line.parse().unwrap()).collect()
}

/// Rows that start anywhere, and mostly go forward.
fn wandering(random: &mut ChaCha8Rng) -> Vec<Car> {
    let (start, rows) = (random.random_range(0..2000_u32), random.random_range(0..40));
    let car =
        |row: u32| (start + 20 * row + random.random_range(0..70_u32), random.random_range(0..200));
    (0..rows).map(car).collect()
}

/// The rows of one file that are on time, after a bounded sort.
fn on_time(cars: &[Car], slack: usize) -> Vec<Car> {
    let (mut held, mut released) = (Vec::new(), Vec::new());
    for &car in cars {
        held.push(car);
        held.sort_by_key(|&(second, _)| second);
        released.extend((held.len() > slack).then(|| held.remove(0)));
    }
    let mut greatest = 0;
    let is_on_time = |&(second, _): &Car| {
        greatest = greatest.max(second);
        second == greatest
    };
    released.into_iter().chain(held).filter(is_on_time).collect()
}

#[test]
fn each_file_has_its_own_watermark_and_slack_however_many_are_due() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let files: Vec<_> = (0..300).map(|_| wandering(&mut random)).collect();
    for slack in [0, 1] {
        let folder = Folder::reading(&format!("'path' = 'c-*.csv', 'slack' = '{slack}'"), TOTALS);
        let (mut totals, mut late) = (BTreeMap::new(), 0);
        for (number, cars) in files.iter().enumerate() {
            folder.write(&format!("c-{number}.csv"), &csv(cars));
            let kept = on_time(cars, slack);
            late += cars.len() - kept.len();
            kept.iter()
                .for_each(|(second, speed)| *totals.entry(second / 60).or_insert(0) += speed);
        }
        let mut warnings = BTreeSet::new();
        for flags in ["", "--batch-rows 3", "--threads 2"] {
            let ended = folder
                .in_shell(&format!("ulimit -n 100; symbiote run q.sql --stats s.json {flags}"));
            assert_eq!(column(&ended.stdout), totals.values().copied().collect::<Vec<_>>());
            assert_eq!(folder.json("s.json")["sources"]["cars"]["late"], late);
            warnings.insert(ended.stderr);
        }
        assert_eq!(warnings.len(), 1, "{warnings:?}");
    }
}

#[test]
fn a_window_closes_before_a_later_file_has_been_read() {
    let folder = Folder::reading("'path' = 'c-?.csv'", TOTALS);
    folder.write("c-1.csv", &(csv(&[(600, 4)]) + "soon,8\n"));
    folder.write("c-2.csv", &csv(&[(0, 1), (70, 2)]));
    let ended = folder.symbiote("run q.sql");
    ended.assert_failed(1, "c-1.csv:3: column `seen`");
    assert_eq!(column(&ended.stdout), [1, 2]);
}

#[test]
fn files_come_in_order_of_their_names_each_with_its_own_header() {
    let folder = Folder::reading("'path' = '[ab].csv'", "SELECT speed FROM cars;");
    folder.write("b.csv", "speed,seen\n2,2024-03-01\n");
    folder.write("a.csv", "seen,speed\n2024-03-02,1\n");
    assert_eq!(column(&folder.symbiote("run q.sql").output()), [1, 2]);
}

#[test]
fn an_empty_file_among_others_has_no_rows() {
    let folder = Folder::reading("'path' = 'c*.csv'", FASTEST);
    folder.write("c-empty.csv", "");
    folder.write("c-header.csv", &csv(&[]));
    assert_eq!(folder.symbiote("run q.sql").output(), FASTEST_CSV);
    assert!(folder.symbiote("describe c*.csv").output().starts_with("-- 3 rows"));
    folder.symbiote("describe c-e*.csv").assert_failed(1, "c-empty.csv");
}

#[test]
fn a_late_row_is_named_by_its_own_file() {
    let folder = Folder::reading("'path' = '*.csv'", FASTEST);
    folder.write("more.csv", &csv(&[(30, 1), (20, 2)]));
    let ended = folder.symbiote("run q.sql --rejects late.jsonl");
    assert!(ended.stderr.starts_with("warning: more.csv:3: dropped a late row"), "{ended:?}");
    assert_eq!(folder.json("late.jsonl")["file"], "more.csv");
}

#[test]
fn what_a_glob_cannot_do_is_refused() {
    let run = |options, select, flags| {
        let folder = Folder::reading(options, select);
        folder.write("more.csv", CARS);
        folder.symbiote(&format!("run q.sql {flags}"))
    };
    let sorted = "SELECT speed FROM BSORT(TABLE cars, DESCRIPTOR(speed), 2);";
    run("'path' = '*.tsv'", FASTEST, "").assert_failed(1, "*.tsv: no file matches");
    run("'path' = '*.csv'", sorted, "").assert_failed(2, "no one order: `cars` is 2 files");
    run("'path' = '*.csv', 'follow' = 'true'", FASTEST, "").assert_failed(2, "cannot follow");
    let insert = "CREATE TABLE speeds (speed INT) WITH ('path' = '*.tsv');
        INSERT INTO speeds SELECT speed FROM cars;";
    run("'path' = 'cars.csv'", insert, "").assert_failed(2, "*.tsv, which is a glob");
    run("'path' = '*.csv'", FASTEST, "--rejects new.csv").assert_failed(2, "which is an input");
}

#[test]
fn a_sort_is_stable_whether_or_not_it_spills() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut cars: Vec<_> = (0..20_000).map(|row| (random.random_range(0..3600), row)).collect();
    let folder = Folder::reading("'path' = 'c-*.csv', 'sort' = 'true'", "SELECT speed FROM cars;");
    folder.write("c-1.csv", &csv(&cars[..9000]));
    folder.write("c-2.csv", &csv(&cars[9000..]));
    cars.sort_by_key(|&(second, _)| second);
    let speeds: Vec<_> = cars.iter().map(|&(_, speed)| speed).collect();
    for flags in ["", "--max-state 1KiB --batch-rows 500"] {
        assert_eq!(column(&folder.symbiote(&format!("run q.sql {flags}")).output()), speeds);
    }
    let nowhere = folder.in_shell("TMPDIR=gone symbiote run q.sql --max-state 1KiB");
    nowhere.assert_failed(1, "set TMPDIR");
}
