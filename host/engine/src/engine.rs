//! A running query: read a batch, push it through, and settle before any wait.

mod account;
mod pause;
mod recovery;
mod start;
mod step;
mod together;

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

use symbiote_connect::{Overseer, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::Plan;
use symbiote_model::{Error, Location, Result, Table};
use symbiote_offload::UsageMeter;

use crate::graph::Exits;
use crate::pipeline::Pipeline;
use crate::timing::Timekeeper;
use crate::{
    Links, Membership, Natives, Recovery, Samples, Scheduler, Settings, Streams, Timeline, Watch,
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
    /// The cluster of which it is one worker. Only the leader has a `recovery`, and gives results.
    pub membership: Option<Membership<'a>>,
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
        if self.exits.team.is_some() {
            return self.run_together(goes_on);
        }
        let mut drained = self.drain(goes_on);
        if matches!(drained, Err(Error::Evaluation(_))) {
            self.pipeline.graph.salvage(&mut self.exits);
        } else if let Err(failure) = drained {
            drained = self.survive(failure).and_then(|()| self.drain(goes_on));
        }
        self.end(drained)
    }

    /// Ends the outputs of a query that has stopped reading.
    fn end(&mut self, drained: Result<ControlFlow<()>>) -> Result<()> {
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
        self.exits.outlets.are_done() && !self.follows()
    }
}
