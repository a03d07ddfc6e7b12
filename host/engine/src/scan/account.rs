//! What the clerk has heard of a file, so that it hears nothing twice if the file is read again.

use serde::{Deserialize, Serialize};
use symbiote_connect::Fingerprint;
use symbiote_model::RowBatch;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Account {
    /// The last line that it has heard of, as a row or as a malformed one.
    pub line: u64,
    /// How far into the file that is, from 0 to 1.
    pub share: f64,
    pub has_ended: bool,
    pub fingerprint: Fingerprint,
}

impl Account {
    /// How many rows of a batch, at its start, it has heard of.
    pub fn known_rows(&self, batch: &RowBatch) -> usize {
        let lines = batch.cells(batch.schema().width() - 1, 0..batch.len());
        lines.take_while(|&line| line <= self.line).count()
    }

    /// The share of the file that lies between what it has heard of and this.
    pub fn advance_to(&mut self, share: f64) -> f64 {
        let share = share.max(self.share);
        share - std::mem::replace(&mut self.share, share)
    }
}
