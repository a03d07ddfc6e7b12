//! A running query: read a batch, push it through, and settle before any wait.

mod recovery;

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{Overseer, Poll, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::Plan;
use symbiote_model::{Error, Result};
use symbiote_offload::{Placement, UsageMeter};

use crate::graph::{Exits, Graph, StageCounts};
use crate::inlet::{Access, Inlet};
use crate::ledger::{Ledger, Record};
use crate::outlets::Outlets;
use crate::pipeline::{Pipeline, open_inlets};
use crate::scales::Scales;
use crate::schedule::Action;
use crate::{
    Front, Links, Progress, Recovery, Report, Samples, Scheduler, Settings, Streams, Watch,
};
use recovery::Checkpointer;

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

/// What a query has around it, beside its files and its outputs.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// The streams of the service in which it runs.
    pub streams: Option<&'a dyn Streams>,
    /// The links to its other fragments, if it is one of a query that runs on several sites.
    pub links: Option<&'a dyn Links>,
    /// What it reads in place of its tables. With these it can take no checkpoint.
    pub samples: Option<&'a Samples>,
    /// With this it takes checkpoints, resumes from the last, and outlives its device.
    pub recovery: Option<Recovery>,
    /// Who hears from a sink that waits for its broker.
    pub overseer: Option<Arc<dyn Overseer>>,
    /// Who gives it its turns, and hears of its violations.
    pub scheduler: Option<&'a dyn Scheduler>,
}

/// A running query. Dropping it frees its share of the device, and discards unfinished files.
pub struct Engine<'a> {
    pipeline: Pipeline,
    exits: Exits<'a>,
    plan: Plan,
    meter: UsageMeter,
    settings: Settings,
    crew: Option<Crew>,
    streams: Option<&'a dyn Streams>,
    links: Option<&'a dyn Links>,
    checkpointer: Option<Checkpointer>,
}

impl<'a> Engine<'a> {
    /// Opens the sources and starts the operators. Nothing is read yet.
    pub fn start(placement: Placement, settings: Settings, outputs: Outputs<'a>) -> Result<Self> {
        Self::start_with(placement, settings, outputs, Surroundings::default())
    }

