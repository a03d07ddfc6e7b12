//! Scalar functions: the manual's examples, their edges, and their failures.

use symbiote::{Device, Query, Value};

const MANUAL: &str = include_str!("../../../docs/functions.md");

/// The cells of the rows of each of the manual's tables whose last heading is this.
fn rows_under(heading: &str) -> Vec<Vec<String>> {
    let cells = |line: &str| {
        let cells = line[2..line.len() - 2].split(" | ");
        cells.map(|cell| cell.trim_matches('`').replace(r"\|", "|")).collect()
    };
    let is_wanted =
        |table: &&str| table.lines().next().unwrap().ends_with(&format!("| {heading} |"));
    MANUAL
        .split("\n\n")
        .filter(is_wanted)
        .flat_map(|table| table.lines().skip(2))
        .map(cells)
        .collect()
}

/// The value of an expression on the manual's row, or the first line of its error.
fn value(expression: &str) -> String {
    let columns = rows_under("Value");
    let line =
        |cell: fn(&Vec<String>) -> String| columns.iter().map(cell).collect::<Vec<_>>().join(",");
    let values = line(|it| format!("\"{}\"", it[2].replace('"', "\"\"")));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("row.csv");
    std::fs::write(&path, format!("{}\n{values}\n", line(|it| it[0].clone()))).unwrap();
    let sql = format!(
        "CREATE TABLE one ({}) WITH ('path' = '{}'); SELECT {expression} FROM one",
        line(|it| format!("{} {}", it[0], it[1])),
        path.display()
    );
    match Query::new(&sql).and_then(|query| query.on(&Device::cpu()).collect()) {
        Ok(results) => match &results.rows[0][0] {
            Value::Text(text) => format!("'{text}'"),
            other => other.to_string(),
        },
        Err(error) => error.to_string().lines().next().unwrap().to_owned(),
    }
}

#[test]
fn each_example_in_the_manual_gives_its_result() {
    let examples = rows_under("Result");
    assert!(examples.len() > 70);
    for example in examples {
        assert_eq!(value(&example[2]), example[3], "{}", example[2]);
    }
}

#[test]
fn each_edge_case_gives_its_result() {
    let cases = include_str!("functions.txt").lines();
    for case in cases.filter(|line| !line.is_empty() && !line.starts_with("--")) {
        let (expression, expected) = case.split_once(" => ").unwrap();
        let value = value(expression);
        let is_as_expected = match expected.strip_prefix("error: ") {
            Some(message) => value.ends_with(message),
            None => value == expected,
        };
        assert!(is_as_expected, "{case}, but it gives {value}");
    }
}
