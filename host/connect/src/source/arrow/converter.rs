//! Turns record batches into rows.
//!
//! Rows are converted a column at a time. If any value among them does not fit, they are taken
//! again singly and as text, so that the rules and the messages are those of CSV.

use std::ops::Range;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::ArrowError;
use symbiote_model::{Error, Result, RowBatch, RowWriter, Table};

use super::messages::{MAX_MESSAGE_BYTES, within};
use super::stream::corrupt;
use super::{column, fields, spelling};
use crate::source::decoder::{MAX_RECORD_BYTES, Target};
use crate::source::{Fault, Judge, Report};

/// The rows that are converted at once: few enough to stay in the cache from column to column.
pub const STEP_ROWS: usize = 1024;

/// The text that one step may bring.
pub const STEP_TEXT_BYTES: usize = 4 << 20;

/// The rows of a record batch, as [`Table::scan_schema`], numbered from 1 in their last column.
///
/// Columns match by name, as those of a file do. A schema that does not fit is an error, and so are
/// rows of more than `most_bytes` in all, or 1 GiB. A row with a value that does not fit is
/// reported, and is an error unless the table skips those. Errors start with `origin`.
pub fn from_record_batch(
    table: &Table,
    record_batch: &RecordBatch,
    origin: &str,
    most_bytes: usize,
    report: &mut Report<'_>,
) -> Result<RowBatch> {
    let failed = |fault: Fault| Error::Input(format!("{origin}: {fault}"));
    let check = |bytes: usize| {
        within(bytes.try_into().unwrap_or(i64::MAX), most_bytes.min(MAX_MESSAGE_BYTES))
    };
    let (mut converter, schema) = (Converter::new(table), table.scan_schema());
    let paths =
        fields::select(record_batch.schema_ref(), &mut converter.targets).map_err(failed)?;
    let picked = fields::pick(record_batch, &paths).map_err(corrupt).map_err(failed)?;
    let rows = picked.num_rows();
    check(rows.saturating_mul(schema.stride() * size_of::<u64>())).map_err(failed)?;
    let mut batch = RowBatch::with_capacity(&schema, rows);
    let mut judge = Judge { origin, on_error: table.on_error, report };
    converter.measure(&picked);
    for first in (0..rows).step_by(converter.step_rows()) {
        let step = first..rows.min(first + converter.step_rows());
        let columns = columns_of(&picked, step.clone()).map_err(corrupt).map_err(failed)?;
        converter.convert(&columns, step.len(), &mut batch, &mut judge)?;
        check(batch.used_bytes()).map_err(failed)?;
    }
    Ok(batch)
}

pub struct Converter {
    /// The declared columns that the scan keeps, or whose values may not fit.
    pub targets: Vec<Target>,
    /// The most bytes of text that one row of the record batch at hand can have.
    pub row_text_bytes: usize,
    pub rows_read: u64,
    spelled: String,
}

impl Converter {
    pub fn new(table: &Table) -> Self {
        Self {
            targets: Target::all(table),
            row_text_bytes: 0,
            rows_read: 0,
            spelled: String::new(),
        }
    }

    /// Turns to a record batch, which has a column for each target.
    pub fn measure(&mut self, record_batch: &RecordBatch) {
        self.row_text_bytes = record_batch.columns().iter().map(spelling::longest_text).sum();
    }

    /// How many of its rows to convert at once.
    pub fn step_rows(&self) -> usize {
        (STEP_TEXT_BYTES / self.row_text_bytes.max(1)).clamp(1, STEP_ROWS)
    }

    /// Takes its next rows, of which these are the columns.
    pub fn convert(
        &mut self,
        columns: &[ArrayRef],
        rows: usize,
        batch: &mut RowBatch,
        judge: &mut Judge,
    ) -> Result<()> {
        let (first, line_column) = (batch.len(), batch.schema().width() - 1);
        let first_line = self.rows_read + 1;
        self.rows_read += rows as u64;
        if self.row_text_bytes <= MAX_RECORD_BYTES && append(batch, rows, &self.targets, columns) {
            batch.set_cells(line_column, first, (first_line..).map(Some));
            return Ok(());
        }
        batch.truncate(first);
        for (index, line) in (0..rows).zip(first_line..) {
            let mut row = batch.push();
            row.set_int(line_column, line as i64);
            if let Err(fault) = self.convert_row(columns, index, &mut row) {
                batch.truncate(batch.len() - 1);
                judge.reject(line, &fault, self.spell_row(columns, index).as_bytes())?;
            }
        }
        Ok(())
    }

    fn convert_row(
        &mut self,
        columns: &[ArrayRef],
        index: usize,
        row: &mut RowWriter,
    ) -> Result<(), Fault> {
        let mut text_bytes = 0;
        for (target, array) in self.targets.iter_mut().zip(columns) {
            let value = spelling::of(array, index, target.column.data_type, &mut self.spelled);
            text_bytes += value.map_or(0, str::len);
            match value {
                _ if text_bytes > MAX_RECORD_BYTES => return Err(Fault::too_long()),
                Some(value) => column::parse(target, value, row)?,
                None => target.set_null(row)?,
            }
        }
        Ok(())
    }

    /// A malformed row, as the rejects file shows it.
    fn spell_row(&mut self, columns: &[ArrayRef], index: usize) -> String {
        let field = |(target, array): (&Target, &ArrayRef)| {
            let value = spelling::of(array, index, target.column.data_type, &mut self.spelled);
            format!("{}={}", target.column.name, value.unwrap_or("NULL"))
        };
        self.targets.iter().zip(columns).map(field).collect::<Vec<_>>().join(", ")
    }
}

/// Some rows of a record batch, with no dictionary.
pub fn columns_of(
    record_batch: &RecordBatch,
    rows: Range<usize>,
) -> Result<Vec<ArrayRef>, ArrowError> {
    let slice = |array: &ArrayRef| column::without_dictionary(array.slice(rows.start, rows.len()));
    record_batch.columns().iter().map(slice).collect()
}

/// Adds rows but for their lines, and says whether every value fits.
pub fn append(batch: &mut RowBatch, rows: usize, targets: &[Target], columns: &[ArrayRef]) -> bool {
    let first = batch.len();
    batch.grow(rows);
    targets.iter().zip(columns).all(|(target, array)| column::fill(batch, first, target, array))
}
