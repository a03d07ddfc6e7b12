//! The pushed rows that a stream could not read. No query sees them, so they are noted here.

use std::collections::VecDeque;

use symbiote_connect::Malformed;

use crate::RejectedRow;

/// The rows that are kept, and the bytes of each.
const KEPT: usize = 32;
const ROW_BYTES: usize = 1024;

#[derive(Default)]
pub struct Spoilt {
    pub count: u64,
    /// Some of them, oldest first.
    pub examples: VecDeque<RejectedRow>,
}

impl Spoilt {
    /// Counts a row of one push, and keeps it if it is among the first.
    pub fn note(&mut self, table: &str, origin: &str, Malformed { line, fault, text }: Malformed) {
        self.count += 1;
        if self.examples.len() < KEPT {
            self.examples.push_back(RejectedRow {
                source: table.into(),
                file: origin.into(),
                line,
                kind: "malformed".into(),
                reason: fault.reason().into(),
                row: String::from_utf8_lossy(&text[..text.len().min(ROW_BYTES)]).trim_end().into(),
            });
        }
    }

    /// Takes in those of a later push, which replace the oldest.
    pub fn extend(&mut self, later: Self) {
        self.count += later.count;
        self.examples.extend(later.examples);
        self.examples.drain(..self.examples.len().saturating_sub(KEPT));
    }
}
