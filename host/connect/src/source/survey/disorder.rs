//! How far a column's times are out of order.

use symbiote_model::{DataType, Interval, RowBatch, Schema};

/// One row in so many may lack an event time.
const TIMELESS_ROWS: u64 = 4;

/// The order of a `TIMESTAMP` column, in each file on its own.
#[derive(Default)]
pub struct Disorder {
    /// Its place among the columns.
    pub column: usize,
    /// The least delay that leaves no row late.
    pub delay: Interval,
    /// Whether that is most of some file's span, so that a watermark would hardly move.
    pub needs_sort: bool,
    /// The rows in which it is NULL.
    pub missing: u64,
    varies: bool,
    /// The least and greatest times and the delay, in the file at hand.
    file: Option<(i64, i64, i64)>,
}

impl Disorder {
    pub(super) fn of_each_time(schema: &Schema) -> Vec<Self> {
        let times = (0..schema.width()).filter(|&it| schema.data_type(it) == DataType::Timestamp);
        times.map(|column| Self { column, ..Self::default() }).collect()
    }

    pub(super) fn add(&mut self, batch: &RowBatch) {
        for row in batch.rows() {
            if row.is_null(self.column) {
                self.missing += 1;
                continue;
            }
            let time = row.int(self.column);
            let (least, greatest, delay) = self.file.unwrap_or((time, time, 0));
            let behind = greatest.saturating_sub(time);
            self.file = Some((least.min(time), greatest.max(time), delay.max(behind)));
        }
    }

    pub(super) fn end_file(&mut self) {
        let Some((least, greatest, delay)) = self.file.take() else { return };
        self.delay = self.delay.max(Interval(delay));
        self.needs_sort |= delay > greatest.saturating_sub(least) / 4 * 3;
        self.varies |= least < greatest;
    }

    /// The column that most rows have, that moves, and that is nearest to being in order.
    pub(super) fn best(columns: Vec<Self>, rows: u64) -> Option<Self> {
        let usable = columns.into_iter().filter(|it| it.missing <= rows / TIMELESS_ROWS);
        usable.min_by_key(|it| (it.missing, !it.varies, it.delay))
    }
}
