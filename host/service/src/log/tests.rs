use std::fs;
use std::time::SystemTime;

use symbiote_model::{Column, DataType, RowBatch};

use super::*;

fn open(folder: &Path) -> Result<Arc<Log>> {
    let schema = Schema::new([Column::new("n", DataType::BigInt)]);
    Log::open(folder, "the log".into(), &schema, 1 << 20).map(Arc::new)
}

/// A log of so many appends of 5,000 rows, which are two records and one segment each.
fn filled(appends: u64) -> (tempfile::TempDir, Arc<Log>) {
    let folder = tempfile::tempdir().unwrap();
    Log::create(folder.path()).unwrap();
    let log = open(folder.path()).unwrap();
    (0..appends).for_each(|at| append(&log, at * 5000..(at + 1) * 5000));
    (folder, log)
}

fn append(log: &Log, numbers: std::ops::Range<u64>) {
    let mut batch = RowBatch::new(&log.schema);
    numbers.for_each(|number| batch.push().set_int(0, number as i64));
    log.append(Records::new(&log.schema, &batch, SystemTime::now())).unwrap();
}

fn drain(cursor: &mut Cursor) -> Result<Vec<u64>> {
    let mut numbers = Vec::new();
    while let Some(Record { batch, passed, .. }) = cursor.next()? {
        numbers.extend(batch.cells(0, passed..batch.len()));
    }
    Ok(numbers)
}

fn read(log: &Arc<Log>, from: u64) -> Result<Vec<u64>> {
    drain(&mut Cursor::new(log.clone(), from, Visibility::Immediate))
}

fn edit_last(folder: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let path = disk::list(folder).unwrap().into_iter().rfind(|it| !it.ends_with(ID)).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    edit(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_torn_tail_takes_all_of_its_append_and_nothing_else() {
    for lost in [0, 1, 904 * 16 + 8 + 32, 20_000, 80_070] {
        let (folder, _) = filled(2);
        edit_last(folder.path(), |bytes| bytes.truncate(bytes.len() - lost));
        let (log, end) = (open(folder.path()).unwrap(), if lost == 0 { 10_000 } else { 5000 });
        append(&log, end..end + 3);
        assert!(read(&log, 4321).unwrap().into_iter().eq(4321..end + 3), "{lost}");
    }
}

#[test]
fn harm_to_synced_rows_is_an_error() {
    let (folder, log) = filled(2);
    log.sync().unwrap();
    edit_last(folder.path(), |bytes| bytes[1000] ^= 1);
    let error = read(&open(folder.path()).unwrap(), 0).unwrap_err();
    assert!(error.message.contains("is damaged: the rows from offset 5000"), "{error}");

    edit_last(folder.path(), |bytes| bytes.truncate(2000));
    assert!(open(folder.path()).err().unwrap().message.contains("has lost its end"));

    let header = record::with_checksum(&[b"symb-log", &2_u32.to_le_bytes(), &[0; 8]]);
    edit_last(folder.path(), |bytes| bytes[..24].copy_from_slice(&header));
    assert!(open(folder.path()).err().unwrap().message.contains("version 2, which is too new"));
}

#[test]
fn a_reader_gets_again_the_rows_that_were_taken_back() {
    let (folder, log) = filled(3);
    let mut cursor = Cursor::new(log.clone(), 0, Visibility::Immediate);
    assert_eq!(drain(&mut cursor).unwrap().len(), 15_000);
    log.rewind(5000).unwrap();
    append(&log, 7..9);
    assert_eq!(drain(&mut cursor).unwrap(), [7, 8]);
    assert_eq!(read(&open(folder.path()).unwrap(), 4999).unwrap(), [4999, 7, 8]);

    log.shed().unwrap();
    assert_eq!(read(&log, 10).unwrap_err().kind, ErrorKind::Gone);
    log.rewind(10).unwrap();
    append(&log, 1..3);
    assert_eq!(read(&open(folder.path()).unwrap(), 10).unwrap(), [1, 2]);
}
