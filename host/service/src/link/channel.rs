//! A log of rows, watermarks and an end.
//!
//! The log has one column more than the rows, which is NULL but in a watermark's own record.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use symbiote_model::{Column, DataType, RowBatch, Schema, Watermark};

use super::Entry;
use crate::log::{Cursor, Log, Record, Records};
use crate::{Result, Visibility, rows};

pub struct Channel {
    pub log: Arc<Log>,
    /// The columns of its rows.
    pub schema: Schema,
    /// The offset before which its receiver will never read again.
    acknowledged: AtomicU64,
}

/// Reads what a sender's checkpoints cover, at its own pace.
pub struct LinkReader {
    cursor: Cursor,
    schema: Schema,
}

impl Channel {
    /// Opens a log that [`Log::create`] has made.
    pub fn open(folder: &Path, title: String, schema: &Schema, limit: u64) -> Result<Self> {
        let mark = Column::new("#watermark", DataType::BigInt);
        let stored = Schema::new(schema.columns().iter().cloned().chain([mark]));
        let log = Arc::new(Log::open(folder, title, &stored, limit)?);
        Ok(Self { log, schema: schema.clone(), acknowledged: AtomicU64::new(0) })
    }

    pub fn add_rows(&self, batch: &RowBatch) -> Result<()> {
        let mut stored = RowBatch::new(&self.log.schema);
        rows::copy(&mut stored, batch, &rows::picks(0..batch.len()), 0..self.schema.width());
        stored.set_cells(self.schema.width(), 0, (0..batch.len()).map(|_| None));
        self.append(&stored)
    }

    pub fn add_watermark(&self, watermark: Watermark) -> Result<()> {
        let mut stored = RowBatch::new(&self.log.schema);
        let mut row = stored.push();
        (0..self.schema.width()).for_each(|column| row.set_null(column));
        row.set_int(self.schema.width(), watermark.time());
        self.append(&stored)
    }

    /// Lets the entries before an offset go.
    pub fn acknowledge(&self, offset: u64) -> Result<()> {
        let offset = offset.min(self.log.status().committed_offset);
        self.acknowledged.fetch_max(offset, Relaxed);
        // With no room at all, this is the end of the oldest segment.
        while self.log.surplus(self.log.limit).is_some_and(|end| end <= offset) {
            self.log.shed()?;
        }
        Ok(())
    }

    /// About how many bytes can be read and have not been acknowledged.
    pub fn buffered(&self) -> u64 {
        self.log.bytes_of(self.acknowledged.load(Relaxed)..self.log.status().committed_offset)
    }

    pub fn reader(&self, offset: u64) -> LinkReader {
        let cursor = Cursor::new(self.log.clone(), offset, Visibility::Committed);
        LinkReader { cursor, schema: self.schema.clone() }
    }

    fn append(&self, stored: &RowBatch) -> Result<()> {
        self.log.append(Records::new(&self.log.schema, stored, SystemTime::now())).map(drop)
    }
}

impl LinkReader {
    /// What its offsets belong to. It outlasts a restart, and differs if the channel is made anew.
    pub fn channel(&self) -> &str {
        &self.cursor.log.id
    }

    /// The columns of its rows.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The offset of the next entry that it will give.
    pub fn offset(&self) -> u64 {
        self.cursor.offset()
    }

    /// The next entry beside its offset, if there is one now. It reads one record from the disk.
    pub fn poll(&mut self) -> Result<Option<(u64, Entry)>> {
        let Some(Record { batch, offset, passed, .. }) = self.cursor.next()? else {
            return self.cursor.ending().transpose().map(|_| None);
        };
        let (first, width) = (batch.row(0), self.schema.width());
        let entry = match (!first.is_null(width)).then(|| first.int(width)) {
            Some(time) if time == Watermark::END.time() => Entry::End,
            Some(time) => Entry::Watermark(time),
            None => {
                let mut kept = RowBatch::new(&self.schema);
                rows::copy(&mut kept, &batch, &rows::picks(passed..batch.len()), 0..width);
                Entry::Rows(kept)
            }
        };
        Ok(Some((offset + passed as u64, entry)))
    }

    /// Whether it has read all of a log that has been given an end.
    pub(crate) fn has_ended(&self) -> bool {
        self.cursor.ending() == Some(Ok(()))
    }

    /// Completes when [`poll`](Self::poll) is likely to have something to give. It needs no
    /// runtime, and may be cancelled.
    pub async fn ready(&self) {
        self.cursor.ready().await;
    }
}
