use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::source::decoder::MAX_RECORD_BYTES;
use crate::{LineSink, Sink};

fn strict(text: impl AsRef<[u8]>) -> Outcome {
    read(&table(Format::Csv, OnError::Fail), text)
}

fn lenient(text: impl AsRef<[u8]>) -> Outcome {
    read(&table(Format::Csv, OnError::Skip), text)
}

#[test]
fn columns_match_by_name_in_any_case_and_extra_ones_are_ignored() {
    assert_eq!(strict("extra, N ,\"Name\"\nx,1,a\n").rows, ["a|1|2"]);
}

#[test]
fn a_bare_empty_field_is_null_and_a_quoted_one_is_text() {
    assert_eq!(strict("name,n\n,1\n\"\",\n").rows, ["NULL|1|2", "|NULL|3"]);
}

#[test]
fn every_line_ending_and_a_byte_order_mark_read_alike() {
    for ending in ["\n", "\r\n", "\r"] {
        for last in [ending, ""] {
            let text = format!("\u{feff}name,n{ending}a,1{ending}b,2{last}");
            assert_eq!(strict(text).rows, ["a|1|2", "b|2|3"]);
        }
    }
}

#[test]
fn the_header_shows_the_separator() {
    for separator in [",", ";", "\t", "|", ", ", "; ", "^"] {
        let text = "\"name\"_n\n\"a,;|\"_1\nb_\nthe third if any_\"3\"\n";
        let rows = strict(text.replace('_', separator)).rows;
        assert_eq!(rows, ["a,;||1|2", "b|NULL|3", "the third if any|3|4"]);
    }
    assert_eq!(strict("n,a;b;c;d,name\n1,,x;y\n").rows, ["x;y|1|2"]);
}

#[test]
fn the_separator_may_be_stated_by_an_option_or_as_excel_does() {
    assert_eq!(strict("sep=/\r\nname/n\r\na;b/1\r\n").rows, ["a;b|1|3"]);
    let mut table = table(Format::Csv, OnError::Fail);
    table.spelling.delimiter = Some(b'-');
    assert_eq!(read(&table, "name-n\na-1\n").rows, ["a|1|2"]);
}

#[test]
fn titles_above_the_header_are_passed_over() {
    for titles in ["Speeds\n\n", "name,A1\n\"Export,,\n", "n by name\n;;\n", "# one\n# two\n# "] {
        assert_eq!(strict(format!("{titles}name,n\na,1\n")).rows, ["a|1|4"], "{titles:?}");
    }
    assert_eq!(strict("title\n".repeat(100) + "name,n\na,1\n").rows, ["a|1|102"]);
    strict("title\n".repeat(101) + "name,n\n").assert_error("FILE:1: ", "no column `name`");
}

#[test]
fn a_repeated_header_is_no_row() {
    assert_eq!(strict("name,n\na,1\n\u{feff}name,n\nb,2\n").rows, ["a|1|2", "b|2|4"]);
}

#[test]
fn lines_may_end_in_a_separator_if_the_first_row_does() {
    for text in ["name,n\na,1,\nb,2,\n", "name,n,\na,1\nb,2,\n", "name,n\na,1,\nb,2\n"] {
        assert_eq!(strict(text).rows, ["a|1|2", "b|2|3"], "{text:?}");
    }
    assert_eq!(lenient("name,n\na,1\nb,2,\n").malformed_lines(), [3]);
    assert_eq!(lenient("name,n\na,1,\nb,2,5\n").malformed_lines(), [3]);
}

#[test]
fn a_space_before_text_counts_unless_the_header_has_them() {
    assert_eq!(strict("n,name\n1, a\n").rows, [" a|1|2"]);
    assert_eq!(strict("n, name\n1, a\n").rows, ["a|1|2"]);
}

#[test]
fn a_blank_number_is_null_even_in_quotes() {
    assert_eq!(strict("name,n\na,\"\"\nb, \n").rows, ["a|NULL|2", "b|NULL|3"]);
}

#[test]
fn quotes_hold_commas_quotes_and_lines() {
    let outcome = strict("name,n\n\"a,\"\"b\"\"\r\nc\",1\n5\" nail,2\n");
    assert_eq!(outcome.rows, ["a,\"b\"\r\nc|1|2", "5\" nail|2|4"]);
}

#[test]
fn wholly_empty_rows_are_skipped_uncounted() {
    let outcome = strict("\nname,n\n\n,\n  \na,1\n");
    assert_eq!((outcome.rows, outcome.malformed), (vec!["a|1|6".into()], vec![]));
}

#[test]
fn an_empty_row_in_quotes_is_skipped_unless_it_is_a_valid_row() {
    let outcome = read(&timed_table(Format::Csv), "ts,x\n\"\",\"\"\n2024-03-01,a\n");
    assert_eq!(outcome.rows, ["2024-03-01T00:00:00Z|3"]);
    assert_eq!(strict("name,n\n\"\",\"\"\n").rows, ["|NULL|2"]);
}

