//! The spellings of numbers and times, and the doubts that some leave.

use symbiote_model::{DateOrder, DecimalMark, EpochUnit, Spelling, Zone};

use super::*;

const DECIMAL: DataType = DataType::Decimal { precision: 12, scale: 3 };

/// Reads a column under `'on-error' = 'skip'`. The rows are without their lines.
fn column(data_type: DataType, spelling: Spelling, values: &[&str]) -> Outcome {
    let schema = Schema::new([Column::new("v", data_type)]);
    let table = Table { schema, scanned: vec![0], spelling, ..table(Format::Csv, OnError::Skip) };
    let rows: String = values.iter().map(|value| format!("{value};{:40}\n", "")).collect();
    let mut outcome = read(&table, format!("v;padding\n{rows}"));
    outcome.rows.iter_mut().for_each(|row| row.truncate(row.find('|').unwrap()));
    outcome
}

fn numbers(values: &[&str]) -> Outcome {
    column(DECIMAL, Spelling::default(), values)
}

fn times(values: &[&str]) -> Outcome {
    column(DataType::Timestamp, Spelling::default(), values)
}

/// The times of day in UTC that these of a day in Berlin are.
fn in_berlin(day: &str, clock: &str) -> (String, Vec<u64>) {
    let values: Vec<_> = clock.split(' ').map(|time| format!("{day} {time}:00")).collect();
    let values: Vec<_> = values.iter().map(String::as_str).collect();
    let spelling = Spelling { zone: Zone::named("Europe/Berlin"), ..Spelling::default() };
    let outcome = column(DataType::Timestamp, spelling, &values);
    let utc: Vec<_> = outcome.rows.iter().map(|row| &row[11..16]).collect();
    (utc.join(" "), outcome.malformed_lines())
}

#[test]
fn a_number_that_can_be_read_one_way_needs_no_option() {
    let spellings = [
        "-1234,5",
        "-1.234,5",
        "-1,234.5",
        "-1 234,5",
        "-1\u{202f}234.5",
        "-1'234.50",
        "−1,2345e3",
    ];
    for spelling in spellings {
        assert_eq!(numbers(&[spelling]).rows, ["-1234.500"], "{spelling}");
    }
    assert_eq!(numbers(&["0,123", "1.234.567"]).rows, ["0.123", "1234567.000"]);
    let whole = column(DataType::Int, Spelling::default(), &["3.0", "1,234", "3.5", "1e3"]);
    assert_eq!(
        (whole.malformed_lines(), whole.rows),
        (vec![4, 5], vec!["3".into(), "1234".into()])
    );
}

#[test]
fn thousands_come_in_threes() {
    let outcome =
        numbers(&["1,23,4", "12 34", "1234,567.8", "1.234,567.8", "1,234 567.8", ",", "1,5%"]);
    assert_eq!((outcome.rows.len(), outcome.malformed.len()), (0, 7));
}

#[test]
fn a_doubtful_number_is_read_as_any_other_row_shows() {
    assert_eq!(numbers(&["1,234", "1.234", "2,5"]).rows, ["1.234", "1234.000", "2.500"]);
    assert_eq!(numbers(&["1.234", "1,234", "2.5"]).rows, ["1.234", "1234.000", "2.500"]);
    assert_eq!(numbers(&["1.234", "2,5"]).rows, ["1234.000", "2.500"]);
    assert_eq!(numbers(&["1.234"]).rows, ["1.234"]);
}

#[test]
fn a_column_that_shows_nothing_follows_the_others() {
    let schema = Schema::new(["a", "b"].map(|name| Column::new(name, DECIMAL)));
    let table = Table { schema, ..table(Format::Csv, OnError::Fail) };
    assert_eq!(read(&table, "a;b\n1,234;2,5\n").rows, ["1.234|2.500|2"]);
    assert_eq!(read(&table, "a;b\n1.234;2,5\n1.5;1\n").rows, ["1.234|2.500|2", "1.500|1.000|3"]);
}

#[test]
fn a_doubt_that_nothing_settles_stops_the_query_and_names_the_option() {
    numbers(&["7", "1,234"]).assert_error("FILE:3: ", "'decimal'");
    times(&["03/03/2024", "03/04/2024"]).assert_error("FILE:3: ", "'date-order'");
    times(&["14/03/24"]).assert_error("FILE:2: ", "'date-order'");
    times(&["1709280000000"]).assert_error("FILE:2: ", "'ms' gives");
}

#[test]
fn options_settle_doubts_and_make_a_value_against_them_malformed() {
    let spelling = Spelling {
        decimal_mark: Some(DecimalMark::Comma),
        date_order: Some(DateOrder::MonthFirst),
        epoch_unit: Some(EpochUnit::Milliseconds),
        null: Some("-1".into()),
        ..Spelling::default()
    };
    let outcome = column(DECIMAL, spelling.clone(), &["1,234", "2.5", "-1"]);
    assert_eq!(outcome.rows, ["1.234", "NULL"]);
    let outcome = column(DataType::Timestamp, spelling, &["03/04/24", "13/04/2024", "-1500"]);
    assert_eq!(outcome.rows, ["2024-03-04T00:00:00Z", "1969-12-31T23:59:58.500Z"]);
}

