//! Reads a table for its sample. It takes no checkpoint, so no broker hears how far it has come.

use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{Glob, Poll};
use symbiote_model::broker::Protocol;
use symbiote_model::plan::Plan;
use symbiote_model::{Location, Result, RowBatch, Stored, Table};
use symbiote_realtime::SystemClock;

use super::{Cutoff, Sample};
use crate::gate::Turn;
use crate::globs::slack_of_inlet;
use crate::inlet::{Access, Inlet, Portion};
use crate::ledger::Ledger;
use crate::pipeline::waits_on;
use crate::timing::Violations;
use crate::{DEFAULT_BATCH_ROWS, Settings, Streams};

/// The longest wait for input, after which it is asked whether to go on.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// How much is taken of a table.
pub struct Sampler<'a> {
    /// The most rows.
    pub rows: u64,
    /// The size past which no more are read.
    pub bytes: usize,
    /// The memory for a table that is sorted.
    pub max_state_bytes: u64,
    /// The streams of the service, from their oldest rows.
    pub streams: &'a dyn Streams,
    /// It is asked before each read.
    pub goes_on: &'a dyn Fn() -> bool,
}

#[derive(Default)]
struct Taken {
    pieces: Vec<(Turn, RowBatch)>,
    rows: u64,
    bytes: usize,
}

impl Sampler<'_> {
    /// Reads a table of a plan until it ends, has no more for now, or meets a limit.
    pub fn take(&self, plan: &Plan, table: &Arc<Table>) -> Result<Sample> {
        let settings = Settings { max_state_bytes: self.max_state_bytes, ..Settings::default() };
        let access = Access {
            settings: &settings,
            crew: None,
            streams: Some(self.streams),
            links: None,
            samples: None,
            natives: None,
            timeline: &(Arc::new(SystemClock) as _),
            violations: &Violations::default(),
            identity: None,
        };
        let mut inlet =
            Inlet::open(&from_oldest(table), waits_on(plan, table), access, &Portion::All, None)?;
        let (mut taken, mut warnings) = (Taken::default(), Vec::new());
        let mut warn = |warning: &str| warnings.push(warning.to_owned());
        let mut ledger = Ledger::new(None, &mut warn);
        // One row more tells whether there are more.
        ledger.open_account(&inlet, self.rows + 1);
        let cutoff = self.read(&mut inlet, &mut ledger, &mut taken)?;
        ledger.close(std::slice::from_ref(&inlet))?;
        drop(ledger);
        let stored = taken.pieces.into_iter().map(|(turn, rows)| (turn, Stored::of_rows(&rows)));
        let is_by_file = !table.reading.is_sorted && Glob::of(&table.location).is_some();
        Ok(Sample {
            rows: taken.rows,
            cutoff,
            warnings,
            pieces: stored.collect(),
            origins: inlet.origins(),
            is_past_slack: slack_of_inlet(table).is_some() || table.reading.slack > 0 && is_by_file,
        })
    }

    fn read(
        &self,
        inlet: &mut Inlet,
        ledger: &mut Ledger,
        taken: &mut Taken,
    ) -> Result<Option<Cutoff>> {
        while (self.goes_on)() {
            if taken.bytes > self.bytes {
                return Ok(Some(Cutoff::Bytes));
            }
            match inlet.read(DEFAULT_BATCH_ROWS, &mut ledger.clerk(0))? {
                Poll::Rows(mut batch) => {
                    let (given, room) = (batch.len(), (self.rows - taken.rows) as usize);
                    batch.truncate(given.min(room));
                    taken.add(inlet.turn(), batch);
                    if given > room {
                        return Ok(Some(Cutoff::Rows));
                    }
                }
                Poll::End => {
                    return Ok((ledger.progress().rows > self.rows).then_some(Cutoff::Rows));
                }
                Poll::Pending if !inlet.has_caught_up() => {
                    Inlet::wait_for_any([&*inlet].into_iter(), None, LONGEST_WAIT)?;
                }
                Poll::Pending if inlet.release_slack()? => {}
                Poll::Pending => return Ok(None),
            }
        }
        Ok(Some(Cutoff::Time))
    }
}

impl Taken {
    /// A camera gives a row at a time, which would make every run take them so.
    fn add(&mut self, turn: Turn, batch: RowBatch) {
        // A video's rows are in order, so its watermarks follow from them.
        let turn = if turn == Turn::Promised { Turn::Alone } else { turn };
        (self.rows, self.bytes) = (self.rows + batch.len() as u64, self.bytes + batch.used_bytes());
        match self.pieces.last_mut() {
            Some((last, rows)) if *last == turn && !rows.is_full(DEFAULT_BATCH_ROWS) => {
                batch.rows().for_each(|row| rows.push_row(row));
            }
            _ if batch.is_empty() => {}
            _ => self.pieces.push((turn, batch)),
        }
    }
}

/// A topic that a query would read from its end has its sample from what the broker keeps.
fn from_oldest(table: &Table) -> Arc<Table> {
    let mut table = table.clone();
    if let Location::Topic(topic) = &mut table.location
        && let Protocol::Kafka(kafka) = &mut Arc::make_mut(topic).protocol
    {
        kafka.starts_at_end = false;
    }
    Arc::new(table)
}

#[cfg(test)]
mod tests {
    use symbiote_connect::LiveSource;

    use super::*;

    struct NoStreams;

    impl Streams for NoStreams {
        fn open(&self, _: &Arc<Table>, _: Option<&Stored>) -> Result<Box<dyn LiveSource>> {
            unreachable!("the table is a file")
        }
    }

    #[test]
    fn a_sample_says_which_limit_has_cut_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        std::fs::write(&path, format!("n\n{}", "1\n".repeat(5000))).unwrap();
        let table = format!("CREATE TABLE t (n INT) WITH ('path' = '{}')", path.display());
        let plan = symbiote_sql::plan(&format!("{table}; SELECT n FROM t")).unwrap();
        let take = |rows, bytes, has_time: bool| {
            let (streams, goes_on) = (&NoStreams, &|| has_time);
            let sampler = Sampler { rows, bytes, max_state_bytes: u64::MAX, streams, goes_on };
            let sample = sampler.take(&plan, plan.scanned().next().unwrap()).unwrap();
            (sample.rows, sample.cutoff)
        };
        assert_eq!(take(5000, usize::MAX, true), (5000, None));
        assert_eq!(take(4999, usize::MAX, true), (4999, Some(Cutoff::Rows)));
        assert!(matches!(take(5000, 1, true), (1..5000, Some(Cutoff::Bytes))));
        assert_eq!(take(5000, usize::MAX, false), (0, Some(Cutoff::Time)));
    }
}
