use super::*;

/// Describes a file, checks that the statement reads it with no row late, and gives the statement.
fn described(name: &str, text: &str) -> String {
    let folder = Folder(TempDir::new().unwrap());
    folder.write(name, text);
    runnable(&folder, name)
}

fn runnable(folder: &Folder, path: &str) -> String {
    let statement = folder.symbiote(&format!("describe {path}")).output();
    let after = |word| statement.split(word).nth(1).and_then(|rest: &str| rest.split(' ').next());
    let table = after("CREATE TABLE ").unwrap();
    let query = match after("WATERMARK FOR ") {
        Some(time) => format!(
            "SELECT COUNT(*) FROM TUMBLE(TABLE {table}, DESCRIPTOR({time}), INTERVAL '1' SECOND)
             GROUP BY window_start"
        ),
        None => format!("SELECT * FROM {table}"),
    };
    folder.write("q.sql", &format!("{statement}{query}"));
    let ran = folder.symbiote("run q.sql");
    assert!(ran.status == Some(0) && !ran.stderr.contains("late"), "{statement}{ran:?}");
    statement
}

#[track_caller]
fn assert_has(statement: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(statement.contains(part), "no {part} in\n{statement}"));
}

#[test]
fn a_spreadsheet_export_gets_its_types_options_and_delay() {
    let text = "\u{feff}Speeds, March;;;;;\r\n\r\n\
        Seen;km/h;order;zip;ok;lane\r\n\
        14.03.2024 08:00:00;52,5;1;01067;yes;1\r\n\
        14.03.2024 08:02:00;1.071,25;3000000000;10115;no;NA\r\n\
        14.03.2024 08:00:30;;3;80331;yes;2\r\n\
        14.03.2024 09:00:00;48;4;80331;;2\r\n";
    assert_eq!(
        described("march-speeds.csv", text),
        "\
-- 4 rows
CREATE TABLE march_speeds (
  Seen TIMESTAMP,  -- no offset, so UTC unless you set 'timezone'
  `km/h` DECIMAL(9, 2),
  `order` BIGINT,
  zip VARCHAR,  -- numbers would lose their leading zeros
  ok BOOLEAN,
  lane INT,
  WATERMARK FOR Seen AS Seen - INTERVAL '90' SECOND  -- a row is up to 90 s behind an earlier one
) WITH (
  'path' = 'march-speeds.csv',
  'format' = 'csv',
  'decimal' = ',',
  'date-order' = 'dmy',
  'null' = 'NA'
);
"
    );
}

#[test]
fn nested_json_is_flattened_and_a_broken_line_is_skipped() {
    let text = r#"{"meta": {"ts": 1709280000000}, "id": "7", "pos": null, "tags": []}
        {"meta": {"ts": 17
        {"meta": {"ts": 1709280000500}, "id": "8", "pos": {"lat": 5.25e1}}"#;
    let statement = described("cars.log", text);
    assert_has(&statement, &["`meta.ts` TIMESTAMP", "`id` VARCHAR", "`pos.lat` DOUBLE"]);
    assert_has(
        &statement,
        &["'json'", "'epoch-unit' = 'ms',  -- a guess", "\"tags\": it holds arrays"],
    );
    assert_has(&statement, &["'skip'  -- 1 malformed row, the first at cars.log:2"]);
}

#[test]
fn the_header_is_told_from_settings_and_remarks_above_it() {
    for above in ["Site,A1\nExported,2024-03-05\n\n", "# one, two\n", "# one, two\n# "] {
        let statement = described("t.csv", &format!("{above}ts,n\n2024-03-01,1\n2024-03-02,2\n"));
        assert_has(&statement, &["-- 2 rows", "TIMESTAMP", "n INT"]);
    }
}

#[test]
fn each_guess_is_said_to_be_one() {
    let statement = described("t.csv", "day;n\n03/04/2024;1,234\n03/05/2024;2,500\n");
    assert_has(
        &statement,
        &["'decimal' = '.',  -- ambiguous", "'date-order' = 'mdy'  -- ambiguous"],
    );
}

#[test]
fn a_file_that_is_newest_first_is_sorted() {
    let statement = described("t.csv", "ts\n2024-03-03\n2024-03-02\n2024-03-01\n");
    assert_has(&statement, &["AS ts\n", "'sort' = 'true'"]);
}

#[test]
fn any_name_is_written_so_that_it_parses() {
    let statement = described("it's.csv", "a`b,,select,x,X,2024\n1,2,3,4,5,6\n");
    assert_has(
        &statement,
        &["`a``b` INT", "`select` INT", "`2024` INT", "\"x\": the header names it twice"],
    );
}

#[test]
fn each_file_of_a_glob_has_its_own_order() {
    let folder = Folder(TempDir::new().unwrap());
    folder.write("cars-1.csv", CARS);
    folder.write("cars-2.csv", &CARS.replace("52", "52.5"));
    assert_has(
        &runnable(&folder, "cars-*.csv"),
        &["6 rows", "speed DECIMAL(9, 1)", "are in order"],
    );
}

#[test]
fn what_cannot_be_described_is_explained() {
    let folder = Folder(TempDir::new().unwrap());
    for (text, part) in [
        ("", "header"),
        ("\0\0\0 ftyp", "header"),
        ("2024-03-01,5\n", "header"),
        ("[{}]", "one JSON array"),
    ] {
        folder.write("t", text);
        folder.symbiote("describe t").assert_failed(1, part);
    }
    folder.symbiote("describe missing.csv").assert_failed(1, "cannot read missing.csv");
    folder.symbiote("describe -").assert_failed(2, "name a file");
}
