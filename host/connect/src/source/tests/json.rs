use super::*;
use crate::source::decoder::MAX_RECORD_BYTES;

fn strict(text: impl AsRef<[u8]>) -> Outcome {
    read(&table(Format::JsonLines, OnError::Fail), text)
}

#[test]
fn keys_match_by_name_and_a_missing_one_is_null() {
    let outcome = strict(concat!(
        "\u{feff}{\"N\": 1, \"extra\": {\"n\": [2]}, \"name\": \"a\"}\r\n",
        "\n",
        "{\"name\": null}\n",
        r#"{"n\u0061me": "\"\u00df\"", "n": "3"}"#,
    ));
    assert_eq!(outcome.rows, ["a|1|1", "NULL|NULL|3", "\"ß\"|3|4"]);
}

#[test]
fn a_decimal_never_passes_through_a_double() {
    let wide = DataType::Decimal { precision: 38, scale: 2 };
    let table = Table {
        schema: Schema::new([Column::new("d", wide)]),
        scanned: vec![0],
        ..table(Format::JsonLines, OnError::Fail)
    };
    let outcome = read(&table, r#"{"d": 12345678901234567890123.45}"#);
    assert_eq!(outcome.rows, ["12345678901234567890123.45|1"]);
}

#[test]
fn each_kind_of_bad_line_is_explained() {
    for (line, part) in [
        (r#"{"n": "8O"}"#, "column `n` is INT, but the value is \"8O\""),
        (r#"{"n": 1.5}"#, "DECIMAL or DOUBLE"),
        (r#"{"n": -Infinity}"#, "a bare NaN or Infinity"),
        (r#"{"n": [1]}"#, "an array"),
        (r#"{"n": 1, "N": 2}"#, "twice"),
        (r#"{"name": "\ud800"}"#, "Unicode"),
        (r#"{"n": "#, "ends before"),
        (r#"{"n": 1} {"n": 2}"#, "trailing"),
        (r#"[{"n": 1}]"#, "jq -c"),
        ("name,n", "not a JSON object"),
    ] {
        strict(format!("{{}}\n{line}\n")).assert_error("FILE:2: ", part);
    }
}

#[test]
fn an_event_time_must_be_there_and_a_number_needs_its_unit() {
    let mut table = timed_table(Format::JsonLines);
    read(&table, "{}").assert_error("FILE:1: column `ts`", "event time");
    read(&table, r#"{"ts": 1709280000}"#).assert_error("FILE:1: column `ts`", "'epoch-unit'");
    table.spelling.epoch_unit = Some(symbiote_model::EpochUnit::Seconds);
    assert_eq!(read(&table, r#"{"ts": 1709280000.5}"#).rows, ["2024-03-01T08:00:00.500Z|1"]);
}

#[test]
fn a_nested_field_is_the_column_that_its_path_names() {
    let columns = ["pos.lat", "pos.fix.n"].map(|name| Column::new(name, DataType::Int));
    let table = Table { schema: Schema::new(columns), ..table(Format::JsonLines, OnError::Skip) };
    let lines = [
        r#"{"POS": {"fix": {"n": 2}, "lat": 1, "lon": [3]}, "lat": 9}"#,
        r#"{"pos.lat": 1, "pos": {"fix.n": 2}}"#,
        r#"{"pos": null}"#,
        r#"{"pos": "none"}"#,
        r#"{"pos.lat": 1, "pos": {"lat": 2}}"#,
    ];
    let outcome = read(&table, lines.join("\n"));
    assert_eq!(outcome.rows, ["1|2|1", "1|2|2", "NULL|NULL|3"]);
    assert_eq!(outcome.malformed_lines(), [4, 5]);
}

#[test]
fn a_json_document_stops_even_a_table_that_skips() {
    let table = table(Format::JsonLines, OnError::Skip);
    let long = format!("[{}{{}}]", "{},".repeat(MAX_RECORD_BYTES));
    for text in ["[\n{\"n\": 1}\n]", "[{\"n\": 1}]", &long] {
        read(&table, text).assert_error("FILE:1: the input is one JSON array", "jq -c");
    }
    read(&table, "\n{\n  \"n\": 1\n}").assert_error("FILE:2: ", "pretty-printed");
    assert_eq!(read(&table, "{\n{\"n\": 1}").rows, ["NULL|1|2"]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("{{\"x\":{}\"[\\\"[\"{}}}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(strict(nested(127)).rows, ["NULL|NULL|1"]);
    strict(nested(128)).assert_error("FILE:1: ", "limit of 128 levels");
}

#[test]
fn overlong_and_deeply_nested_lines_cost_only_themselves() {
    let (long, deep) = ("x".repeat(2 * MAX_RECORD_BYTES), "[".repeat(500_000));
    let text = format!("{{\"name\":\"{long}\"}}\n{{\"x\":{deep}\n{{\"n\":3}}\n");
    let outcome = read(&table(Format::JsonLines, OnError::Skip), text);
    assert_eq!(outcome.malformed_lines(), [1, 2]);
    assert_eq!(outcome.rows, ["NULL|3|3"]);
}

#[test]
fn a_column_is_absent_only_if_a_whole_row_lacks_it() {
    for (text, absent) in [("{\"name\":\"a\"}\n", &["n"][..]), ("{\"name\":\n", &[])] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let mut source = open(&table(Format::JsonLines, OnError::Skip), file.path()).unwrap();
        Outcome::default().take_ready(&mut source, 10);
        assert_eq!(source.absent_columns(), absent);
    }
}