#[test]
fn a_bad_value_stops_the_read_after_the_rows_before_it() {
    let outcome = strict("name,n\na,1\nb,8O\nc,3\n");
    assert_eq!(outcome.rows, ["a|1|2"]);
    outcome.assert_error("FILE:3: column `n` is INT, but the value is \"8O\"", "'skip'");
}

#[test]
fn skipping_costs_each_bad_row_and_no_other() {
    let outcome = lenient(b"name,n\na\nb,1,2\nc,3000000000\n\xFF,1\n\"d\"x,1\n\"e,1\nf,6\n");
    assert_eq!(outcome.malformed_lines(), [2, 3, 4, 5, 6, 7]);
    assert_eq!(outcome.rows, ["f|6|8"]);
}

#[test]
fn an_unclosed_quote_is_reported_where_it_opens() {
    strict("name,n\na,1\n\"b,2\nc,3\n").assert_error("FILE:3: a quote opens", "never closed");
    strict("name,n\n\"b,2\n\"c\",3\n").assert_error("FILE:2: a quote opens", "not closed");
}

#[test]
fn an_unclosed_quote_costs_its_row_alone_though_a_later_one_seems_to_close_it() {
    let outcome = lenient("name,n\n\"a,1\nb,2\nc,3\"\nd,4\n");
    assert_eq!(outcome.malformed_lines(), [2, 4]);
    assert_eq!(outcome.rows, ["b|2|3", "d|4|5"]);

    let table = Table { on_error: OnError::Skip, ..timed_table(Format::Csv) };
    let outcome = read(&table, "ts,x\n2024-03-01,\"a\n\n2024-03-02,b\n2024-03-03,5\"\n");
    assert_eq!(outcome.malformed_lines(), [2]);
    assert_eq!(outcome.rows, ["2024-03-02T00:00:00Z|4", "2024-03-03T00:00:00Z|5"]);
    assert_eq!(read(&table, "ts,x\n2024-03-01,\"a\nb,c\"\n").rows, ["2024-03-01T00:00:00Z|2"]);
}

#[test]
fn an_overlong_row_is_dropped_without_being_held() {
    let long = "x".repeat(3 * MAX_RECORD_BYTES);
    let outcome = lenient(format!("name,n\n{long},1\n\"{long},2\nb,3\n"));
    assert_eq!(outcome.malformed_lines(), [2, 3]);
    assert_eq!(outcome.rows, ["b|3|4"]);
}

#[test]
fn a_row_with_no_event_time_is_malformed() {
    read(&timed_table(Format::Csv), "ts,x\n,1\n").assert_error("FILE:2: column `ts`", "event time");
}

#[test]
fn a_header_that_does_not_fit_is_explained_even_when_rows_are_skipped() {
    for (text, part) in [
        ("", "empty"),
        ("name,m\n", "no column `n`; it has \"name\", \"m\""),
        ("name,n,N\n", "twice, as fields 2 and 3"),
        ("name;m\n", "it has \"name\", \"m\""),
        ("{\"name\":\"a\",\"n\":1}\n", "'format' = 'json'"),
        ("a,1\nb,2\n", "a line above the rows must name the columns"),
        ("name/n\n", "'delimiter'"),
    ] {
        lenient(text).assert_error("FILE:1: ", part);
    }
    lenient("Speeds, in March\n\nname,m\na,1\n").assert_error("FILE:3: ", "no column `n`");
}

#[test]
fn lines_are_counted_across_refills_of_the_buffer() {
    let mut text = String::from("name,n\r\n");
    (0..30_000).for_each(|n| write!(text, "\"a\r\nb\",{n}\r\n").unwrap());
    let expected = (0..30_000).map(|n| format!("a\r\nb|{n}|{}", 2 + 2 * n));
    assert!(strict(text).rows.into_iter().eq(expected));
}

#[test]
fn what_the_sink_writes_reads_back_the_same() {
    let table = table(Format::Csv, OnError::Fail);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut batch = RowBatch::new(&table.schema);
    let mut expected = Vec::new();
    for n in 0..2000 {
        let length = random.random_range(0..20);
        let pieces = ["a", "bcd", "ß", " ", ",", "\"", "\n", "\r"];
        let name: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let mut row = batch.push();
        row.set_text(0, &name);
        row.set_int(1, n);
        expected.push(format!("{name}|{n}"));
    }
    let mut written = Vec::new();
    LineSink::csv(&table.schema, &mut written).rows(&Arc::new(batch.clone())).unwrap();
    let rows = read(&table, written).rows;
    let values: Vec<_> = rows.iter().map(|row| row.rsplit_once('|').unwrap().0).collect();
    assert_eq!(values, expected);
}
