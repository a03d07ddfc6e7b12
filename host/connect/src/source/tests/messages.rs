//! Messages and bodies.

use symbiote_model::{Encoding, Result};

use super::*;
use crate::source::decoder::MAX_RECORD_BYTES;
use crate::{Messages, Printer, Report};

pub fn outcome(decode: impl FnOnce(&mut Report<'_>) -> Result<RowBatch>) -> Outcome {
    let mut outcome = Outcome::default();
    match decode(&mut |row| {
        outcome.malformed.push((row.line, row.fault.reason().into()));
        Ok(())
    }) {
        Ok(batch) => outcome.add(&batch, usize::MAX),
        Err(error) => outcome.error = error.to_string(),
    }
    outcome
}

/// Decodes messages that are numbered from 0.
fn messages(table: &Table, messages: &[&[u8]]) -> Outcome {
    let mut decoder = Messages::new(table, table.format).unwrap();
    let mut batch = RowBatch::new(&table.scan_schema());
    outcome(|report| {
        for (number, message) in (0..).zip(messages) {
            decoder.message(message, ("topic", number), &mut batch, report)?;
        }
        Ok(batch)
    })
}

pub fn body(table: &Table, bytes: impl AsRef<[u8]>) -> Outcome {
    let decoder = Messages::new(table, table.format).unwrap();
    outcome(|report| decoder.body(bytes.as_ref(), "FILE", report))
}

#[test]
fn a_json_message_is_one_object_or_a_line_for_each() {
    let outcome = messages(
        &table(Format::JsonLines, OnError::Skip),
        &[
            b"{\"name\":\"a\",\"n\":1}",
            b"{\r\n  \"n\": 2,\r\n  \"other\": [\r\n{\"n\": 9}\r\n  ]\r\n}\r\n",
            b"{\"n\":3\n{\"n\":4}\nnoise\n{\"n\":5}\n",
            b"",
            b"{\n  \"n\": 6,\n  \"other\": [\n{\"n\": 9}\n",
            b"[\n{\"n\": 9}\n]",
            b"{\"name\":\"a\nb\"}",
        ],
    );
    assert_eq!(outcome.rows, ["a|1|0", "NULL|2|1", "NULL|4|2", "NULL|5|2"]);
    assert_eq!(outcome.malformed_lines(), [2, 2, 4, 5, 6]);
}

#[test]
fn a_csv_message_has_the_declared_columns_and_no_header() {
    let long = vec![b'x'; MAX_RECORD_BYTES + 1];
    let all: [&[u8]; 6] = [b"a,1", b"\"b\nc\",2\r\n,3\n", b"d", b"\"e,5\nf,6", &long, b"g,7,"];
    let outcome = messages(&table(Format::Csv, OnError::Skip), &all);
    assert_eq!(outcome.rows, ["a|1|0", "b\nc|2|1", "NULL|3|1", "f|6|3", "g|7|5"]);
    assert_eq!(outcome.malformed_lines(), [2, 3, 4]);
    assert_eq!(outcome.malformed[0].1, "the row has 1 field, but the table has 2");
    messages(&table(Format::Csv, OnError::Fail), &all).assert_error("topic:2: ", "'on-error'");
}

#[test]
fn a_message_reads_the_same_whatever_came_before() {
    let columns = [Column::new("ts", DataType::Timestamp), Column::new("v", DataType::Double)];
    let mut table = Table { schema: Schema::new(columns), ..table(Format::Csv, OnError::Skip) };
    table.spelling.delimiter = Some(b';');
    let all: [&[u8]; 5] =
        [b"13/04/2024;1,5", b"03/04/2024;1", b";1.234", b"1709280000;1", b";1.234\n;2,5"];
    let outcome = messages(&table, &all);
    let expected = ["2024-04-13T00:00:00Z|1.5|0", "NULL|1.234|2", "NULL|1234.0|4", "NULL|2.5|4"];
    assert_eq!(outcome.rows, expected);
    assert_eq!(outcome.malformed_lines(), [1, 3]);
}

#[test]
fn a_message_has_the_encoding_of_its_table_or_its_mark() {
    let mut table = table(Format::Csv, OnError::Fail);
    table.spelling.encoding = Encoding::for_label(b"koi8-r");
    assert_eq!(
        messages(&table, &[b"\xC4\xC1,1", "\u{feff}é,2".as_bytes()]).rows,
        ["да|1|0", "é|2|1"]
    );
}

#[test]
fn a_body_names_its_lines_and_may_be_one_long_object() {
    let csv = table(Format::Csv, OnError::Fail);
    assert_eq!(body(&csv, "n;name\n1;a\n\n2;b").rows, ["a|1|2", "b|2|4"]);
    body(&csv, "n,name\n1,a\nx,b\n").assert_error("FILE:3: ", "the value is \"x\"");
    body(&csv, "a,1\n").assert_error("FILE:1: ", "the header has no column");
    body(&csv, encoding::gzip(b"n,name\n")).assert_error("FILE:1: ", "compressed with gzip");
    assert_eq!(
        body(&table(Format::JsonLines, OnError::Fail), "{\n \"n\": 1\n}").rows,
        ["NULL|1|1"]
    );
}

#[test]
fn a_printed_row_is_a_message_that_its_table_reads_back() {
    let rows = b"name,n\n\"a;\n\"\"b\",1\n\"\",\n,\"\"\n";
    let mut table = table(Format::Csv, OnError::Fail);
    let decoder = Messages::new(&table, Format::Csv).unwrap();
    let batch = decoder.body(rows, "", &mut |_| Ok(())).unwrap();
    table.spelling.delimiter = Some(b';');
    for format in [Format::Csv, Format::JsonLines] {
        table.format = format;
        let (printer, mut printed) = (Printer::of_table(&table).unwrap(), [vec![], vec![], vec![]]);
        batch.rows().zip(&mut printed).for_each(|(row, out)| printer.row(row, out));
        let read = messages(&table, &printed.each_ref().map(Vec::as_slice));
        assert_eq!(read.rows, ["a;\n\"b|1|0", "|NULL|1", "NULL|NULL|2"]);
    }
}
