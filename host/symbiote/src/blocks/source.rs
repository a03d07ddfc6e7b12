//! A program's source, as the engine reads it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_model::{Clock, Error, Moment, Result, RowBatch, Stored, Table, Watermark, lock};
use symbiote_realtime::SystemClock;

use super::{Next, Rows, Source};

/// The rest after a poll that gave nothing and named no time.
const REST: Duration = Duration::from_millis(1);

/// It is opened again when its query leaves a failed device.
pub type Shared = Arc<Mutex<dyn Source>>;

pub struct Polled {
    table: Arc<Table>,
    source: Shared,
    origins: [String; 1],
    /// What it has given, of which the first `taken` have been read.
    waiting: Rows,
    taken: usize,
    /// When to poll again, unless it has ended.
    due: Option<Moment>,
    rows: i64,
    /// Whether the last read gave nothing. An end told beside rows would be their watermark.
    is_read_out: bool,
    /// An error that waits for the rows before it to be read.
    failure: Option<Error>,
    bell: Bell,
}

/// What the source saved, the rows that wait, their count so far, and whether it has ended.
type Bookmark = (Option<Vec<u8>>, Stored, i64, bool);

impl Polled {
    pub fn open(table: &Arc<Table>, source: Shared, bookmark: Option<&Stored>) -> Result<Self> {
        let now = SystemClock.now();
        let mut polled = Self {
            table: table.clone(),
            source,
            origins: [format!("source {}", table.name)],
            waiting: Rows::new(&table.schema, table.event_time.map(|time| time.column)),
            taken: 0,
            due: Some(now),
            rows: 0,
            is_read_out: false,
            failure: None,
            bell: Bell::new()?,
        };
        if let Some((saved, waiting, rows, has_ended)) =
            bookmark.map(Stored::read::<Bookmark>).transpose()?
        {
            let restored = saved.map_or(Ok(()), |saved| lock(&polled.source).restore(&saved));
            restored.map_err(|why| Error::Checkpoint(format!("source `{}`: {why}", table.name)))?;
            (polled.waiting.batch, polled.rows) = (waiting.rows(&table.schema)?, rows);
            polled.due = polled.due.filter(|_| !has_ended);
        }
        Ok(polled)
    }

    /// Polls until there are `rows`, it has no more, or the first of them has waited a moment.
    fn refill(&mut self, rows: usize) {
        self.waiting.batch.clear();
        self.taken = 0;
        let mut source = lock(&self.source);
        let start = SystemClock.now();
        let mut now = start;
        while self.due.is_some_and(|due| due <= now) && now.since(start) < REST {
            let before = self.waiting.batch.len();
            let next = source.poll(&mut self.waiting);
            now = SystemClock.now();
            self.due = match next {
                Ok(Next::Now) if self.waiting.batch.len() == before => Some(now + REST),
                Ok(Next::Now) => Some(now),
                Ok(Next::After(time)) => Some(now + time),
                Ok(Next::End) => None,
                Err(why) => {
                    self.failure =
                        Some(Error::Input(format!("source `{}`: {why}", self.table.name)));
                    return;
                }
            };
            if self.waiting.batch.is_full(rows) {
                break;
            }
        }
    }
}

impl LiveSource for Polled {
    fn partitions(&self) -> &[String] {
        &self.origins
    }

    fn read(&mut self, rows: usize, _: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        if self.backlog() == 0 && self.failure.is_none() {
            self.refill(rows);
        }
        self.is_read_out = self.backlog() == 0;
        if self.is_read_out {
            return self.failure.take().map_or(Ok(None), Err);
        }
        let mut batch = RowBatch::new(&self.table.scan_schema());
        for given in self.waiting.batch.rows().skip(self.taken).take(rows) {
            let mut row = batch.push();
            for (at, &column) in self.table.scanned.iter().enumerate() {
                row.copy(at, given, column);
            }
            self.rows += 1;
            row.set_int(self.table.scanned.len(), self.rows);
        }
        self.taken += batch.len();
        Ok(Some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        (self.due.is_none() && self.is_read_out).then_some(Watermark::END)
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn due(&self) -> Option<Moment> {
        self.due
    }

    fn backlog(&self) -> u64 {
        (self.waiting.batch.len() - self.taken) as u64
    }

    fn can_go_back(&self) -> bool {
        lock(&self.source).save().is_some()
    }

    fn bookmark(&mut self) -> Stored {
        let mut waiting = RowBatch::new(&self.table.schema);
        self.waiting.batch.rows().skip(self.taken).for_each(|row| waiting.push_row(row));
        Stored::of(&(
            lock(&self.source).save(),
            Stored::of_rows(&waiting),
            self.rows,
            self.due.is_none(),
        ))
    }
}
