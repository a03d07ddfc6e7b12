//! The outlets' part in a checkpoint, and in going back to one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, RowBatch, Stored};

use super::{Echo, Outlet, Outlets, State};

/// The results since the last checkpoint that make the next one due, while a device may yet fail.
const DUE_BYTES: usize = 32 << 20;
/// One burst of more is not remembered, and until the next checkpoint a failure is then an error.
const MOST_REMEMBERED_BYTES: usize = 256 << 20;

/// Where an outlet stood at a checkpoint.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub(super) sink: Stored,
    pub(super) rows: u64,
    pub has_ended: bool,
}

impl Outlets<'_> {
    /// Makes all rows so far durable, and gives the marks for a checkpoint.
    pub fn secure(&mut self) -> Result<Vec<Mark>> {
        let mut marks = Vec::new();
        for outlet in 0..self.outlets.len() {
            let mut sink = Stored::default();
            self.call(outlet, |it| it.secure().map(|mark| sink = mark))?;
            let Outlet { rows, state, .. } = self.outlets[outlet];
            marks.push(Mark { sink, rows, has_ended: state == State::Ended });
        }
        Ok(marks)
    }

    /// Hears that those marks are durable, so that the query will not go back behind them.
    pub fn checkpointed(&mut self) -> Result<()> {
        self.remembered = self.remembered.map(|_| 0);
        self.outlets.iter_mut().for_each(|outlet| outlet.echo = Echo::default());
        self.each(|sink| {
            sink.checkpointed();
            Ok(())
        })
    }

    /// Whether a checkpoint is due, so that the rows since the last can be forgotten.
    pub fn remember_much(&self) -> bool {
        self.remembered.is_some_and(|bytes| bytes > DUE_BYTES)
    }

    /// Prepares for the rows since the last checkpoint to come again, and says whether it can.
    pub fn go_back(&mut self, has_sums: bool) -> bool {
        let remembers_all = self.remembered.is_some_and(|bytes| bytes <= MOST_REMEMBERED_BYTES);
        if remembers_all {
            self.outlets.iter_mut().for_each(|outlet| outlet.echo.await_given(has_sums));
        }
        remembers_all
    }

    /// Whether some of those rows have yet to come.
    pub fn await_echo(&self) -> bool {
        self.outlets.iter().any(|outlet| outlet.echo.awaits())
    }

    /// The rows of a batch that an outlet has not had yet. They are remembered if need be.
    pub(super) fn unrepeated(&mut self, outlet: usize, batch: &Arc<RowBatch>) -> Arc<RowBatch> {
        let echo = &mut self.outlets[outlet].echo;
        if echo.awaits() {
            return Arc::new(echo.cancel(batch));
        }
        if let Some(bytes) = &mut self.remembered {
            *bytes += batch.bytes();
            if *bytes <= MOST_REMEMBERED_BYTES {
                echo.remember(batch);
            }
        }
        batch.clone()
    }
}
