//! The sender of a link whose rows do not wait for a checkpoint.
//!
//! The receiver may have any entry that is on the disk, so a restart takes none back. Instead the
//! rows that were written after the checkpoint each cancel their like when that comes again.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use symbiote_connect::Sink;
use symbiote_engine::Echo;
use symbiote_model::{Clock, Moment, Pace, Result, RowBatch, Stored, Watermark};
use symbiote_realtime::SystemClock;

use super::{Channel, Entry};
use crate::Error;

/// A row that the wall clock made, or that is now shed, never comes again. If no watermark shows
/// that, it is awaited for so long.
const LONGEST_ECHO: Duration = Duration::from_secs(600);

pub struct PromptSender {
    channel: Arc<Channel>,
    /// The column for which its watermarks speak.
    time: Option<usize>,
    mark: Mark,
    /// When the input that causes the next entries arrived.
    arrived: Option<Moment>,
    /// Whether that has been since the last watermark. If not, no input causes the next one.
    has_input: bool,
    started: Instant,
}

#[derive(Serialize, Deserialize)]
struct Mark {
    offset: u64,
    watermark: Watermark,
    echo: Echo,
    /// The latest time of the rows that are awaited.
    echo_ends: i64,
}

impl Mark {
    fn start() -> Self {
        Self { offset: 0, watermark: Watermark::START, echo: Echo::default(), echo_ends: i64::MIN }
    }
}

impl PromptSender {
    pub fn new(channel: Arc<Channel>, time: Option<usize>) -> Self {
        Self {
            channel,
            time,
            mark: Mark::start(),
            arrived: None,
            has_input: false,
            started: Instant::now(),
        }
    }

    /// Tells the meter of the next entry, and gives the time at which its cause arrived.
    fn note(&self, span: u64, rows: u64, arrived: Option<Moment>) -> SystemTime {
        let (end, now) = (self.channel.log.status().next_offset + span, SystemClock.now());
        self.channel.meter().iter_mut().for_each(|meter| meter.wrote(end, rows, now));
        SystemTime::now() - arrived.map(|at| now.since(at)).unwrap_or_default()
    }

    /// Awaits the rows that follow the mark.
    fn read_tail(&mut self) -> crate::Result<()> {
        let Mark { offset, watermark, echo, echo_ends } = &mut self.mark;
        self.channel.log.commit(self.channel.log.sync()?);
        let mut reader = self.channel.reader(*offset);
        while let Some((_, entry)) = reader.poll()? {
            match entry {
                Entry::Rows(batch) => {
                    let latest = |time| batch.rows().map(|row| row.int(time)).max();
                    *echo_ends = self.time.and_then(latest).unwrap_or(i64::MAX).max(*echo_ends);
                    echo.remember(&Arc::new(batch));
                }
                Entry::Watermark(time) => *watermark = Watermark::at(time).max(*watermark),
                Entry::End => *watermark = Watermark::END,
            }
        }
        echo.await_given(true);
        Ok(())
    }

    fn forget_echo(&mut self) {
        (self.mark.echo, self.mark.echo_ends) = (Echo::default(), i64::MIN);
    }
}

impl Sink for PromptSender {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let new = self.mark.echo.awaits().then(|| self.mark.echo.cancel(batch));
        let batch = new.as_ref().unwrap_or(batch);
        if batch.is_empty() || self.mark.watermark == Watermark::END {
            return Ok(());
        }
        let arrived = self.note(batch.len() as u64, batch.len() as u64, self.arrived);
        self.channel.add_rows(batch, arrived).map_err(Error::into_output)
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        if watermark.time() > self.mark.echo_ends {
            self.forget_echo();
        }
        if self.mark.watermark == Watermark::END {
            return Ok(());
        }
        self.mark.watermark = self.mark.watermark.max(watermark);
        let cause = self.arrived.filter(|_| std::mem::take(&mut self.has_input));
        self.channel
            .add_watermark(self.mark.watermark, self.note(1, 0, cause))
            .map_err(Error::into_output)
    }

    fn arrived(&mut self, at: Moment) {
        (self.arrived, self.has_input) = (Some(at), true);
    }

    fn pace(&self) -> Option<Pace> {
        self.channel.meter().map(|meter| meter.pace(SystemClock.now()))
    }

    fn rewind(&mut self, mark: Option<&Stored>) -> Result<()> {
        self.mark = mark.map_or_else(|| Ok(Mark::start()), Stored::read)?;
        self.channel.cover(self.mark.offset);
        self.read_tail().map_err(Error::into_output)
    }

    fn secure(&mut self) -> Result<Stored> {
        if self.time.is_none() && self.started.elapsed() >= LONGEST_ECHO {
            self.forget_echo();
        }
        self.mark.offset = self.channel.log.sync().map_err(Error::into_output)?;
        Ok(Stored::of(&self.mark))
    }

    fn checkpointed(&mut self) {
        self.channel.log.commit(self.mark.offset);
        self.channel.cover(self.mark.offset);
    }
}
