//! A script's own violations as a source, where there is no service to serve those of all queries.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_model::{Clock, Moment, Result, RowBatch, Stored, Table, Violation, Watermark, lock};

/// Hands each violation to every table that reads them. They are read before any other source, and
/// so never pile up.
#[derive(Default)]
pub struct Violations(Mutex<Vec<Arc<Inbox>>>);

struct Inbox {
    waiting: Mutex<(VecDeque<Violation>, bool)>,
    bell: Bell,
}

struct Reader {
    table: Arc<Table>,
    inbox: Arc<Inbox>,
    clock: Arc<dyn Clock>,
    partitions: [String; 1],
    given: i64,
    watermark: Watermark,
    ticked: Moment,
}

impl Violations {
    pub fn open(&self, table: &Arc<Table>, clock: Arc<dyn Clock>) -> Result<Box<dyn LiveSource>> {
        let inbox = Arc::new(Inbox { waiting: Mutex::default(), bell: Bell::new()? });
        // A reader is dropped when its query leaves a failed device.
        lock(&self.0).retain(|inbox| Arc::strong_count(inbox) > 1);
        lock(&self.0).push(inbox.clone());
        let (partitions, ticked) = ([table.location.origin()], clock.now());
        let (table, watermark) = (table.clone(), Watermark::START);
        Ok(Box::new(Reader { table, inbox, clock, partitions, given: 0, watermark, ticked }))
    }

    /// Adds some violations. After the last, each reader ends.
    pub fn add(&self, violations: &[Violation], is_last: bool) {
        for inbox in lock(&self.0).iter() {
            let mut waiting = lock(&inbox.waiting);
            waiting.0.extend(violations.iter().cloned());
            waiting.1 = is_last;
            inbox.bell.ring();
        }
    }
}

impl LiveSource for Reader {
    fn partitions(&self) -> &[String] {
        &self.partitions
    }

    fn read(&mut self, rows: usize, _: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        let (waiting, is_last) = &mut *lock(&self.inbox.waiting);
        if waiting.is_empty() {
            let now = self.clock.now();
            if *is_last {
                self.watermark = Watermark::END;
            } else if now >= self.ticked + Violation::TICK {
                (self.ticked, self.watermark) = (now, Watermark::at(now.0));
            }
            return Ok(None);
        }
        let mut batch = RowBatch::new(&self.table.scan_schema());
        for violation in waiting.drain(..rows.min(waiting.len())) {
            self.given += 1;
            violation.push([None; 2], self.given, &self.table, &mut batch);
        }
        Ok(Some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(self.watermark)
    }

    fn bell(&self) -> &Bell {
        &self.inbox.bell
    }

    fn due(&self) -> Option<Moment> {
        Some(self.ticked + Violation::TICK)
    }

    fn backlog(&self) -> u64 {
        lock(&self.inbox.waiting).0.len() as u64
    }

    fn bookmark(&mut self) -> Stored {
        Stored::default()
    }
}