    /// The same, but in a service, or where the query's last checkpoint left it.
    pub fn start_with(
        Placement { plan, stages, meter }: Placement,
        settings: Settings,
        Outputs { sink, rejects, warn }: Outputs<'a>,
        Surroundings { streams, links, samples, recovery, overseer, scheduler: _ }: Surroundings<
            'a,
        >,
    ) -> Result<Self> {
        let settings = Settings { batch_rows: settings.batch_rows.max(1), ..settings };
        let crew = start_crew(settings.threads)?;
        let rejects_file = recovery.as_ref().and_then(|recovery| recovery.rejects.as_deref());
        let records_rejects = rejects.is_some() || rejects_file.is_some();
        let opened =
            recovery.as_ref().map(|it| Checkpointer::open(it, &plan, records_rejects, warn));
        let (checkpointer, checkpoint) = opened.transpose()?.unzip();
        let (folder, checkpoint) =
            (checkpointer.as_ref().map(|it| &it.folder), checkpoint.flatten());

        // A sink that is written in place must not lose what it held to a source that is missing.
        let identity = folder.map(|folder| folder.identity());
        let access =
            Access { settings: &settings, crew: crew.as_ref(), streams, links, samples, identity };
        let inlets = open_inlets(&plan, access, checkpoint.as_ref())?;

        let marks = checkpoint.as_ref().map(|checkpoint| &*checkpoint.outlets);
        let past = folder.map(|folder| (folder.path(), marks));
        let mut outlets = Outlets::new(&plan, sink, &settings, past, overseer, links)?;
        outlets.attach(&stages);
        crew.iter().for_each(|crew| outlets.share_with(crew));
        let mark = checkpoint.as_ref().and_then(|checkpoint| checkpoint.rejects.as_ref());
        let mut ledger = Ledger::new(Record::open(rejects, rejects_file, mark)?, warn);
        inlets.iter().for_each(|inlet| ledger.open_account(inlet, settings.rows_a_source));

        let scales = Scales::new(settings.max_state_bytes, &stages);
        let graph = Graph::new(stages, settings.batch_rows, crew.as_ref(), &outlets);
        let pipeline = Pipeline::new(&plan, inlets, graph);
        let exits = Exits { outlets, ledger, scales, watch: None, failed: None };
        let mut engine =
            Self { pipeline, exits, plan, meter, settings, crew, streams, links, checkpointer };
        engine.resume(checkpoint.as_ref()).or_else(|failure| engine.survive(failure))?;
        Ok(engine)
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
    /// That is the only end of a query whose input never ends, and so a success. Any other fails
    /// with [`Error::Stopped`]. Either way it takes a last checkpoint, if it takes any.
    pub fn run_while(&mut self, goes_on: &mut dyn FnMut(&Self) -> ControlFlow<()>) -> Result<()> {
        let mut drained = self.drain(goes_on);
        if matches!(drained, Err(Error::Evaluation(_))) {
            self.pipeline.graph.salvage(&mut self.exits);
        } else if let Err(failure) = drained {
            drained = self.survive(failure).and_then(|()| self.drain(goes_on));
        }
        let flushed = self.exits.outlets.each(|sink| sink.flush());
        let closed = self.exits.ledger.close(&self.pipeline.inlets);
        let is_stopped = drained?.is_break();
        flushed.and(closed)?;
        if is_stopped && !self.pipeline.inlets.iter().any(|inlet| inlet.table().never_ends()) {
            self.keep_partial_files()?;
            return Err(Error::Stopped);
        }
        self.exits.outlets.commit("").map(drop)
    }

    fn drain(
        &mut self,
        goes_on: &mut dyn FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        loop {
            let has_ended = self.step(self.settings.batch_rows)?.is_none();
            // What stops this query may have ended its input too, by stopping the writer of a pipe.
            let verdict = goes_on(self);
            if has_ended || verdict.is_break() {
                return self.settle().and_then(|()| self.checkpoint_at_stop()).map(|()| verdict);
            }
            self.checkpoint_if_due()?;
        }
    }

    /// A pipe cannot be read again, so what its rows gave is kept, but not as if it were all.
    fn keep_partial_files(&mut self) -> Result<()> {
        if self.pipeline.inlets.iter().any(|inlet| inlet.is_live() && !inlet.table().is_link()) {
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
        match self.pipeline.schedule.next() {
            _ if self.has_ended() => Ok(None),
            Action::Read(source) => {
                let rows = rows.clamp(1, self.settings.batch_rows);
                let read = self.read(source, rows)?;
                // More may well have come by now, but the engine has the time to give these first.
                let inlet = &self.pipeline.inlets[source];
                if (inlet.is_live() || inlet.video().is_some()) && (1..rows).contains(&read) {
                    self.settle()?;
                }
                self.exits.outlets.each(|sink| sink.advance()).map(|()| Some(read))
            }
            Action::Wait { sources, timeout } => {
                self.settle()?;
                if !self.has_ended() {
                    let limits = timeout.into_iter().chain(self.until_checkpoint());
                    self.pipeline.wait(&sources, limits.fold(LONGEST_WAIT, Duration::min))?;
                }
                Ok(Some(0))
            }
            Action::Stop => Ok(None),
        }
    }

    /// Gives out every result that the rows read so far allow.
    pub fn settle(&mut self) -> Result<()> {
        self.pipeline.graph.settle(&mut self.exits)?;
        self.exits.outlets.each(|sink| sink.flush())?;
        self.exits.ledger.flush()
    }

    /// Whether it has given all its rows.
    pub fn has_ended(&self) -> bool {
        self.exits.outlets.are_done()
    }

    /// How much of its input it has read.
    pub fn progress(&self) -> Progress {
        self.exits.ledger.progress()
    }

    /// The bytes that this run has read of files whose size is known.
    pub fn file_bytes(&self) -> u64 {
        self.exits.ledger.file_bytes()
    }

    /// The counts so far. They stand after a failure too.
    pub fn report(&self) -> Report {
        let front = |(source, inlet): (usize, &Inlet)| Front {
            watermark: self.pipeline.watermarks[source],
            backlog: inlet.backlog(),
            has_timed_out: inlet.has_timed_out(),
            video: inlet.video(),
        };
        let checkpointer = self.checkpointer.as_ref();
        Report {
            sources: self.exits.ledger.counts(),
            fronts: self.pipeline.inlets.iter().enumerate().map(front).collect(),
            rows_out: self.exits.outlets.rows_out(),
            sinks: self.exits.outlets.written(),
            usage: self.meter.read(),
            checkpoints: checkpointer
                .map(|checkpointer| checkpointer.cadence.counts)
                .unwrap_or_default(),
            punctuality: Default::default(),
            failover: checkpointer
                .and_then(|checkpointer| Some(checkpointer.failover.as_ref()?.cause.clone())),
        }
    }

    /// What each stage has done so far.
    pub fn stage_counts(&self) -> Vec<StageCounts> {
        self.pipeline.graph.counts()
    }

    fn read(&mut self, source: usize, rows: usize) -> Result<usize> {
        let poll = match self.pipeline.read(source, rows, &mut self.exits) {
            Ok(poll) => poll,
            Err(failure) => {
                // What the rows before a bad one give must not depend on what is still in flight.
                self.settle()?;
                return if self.has_ended() { Ok(0) } else { Err(failure) };
            }
        };
        let rows = if let Poll::Rows(batch) = &poll { batch.len() } else { 0 };
        if matches!(poll, Poll::Rows(_)) {
            self.exits.outlets.stir(source);
        }
        if self.pipeline.push(source, poll, &mut self.exits)? {
            self.checkpointer.iter_mut().for_each(|checkpointer| checkpointer.cadence.changed());
        }
        if self.pipeline.inlets[source].wants_checkpoint() {
            self.checkpoint_on_request(source)?;
        }
        Ok(rows)
    }
}

fn start_crew(threads: usize) -> Result<Option<Crew>> {
    let crew = (threads > 1).then(|| Crew::new(threads)).transpose();
    crew.map_err(|why| Error::Machine(format!("cannot start {threads} threads: {why}")))
}
