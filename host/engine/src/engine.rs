//! A running query: read a batch, push it through, and settle before any wait.

use std::io::Write;
use std::sync::Arc;

use symbiote_connect::{Poll, Rejects, Sink, Source};
use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Result, Table, Watermark};
use symbiote_offload::{Placement, Site, Stage, Usage, UsageMeter};

use crate::graph::{Exits, Graph};
use crate::ledger::{Ledger, SourceCounts};
use crate::schedule::{Action, Schedule};

/// Rows in a batch, unless the user says otherwise.
pub const DEFAULT_BATCH_ROWS: usize = 4096;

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
}

impl<'a> Engine<'a> {
    /// Opens the sources and starts the operators. Nothing is read yet.
    pub fn start(placement: Placement, batch_rows: usize, outputs: Outputs<'a>) -> Result<Self> {
        let batch_rows = batch_rows.max(1);
        let tables: Vec<_> = placement.stages.iter().filter_map(scanned).collect();
        let sources: Vec<_> = tables.iter().map(Source::open).collect::<Result<_>>()?;
        let mut ledger = Ledger::new(outputs.rejects.map(Rejects::new), outputs.warn);
        for (table, source) in tables.iter().zip(&sources) {
            ledger.open_account(table, source);
        }
        Ok(Self {
            schedule: Schedule::new(sources.iter().map(Source::is_live)),
            sources,
            graph: Graph::new(placement.stages, batch_rows),
            exits: Exits { sink: outputs.sink, rows_out: 0, ledger },
            meter: placement.meter,
            batch_rows,
        })
    }

    /// Runs until every source has ended, or something fails.
    pub fn run(&mut self) -> Result<()> {
        let ran = self.drain().and_then(|()| self.exits.sink.finish());
        let closed = self.exits.ledger.close(&self.sources);
        ran.and(closed)
    }

    fn drain(&mut self) -> Result<()> {
        while self.step()? {}
        self.settle()
    }

    /// Reads one batch and pushes it through, or waits for input. Gives false once all have ended.
    pub fn step(&mut self) -> Result<bool> {
        match self.schedule.next() {
            Action::Read(source) => self.read(source)?,
            Action::Wait { sources, timeout } => {
                self.settle()?;
                let sources = sources.iter().map(|&source| &self.sources[source]);
                let has_input = Source::wait_for_any(sources, timeout)?;
                self.schedule.waited(has_input);
            }
            Action::Stop => return Ok(false),
        }
        Ok(true)
    }

    /// Gives out every result that the rows read so far allow.
    pub fn settle(&mut self) -> Result<()> {
        self.graph.settle(&mut self.exits)?;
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

    fn read(&mut self, source: usize) -> Result<()> {
        let ledger = &mut self.exits.ledger;
        let poll =
            self.sources[source].read(self.batch_rows, &mut |row| ledger.malformed(source, row));
        match poll {
            Ok(Poll::Rows(batch)) => {
                ledger.well_formed(source, batch.len());
                let mut out = self.graph.scan(source, &mut self.exits);
                out.rows(Arc::new(batch))?;
                self.schedule.gave_rows(source, self.graph.event_time(source));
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
        Ok(())
    }
}

/// The table that a stage scans, if it is a scan.
fn scanned(stage: &Stage) -> Option<Arc<Table>> {
    match &stage.site {
        Site::Host { node: Node { op: Op::Scan(table), .. }, .. } => Some(table.clone()),
        _ => None,
    }
}
