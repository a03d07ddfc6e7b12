//! The examples of the SQL reference.
//!
//! The first `sql` block declares the tables, and the `csv NAME` blocks after it are their files.
//! Each later one is followed by its result as `csv` or its refusal as `text`, and then by the
//! files that it writes.

use std::fs;
use std::path::Path;

use symbiote::{Device, Query};

use crate::{assert_same_rows, devices, run_everywhere};

const PAGES: [&str; 2] =
    [include_str!("../../../docs/sql.md"), include_str!("../../../docs/queries.md")];
/// A page that has tables of its own.
const FUSION: &str = include_str!("../../../docs/fusion.md");

/// What follows the backticks that open a block, and its lines.
type Block<'a> = (&'a str, &'a str);

#[test]
fn each_example_gives_what_the_manual_shows() {
    assert!(check_pages(&PAGES) > 10);
}

#[test]
fn each_example_of_fusion_and_changes_gives_what_its_page_shows() {
    assert!(check_pages(&[FUSION]) > 5);
}

/// Gives the number of examples.
fn check_pages(pages: &[&str]) -> usize {
    let blocks = pages.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    let blocks: Vec<Block> = blocks.map(|block| block.split_once('\n').unwrap()).collect();
    let mut examples = blocks.chunk_by(|_, (kind, _)| *kind != "sql");
    let ((_, tables), files) = examples.next().unwrap().split_first().unwrap();
    let (folder, devices) = (tempfile::tempdir().unwrap(), devices());
    for (kind, rows) in files {
        fs::write(folder.path().join(file_name(kind)), rows).unwrap();
    }
    examples.clone().for_each(|example| check(tables, example, folder.path(), &devices));
    examples.count()
}

fn check(tables: &str, example: &[Block], folder: &Path, devices: &[Device]) {
    let [(_, sql), (kind, expected), written @ ..] = example else {
        panic!("no result follows {example:?}");
    };
    println!("{sql}");
    let script = format!("{tables}{sql}");
    let query =
        Query::new(&script.replace("'path' = '", &format!("'path' = '{}/", folder.display())));
    if *kind == "text" {
        // The example's lines are numbered as if it stood alone.
        let words = |text: &str| text.replace(|c: char| !c.is_alphabetic() && c != '^', "");
        let message = query.unwrap_err().to_string().replace("<query>", "error: fast.sql");
        return assert_eq!(words(&message), words(expected));
    }
    let in_order = sql.contains("BSORT") || sql.rsplit(')').next().unwrap().contains("ORDER BY");
    run_everywhere(&query.unwrap_or_else(|error| panic!("{error}")), devices, |result| {
        assert_same_rows(&result.unwrap(), expected, in_order);
        for (kind, rows) in written {
            let path = folder.join(file_name(kind));
            assert_same_rows(&fs::read_to_string(&path).unwrap(), rows, false);
            fs::remove_file(path).unwrap();
        }
    });
}

fn file_name(kind: &str) -> &str {
    kind.strip_prefix("csv ").unwrap()
}
