//! Where a fragment's rows go, on their way to another site.

use std::sync::Arc;
use std::time::SystemTime;

use symbiote_connect::Sink;
use symbiote_model::{Result, RowBatch, Stored, Watermark};

use super::Channel;
use crate::Error;

/// Writes to a channel, and never waits: it is the query that waits, between two of its steps.
pub struct Sender {
    channel: Arc<Channel>,
    watermark: Watermark,
    /// The offset in the last mark.
    secured: u64,
}

impl Sender {
    pub fn new(channel: Arc<Channel>) -> Self {
        Self { channel, watermark: Watermark::START, secured: 0 }
    }
}

impl Sink for Sender {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.channel.add_rows(batch, SystemTime::now()).map_err(Error::into_output)
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        // One that has not moved is a heartbeat, and goes too.
        if self.watermark == Watermark::END {
            return Ok(());
        }
        self.watermark = self.watermark.max(watermark);
        self.channel.add_watermark(self.watermark, SystemTime::now()).map_err(Error::into_output)
    }

    fn rewind(&mut self, mark: Option<&Stored>) -> Result<()> {
        (self.secured, self.watermark) = mark.map_or(Ok((0, Watermark::START)), Stored::read)?;
        self.channel.log.rewind(self.secured).map_err(Error::into_output)
    }

    fn secure(&mut self) -> Result<Stored> {
        self.secured = self.channel.log.sync().map_err(Error::into_output)?;
        Ok(Stored::of(&(self.secured, self.watermark)))
    }

    fn checkpointed(&mut self) {
        self.channel.log.commit(self.secured);
    }
}
