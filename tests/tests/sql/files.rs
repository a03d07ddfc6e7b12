//! The files of `tests/sql`.
//!
//! A file is made of sections, each under a line `=== NAME`:
//!
//! | Name | Holds |
//! |---|---|
//! | `x.csv` | A table's rows. The query names it as `FILE(x.csv[, options])`, in place of a `WITH` list. |
//! | `query` | The script |
//! | `rows`, `rows in order` or `error` | The result as CSV, or a part of the message |
//! | `explain` | The plan on `sim`. `BLESS=1` writes it. |

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::fs;
use std::path::{Path, PathBuf};

use symbiote::{Device, Query};
use symbiote_abi::Size;
use symbiote_tests::device;
use symbiote_tests::sites::Sites;

use crate::{assert_same_rows, devices, run_everywhere};

#[test]
fn every_file_gives_its_answer_on_every_device() {
    let devices = devices();
    for file in files() {
        check(&file, &devices);
    }
}

#[test]
fn every_file_gives_its_answer_when_it_is_cut_into_fragments() {
    let (fabric, mut links) = (Sites::fabric(Size::Small), 0);
    for file in files() {
        let (text, folder) = (fs::read_to_string(file).unwrap(), tempfile::tempdir().unwrap());
        let (sections, sql) = unpack(&text, folder.path());
        for seed in 0..8 {
            let sites = Sites { seed, fabric: (seed % 4 == 0).then_some(&fabric) };
            let (cut, story) = sites.scatter(&sql);
            println!("{story}");
            let outcome = sites.run(&cut).map_err(|error| error.to_string());
            compare(&sections, outcome.map(|outcome| outcome.csv()));
            links += cut.links.len();
        }
    }
    assert!(links > 200, "only {links} links were tried");
}

fn files() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sql")).unwrap();
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files.into_iter().inspect(|file| println!("{}", file.display()))
}

/// Writes a file's tables to a folder. Gives its sections, and the script that reads those tables.
fn unpack<'a>(text: &'a str, folder: &Path) -> (BTreeMap<&'a str, &'a str>, String) {
    let sections = text.split("=== ").skip(1).map(|section| section.split_once('\n').unwrap());
    let sections: BTreeMap<_, _> = sections.collect();
    let mut sql = sections["query"].to_owned();
    for (name, rows) in sections.iter().filter(|(name, _)| name.ends_with(".csv")) {
        let path = folder.join(name);
        fs::write(&path, rows).unwrap();
        sql = sql.replace(&format!("FILE({name}"), &format!("WITH ('path' = '{}'", path.display()));
    }
    (sections, sql)
}

fn check(file: &Path, devices: &[Device]) {
    let (text, folder) = (fs::read_to_string(file).unwrap(), tempfile::tempdir().unwrap());
    let (sections, sql) = unpack(&text, folder.path());
    let query = Query::new(&sql).unwrap_or_else(|error| panic!("{error}"));

    run_everywhere(&query, devices, |result| compare(&sections, result));

    let plan = query.explain(&device(Size::Small).shared_by(1));
    let plan = plan.replace(&format!("{}/", folder.path().display()), "");
    if std::env::var_os("BLESS").is_some() {
        let before = text.split("=== explain\n").next().unwrap();
        return fs::write(file, format!("{before}=== explain\n{plan}")).unwrap();
    }
    assert!(plan == sections["explain"], "the plan is now:\n{plan}");
}

fn compare(sections: &BTreeMap<&str, &str>, result: Result<String, impl Debug + Display>) {
    if let Some(part) = sections.get("error") {
        let message = result.unwrap_err().to_string();
        return assert!(message.contains(part.trim()), "{message}");
    }
    let in_order = sections.get("rows in order");
    let expected = in_order.unwrap_or_else(|| &sections["rows"]);
    assert_same_rows(&result.unwrap(), expected, in_order.is_some());
}
