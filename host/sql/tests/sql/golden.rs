//! Queries in text files, each with its plan or its error.
//!
//! A file in `cases/` is a list of cases with blank lines between. A case is a query over
//! `tables.sql`, then its answer on lines that start with `-->`. To add one, write the query, run
//! the tests with `BLESS=1`, and read the answer that appears.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{answer, with_tables};

const MARK: &str = "--> ";

/// The query of each case, by file.
pub fn queries() -> Vec<(PathBuf, Vec<String>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sql/cases");
    let query = |case: &str| {
        let lines: Vec<_> = case.lines().filter(|line| !line.starts_with(MARK)).collect();
        lines.join("\n")
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let read = |file| {
        let queries = fs::read_to_string(&file).unwrap().split("\n\n").map(query).collect();
        (file, queries)
    };
    files.into_iter().map(read).collect()
}

fn with_answer(query: &str) -> String {
    let answer = answer(&with_tables(query));
    let lines = answer.lines().map(|line| format!("{MARK}{line}\n"));
    format!("{query}\n{}", lines.collect::<String>())
}

#[test]
fn each_query_gives_its_recorded_answer() {
    let mut changed = Vec::new();
    for (file, queries) in queries() {
        let cases: Vec<_> = queries.iter().map(|query| with_answer(query)).collect();
        if env::var_os("BLESS").is_some() {
            fs::write(&file, cases.join("\n")).unwrap();
        }
        let recorded = fs::read_to_string(&file).unwrap();
        for (now, recorded) in cases.iter().zip(recorded.split("\n\n")) {
            if now.trim_end() != recorded.trim_end() {
                changed.push(format!("{}:\n{recorded}\nis now\n{now}", file.display()));
            }
        }
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}