#[test]
fn a_column_never_changes_its_convention() {
    times(&["13/04/2024", "04/14/2024"]).assert_error("FILE:3: ", "read with the day first");
    numbers(&["1,5", "2.5"]).assert_error("FILE:3: ", "read with a decimal comma");
}

#[test]
fn a_stray_among_standard_values_costs_only_its_row() {
    assert_eq!(numbers(&["1.5", "2,5", "3.5"]).malformed_lines(), [3]);
    let outcome = times(&["2024-03-01", "03/04/2024", "1709280000", "2024-03-02"]);
    assert_eq!((outcome.malformed_lines(), outcome.rows.len()), (vec![3, 4], 2));
}

#[test]
fn a_doubtful_date_is_read_as_any_other_row_shows() {
    assert_eq!(times(&["03/04/2024", "13/04/2024"]).rows[0], "2024-04-03T00:00:00Z");
    assert_eq!(times(&["3/4/24", "3/14/24"]).rows[0], "2024-03-04T00:00:00Z");
    assert_eq!(times(&["03.04.2024"]).rows[0], "2024-04-03T00:00:00Z");
}

#[test]
fn the_usual_spellings_of_a_time_read_alike() {
    for spelling in [
        "2024-03-14T20:05",
        "2024-03-14 20:05:00,000",
        "2024-03-14 20:05:00.0000000001",
        "2024-03-14 20:05:00 UTC",
        "2024-03-14 21:05:00 CET",
        "2024-03-14T21:05+01:00[Europe/Berlin]",
        "2024-03-14 15:05:00 -0500 EST",
        "2024-03-15 01:35:00 GMT+5:30",
        "2024-03-14_20-05-00",
        "2024/3/14 8:05 p.m.",
        "2024.03.14 20.05.00",
        "14.03.2024, 20:05",
        "14-03-2024 20:05",
        "3/14/2024 8:05:00\u{202f}PM",
        "14-MAR-24 08.05.00.000000 PM",
        "14/Mar/2024:21:05:00 +0100",
        "Thursday, March 14th, 2024 at 8:05pm",
        "Thu, 14 Mar 2024 20:05:00 GMT",
        "Thu Mar 14 20:05:00 UTC 2024",
        "Thu Mar 14 20:05:00 2024",
        "Thu Mar 14 2024 21:05:00 GMT+0100 (Central European Standard Time)",
        "20240314T200500Z",
        "20240314200500",
    ] {
        assert_eq!(times(&[spelling]).rows, ["2024-03-14T20:05:00Z"], "{spelling}");
    }
    let midnights = ["2024-03-13 24:00", "14 March 2024 12:00 AM", "20240314", "Mar 14, 2024"];
    assert_eq!(times(&midnights).rows, ["2024-03-14T00:00:00Z"; 4]);
}

#[test]
fn what_is_no_time_is_malformed() {
    let values = [
        "2024-02-30",
        "13/13/2024",
        "2024-03-14 20",
        "2024-03-14 20:5",
        "2024-03-14 24:01",
        "2024-03-14 13:00 PM",
        "2024-03-14 20:05 IST",
        "2024-03-14 20:05:00.",
        "Mar 14 20:05:00",
        "March 2024",
        "9999-12-31",
    ];
    let outcome = times(&values);
    assert_eq!((outcome.malformed.len(), outcome.rows), (values.len(), vec![]));
}

#[test]
fn a_zone_with_several_meanings_is_named_as_the_cause() {
    read(&timed_table(Format::Csv), "ts\n2024-03-14 20:05 CST\n")
        .assert_error("FILE:2: ", "several meanings: write an offset");
}

#[test]
fn a_time_with_no_offset_is_local_to_the_zone() {
    assert_eq!(in_berlin("2024-07-01", "08:00 08:01").0, "06:00 06:01");
    assert_eq!(in_berlin("2024-03-31", "01:59 02:30 03:00"), ("00:59 01:00".into(), vec![3]));
    let spelling = Spelling { zone: Zone::named("+05:30"), ..Spelling::default() };
    let outcome = column(DataType::Timestamp, spelling, &["2024-03-01 08:00:00Z"; 3]);
    assert_eq!(outcome.rows, ["2024-03-01T08:00:00Z"; 3]);
}

#[test]
fn a_log_is_followed_through_the_repeated_hour() {
    for (local, utc) in [
        ("01:30 02:30 02:10 02:30 03:00", "23:30 00:30 01:10 01:30 02:00"),
        ("02:58 02:57 02:00 02:59 02:01", "00:58 00:57 01:00 00:59 01:01"),
        ("03:00 02:30 02:00 02:30 02:00 01:30", "02:00 01:30 01:00 00:30 00:00 23:30"),
        ("01:00 02:00 02:00 03:00", "23:00 00:00 01:00 02:00"),
        ("03:00 03:00 02:00 02:00 02:00 02:00", "02:00 02:00 01:00 01:00 00:00 00:00"),
        ("01:59 02:00 02:00 02:01", "23:59 00:00 00:00 00:01"),
        ("02:30 02:00 03:00 01:50 02:30", "00:30 01:00 02:00 23:50 00:30"),
    ] {
        assert_eq!(in_berlin("2024-10-27", local).0, utc, "{local}");
    }
}
