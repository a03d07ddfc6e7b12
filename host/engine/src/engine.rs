//! A running query: read a batch, push it through, and settle before any wait.

use std::io::Write;
use std::sync::Arc;

use symbiote_connect::{Poll, Rejects, Sink, Source};
use symbiote_crew::Crew;
use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Error, Result, Table, Watermark};
use symbiote_offload::{Placement, Site, Stage, Usage, UsageMeter};

use crate::Watch;
use crate::graph::{Exits, Graph, StageCounts};
use crate::ledger::{Ledger, SourceCounts};
use crate::schedule::{Action, Schedule};

/// Rows in a batch, unless the user says otherwise.
pub const DEFAULT_BATCH_ROWS: usize = 4096;

/// How a query runs.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most rows in a batch.
    pub batch_rows: usize,
    /// The threads that work, the caller's among them.
    pub threads: usize,
    /// The rows after which each source is taken to have ended.
    pub rows_a_source: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { batch_rows: DEFAULT_BATCH_ROWS, threads: 1, rows_a_source: u64::MAX }
    }
}

/// Where everything that a query gives goes.
pub struct Outputs<'a> {
    /// Takes the results.
    pub sink: &'a mut dyn Sink,
    /// Takes a record of each late or malformed row.
    pub rejects: Option<&'a mut dyn Write>,
    /// Takes warnings. There are at most a few for each source, however long it runs.
    pub warn: &'a mut dyn FnMut(&str),
}

/// What a query has done so far.
#[derive(Clone, Debug)]
pub struct Report {
    /// Each table's name, and what was read from it.
    pub sources: Vec<(String, SourceCounts)>,
    /// Rows that the sink took.
    pub rows_out: u64,
    /// What the superboxes used.
    pub usage: Usage,
}

/// A running query. Dropping it frees its share of the device.
pub struct Engine<'a> {
    /// The sources, numbered as in the schedule, the graph and the ledger.
    sources: Vec<Source>,
    schedule: Schedule,
    graph: Graph,
    exits: Exits<'a>,
    meter: UsageMeter,
    batch_rows: usize,
    rows_a_source: u64,
}

impl<'a> Engine<'a> {
    /// Opens the sources and starts the operators. Nothing is read yet.
    pub fn start(placement: Placement, settings: Settings, outputs: Outputs<'a>) -> Result<Self> {
        let (batch_rows, threads) = (settings.batch_rows.max(1), settings.threads);
        let crew = (threads > 1).then(|| Crew::new(threads)).transpose();
        let crew =
            crew.map_err(|why| Error::Machine(format!("cannot start {threads} threads: {why}")))?;
        if let Some(crew) = &crew {
            outputs.sink.share_with(crew);
        }
        let tables: Vec<_> = placement.stages.iter().filter_map(scanned).collect();
        let sources: Vec<_> =
            tables.iter().map(|table| Source::open(table, crew.as_ref())).collect::<Result<_>>()?;
        let mut ledger = Ledger::new(outputs.rejects.map(Rejects::new), outputs.warn);
        for (table, source) in tables.iter().zip(&sources) {
            ledger.open_account(table, source);
        }
        Ok(Self {
            schedule: Schedule::new(sources.iter().map(Source::is_live)),
            sources,
            graph: Graph::new(placement.stages, batch_rows, crew.as_ref()),
            exits: Exits { sink: outputs.sink, rows_out: 0, ledger, watch: None, failed: None },
            meter: placement.meter,
            batch_rows,
            rows_a_source: settings.rows_a_source,
        })
    }

    /// Tells `watch` of each stage's work from now on.
    pub fn watch(&mut self, watch: &'a mut dyn Watch) {
        self.exits.watch = Some(watch);
    }

    /// Runs until every source has ended, or something fails.
    pub fn run(&mut self) -> Result<()> {
        let ran = self.drain().and_then(|()| self.exits.sink.finish());
        if matches!(ran, Err(Error::Evaluation(_))) {
            self.graph.salvage(&mut self.exits);
        }
        let flushed = self.exits.sink.flush();
        let closed = self.exits.ledger.close(&self.sources);
        ran.and(flushed).and(closed)
    }

    fn drain(&mut self) -> Result<()> {
        while self.step(self.batch_rows)?.is_some() {}
        self.settle()
    }

    /// Reads a batch of up to `rows` and pushes it through, or waits for input.
    ///
    /// Gives the rows that it read, or `None` once all sources have ended.
    pub fn step(&mut self, rows: usize) -> Result<Option<usize>> {
        match self.schedule.next() {
            Action::Read(source) => {
                let rows = rows.clamp(1, self.batch_rows);
                let read = self.read(source, rows)?;
                // More may well have come by now, but the engine has the time to give these first.
                if self.sources[source].is_live() && (1..rows).contains(&read) {
                    self.settle()?;
                }
                self.exits.sink.advance().map(|()| Some(read))
            }
            Action::Wait { sources, timeout } => {
                self.settle()?;
                let sources = sources.iter().map(|&source| &self.sources[source]);
                let has_input = Source::wait_for_any(sources, timeout)?;
                self.schedule.waited(has_input);
                Ok(Some(0))
            }
            Action::Stop => Ok(None),
        }
    }

    /// Gives out every result that the rows read so far allow.
    pub fn settle(&mut self) -> Result<()> {
        self.graph.settle(&mut self.exits)?;
        self.exits.sink.flush()?;
        self.exits.ledger.flush()
    }

    /// The counts so far. They stand after a failure too.
    pub fn report(&self) -> Report {
        Report {
            sources: self.exits.ledger.counts(),
            rows_out: self.exits.rows_out,
            usage: self.meter.read(),
        }
    }

    /// What each stage has done so far.
    pub fn stage_counts(&self) -> Vec<StageCounts> {
        self.graph.counts()
    }

    fn read(&mut self, source: usize, rows: usize) -> Result<usize> {
        let left = self.rows_a_source.saturating_sub(self.exits.ledger.rows(source));
        let poll = self.graph.scan(source, &mut self.exits).watched(0, |out| {
            match left.min(rows as u64) {
                0 => Ok(Poll::End),
                rows => self.sources[source]
                    .read(rows as usize, &mut |row| out.ledger().malformed(source, row)),
            }
        });
        match poll {
            Ok(Poll::Rows(batch)) => {
                let rows = batch.len();
                self.exits.ledger.well_formed(source, rows);
                self.graph.scan(source, &mut self.exits).rows(Arc::new(batch))?;
                self.schedule.gave_rows(source, self.graph.event_time(source));
                return Ok(rows);
            }
            Ok(Poll::Pending) => self.schedule.ran_dry(source),
            Ok(Poll::End) => {
                self.schedule.ended(source);
                let mut out = self.graph.scan(source, &mut self.exits);
                out.watermark(Watermark::END)?;
            }
            Err(failure) => {
                // What the rows before a bad one give must not depend on what is still in flight.
                self.settle()?;
                return Err(failure);
            }
        }
        Ok(0)
    }
}

/// The table that a stage scans, if it is a scan.
fn scanned(stage: &Stage) -> Option<Arc<Table>> {
    match &stage.site {
        Site::Host { node: Node { op: Op::Scan(table), .. }, .. } => Some(table.clone()),
        _ => None,
    }
}
