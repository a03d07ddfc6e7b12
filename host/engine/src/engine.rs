//! A running query: read a batch, push it through, and settle before any wait.

mod recovery;
mod step;

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

use symbiote_connect::{Overseer, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::Plan;
use symbiote_model::{Error, Location, Result, Table};
use symbiote_offload::{Placement, UsageMeter};
use symbiote_realtime::SystemClock;

use crate::graph::{Exits, Graph, StageCounts};
use crate::inlet::{Access, Inlet};
use crate::ledger::{Ledger, Record};
use crate::outlets::Outlets;
use crate::pipeline::{Pipeline, open_inlets};
use crate::scales::Scales;
use crate::timing::{Cause, Timekeeper, Violations};
use crate::{
    Front, Links, Natives, Progress, Recovery, Report, Samples, Scheduler, Settings, Streams,
    Timeline, Watch,
};
use recovery::Checkpointer;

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
    /// The sources, sinks and blocks of the program in which it runs.
    pub natives: Option<&'a dyn Natives>,
    /// The time that it keeps, if not the machine's.
    pub timeline: Option<Arc<dyn Timeline>>,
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
    natives: Option<&'a dyn Natives>,
    checkpointer: Option<Checkpointer>,
    keeper: Timekeeper<'a>,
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
        around: Surroundings<'a>,
    ) -> Result<Self> {
        let Surroundings {
            streams, links, samples, recovery, overseer, scheduler, natives, ..
        } = around;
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
        let timeline = around.timeline.unwrap_or_else(|| Arc::new(SystemClock));
        let violations = Arc::<Violations>::default();
        let access = Access {
            settings: &settings,
            crew: crew.as_ref(),
            streams,
            links,
            samples,
            natives,
            timeline: &timeline,
            violations: &violations,
            identity: folder.map(|folder| folder.identity()),
        };
        let inlets = open_inlets(&plan, access, checkpoint.as_ref())?;

        let marks = checkpoint.as_ref().map(|checkpoint| &*checkpoint.outlets);
        let past = folder.map(|folder| (folder.path(), marks));
        let mut outlets = Outlets::new(&plan, sink, access, past, overseer)?;
        outlets.attach(&stages);
        crew.iter().for_each(|crew| outlets.share_with(crew));
        let mark = checkpoint.as_ref().and_then(|checkpoint| checkpoint.rejects.as_ref());
        let mut ledger = Ledger::new(Record::open(rejects, rejects_file, mark)?, warn);
        inlets.iter().for_each(|inlet| ledger.open_account(inlet, settings.rows_a_source));

        let scales = Scales::new(settings.max_state_bytes, &stages);
        let time = (timeline.clone(), violations.clone());
        let mut keeper =
            Timekeeper::new(plan.timing, &inlets, settings.batch_rows, time, scheduler);
        keeper.attach(&plan, &stages);
        let pipeline = Pipeline::new(&plan, inlets, Graph::new(stages, access, &outlets)?);
        let exits =
            Exits { outlets, ledger, scales, watch: None, failed: None, cause: Cause::default() };
        let mut engine = Self {
            pipeline,
            exits,
            plan,
            meter,
            settings,
            crew,
            streams,
            links,
            natives,
            checkpointer,
            keeper,
        };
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
        // Without a service, violations end with the other sources.
        let is_endless = |table: &Arc<Table>| {
            table.never_ends() && (table.location != Location::Violations || self.streams.is_some())
        };
        if is_stopped && !self.plan.scanned().any(is_endless) {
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
                self.settle()?;
                self.keeper.review(&mut self.pipeline, &mut self.exits, true);
                return self.checkpoint_at_stop().map(|()| verdict);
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
            punctuality: self.keeper.report(&self.pipeline.graph, self.settings.batch_rows),
            failover: checkpointer
                .and_then(|checkpointer| Some(checkpointer.failover.as_ref()?.cause.clone())),
        }
    }

    /// What each stage has done so far.
    pub fn stage_counts(&self) -> Vec<StageCounts> {
        self.pipeline.graph.counts()
    }
}

fn start_crew(threads: usize) -> Result<Option<Crew>> {
    let crew = (threads > 1).then(|| Crew::new(threads)).transpose();
    crew.map_err(|why| Error::Machine(format!("cannot start {threads} threads: {why}")))
}
