//! Where a query's `SELECT` goes.

use std::sync::Arc;
use std::time::SystemTime;

use symbiote_connect::Sink;
use symbiote_model::{Result, RowBatch, Stored};

use super::Document;
use crate::log::{Log, Records};
use crate::{Error, ErrorKind, QueryState};

/// Writes results to their log, and never waits for a subscriber.
pub struct ResultSink<'a> {
    /// A query that only inserts has none.
    log: Option<&'a Log>,
    /// The offset in the last mark.
    secured: u64,
}

/// What a subscriber is told after the last row, unless more may come.
pub fn ending(Document { name, state, error, .. }: &Document) -> Option<crate::Result<()>> {
    match state {
        QueryState::Running | QueryState::Stopped => None,
        QueryState::Finished => Some(Ok(())),
        QueryState::Failed => {
            let message = format!("`{name}` has failed: {}", error.as_deref().unwrap_or_default());
            Some(Err(Error::new(ErrorKind::Failed, message)))
        }
    }
}

impl<'a> ResultSink<'a> {
    pub fn new(log: Option<&'a Log>) -> Self {
        Self { log, secured: 0 }
    }

    fn with_log(&self, action: impl FnOnce(&Log) -> crate::Result<u64>) -> Result<u64> {
        self.log.map_or(Ok(0), action).map_err(Error::into_output)
    }
}

impl Sink for ResultSink<'_> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let appended = self.with_log(|log| {
            let records = Records::new(&log.schema, batch, SystemTime::now());
            while log.surplus(records.bytes()).is_some() {
                log.shed()?;
            }
            log.append(records)
        });
        appended.map(drop)
    }

    fn rewind(&mut self, mark: Option<&Stored>) -> Result<()> {
        let offset = mark.map_or(Ok(0), Stored::read)?;
        self.secured = self.with_log(|log| log.rewind(offset).map(|()| offset))?;
        Ok(())
    }

    fn secure(&mut self) -> Result<Stored> {
        self.secured = self.with_log(Log::sync)?;
        Ok(Stored::of(&self.secured))
    }

    fn checkpointed(&mut self) {
        self.log.iter().for_each(|log| log.commit(self.secured));
    }
}
