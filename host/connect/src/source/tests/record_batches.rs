//! Record batches that come one by one, and their messages.

use arrow_array::*;
use arrow_ipc::{CompressionType, root_as_message};

use super::arrow::{CARS, batch_of, cars, file_of};
use super::messages::outcome;
use super::*;
use crate::{IpcDecoder, arrow_schema, from_record_batch, to_record_batch};

fn convert(on_error: OnError, batch: &RecordBatch, most_bytes: usize) -> Outcome {
    let table = table(Format::Arrow, on_error);
    outcome(|report| from_record_batch(&table, batch, "push", most_bytes, report))
}

/// The header and the body of each message of a file.
fn messages_of(batch: RecordBatch, compression: Option<CompressionType>) -> Vec<[Vec<u8>; 2]> {
    let file = file_of(&[batch], compression);
    let (mut rest, mut messages) =
        (&file[file.iter().position(|&it| it == 0xFF).unwrap()..], vec![]);
    while let length @ 1.. = u32::from_le_bytes(rest[4..8].try_into().unwrap()) as usize {
        let (header, after) = rest[8..].split_at(length);
        let (body, after) = after.split_at(root_as_message(header).unwrap().bodyLength() as usize);
        messages.push([header.to_vec(), body.to_vec()]);
        rest = after;
    }
    messages
}

fn decode(messages: &[[Vec<u8>; 2]], most: usize) -> symbiote_model::Result<Vec<RecordBatch>> {
    let mut decoder = IpcDecoder::new(most);
    messages
        .iter()
        .filter_map(|[header, body]| decoder.decode(header, &body[..]).transpose())
        .collect()
}

#[test]
fn a_bad_value_costs_its_row_and_a_bad_schema_the_batch() {
    assert_eq!(convert(OnError::Fail, &cars(), 1 << 20).rows, CARS);
    let numbers = (0..3000).map(|n| if n == 2000 { i64::MAX } else { n });
    let n: ArrayRef = Arc::new(Int64Array::from_iter_values(numbers));
    let batch = batch_of(vec![("n", n.clone()), ("name", Arc::new(NullArray::new(3000)))]);
    let skipped = convert(OnError::Skip, &batch, 1 << 20);
    assert_eq!((skipped.malformed_lines(), &*skipped.rows[2998]), (vec![2001], "NULL|2999|3000"));
    convert(OnError::Fail, &batch, 1 << 20).assert_error("push:2001: ", "out of its range");
    convert(OnError::Skip, &batch_of(vec![("n", n)]), 1 << 20).assert_error("push: ", "no column");
}

#[test]
fn a_small_batch_cannot_swell_past_the_limit() {
    let nulls = |rows| Arc::new(NullArray::new(rows)) as ArrayRef;
    let text = Arc::new(StringArray::from(vec!["x".repeat(100_000)]));
    let repeated = Arc::new(DictionaryArray::new(Int8Array::from(vec![0; 1000]), text));
    for (name, rows) in [(nulls(1 << 29), 1 << 29), (repeated, 1000)] {
        let batch = batch_of(vec![("name", name), ("n", nulls(rows))]);
        convert(OnError::Skip, &batch, 1 << 20).assert_error("push: ", "limit of 1 MiB");
    }
    let zeros = batch_of(vec![("n", Arc::new(Int64Array::from(vec![0; 200_000])))]);
    let packed = messages_of(zeros, Some(CompressionType::ZSTD));
    assert!(decode(&packed, 1 << 20).unwrap_err().to_string().contains("limit of 1 MiB"));
}

#[test]
fn rows_become_a_record_batch_that_reads_back() {
    let table = table(Format::Arrow, OnError::Fail);
    let rows = from_record_batch(&table, &cars(), "", usize::MAX, &mut |_| Ok(())).unwrap();
    let batch = to_record_batch(&rows);
    assert_eq!(batch.schema(), arrow_schema(rows.schema()));
    assert_eq!(convert(OnError::Fail, &batch, usize::MAX).rows, CARS);
}

#[test]
fn damaged_messages_are_errors_and_no_panics() {
    let whole = messages_of(cars(), None);
    assert_eq!(decode(&whole, 1 << 20).unwrap(), [cars()]);
    assert!(decode(&whole[1..], 1 << 20).unwrap_err().to_string().contains("start with a schema"));
    let mut refused = 0;
    for (message, part) in (0..whole.len()).flat_map(|message| [(message, 0), (message, 1)]) {
        for (at, flip) in (0..whole[message][part].len()).flat_map(|at| [(at, 1), (at, 0xFF)]) {
            let mut damaged = whole.clone();
            damaged[message][part][at] ^= flip;
            match decode(&damaged, 1 << 20) {
                Ok(batches) => {
                    batches.iter().for_each(|it| drop(convert(OnError::Skip, it, 1 << 20)))
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 500, "{refused}");
}
