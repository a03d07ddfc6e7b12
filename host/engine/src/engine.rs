//! A running query: read a batch, push it through, and settle before any wait.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{Poll, Rejects, Sink, Source};
use symbiote_crew::Crew;
use symbiote_model::plan::Op;
use symbiote_model::{Downstream, Error, Result, Watermark};
use symbiote_offload::{Placement, Site, Stage, Usage, UsageMeter};

use crate::graph::{Exits, Graph, StageCounts};
use crate::ledger::{Ledger, SourceCounts};
use crate::outlets::Outlets;
use crate::scales::Scales;
use crate::scan::Scan;
use crate::schedule::{Action, Schedule};
use crate::{Progress, Settings, Watch};

/// The longest wait for input, after which the caller may stop the query.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// What is added to the name of a file whose query was stopped while it read a pipe.
const PARTIAL: &str = ".partial";

/// Where everything that a query gives goes, but for the files that it writes.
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
    /// Rows of the result.
    pub rows_out: u64,
    /// Each table that is written, and its rows.
    pub sinks: Vec<(String, u64)>,
    /// What the superboxes used.
    pub usage: Usage,
}

/// A running query. Dropping it frees its share of the device, and discards unfinished files.
pub struct Engine<'a> {
    /// The sources, numbered as in the schedule, the graph and the ledger.
    scans: Vec<Scan>,
    schedule: Schedule,
    graph: Graph,
    exits: Exits<'a>,
    meter: UsageMeter,
    settings: Settings,
}

impl<'a> Engine<'a> {
    /// Opens the sources and starts the operators. Nothing is read yet.
    pub fn start(placement: Placement, settings: Settings, outputs: Outputs<'a>) -> Result<Self> {
        let Placement { stages, meter } = placement;
        let (batch_rows, threads) = (settings.batch_rows.max(1), settings.threads);
        let crew = (threads > 1).then(|| Crew::new(threads)).transpose();
        let crew =
            crew.map_err(|why| Error::Machine(format!("cannot start {threads} threads: {why}")))?;
        let scanned = |stage| match host_op(stage)? {
            Op::Scan(table) => Some(table.clone()),
            _ => None,
        };
        let tables: Vec<_> = stages.iter().filter_map(scanned).collect();
        let mut outlets = Outlets::new(&stages, outputs.sink, settings.writes_files)?;
        crew.iter().for_each(|crew| outlets.share_with(crew));
        let scales = Scales::new(settings.max_state_bytes, &stages);
        let mut graph = Graph::new(stages, batch_rows, crew.as_ref(), &outlets);
        let mut ledger = Ledger::new(outputs.rejects.map(Rejects::new), outputs.warn);
        let mut scans = Vec::new();
        for (source, table) in tables.iter().enumerate() {
            let scan =
                Scan::open(table, graph.gate(source).is_some(), &settings, crew.as_ref(), None)?;
            ledger.open_account(&scan, settings.rows_a_source);
            scans.push(scan);
        }
        let mut schedule = Schedule::new(scans.iter().map(Scan::is_live));
        schedule.put_first(|source| tables[source].reading.is_first);
        let exits = Exits { outlets, ledger, scales, watch: None, failed: None };
        Ok(Self {
            scans,
            schedule,
            graph,
            exits,
            meter,
            settings: Settings { batch_rows, ..settings },
        })
    }

    /// Tells `watch` of each stage's work from now on.
    pub fn watch(&mut self, watch: &'a mut dyn Watch) {
        self.exits.watch = Some(watch);
    }

    /// Runs until the query has given all its rows, or something fails.
    pub fn run(&mut self) -> Result<()> {
        self.run_while(&mut |_| ControlFlow::Continue(()))
    }

    /// The same, but that `goes_on` is asked after each batch and each wait, and may stop it.
    ///
    /// That is the only end of a query that follows a file, and so a success. Any other fails.
    pub fn run_while(
        &mut self,
        goes_on: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let drained = self.drain(goes_on);
        if matches!(drained, Err(Error::Evaluation(_))) {
            self.graph.salvage(&mut self.exits);
        }
        let flushed = self.exits.outlets.each(|sink| sink.flush());
        let closed = self.exits.ledger.close(&self.scans);
        let is_stopped = drained?.is_break();
        flushed.and(closed)?;
        if is_stopped && !self.scans.iter().any(|scan| scan.table().reading.follows) {
            self.keep_partial_files()?;
            return Err(Error::Stopped);
        }
        self.exits.outlets.commit("").map(drop)
    }

