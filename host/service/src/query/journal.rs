//! What is known of a query only while the service is open. All of it is bounded.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};

use symbiote_offload::Usage;

use super::Query;
use super::gauge::Gauge;
use crate::graph::History;
use crate::{CheckpointStatus, Latency, RejectedRow, lock};

/// The warnings, and the rejected rows, that are kept.
const KEPT: usize = 32;

/// A longer record of a rejected row keeps only the start of that row.
const RECORD_BYTES: usize = 2048;

/// What stands before the last field of such a record.
const ROW_FIELD: &str = ",\"row\":";

#[derive(Default)]
pub struct Journal {
    pub warnings: VecDeque<String>,
    /// As the engine wrote them, for most are replaced before anyone asks.
    rejects: VecDeque<Vec<u8>>,
    pub latency: Latency,
    pub checkpoints: CheckpointStatus,
    pub usage: Option<Usage>,
    pub failover: Option<String>,
    /// That of its latest run here.
    pub gauge: Option<Gauge>,
    /// The latest counts of each site's operators.
    pub histories: BTreeMap<String, History>,
}

/// Takes the engine's records of rejected rows, a line each.
pub struct RejectWriter<'a> {
    query: &'a Query,
    line: Vec<u8>,
}

impl Journal {
    pub fn warn(&mut self, warning: &str) {
        keep(&mut self.warnings, warning.into());
    }

    pub fn rejects(&self) -> Vec<RejectedRow> {
        self.rejects.iter().filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}

impl<'a> RejectWriter<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, line: Vec::new() }
    }
}

impl Write for RejectWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let journal = &mut lock(&self.query.life).journal;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                keep(&mut journal.rejects, abridged(std::mem::take(&mut self.line)));
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn keep<T>(ring: &mut VecDeque<T>, newest: T) {
    if ring.len() == KEPT {
        ring.pop_front();
    }
    ring.push_back(newest);
}

fn abridged(record: Vec<u8>) -> Vec<u8> {
    if record.len() <= RECORD_BYTES {
        return record;
    }
    let text = String::from_utf8_lossy(&record);
    let (place, row) = text.split_once(ROW_FIELD).unwrap_or_default();
    let start: String = row.chars().take(RECORD_BYTES / 2).chain(['…']).collect();
    format!("{place}{ROW_FIELD}{}}}", serde_json::Value::from(start)).into_bytes()
}
