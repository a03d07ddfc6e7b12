//! Runs queries over files that a fuzzer writes.
//!
//! Any error is a fair answer. A panic is not, nor is a result that depends on the batch size.

use std::fs;
use std::path::PathBuf;

use symbiote::{Device, Format, Query};
use tempfile::TempDir;

/// One of each kind of column. The seeds have these.
const COLUMNS: &str = "t TIMESTAMP, n INT, price DECIMAL(6, 2), wide DECIMAL(30, 4), x DOUBLE, ok BOOLEAN, name VARCHAR";

/// A file, and a query that reads all of it for each of some lists of options.
pub struct Reader {
    path: PathBuf,
    queries: Vec<Query>,
    _folder: TempDir,
}

impl Reader {
    /// A table of the usual columns and `more`, in the format that the file's extension implies.
    pub fn new(extension: &str, more: &str, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows").with_extension(extension);
        let query = |options| {
            let with = format!("'path' = '{}', {options}", path.display());
            let table = format!("{COLUMNS}{more}, WATERMARK FOR t AS t");
            Query::new(&format!("CREATE TABLE file ({table}) WITH ({with}); SELECT * FROM file"))
        };
        let queries = options.iter().map(|options| query(options).unwrap()).collect();
        Self { path, queries, _folder: folder }
    }

    /// Reads these bytes with the options that their length picks, so that a seed is a plain file.
    /// If they can be described, the description must be a sound table.
    pub fn read(&self, bytes: &[u8]) {
        fs::write(&self.path, bytes).unwrap();
        let query = &self.queries[bytes.len() % self.queries.len()];
        assert_eq!(answer(query, 1024), answer(query, 3));
        if let Ok(table) = symbiote::describe(&self.path) {
            Query::new(&format!("{table}\nSELECT * FROM `rows`")).unwrap();
        }
    }
}

/// A query's result as CSV, unless it fails.
pub fn answer(query: &Query, batch_rows: usize) -> Option<String> {
    let (device, mut rows) = (Device::cpu(), Vec::new());
    let run = query.on(&device).batch_rows(batch_rows).threads(1).rejects(std::io::sink());
    run.write(Format::Csv, &mut rows).ok()?;
    Some(String::from_utf8(rows).unwrap())
}

/// A target that reads its input as a file. The arguments are those of [`Reader::new`].
#[macro_export]
macro_rules! read_as {
    ($extension:expr, $more:expr, $options:expr) => {
        thread_local!(static READER: $crate::Reader = $crate::Reader::new($extension, $more, $options));
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| READER.with(|reader| reader.read(bytes)));
    };
}