    fn drain(
        &mut self,
        goes_on: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        loop {
            let has_ended = self.step(self.settings.batch_rows)?.is_none();
            // What stops this query may have ended its input too, by stopping the writer of a pipe.
            let verdict = goes_on(self.exits.ledger.progress());
            if has_ended || verdict.is_break() {
                return self.settle().map(|()| verdict);
            }
        }
    }

    /// A pipe cannot be read again, so what its rows gave is kept, but not as if it were all.
    fn keep_partial_files(&mut self) -> Result<()> {
        if self.scans.iter().any(Scan::is_live) {
            for path in self.exits.outlets.commit(PARTIAL)? {
                self.exits.ledger.warn(&format!("the rows so far are in {}", path.display()));
            }
        }
        Ok(())
    }

    /// Reads a batch of up to `rows` and pushes it through, or waits for input.
    ///
    /// Gives the rows that it pushed, or `None` once no more are needed or there are none.
    pub fn step(&mut self, rows: usize) -> Result<Option<usize>> {
        match self.schedule.next() {
            _ if self.exits.outlets.are_done() => Ok(None),
            Action::Read(source) => {
                let rows = rows.clamp(1, self.settings.batch_rows);
                let read = self.read(source, rows)?;
                // More may well have come by now, but the engine has the time to give these first.
                if self.scans[source].is_live() && (1..rows).contains(&read) {
                    self.settle()?;
                }
                self.exits.outlets.each(|sink| sink.advance()).map(|()| Some(read))
            }
            Action::Wait { sources, timeout } => {
                self.settle()?;
                if !self.exits.outlets.are_done() {
                    let sources = sources.iter().filter_map(|&it| self.scans[it].source());
                    let has_input =
                        Source::wait_for_any(sources, &[], timeout.or(Some(LONGEST_WAIT)))?;
                    self.schedule.waited(has_input);
                }
                Ok(Some(0))
            }
            Action::Stop => Ok(None),
        }
    }

    /// Gives out every result that the rows read so far allow.
    pub fn settle(&mut self) -> Result<()> {
        self.graph.settle(&mut self.exits)?;
        self.exits.outlets.each(|sink| sink.flush())?;
        self.exits.ledger.flush()
    }

    /// The counts so far. They stand after a failure too.
    pub fn report(&self) -> Report {
        Report {
            sources: self.exits.ledger.counts(),
            rows_out: self.exits.outlets.rows_out(),
            sinks: self.exits.outlets.written(),
            usage: self.meter.read(),
        }
    }

    /// What each stage has done so far.
    pub fn stage_counts(&self) -> Vec<StageCounts> {
        self.graph.counts()
    }

    fn read(&mut self, source: usize, rows: usize) -> Result<usize> {
        let scan = &mut self.scans[source];
        let mut out = self.graph.scan(source, &mut self.exits);
        match out.watched(0, |out| scan.read(rows, &mut out.ledger().clerk(source))) {
            Ok(Poll::Rows(batch)) => {
                let rows = batch.len();
                self.graph.gate(source).into_iter().for_each(|gate| gate.hold(scan.frontier()));
                self.graph.scan(source, &mut self.exits).rows(Arc::new(batch))?;
                self.schedule.gave_rows(source, self.graph.gate(source).and_then(|it| it.time()));
                return Ok(rows);
            }
            Ok(Poll::Pending) => self.schedule.ran_dry(source),
            Ok(Poll::End) => {
                self.schedule.ended(source);
                out.watermark(Watermark::END)?;
            }
            Err(failure) => {
                // What the rows before a bad one give must not depend on what is still in flight.
                self.settle()?;
                if !self.exits.outlets.are_done() {
                    return Err(failure);
                }
            }
        }
        Ok(0)
    }
}

/// What a stage does, if it runs in software.
pub fn host_op(stage: &Stage) -> Option<&Op> {
    match &stage.site {
        Site::Host { node, .. } => Some(&node.op),
        Site::Device(_) => None,
    }
}
