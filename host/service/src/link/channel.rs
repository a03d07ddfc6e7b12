//! A log of rows, watermarks and an end.
//!
//! The log has one column more than the rows, which is NULL but in a watermark's own record.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Instant, SystemTime};

use symbiote_model::{Clock, Column, DataType, RowBatch, Schema, Watermark};
use symbiote_realtime::SystemClock;

use super::{Entry, Feedback, Meter};
use crate::log::{Cursor, Log, Record, Records};
use crate::{LogStatus, Result, Visibility, lock, rows};

pub struct Channel {
    pub log: Arc<Log>,
    /// The columns of its rows.
    pub schema: Schema,
    /// The offset before which its receiver will never read again.
    acknowledged: AtomicU64,
    prompt: Option<Arc<Prompt>>,
}

/// What a channel has if its entries do not wait for a checkpoint.
struct Prompt {
    meter: Mutex<Meter>,
    /// The offsets in the sender's older and newer checkpoints. A restart reads what follows.
    covered: Mutex<[u64; 2]>,
}

/// Reads what a sender will never take back, at its own pace.
pub struct LinkReader {
    cursor: Cursor,
    schema: Schema,
    prompt: Option<Arc<Prompt>>,
    arrived: Option<Instant>,
}

/// Takes what a receiver tells its sender.
pub struct Ear(Arc<Prompt>);

impl Channel {
    /// Opens a log that [`Log::create`] has made.
    pub fn open(folder: &Path, title: String, schema: &Schema, limit: u64) -> Result<Self> {
        let mark = Column::new("#watermark", DataType::BigInt);
        let stored = Schema::new(schema.columns().iter().cloned().chain([mark]));
        let log = Arc::new(Log::open(folder, title, &stored, limit)?);
        Ok(Self { log, schema: schema.clone(), acknowledged: AtomicU64::new(0), prompt: None })
    }

    /// Has its entries go as soon as they are on the disk.
    pub fn prompt(self, meter: Meter) -> Self {
        let prompt = Prompt { meter: Mutex::new(meter), covered: Mutex::default() };
        Self { prompt: Some(Arc::new(prompt)), ..self }
    }

    /// There is one if it is prompt.
    pub fn meter(&self) -> Option<MutexGuard<'_, Meter>> {
        self.prompt.as_ref().map(|prompt| lock(&prompt.meter))
    }

    /// Hears of the offset in a prompt sender's newest checkpoint.
    pub fn cover(&self, offset: u64) {
        if let Some(mut covered) = self.prompt.as_ref().map(|prompt| lock(&prompt.covered)) {
            *covered = [covered[1].min(offset), offset];
        }
    }

    /// About how many bytes no checkpoint covers.
    pub fn uncovered(&self) -> u64 {
        let log = self.log.status();
        let covered = self.prompt.as_ref().map_or(log.committed_offset, |it| lock(&it.covered)[1]);
        self.log.bytes_of(covered..log.next_offset)
    }

    pub fn add_rows(&self, batch: &RowBatch, arrived: SystemTime) -> Result<()> {
        let mut stored = RowBatch::new(&self.log.schema);
        rows::copy(&mut stored, batch, &rows::picks(0..batch.len()), 0..self.schema.width());
        stored.set_cells(self.schema.width(), 0, (0..batch.len()).map(|_| None));
        self.append(&stored, arrived)
    }

    pub fn add_watermark(&self, watermark: Watermark, arrived: SystemTime) -> Result<()> {
        let mut stored = RowBatch::new(&self.log.schema);
        let mut row = stored.push();
        (0..self.schema.width()).for_each(|column| row.set_null(column));
        row.set_int(self.schema.width(), watermark.time());
        self.append(&stored, arrived)
    }

    /// Lets the entries before an offset go.
    pub fn acknowledge(&self, offset: u64) -> Result<()> {
        let offset = offset.min(self.log.status().committed_offset);
        self.acknowledged.fetch_max(offset, Relaxed);
        let offset = self.prompt.as_ref().map_or(offset, |it| offset.min(lock(&it.covered)[0]));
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
        LinkReader {
            cursor,
            schema: self.schema.clone(),
            prompt: self.prompt.clone(),
            arrived: None,
        }
    }

    fn append(&self, stored: &RowBatch, arrived: SystemTime) -> Result<()> {
        self.log.append(Records::new(&self.log.schema, stored, arrived)).map(drop)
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

    /// Where its receiver's feedback goes, if the link takes any.
    pub fn ear(&self, is_lossy: bool) -> Option<Ear> {
        self.prompt.iter().for_each(|prompt| lock(&prompt.meter).set_lossy(is_lossy));
        self.prompt.clone().map(Ear)
    }

    /// Makes all that a prompt sender has written durable, and so lets it be read, unless there is
    /// something to read already.
    pub fn catch_up(&self) -> Result<()> {
        let (log, began) = (&self.cursor.log, Instant::now());
        let LogStatus { committed_offset, next_offset, .. } = log.status();
        if let Some(prompt) = &self.prompt
            && (committed_offset..next_offset).contains(&self.offset())
        {
            log.commit(log.sync()?);
            lock(&prompt.meter).synced(began.elapsed());
        }
        Ok(())
    }

    /// When the cause of the last entry arrived, if the link is prompt. It is set back by the time
    /// that the entry will take to cross, so that its age on leaving is its age on coming.
    pub fn arrived(&self) -> Option<Instant> {
        self.arrived
    }

    /// The next entry beside its offset, if there is one now. It reads one record from the disk.
    pub fn poll(&mut self) -> Result<Option<(u64, Entry)>> {
        let Some(Record { batch, offset, passed, arrived, .. }) = self.cursor.next()? else {
            return self.cursor.ending().transpose().map(|_| None);
        };
        self.arrived = self.prompt.as_ref().and_then(|prompt| {
            let mut meter = lock(&prompt.meter);
            meter.left(offset, SystemClock.now());
            Instant::now().checked_sub(arrived.elapsed().unwrap_or_default() + meter.transit())
        });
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

    /// Completes when [`poll`](Self::poll) is likely to have something to give, once it has caught
    /// up. It needs no runtime, and may be cancelled.
    pub async fn ready(&self) {
        let sees =
            if self.prompt.is_some() { Visibility::Immediate } else { Visibility::Committed };
        self.cursor.ready_as(sees).await;
    }
}

impl Ear {
    /// Takes the latest.
    pub fn hear(&self, feedback: Feedback) {
        lock(&self.0.meter).hear(feedback, SystemClock.now());
    }
}
