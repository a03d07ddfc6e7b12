//! `'max-jump'`: a row is malformed if it leaps too far ahead of those that were accepted before
//! it.

use symbiote_model::text::{print_column, print_timestamp};
use symbiote_model::{Interval, OnError, Result, Row, RowBatch, Stored, Table};

use super::{Fault, Judge, Report};

/// Holds the rows of one file or partition to their table's `'max-jump'`.
pub struct JumpLimit {
    /// The event time's place among the scan's columns.
    column: usize,
    most: Interval,
    on_error: OnError,
    /// The greatest time that was accepted, and its line.
    greatest: Option<(i64, u64)>,
}

impl JumpLimit {
    /// There is none unless the table has that option.
    pub fn new(table: &Table) -> Option<Self> {
        let (most, time) = table.reading.max_jump.zip(table.event_time)?;
        let column = table.position(time.column).expect("a scan with 'max-jump' keeps its time");
        Some(Self { column, most, on_error: table.on_error, greatest: None })
    }

    /// What it has seen, for [`JumpLimit::restore`].
    pub fn save(&self) -> Stored {
        Stored::of(&self.greatest)
    }

    /// Goes on from what another has seen.
    pub fn restore(&mut self, saved: &Stored) -> Result<()> {
        saved.read().map(|greatest| self.greatest = greatest)
    }

    /// Takes out the rows that leap. If one stops the query, only those before it are left.
    pub fn enforce(
        &mut self,
        batch: &mut RowBatch,
        origin: &str,
        report: &mut Report<'_>,
    ) -> Result<()> {
        let mut judge = Judge { origin, on_error: self.on_error, report };
        let (mut kept, mut verdict) = (Vec::with_capacity(batch.len()), Ok(()));
        for (index, row) in (0..).zip(batch.rows()) {
            let (time, line) = (row.int(self.column), row.int(row.schema().width() - 1) as u64);
            match self.greatest {
                Some((greatest, _)) if time <= greatest => {}
                Some(from) if time.abs_diff(from.0) > self.most.0.unsigned_abs() => {
                    verdict = judge.reject(line, &self.fault(time, from), spell(row).as_bytes());
                    if verdict.is_err() {
                        break;
                    }
                    continue;
                }
                _ => self.greatest = Some((time, line)),
            }
            kept.push(index);
        }
        if kept.len() < batch.len() {
            let all = batch.take();
            batch.push_picked(&all, &kept);
        }
        verdict
    }

    #[cold]
    fn fault(&self, time: i64, (greatest, line): (i64, u64)) -> Fault {
        let [time, greatest] = [time, greatest].map(|time| {
            let mut text = String::new();
            print_timestamp(&mut text, time);
            text
        });
        Fault::new(format!(
            "its time {time} is more than the 'max-jump' of {} ahead of {greatest}, on line {line}",
            self.most
        ))
        .help("if the gap is real, raise 'max-jump'")
    }
}

/// A row's values, as the rejects file shows them. Its text is gone by now.
fn spell(row: Row<'_>) -> String {
    let field = |index: usize| {
        let mut text = format!("{}=", row.schema().columns()[index].name);
        match row.is_null(index) {
            true => text.push_str("NULL"),
            false => print_column(&mut text, row, index),
        }
        text
    };
    (0..row.schema().width() - 1).map(field).collect::<Vec<_>>().join(", ")
}
