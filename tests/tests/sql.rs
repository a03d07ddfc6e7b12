//! Runs each file of `tests/sql` on the CPU and on every fabric, at several batch sizes and
//! numbers of threads.
//!
//! A file is made of sections, each under a line `=== NAME`:
//!
//! | Name | Holds |
//! |---|---|
//! | `x.csv` | A table's rows. The query names it as `FILE(x.csv)`, in place of a `WITH` list. |
//! | `query` | The script |
//! | `rows`, `rows in order` or `error` | The result as CSV, or a part of the message |
//! | `explain` | The plan on `sim`. `BLESS=1` writes it. |

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use symbiote::{Device, Format, Query};
use symbiote_abi::Size;
use symbiote_tests::device;
use symbiote_tests::rig::SIZES;

#[test]
fn every_file_gives_its_answer_on_every_device() {
    let fabrics = SIZES.iter().map(|&size| device(size).shared_by(1));
    let devices: Vec<_> = fabrics.chain([Device::cpu()]).collect();
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sql")).unwrap();
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.display());
        check(&file, &devices);
    }
}

fn check(file: &Path, devices: &[Device]) {
    let (text, folder) = (fs::read_to_string(file).unwrap(), tempfile::tempdir().unwrap());
    let sections = text.split("=== ").skip(1).map(|section| section.split_once('\n').unwrap());
    let sections: BTreeMap<_, _> = sections.collect();
    let mut sql = sections["query"].to_owned();
    for (name, rows) in sections.iter().filter(|(name, _)| name.ends_with(".csv")) {
        let path = folder.path().join(name);
        fs::write(&path, rows).unwrap();
        let options = format!("WITH ('connector' = 'file', 'path' = '{}')", path.display());
        sql = sql.replace(&format!("FILE({name})"), &options);
    }
    let query = Query::new(&sql).unwrap_or_else(|error| panic!("{error}"));

    for device in devices {
        for (batch_rows, threads) in [(1, 1), (3, 2), (4096, 1)] {
            let mut csv = Vec::new();
            let ran = query
                .on(device)
                .batch_rows(batch_rows)
                .threads(threads)
                .write(Format::Csv, &mut csv);
            compare(&sections, ran.map(|_| String::from_utf8(csv).unwrap()));
        }
    }

    let plan = query.explain(&device(Size::Small).shared_by(1));
    let plan = plan.replace(&format!("{}/", folder.path().display()), "");
    if std::env::var_os("BLESS").is_some() {
        let before = text.split("=== explain\n").next().unwrap();
        return fs::write(file, format!("{before}=== explain\n{plan}")).unwrap();
    }
    assert!(plan == sections["explain"], "the plan is now:\n{plan}");
}

fn compare(sections: &BTreeMap<&str, &str>, result: symbiote::Result<String>) {
    fn lines(csv: &str, sorted: bool) -> Vec<&str> {
        let mut lines: Vec<_> = csv.trim_end().lines().collect();
        if sorted {
            lines[1..].sort_unstable();
        }
        lines
    }
    if let Some(part) = sections.get("error") {
        let message = result.unwrap_err().to_string();
        return assert!(message.contains(part.trim()), "{message}");
    }
    let (expected, sorted) = match sections.get("rows in order") {
        Some(rows) => (rows, false),
        None => (&sections["rows"], true),
    };
    assert_eq!(lines(&result.unwrap(), sorted), lines(expected, sorted));
}
